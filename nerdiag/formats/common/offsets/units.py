"""The conventions by which tools count offsets, and converting each to code points."""

import re
import unicodedata
from collections.abc import Callable
from itertools import product
from typing import Literal, NamedTuple, get_args

import numpy as np

from nerdiag.core.unicode_patterns import unicode_pattern
from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.span import Fragment
from nerdiag.corpus.tokenizer import code_points

Unit = Literal["codepoints", "utf16", "bytes", "graphemes"]
Newlines = Literal["stored", "crlf-as-one", "lf-as-two"]
Shift = Literal["none", "bom", "no-bom", "inclusive", "one-based"]
Accents = Literal["stored", "NFC", "NFD"]

_WORDING = {
    "codepoints": "count Unicode characters",
    "utf16": "count UTF-16 units, in which an emoji is two",
    "bytes": "count UTF-8 bytes, as they also do when a tool reads the text as Latin-1",
    "graphemes": "count graphemes, in which a letter with its marks, or a joined emoji, is one",
    "crlf-as-one": "count a Windows line end (CRLF) as one character",
    "lf-as-two": "count each line end as two characters (CRLF)",
    "NFC": "count a letter and its accent as one character, where the text has two",
    "NFD": "count a letter and its accent as two characters, where the text has one",
    "bom": "are too high by a byte order mark, or count from 1",
    "no-bom": "leave out the byte order mark that starts the text",
    "inclusive": "name a span's last character as its end",
    "one-based": "count from 1 and name a span's last character as its end",
}
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_NON_ASCII_CLUSTER = r"(?=[^\r\n]?[^\x00-\x7f])\X"
_JOINING = r"[\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=ZWJ}\p{GCB=RI}\p{GCB=V}]"
# doccano's splitter is older than Unicode's rule that joins the consonants of an Indic conjunct.
_GRAPHEME = r"\p{L}[\p{M}\u200c\u200d]++(?=\p{L})|\X"
_BOM = "\ufeff"
_LF, _CR = 10, 13


class TextTraits(NamedTuple):
    """Which of the things that tools count differently a text has.

    `nfc` and `nfd`: it is in that form. `joined`: it has graphemes of several characters, besides CRLF.
    """

    non_ascii: bool
    astral: bool
    crlf: bool
    lf: bool
    bom: bool
    nfc: bool
    nfd: bool
    joined: bool

    @classmethod
    def of(cls, text: str) -> "TextTraits":
        non_ascii, crlf = not text.isascii(), text.count("\r\n")
        astral = non_ascii and _ASTRAL.search(text) is not None
        forms = unicodedata.is_normalized("NFC", text), unicodedata.is_normalized("NFD", text)
        joined = non_ascii and unicode_pattern(_JOINING).search(text) is not None
        return cls(
            non_ascii, astral, crlf > 0, text.count("\n") > crlf, text.startswith(_BOM), *forms, joined
        )


class OffsetConvention(NamedTuple):
    """One way to count offsets: the unit, and how line ends, the origin and accents are treated."""

    unit: Unit = "codepoints"
    newlines: Newlines = "stored"
    shift: Shift = "none"
    accents: Accents = "stored"

    def on(self, traits: TextTraits) -> "OffsetConvention":
        """The plainest convention that gives the same offsets in such a text."""
        if self == PLAIN:
            return self
        if self.unit == "graphemes":
            idle_unit = not (traits.joined or traits.crlf)
        else:
            idle_unit = not (traits.astral if self.unit == "utf16" else traits.non_ascii)
        idle_newlines = not (traits.crlf if self.newlines == "crlf-as-one" else traits.lf)
        return OffsetConvention(
            "codepoints" if idle_unit else self.unit,
            "stored" if idle_newlines else self.newlines,
            "none" if self.shift == "no-bom" and not traits.bom else self.shift,
            "stored" if (traits.nfc if self.accents == "NFC" else traits.nfd) else self.accents,
        )

    def departures(self, usual: "OffsetConvention") -> list[str]:
        """The parts in which this differs from `usual`."""
        return [mine for mine, theirs in zip(self, usual, strict=True) if mine != theirs]

    def describe(self, usual: "OffsetConvention") -> str:
        """Completes "The offsets …"."""
        return ", and ".join(_WORDING[part] for part in self.departures(usual) or [self.unit])


PLAIN = OffsetConvention()
ALL_CONVENTIONS = [
    *(
        OffsetConvention(*parts)
        for parts in product(("codepoints", "utf16", "bytes"), get_args(Newlines), get_args(Shift))
    ),
    *(OffsetConvention(unit, accents=form) for unit in get_args(Unit)[:2] for form in get_args(Accents)[1:]),
    OffsetConvention("graphemes"),
]


class OffsetMap:
    """Turns one convention's offsets into positions in one text."""

    def __init__(self, text: str, convention: OffsetConvention) -> None:
        self._length = len(text)
        self._offsets = (
            None
            if convention == PLAIN or convention._replace(shift="none") == PLAIN
            else _offsets(text, convention)
        )
        bom = 3 if convention.unit == "bytes" else 1
        self._start_shift, self._end_shift = {
            "none": (0, 0),
            "bom": (-bom, -bom),
            "no-bom": (bom, bom),
            "inclusive": (0, 1),
            "one-based": (-1, 0),
        }[convention.shift]

    def fragments(self, given: tuple[Fragment, ...]) -> tuple[Fragment, ...] | None:
        """None if a fragment is empty, leaves the text or cuts a character in two."""
        found = []
        for raw_start, raw_end in given:
            start = self._position(raw_start + self._start_shift)
            end = self._position(raw_end + self._end_shift)
            if start is None or end is None or start >= end:
                return None
            found.append((start, end))
        return tuple(found) or None

    def offsets(self, fragments: tuple[Fragment, ...]) -> tuple[Fragment, ...]:
        """The inverse of `fragments`. What the convention counts as one character is taken in whole."""
        marks = self._offsets
        if marks is not None:
            fragments = tuple(
                (int(marks[start]), int(max(marks[end], marks[end - 1] + 1))) for start, end in fragments
            )
        return tuple((start - self._start_shift, end - self._end_shift) for start, end in fragments)

    def _position(self, offset: int) -> int | None:
        if self._offsets is None:
            return offset if 0 <= offset <= self._length else None
        if not 0 <= offset <= int(self._offsets[-1]):
            return None
        position = int(self._offsets.searchsorted(offset))
        return position if self._offsets[position] == offset else None


def _offsets(text: str, convention: OffsetConvention) -> Ints:
    """The offset at which each position of the text lies, its end included."""
    codes = code_points(text)
    # (characters + 1,): a leading 0, then how many units each character counts for.
    widths = np.ones(len(codes) + 1, dtype=np.int64)
    widths[0] = 0
    # A character takes one more unit for each of these code points that it reaches.
    for threshold in {"utf16": (0x10000,), "bytes": (0x80, 0x800, 0x10000)}.get(convention.unit, ()):
        widths[1:] += codes >= threshold
    if convention.unit == "graphemes":
        widths[:] = 0
        widths[[cluster.end() for cluster in unicode_pattern(_GRAPHEME).finditer(text)]] = 1
    if convention.accents != "stored":
        for cluster in unicode_pattern(_NON_ASCII_CLUSTER).finditer(text):
            if growth := len(unicodedata.normalize(convention.accents, cluster[0])) - len(cluster[0]):
                # The cluster's last character carries its whole width, so no offset falls inside it.
                own = widths[cluster.start() + 1 : cluster.end() + 1]
                own[-1], own[:-1] = own.sum() + growth, 0
    if convention.newlines != "stored":
        pairs = np.flatnonzero((codes[:-1] == _CR) & (codes[1:] == _LF))
        widths[pairs + 1] = 0
        if convention.newlines == "lf-as-two":
            widths[1:] += codes == _LF
    return np.cumsum(widths)


def offset_converter(text: str, unit: Unit) -> Callable[[int], int]:
    """For writers: the function from a position in `text` to its offset in `unit`."""
    convention = OffsetConvention(unit).on(TextTraits.of(text))
    if convention == PLAIN:
        return int
    marks = _offsets(text, convention)
    return lambda position: int(marks[position])
