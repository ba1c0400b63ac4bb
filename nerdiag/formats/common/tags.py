"""Tag sequences: finding their scheme, and decoding them to spans of tokens."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from nerdiag.core.wording import count
from nerdiag.corpus.arrays import Ints, Mask
from nerdiag.corpus.token_layout import TokenSpan
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.tag_spelling import BEGIN, END, INSIDE, OUTSIDE, SINGLE, UNSEEN, Tag, parse_tag

Scheme = Literal["io", "iob1", "iob2", "bioes"]
Repair = Literal["conlleval", "discard"]

# A column that holds words by mistake would otherwise give a notice for each of them.
_LISTED_ONE_BY_ONE = 25


@dataclass(frozen=True, eq=False)
class TagColumn:
    """The tags of many sentences. Token i has the tag `written[codes[i]]`; `opens` marks first tokens."""

    codes: Ints
    written: Sequence[str]
    opens: Mask

    @classmethod
    def of(cls, sentences: Iterable[Sequence[str]]) -> "TagColumn":
        vocabulary: dict[str, int] = {}
        codes: list[int] = []
        firsts = []
        for sentence in sentences:
            firsts.append(len(codes))
            codes += [vocabulary.setdefault(tag, len(vocabulary)) for tag in sentence]
        opens = np.zeros(len(codes) + 1, dtype=np.bool_)
        opens[firsts] = True
        return cls(np.array(codes, dtype=np.int64), list(vocabulary), opens[:-1])

    @cached_property
    def uses(self) -> list[int]:
        """How often each of `written` occurs."""
        return [int(n) for n in np.bincount(self.codes, minlength=len(self.written))]

    @cached_property
    def meanings(self) -> list[Tag | None]:
        """What each of `written` says. Where most labels come without a prefix, all are taken as IO."""
        parsed = [parse_tag(tag) for tag in self.written]
        bare = sum(n for tag, n in zip(parsed, self.uses, strict=True) if tag is None)
        prefixed = sum(n for tag, n in zip(parsed, self.uses, strict=True) if tag and tag.label)
        if bare <= prefixed:
            return parsed
        return [
            Tag(INSIDE, written) if tag is None or (tag.label and tag.mended) else tag
            for tag, written in zip(parsed, self.written, strict=True)
        ]

    @cached_property
    def labels(self) -> list[str]:
        return sorted({tag.label for tag in self.meanings if tag and tag.label})

    def unknown_runs(self) -> list[TokenSpan]:
        """The runs of tokens that have one and the same word for a tag, where that word is no tag."""
        if all(self.meanings):
            return []
        unknown = np.array([tag is None for tag in self.meanings])[self.codes]
        # A run ends where the tag changes or a sentence opens.
        edges = np.flatnonzero(np.append(self.opens | (np.diff(self.codes, prepend=-1) != 0), True))
        runs = edges[:-1][unknown[edges[:-1]]].tolist(), edges[1:][unknown[edges[:-1]]].tolist()
        return [(first, stop, self.written[self.codes[first]]) for first, stop in zip(*runs, strict=True)]

    @cached_property
    def unseen(self) -> Mask:
        """The tokens that were left unannotated."""
        table = [tag is not None and tag.place == UNSEEN for tag in self.meanings]
        return np.array(table)[self.codes] if any(table) else np.zeros(len(self.codes), dtype=np.bool_)

    @cached_property
    def marked(self) -> "_LabelledTokens":
        places = np.array([tag.place if tag and tag.label else OUTSIDE for tag in self.meanings], np.int64)
        position = {label: code for code, label in enumerate(self.labels)}
        labels = np.array([position.get(tag.label, -1) if tag else -1 for tag in self.meanings], np.int64)
        token = np.flatnonzero((places != OUTSIDE)[self.codes])
        label = labels[self.codes[token]]
        follows = np.zeros(len(token), dtype=np.bool_)
        follows[1:] = (np.diff(token) == 1) & (np.diff(label) == 0) & ~self.opens[token[1:]]
        return _LabelledTokens(token, places[self.codes[token]], label, follows)


@dataclass(frozen=True, eq=False)
class _LabelledTokens:
    """The tokens that have a label, by position. One `follows` if the token before it has the same label."""

    token: Ints
    place: Ints
    label: Ints
    follows: Mask


@dataclass(frozen=True, eq=False)
class DecodedTags:
    """Spans as the tokens `[first, stop)`, and the tokens whose tag the scheme does not allow there."""

    scheme: Scheme
    first: Ints
    stop: Ints
    label: Ints
    names: list[str]
    bad_starts: Ints
    bad_ends: Ints

    @property
    def labels(self) -> list[str]:
        return [self.names[code] for code in self.label.tolist()]

    @property
    def spans(self) -> list[TokenSpan]:
        return list(zip(self.first.tolist(), self.stop.tolist(), self.labels, strict=True))


def detect_scheme(column: TagColumn) -> Scheme:
    """The scheme that most of the column follows, so that a few slips do not change it."""
    place, follows = column.marked.place, column.marked.follows
    begins = int((place == BEGIN).sum())
    closers = int(((place == END) | (place == SINGLE)).sum())
    # In BIOES every span ends in E or S, so these are at least as many as the Bs. A quarter allows slips.
    if closers and closers * 4 >= begins:
        return "bioes"
    opened_inside = int(((place == INSIDE) & ~follows).sum())
    # IOB1 uses B only between two spans of one label. If over 1 in 20 others open with B, it is IOB2.
    if opened_inside == 0 or int(((place == BEGIN) & ~follows).sum()) * 20 > opened_inside:
        return "iob2"
    return "iob1" if begins else "io"


def decode(column: TagColumn, scheme: Scheme | None = None, repair: Repair = "conlleval") -> DecodedTags:
    """The spans of a column. A change of label, `E`, `S` and the end of a sentence always close one.

    A span with an invalid first or last tag is kept under `conlleval` and dropped under `discard`.
    """
    scheme = scheme or detect_scheme(column)
    marked = column.marked
    place = marked.place
    # All of these have a row for each labelled token. One continues a span if it is I or E, after B or I.
    continues = marked.follows & ((place == INSIDE) | (place == END))
    continues[1:] &= (place[:-1] == BEGIN) | (place[:-1] == INSIDE)
    # A row for each span from here on: its first and last labelled token.
    head = np.flatnonzero(~continues)
    tail = np.append(head[1:], len(place))[: len(head)] - 1
    bad_start = (scheme in ("iob2", "bioes")) & ((place[head] == INSIDE) | (place[head] == END))
    bad_end = (scheme == "bioes") & ((place[tail] == BEGIN) | (place[tail] == INSIDE))
    kept = ~(bad_start | bad_end) if repair == "discard" else slice(None)
    return DecodedTags(
        scheme,
        marked.token[head[kept]],
        marked.token[tail[kept]] + 1,
        marked.label[head[kept]],
        column.labels,
        marked.token[head[bad_start]],
        marked.token[tail[bad_end]],
    )


def read_column(reading: Reading, column: TagColumn, lines: Ints | None = None) -> DecodedTags:
    """Decode a column with the user's scheme and repair, and report each repair.

    `lines` has each token's line.
    """
    decoded = decode(column, reading.options.scheme, reading.options.repair)
    _report_spellings(reading, column, lines)
    _report_transitions(reading, column, decoded, lines)
    said = f"tag scheme {decoded.scheme}"
    if decoded.scheme in ("io", "iob1") and reading.options.scheme is None and reading.is_first(said):
        reading.note(
            "info",
            "tag-scheme",
            f"Spans here do not open with B-, so the tags were read as {decoded.scheme.upper()}. "
            "If they should be IOB2, --input-scheme iob2 lists the invalid ones.",
        )
    return decoded


def _report_spellings(reading: Reading, column: TagColumn, lines: Ints | None) -> None:
    odd = [code for code, tag in enumerate(column.meanings) if column.uses[code] and (not tag or tag.mended)]
    odd.sort(key=lambda code: column.meanings[code] is not None)
    for code in odd[:_LISTED_ONE_BY_ONE]:
        written, tag = column.written[code], column.meanings[code]
        line = None if lines is None else int(lines[np.argmax(column.codes == code)])
        times = count(column.uses[code], "time")
        if tag is None:
            message = f"'{written[:40]}' ({times}) is not a tag such as O, B-PER or I-PER."
            reading.skip("unknown-tag", message, line)
        else:
            foreign = [f"U+{ord(letter):04X}" for letter in written if letter not in (tag.mended or "")]
            letters = "" if written.isascii() else f", with {' '.join(foreign)}"
            message = f"The tag '{written}' ({times}{letters}) was read as '{tag.mended}'."
            reading.note("warning", "tag-repaired", message, line)
    if rest := odd[_LISTED_ONE_BY_ONE:]:
        message = f"{count(len(rest), 'more spelling')} of tags: repaired where clear, else read as O."
        reading.note("warning", "tag-repaired", message)


def _report_transitions(
    reading: Reading, column: TagColumn, decoded: DecodedTags, lines: Ints | None
) -> None:
    repair = reading.options.repair
    outcome = "drops" if repair == "discard" else "keeps"
    level: Literal["error", "warning"] = "error" if repair == "discard" else "warning"
    faults = sorted(
        [(token, "opens") for token in decoded.bad_starts.tolist()]
        + [(token, "ends") for token in decoded.bad_ends.tolist()]
    )
    # Each is a notice of its own, since the audit counts and locates them.
    # Equal notices count once, so those of one line also name their token.
    by_line = Counter(None if lines is None else int(lines[token]) for token, _ in faults)
    for token, verb in faults:
        line = None if lines is None else int(lines[token])
        first = 0 if lines is None or by_line[line] == 1 else int(lines.searchsorted(lines[token]))
        where = f" at token {token - first + 1:,}" * (by_line[line] > 1)
        reading.note(
            level,
            "invalid-tag-sequence",
            f"'{column.written[column.codes[token]]}'{where} {verb} a span, which "
            f"{decoded.scheme.upper()} does not allow. The {repair} repair {outcome} the span; --repair "
            "changes that.",
            line,
        )
