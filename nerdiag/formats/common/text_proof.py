"""Whether a folder that the user did not give holds the texts, judged over all documents."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from nerdiag.formats.common.offsets import RawSpan
from nerdiag.formats.common.offsets.evidence import odd_edges

# The right texts bear out nearly every span. Others of the same name bear out a few.
_BORNE_OUT = 0.8
# Ten spans do not fall on word edges by chance, nor does one quote stand at its offsets.
_ENOUGH = _PLACED_QUOTE = 10
# A quote with no offsets may occur in any text on the subject, so it takes a few.
_LOOSE_QUOTE = 4
# Line ends or bytes that were counted otherwise move a quote by up to one character in this many.
_DRIFT = 20


@dataclass
class TextProof:
    """`given` are the user's paths. Once `closed`, the evidence is all in."""

    given: Iterable[str] = ()
    closed: bool = False
    _weights: dict[str, list[int]] = field(default_factory=lambda: defaultdict(lambda: [0, 0]))
    _verdicts: set[tuple[str, bool]] = field(default_factory=set)

    def is_given(self, folder: str) -> bool:
        place = PurePath(os.path.abspath(folder))  # noqa: PTH100 (it may lie inside a zip)
        return any(place.is_relative_to(os.path.abspath(path)) for path in self.given)  # noqa: PTH100

    def admits(self, folder: str, text: str, raws: Sequence[RawSpan]) -> bool:
        """Add one document's evidence, and judge the folder by all so far."""
        for raw in () if self.closed else raws:
            weight = 1 if not raw.quote else _PLACED_QUOTE if raw.span.fragments else _LOOSE_QUOTE
            self._weights[folder][_is_borne_out(text, raw)] += weight
        self._verdicts.add((folder, verdict := self._holds(folder)))
        return verdict

    @property
    def outdated(self) -> bool:
        """Whether later documents overturned a verdict, so that the files must be read again."""
        return not self.closed and any(self._holds(folder) != said for folder, said in self._verdicts)

    def _holds(self, folder: str) -> bool:
        against, borne_out = self._weights[folder]
        return borne_out >= max(_ENOUGH, _BORNE_OUT * (against + borne_out))


def on_word_edges(text: str, start: int, end: int) -> bool:
    """As the offsets stand, with the end on the last character, counted from 1, or less a loose end.

    People take in the comma or the space after a word, as does a tool that selects from space to space.
    """
    tight = start + len(text[start:end].rstrip().rstrip(",，、")) if end <= len(text) else end
    ranges = ((start, end), (start, end + 1), (start - 1, end), (start, tight))
    return any(is_whole_words(text, *one) for one in ranges)


def is_whole_words(text: str, start: int, end: int) -> bool:
    return 0 <= start < end <= len(text) and not odd_edges(text, start, end)


def _is_borne_out(text: str, raw: RawSpan) -> bool:
    if not raw.span.fragments:
        return bool(raw.quote and raw.quote in text)
    start, end = raw.span.fragments[0]
    if not raw.quote:
        return on_word_edges(text, start, end)
    slack = start // _DRIFT + 1
    return all(word in text[max(0, start - slack) : end + slack] for word in raw.quote[: end - start].split())
