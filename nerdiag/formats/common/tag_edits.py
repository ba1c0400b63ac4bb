"""Changing a row of tags so that it spells other spans, in its file's own scheme and spelling."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from nerdiag.corpus.token_layout import TokenSpan
from nerdiag.formats.common.tag_spelling import BEGIN, END, INSIDE, OUTSIDE, SINGLE, UNTYPED, Tag, parse_tag
from nerdiag.formats.common.tags import Repair, Scheme, TagColumn, detect_scheme

_LETTERS = {BEGIN: "B", INSIDE: "I", END: "E", SINGLE: "S"}
_NO_TAG = Tag(OUTSIDE)


@dataclass(frozen=True)
class TagStyle:
    """How a file writes its tags.

    `letters` has the prefix of each place. It stands after the label in `suffixed` tags, alone in `untyped`
    ones, and is left out of `bare` ones.
    """

    scheme: Scheme = "iob2"
    repair: Repair = "conlleval"
    letters: Mapping[int, str] = field(default_factory=lambda: _LETTERS)
    separator: str = "-"
    outside: str = "O"
    suffixed: bool = False
    untyped: bool = False
    bare: bool = False

    @classmethod
    def of(cls, column: TagColumn, scheme: Scheme | None = None, repair: Repair = "conlleval") -> "TagStyle":
        """The style of most of a column's tags. `scheme` and `repair` are those that it was read with."""
        scheme = scheme or detect_scheme(column)
        codes = sorted(range(len(column.written)), key=lambda code: -column.uses[code])
        used = [(column.written[code], column.meanings[code]) for code in codes if column.uses[code]]
        outside = next((written for written, tag in used if tag and tag.place == OUTSIDE), "O")
        typed = [(written, tag) for written, tag in used if tag and tag.label]
        if not typed or any(written == tag.label for written, tag in typed):
            return cls(scheme, repair, outside=outside, bare=bool(typed))
        usual, meaning = typed[0]
        suffixed = usual[:-2] == meaning.label != usual[2:]
        seen = {tag.place: written[-1 if suffixed else 0] for written, tag in reversed(typed)}
        family = "BILU" if {"L", "U"} & {letter.upper() for letter in seen.values()} else "BIES"
        letters = dict(
            zip(_LETTERS, family.lower() if seen[meaning.place].islower() else family, strict=True)
        )
        for place, letter in seen.items():
            if letter.isascii() and (parse_tag(f"{letter}-X") or _NO_TAG).place == place:
                letters[place] = letter
        separator = "-" if suffixed else usual[1 : -len(meaning.label)] or "-"
        return cls(scheme, repair, letters, separator, outside, suffixed, untyped=len(usual) == 1)

    def meaning(self, written: str) -> Tag:
        """What a tag says in this file. A word that is no tag says nothing."""
        tag = parse_tag(written)
        if self.bare and (tag is None or (tag.label and tag.mended)):
            return Tag(INSIDE, written)
        return tag or _NO_TAG

    def spelt(self, place: int, label: str, old: str = "") -> str | None:
        """The tag to put in the place of `old`, or None if none reads back with this label."""
        for written in self._spellings(place, label, old):
            tag = self.meaning(written)
            if (tag.place, tag.label) == (place, label):
                return written
        return None

    def _spellings(self, place: int, label: str, old: str) -> Iterator[str]:
        yield old
        letter = self.letters[place]
        if self.bare:
            yield label
        if self.untyped and label == UNTYPED:
            yield letter
        if self.suffixed:
            yield f"{label}-{letter}"
        if (was := self.meaning(old).label) and old.endswith(was):
            yield old.removesuffix(was) + label
        yield f"{letter}{self.separator}{label}"
        yield f"{_LETTERS[place]}-{label}"


@dataclass(frozen=True)
class Retagged:
    """A row's new tags.

    `left_out` are the wanted spans that it cannot spell: they overlap another, lie outside the row, or have a
    label that no tag holds. `parted` counts the B tags that an IO row needed to keep two spans apart.
    """

    tags: list[str]
    left_out: list[TokenSpan]
    parted: int = 0


def retagged(
    tags: Sequence[str],
    wanted: Iterable[TokenSpan],
    style: TagStyle,
    renamed: Mapping[str, str] | None = None,
) -> Retagged:
    """One sentence's tags, changed as little as will make them decode to the `wanted` spans.

    A span on the same tokens keeps its prefixes, valid or not, unless a neighbour needs another. So does one
    that the `discard` repair dropped, under its `renamed` label, unless a wanted span is in its way.
    """
    old = [style.meaning(tag) for tag in tags]
    given = {(first, stop): label for first, stop, label in _runs(old)}
    unread = {edges for edges in given if style.repair == "discard" and not _is_valid(old, *edges, style)}
    spans, left_out, taken = [], [], bytearray(len(tags))
    for span in sorted(
        set(wanted), key=lambda span: (given.get(span[:2]) != span[2], span[0], -span[1], span)
    ):
        first, stop, label = span
        if 0 <= first < stop <= len(tags) and 1 not in taken[first:stop] and style.spelt(BEGIN, label):
            taken[first:stop] = b"\1" * (stop - first)
            spans.append((first, stop, label, True))
        else:
            left_out.append(span)
    for first, stop in unread:
        label = (renamed or {}).get(given[first, stop], given[first, stop])
        if 1 not in taken[first:stop] and style.spelt(BEGIN, label):
            spans.append((first, stop, label, False))
    new, parted = [_NO_TAG] * len(tags), 0
    for first, stop, label, is_read in sorted(spans):
        before = new[first - 1] if first else _NO_TAG
        if (first, stop) in given and not (is_read and (first, stop) in unread):
            places = [tag.place for tag in old[first:stop]]
        else:
            places = _places(stop - first, style.scheme)
        # In IO and IOB1, a B that kept two spans apart goes when they no longer meet.
        head = old[first]
        was_parted = first > 0 and head.place == BEGIN and _continues(old[first - 1], Tag(INSIDE, head.label))
        if style.scheme in ("io", "iob1") and was_parted and places[0] == BEGIN:
            places[0] = INSIDE
        if _continues(before, Tag(places[0], label)):
            if not is_read:
                continue
            places[0] = SINGLE if places[0] == END else BEGIN
            parted += style.scheme == "io" and not was_parted
        new[first:stop] = [Tag(place, label) for place in places]
    written = [
        (style.spelt(tag.place, tag.label, cell) or cell)
        if tag.label
        else style.outside
        if was.label
        else cell
        for cell, was, tag in zip(tags, old, new, strict=True)
    ]
    return Retagged(written, left_out, parted)


def mended(tags: Sequence[str], style: TagStyle) -> list[str]:
    """One sentence's tags, with each invalid sequence spelt as its repair reads it."""
    old, new = [style.meaning(tag) for tag in tags], list(tags)
    for first, stop, label in _runs(old):
        if not _is_valid(old, first, stop, style):
            for at, place in enumerate(_places(stop - first, style.scheme), first):
                valid = style.outside if style.repair == "discard" else style.spelt(place, label, tags[at])
                new[at] = valid or tags[at]
    return new


def _continues(before: Tag, tag: Tag) -> bool:
    return before.label == tag.label and before.place in (BEGIN, INSIDE) and tag.place in (INSIDE, END)


def _runs(tags: Sequence[Tag]) -> list[TokenSpan]:
    """The spans of a row, valid or not. For so few tags, a loop is quicker than `decode`."""
    runs: list[TokenSpan] = []
    for at, tag in enumerate(tags):
        if tag.label:
            first = runs.pop()[0] if at and _continues(tags[at - 1], tag) else at
            runs.append((first, at + 1, tag.label))
    return runs


def _is_valid(tags: Sequence[Tag], first: int, stop: int, style: TagStyle) -> bool:
    opens = style.scheme in ("io", "iob1") or tags[first].place in (BEGIN, SINGLE)
    return opens and (style.scheme != "bioes" or tags[stop - 1].place in (END, SINGLE))


def _places(length: int, scheme: Scheme) -> list[int]:
    if scheme == "bioes":
        return [SINGLE] if length == 1 else [BEGIN, *[INSIDE] * (length - 2), END]
    return [BEGIN if scheme == "iob2" else INSIDE, *[INSIDE] * (length - 1)]
