"""The ways in which a sample's fields may give spans, each tested against its texts and quotes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, islice, pairwise, product
from typing import Any

from nerdiag.formats.common.json_input import Malformed
from nerdiag.formats.mapped import values
from nerdiag.formats.mapped.counting import judge, text_of
from nerdiag.formats.mapped.evidence import NAMED_FIT, is_evidence, is_metadata, names_spans, quoted_share
from nerdiag.formats.mapped.extraction import Work
from nerdiag.formats.mapped.label_columns import label_columns
from nerdiag.formats.mapped.markup import unmarked
from nerdiag.formats.mapped.names import looks_like_label, looks_like_person, suggests, words
from nerdiag.formats.mapped.paths import depth, is_within, scope
from nerdiag.formats.mapped.roles import LOCATORS, NONE, SETTINGS, Fields, locator, used
from nerdiag.formats.mapped.sample import NEARLY_ALL, Sample

# Markup in fewer of a field's texts is part of the prose.
MARKED_SHARE = 0.3
# A column of no telling name must have this share of its phrases in the text, which leaves room for typing.
UNNAMED_QUOTES = 0.8
# In so many cells, one value that fills most is a status or a class, and no quote.
_MANY_CELLS = 5
_TESTED_MARKS, _TESTED_WORKS, _MOST_TEXTS, _MOST_COLUMNS = 60, 200, 6, 30
# A field that is always longer holds texts, and is slow to try as a list of quotes.
_LONGEST_QUOTES = 2000
# Larger numbers are times or dates.
_LARGEST_OFFSET = 10**7
_HTML = re.compile(
    r"a|p|div|br|li|ul|ol|h\d|t[drh]|table|html|body|code|pre|[biu]|em|strong|su[bp]|s|ins|del|think"
)
_EDGES = re.compile(r"start|begin(ning)?|onset|from|first|end|stop|\bto\b|last|finish|len(gth)?|offset|size")


@dataclass(frozen=True)
class Located:
    """Fields that give spans, with their text if the file has it, and the share of spans that `fit`.

    The spans fit the `other_texts` as well.
    """

    fields: dict[str, str]
    fit: float
    other_texts: tuple[str, ...] = ()

    @property
    def role(self) -> str:
        return locator(self.fields) or "start"

    @property
    def path(self) -> str:
        return self.fields[self.role]

    @property
    def has_text(self) -> bool:
        return not self.fields.keys().isdisjoint(("text", "tokens", "markup"))

    @property
    def rank(self) -> tuple[object, ...]:
        """Higher is likelier."""
        return (
            self.has_text,
            -LOCATORS.index(self.role),
            names_spans(self.path),
            "quote" in self.fields,
            round(self.fit, 1),
            "end" in self.fields,
        )


def located(sample: Sample, given: Fields) -> list[Located]:
    """The likeliest first. Roles that are `given` are taken as they are."""
    search = _Search(sample, given)
    found = [best for fields in search.candidates() if (best := search.tested(fields))]
    # Beside offsets that are as long as their quotes, brackets in some other column are prose.
    if any({"start", "end", "quote"} <= one.fields.keys() and one.fit >= NEARLY_ALL for one in found):
        found = [one for one in found if one.role != "markup"]
    return sorted(found, key=lambda one: one.rank, reverse=True)


def _texts_in(fields: Fields) -> dict[str, str]:
    return {role: path for role, path in fields.items() if role in ("text", "tokens")}


def _is_offset(value: Any) -> bool:
    return (found := values.number(value)) is not None and -1 <= found < _LARGEST_OFFSET


def _is_range(value: Any) -> bool:
    try:
        return isinstance(value, str) and bool(values.labelled_ranges(value) or values.ranges(value))
    except Malformed:
        return values.is_blank(value)


def _is_positions(value: Any) -> bool:
    return isinstance(value, list) and all(map(_is_offset, value)) and sorted(set(value), key=float) == value


def _lists_positions(cells: Iterable[Any]) -> bool:
    """Whether cells such as `0,1,5` name each place, so that from first to last would take in others."""
    lists = [own for own in map(values.listed_numbers, cells) if len(own) > 2]
    return all(map(_is_positions, lists)) and any(own[-1] - own[0] >= len(own) for own in lists)


def _is_marked(text: str, inside: str, brackets: str) -> bool:
    """Not brackets around a whole cell, nor square ones around numbers, which cite or give offsets."""
    return len(inside) < len(text.strip()) and (brackets != "square" or any(map(str.isalpha, inside)))


def _apart_from_edge(path: str) -> str:
    return _EDGES.sub("", re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", path)).lower())


class _Search:
    def __init__(self, sample: Sample, given: Fields) -> None:
        self.sample, self.refused = sample, {role for role, path in given.items() if path == NONE}
        self.given = {role: path for role, path in used(given).items() if role not in ("spans", "join")}
        self.within = used(given).get("spans", "")
        self._in_text: dict[tuple[str, ...], bool] = {}

    @cached_property
    def strings(self) -> list[str]:
        return self.sample.paths(lambda value: isinstance(value, str) and not _is_offset(value), 0.5)

    @cached_property
    def texts(self) -> list[dict[str, str]]:
        """The fields that may be the text: tokens, then those named so, then the longest."""
        if chosen := _texts_in(self.given):
            return [chosen]
        length = {path: max(len(str(value)) for value in self.sample.values(path)) for path in self.strings}
        spaced = self.sample.paths(lambda value: isinstance(value, str) and " " in value.strip(), 0.5)
        tokens = [
            path
            for path in self.strings
            if depth(path) and path not in spaced and suggests(scope(path), "tokens", "text")
            and suggests(path, "tokens", "text") and (path.endswith(".*") or suggests(scope(path), "tokens"))
        ]  # fmt: skip
        prose = [
            path
            for path in self.strings
            if path not in tokens
            and path not in self._measured_quotes
            and (path in spaced or suggests(path, "text") or length[path] > 20 or not words(path))
        ]
        prose.sort(key=lambda path: (not suggests(path, "text"), -length[path]))
        found = [{"text": path} for path in prose] + [{"tokens": path} for path in tokens]
        return [one for one in found if self.refused.isdisjoint(one)]

    @cached_property
    def _measured_quotes(self) -> set[str]:
        """Fields that are named for marked words, and are as long as the offsets beside them say."""
        found, columns = set(), self.sample.outline
        for path in (one for one in self.strings if suggests(one, "marked words")):
            beside = [one for one in columns if one.rpartition(".")[0] == path.rpartition(".")[0]]
            starts, ends = (
                [columns[one] for one in beside if suggests(one, edge)] for edge in ("start", "end")
            )
            for first, last in product(starts, ends):
                edges = (
                    (values.number(first.get(at)), values.number(last.get(at)), cell)
                    for at, cell in columns[path].items()
                )
                fits = [
                    b - a == len(str(cell))
                    for a, b, cell in edges
                    if a is not None and b is not None and a < b
                ]
                if fits and sum(fits) >= NEARLY_ALL * len(fits):
                    found.add(path)
        return found

    def candidates(self) -> Iterator[dict[str, str]]:
        if (role := locator(self.given)) and role != "quote":
            own = (one for one in self._candidates() if one.get(role) == self.given[role])
            yield from (one | self.given for one in list(own) or [{}])
            return
        for fields in self._candidates():
            path = fields[locator(fields) or "start"]
            segments = suggests(scope(path), "segments") and not suggests(scope(path), "spans", "label")
            # Listed words are found only if they are few of the text's.
            segments = segments and not (locator(fields) == "quote" and suggests(scope(path), "tokens"))
            wanted = is_within(path, self.within) and self.refused.isdisjoint(fields)
            wanted = wanted and bool(self.within or not is_metadata(path))
            if wanted and (self.within or not segments or not scope(path).endswith(".*") or "mask" in fields):
                yield fields | self.given
        if "quote" in self.given:
            yield dict(self.given)

    def _candidates(self) -> Iterator[dict[str, str]]:
        sample = self.sample
        numbers = sample.paths(lambda value: _is_offset(value) or values.is_blank(value))
        numbers = [path for path in numbers if any(map(_is_offset, sample.values(path)))]
        yield from self._named_offsets(numbers)
        yield from self._unnamed_offsets(numbers)
        masks = [path for path in sample.paths(values.is_mask) if any(map(values.masked, self._lists(path)))]
        for path in sample.paths(_is_range):
            # A plain offset is a start if it is a number, but here it is `14-17`.
            is_edge = suggests(path, "start", "end") and not re.fullmatch("(char\\w* )?offset", words(path))
            if path in masks or is_edge or suggests(path, "aside", "id"):
                continue
            if _lists_positions(sample.values(path)):
                yield {"positions": path}
            elif any(re.search(r"\d\D+\d", str(value)) for value in sample.values(path)):
                yield {"range": path}
        yield from ({"mask": path} for path in masks if not suggests(path, "padding"))
        for path in sample.paths(_is_positions):
            if f"{path}.0" not in sample.outline and names_spans(path) and not suggests(path, "start", "end"):
                yield {"positions": path}
        for path in self.strings:
            if brackets := self._brackets(path):
                yield {"markup": path, "brackets": brackets}
            if self._is_long(path):
                continue
            named, listed = suggests(path, "marked words"), depth(path) and names_spans(path)
            guessed = self._has_twins if not depth(path) else bool(self.sample.alike) and "(" in path
            guessed = guessed and not suggests(path, "label") and self._varies(path)
            named = named or guessed or path in self._quote_columns
            wanted = not suggests(scope(path), "tokens") and "quote" not in self.given
            if ((named or listed) and wanted) or ("quote" not in self.given and self._holds_quotes(path)):
                yield {"quote": path}

    def _is_long(self, path: str) -> bool:
        return all(len(str(value)) > _LONGEST_QUOTES for value in self.sample.values(path))

    def _varies(self, path: str) -> bool:
        cells = Counter(map(str, self.sample.values(path)))
        return cells.total() < _MANY_CELLS or max(cells.values()) * 2 <= cells.total()

    def _holds_quotes(self, path: str) -> bool:
        """Whether a field of no telling name has words from the text.

        So has a title or a topic, so something else must show that the records are annotations.
        """
        if depth(path) > 1 or suggests(path, "text", "id", "aside", "annotator", "person", "document"):
            return False
        named = re.fullmatch(r".+ words|keywords", words(path)) and not depth(path)
        if not self._varies(path) or not (named or self._is_signed or self._is_marked_again(path)):
            return False
        texts = [one for one in self.texts if one.get("text", path) != path and self._holds(one, scope(path))]
        for text in (one for one in texts[:_MOST_TEXTS] if self._shares_words(one, path)):
            works = list(_with_marks(islice(self.sample.works({**text, "quote": path}), _TESTED_WORKS)))
            # Every word of a text, one by one, is its tokens.
            marked = sum(len(mark.quote or "") for work in works for mark in work.marks)
            whole = sum(len(text_of(work) or "") for work in works)
            if marked * 2 < whole and quoted_share(works) >= UNNAMED_QUOTES:
                return True
        return False

    def _is_marked_again(self, path: str) -> bool:
        """Whether rows give a text several phrases, and often the same one again, as a team's would."""
        if depth(path) or not (text := self.texts[0].get("text") if self.texts else None) or depth(text):
            return False
        texts = self.sample.outline.get(text, {})
        pairs = Counter((str(texts.get(at)), str(cell)) for at, cell in self.sample.outline[path].items())
        again = sum(times > 1 for times in pairs.values())
        return again * 4 > len(pairs) > len({own for own, _ in pairs})

    @cached_property
    def _is_signed(self) -> bool:
        """Whether a field names the annotator, or each has a column of labels."""
        named = any(suggests(path, "annotator") for path in self.sample.outline)
        return named or bool(label_columns(self.sample))

    @cached_property
    def _quote_columns(self) -> list[str]:
        """Several columns that are named for labels or for people."""
        found = [
            path
            for path in self.strings
            if "." not in path
            and (looks_like_label(path) or (looks_like_person(path) and re.search(r"[\d*]", path)))
        ]
        return found if len(found) > 1 or any(map(depth, found)) else []

    @cached_property
    def _has_twins(self) -> bool:
        """Whether two columns often have the same words, as where each annotator has one for quotes."""
        plain = [
            one for one in self.strings if not depth(one) and not suggests(one, "text", "label", "aside")
        ]
        pairs = combinations([self.sample.outline[one] for one in plain[:_MOST_COLUMNS]], 2)
        return any(
            sum(other.get(at) == cell for at, cell in own.items()) * 10 > len(own) for own, other in pairs
        )

    def _lists(self, path: str) -> list[list[Any]]:
        """Shorter cells of noughts and ones are numbers or ranges."""
        cells = (one for one in self.sample.values(path) if len(values.listed_numbers(one)) not in (1, 2))
        return [value for value in map(values.as_mask, cells) if isinstance(value, list)]

    def _named_offsets(self, numbers: list[str]) -> Iterator[dict[str, str]]:
        def is_edge(path: str, role: str) -> bool:
            # As in start.offset, where the step before says which edge it is.
            inner = suggests(path, "end") != (role == "end") and suggests(path, "end", "start")
            outer = ".".join(path.split(".")[:-1])
            if suggests(outer, "start", "end") and not outer.endswith("*") and not path.endswith("*"):
                return suggests(outer, role)
            return suggests(path, role) and not (inner and role == "start") and not path[-1].isdecimal()

        for start in numbers:
            if suggests(start, "aside"):
                continue
            pairs = []
            if is_edge(start, "start"):
                for role in ("end", "length"):
                    others = [
                        path
                        for path in numbers
                        if path != start and is_edge(path, role) and depth(path) == depth(start)
                        and self.sample.goes_with(path, scope(start), parallel=True)
                    ]  # fmt: skip
                    alike = [
                        one
                        for one in others
                        if _apart_from_edge(one).split() == _apart_from_edge(start).split()
                    ]
                    pairs += [{"start": start, role: other} for other in alike or others[:1]]
            if is_edge(start, "start") or suggests(start, "index"):
                yield from pairs or [{"start": start}]

    def _unnamed_offsets(self, numbers: list[str]) -> Iterator[dict[str, str]]:
        """Neighbours in a positional list or a table, or the only two numbers of a listed span."""
        groups: dict[str, list[str]] = {}
        for path in numbers:
            if not path.endswith("*") and not suggests(
                path.rpartition(".")[2], "start", "end", "id", "aside"
            ):
                groups.setdefault(path.rpartition(".")[0], []).append(path)
        for group in groups.values():
            for start, end in pairwise(group[:_MOST_COLUMNS]):
                first, last = self.sample.outline[start], self.sample.outline[end]
                pairs = [
                    (values.number(value), values.number(last.get(place))) for place, value in first.items()
                ]
                ordered = sum(a is not None and b is not None and a <= b for a, b in pairs)
                if ordered >= NEARLY_ALL * len(pairs):
                    yield {"start": start, "end": end}

    def _brackets(self, path: str) -> str | None:
        cells = [value for value in self.sample.values(path)[:_TESTED_MARKS] if isinstance(value, str)]
        named = suggests(path, "spans") or looks_like_person(words(path))
        for brackets in SETTINGS["brackets"] if any(re.search(r"[<{\[*]", cell) for cell in cells) else ():
            found = [unmarked(cell, brackets) for cell in cells]
            own = [
                [label for start, end, label in spans if _is_marked(text, text[start:end], brackets)]
                for text, spans in found
            ]
            if brackets == "tags" and not named:
                own = [[label for label in labels if not _HTML.fullmatch(label or "")] for labels in own]
            if brackets.startswith("label-"):
                # Some words in plain square brackets are capitals too.
                squares = sum(len(unmarked(cell, "square")[1]) for cell in cells)
                own = own if sum(map(len, own)) >= NEARLY_ALL * squares else []
            # Square brackets and stars are common in ordinary prose.
            if brackets in ("square", "stars") and not named and not self._are_copies(path, found):
                own = [list(filter(None, labels)) for labels in own]
                # One with a bar in it, among many without, is a formula.
                own = own if sum(map(len, own)) * 2 > sum(len(spans) for _, spans in found) else []
            if sum(map(bool, own)) >= MARKED_SHARE * len(cells):
                return brackets
        return None

    def _are_copies(self, path: str, found: Iterable[tuple[str, object]]) -> bool:
        """Whether these cells, once their markup is gone, are texts that another field has."""
        others = {str(one) for own in self.strings if own != path for one in self.sample.values(own)}
        copies = [text in others for text, spans in found if spans]
        return sum(copies) * 2 > len(copies)

    def tested(self, fields: dict[str, str]) -> Located | None:
        """The fields with the text and quote that they fit best, if they fit at all."""
        role = locator(fields) or "start"
        if role == "markup":
            return Located(fields, 1)
        path, anchor = fields[role], scope(fields[role])
        texts = [one for one in self.texts if self._holds(one, anchor) and path not in one.values()]
        has_prose = any(suggests(one.get("text", ""), "text") for one in texts)
        tried = []
        for text in [*texts[:_MOST_TEXTS], {}]:
            if role == "quote" and role not in self.given and not self._shares_words(text, path):
                continue
            for quote in self._quotes(fields | text, anchor):
                trial = fields | text | quote
                works = list(_with_marks(islice(self.sample.works(trial), _TESTED_WORKS)))
                works = [work for work in works if text_of(work) or not text]
                if verdict := judge(works, trial, _TESTED_MARKS):
                    holds = is_evidence(self.sample, trial, works, verdict, has_prose=has_prose)
                    tried.append((Located(trial, verdict.fit), holds))
        found = [one for one, holds in tried if holds]
        if not found and role in self.given:
            plain = (one for one, _ in tried if one.fields.get("quote") == fields.get("quote"))
            return max(
                plain,
                key=lambda one: (one.has_text and (has_prose or one.fit >= NAMED_FIT), one.fit),
                default=Located(fields, 0),
            )
        best = max(found, key=lambda one: (*one.rank, "tokens" in one.fields), default=None)
        if best is None or "text" not in best.fields or "quote" in best.fields:
            return best
        own = self.sample.values(best.fields["text"])
        equal = (one.fields["text"] for one in found if one.fit >= best.fit and "text" in one.fields)
        return replace(
            best,
            other_texts=tuple(
                one for one in equal if own != (its := self.sample.values(one)) and len(its) >= len(own)
            ),
        )

    def _holds(self, text: dict[str, str], anchor: str) -> bool:
        if text.keys() <= self.given.keys():
            return True
        if path := text.get("text"):
            return self.sample.goes_with(
                path, anchor, parallel=depth(path) < depth(anchor) or "*" not in path.split(".")
            )
        above = scope(text["tokens"]).rpartition(".")[0]
        return not is_within(anchor, scope(text["tokens"])) and self.sample.goes_with(
            above, anchor, parallel=True
        )

    def _quotes(self, fields: dict[str, str], anchor: str) -> Iterator[dict[str, str]]:
        """The fields that may be the quote, and then no field."""
        if "quote" not in fields and "quote" not in self.refused and "mask" not in fields:
            has_text = "text" in fields or "tokens" in fields
            for path in self.strings:
                beside = (
                    depth(path) == depth(anchor) and path not in fields.values() and not self._is_long(path)
                )
                named = suggests(path, "quote")
                beside = beside and self.sample.goes_with(path, anchor, parallel=named)
                if beside and (self._is_in_text(fields, path) if has_text else named):
                    yield {"quote": path}
        yield {}

    def _shares_words(self, text: dict[str, str], path: str) -> bool:
        """Whether a field's words are often in its record's text. This spares most fields a slow trial."""
        if "text" not in text or text["text"] not in self.sample.outline:
            return bool(text)
        texts = self.sample.folded(text["text"])
        cells = (
            (texts[at], str(cell))
            for (at, _), cell in self.sample.outline[path].items()
            if at in texts and not values.is_blank(cell)
        )
        shared = [
            any(word in own for word in re.findall(r"\w+|^\W+$", cell.casefold()))
            for own, cell in islice(cells, _TESTED_MARKS)
        ]
        return sum(shared) * 4 > len(shared)

    def _is_in_text(self, fields: dict[str, str], path: str) -> bool:
        if not self._shares_words(texts := _texts_in(fields), path):
            return False
        if (key := (path, *texts, *texts.values())) not in self._in_text:
            works = islice(self.sample.works({**texts, "quote": path}), _TESTED_WORKS)
            verdict = judge(works, {}, _TESTED_MARKS)
            self._in_text[key] = verdict is not None and verdict.fit >= NAMED_FIT
        return self._in_text[key]


def _with_marks(works: Iterable[Work]) -> Iterator[Work]:
    """Those with marks, until there are enough to test."""
    marks = 0
    for work in (one for one in works if one.marks):
        yield work
        if (marks := marks + len(work.marks)) >= _TESTED_MARKS:
            return
