"""Deciding a file's offset convention, from its spans' quotes or else from the edges of words."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from nerdiag.core.unicode_patterns import unicode_pattern
from nerdiag.corpus.span import Fragment
from nerdiag.corpus.tokenizer import UNSPACED_SCRIPTS
from nerdiag.formats.common.contract import RawSpan
from nerdiag.formats.common.offsets.units import (
    ALL_CONVENTIONS,
    OffsetConvention,
    OffsetMap,
    TextTraits,
    Unit,
)

Location = tuple[Fragment, ...] | None
"""Where a span lies in code points under some convention, or None if it cannot lie anywhere."""

_SPACED_WORD = rf"[[\p{{L}}\p{{N}}]--[{UNSPACED_SCRIPTS}]]"
_INSIDE_WORD = rf"(?<={_SPACED_WORD}\p{{M}}{{0,4}}){_SPACED_WORD}|(?<=.)\p{{M}}"
_ODD_START = rf"(?V1){_INSIDE_WORD}|[,;!?)，。、；：！？）]"
_ODD_END = rf"(?V1){_INSIDE_WORD}|(?<=[,(，、（])"
_INSIDE_GRAPHEME = r"(?<=\S)[\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=ZWJ}]|(?<=\u200d)\p{So}"

# What a span without a quote costs. People often take in a space, and seldom cut a word.
_SPACE, _CUT, _IMPOSSIBLE = 1, 2, 4
# What another convention must save. One span's two edges show a common drift; rarer ones need more.
_COMMON_MARGIN, _RARE_MARGIN = 3, 7
_COMMON = {"codepoints", "utf16", "bytes", "graphemes", "crlf-as-one", "NFC"}
# Graphemes cut no mark off, wherever they fall. The wrong unit cuts far more than one span in this many.
_CUT_FOR_GRAPHEMES = 5
# Bytes are no rival: where they differ, they cut characters or leave the text.
_RIVALS: tuple[Unit, ...] = ("codepoints", "utf16", "graphemes")
# Some fifty conventions may be tried, so each sees only a sample.
_SAMPLED_SPANS = 400


class AnnotatedText:
    """A text and the spans that one source puts on it."""

    def __init__(self, text: str, raws: Sequence[RawSpan]) -> None:
        self.text = text
        self.raws = raws
        self._traits: TextTraits | None = None

    @property
    def traits(self) -> TextTraits:
        """Worked out on demand: a file whose quotes all fit needs none."""
        self._traits = self._traits or TextTraits.of(self.text if self.raws else "")
        return self._traits

    def locations(self, convention: OffsetConvention) -> list[Location]:
        """Where each span lies under this convention."""
        offset_map = OffsetMap(self.text, convention.on(self.traits))
        return [offset_map.fragments(raw.span.fragments) for raw in self.raws]

    def is_as_quoted(self) -> bool:
        """Whether every span is in one piece, and its offsets give exactly its quote."""
        for raw in self.raws:
            if len(raw.span.fragments) != 1:
                return False
            start, end = raw.span.fragments[0]
            if not 0 <= start < end <= len(self.text) or self.text[start:end] != raw.quote:
                return False
        return True

    def thinned(self) -> "AnnotatedText":
        """At most a sample's worth of spans, from all along the text."""
        step = math.ceil(len(self.raws) / _SAMPLED_SPANS)
        return self if step <= 1 else AnnotatedText(self.text, self.raws[::step])


def words_at(text: str, fragments: Iterable[Fragment]) -> str:
    return " ".join([text[start:end] for start, end in fragments])


def fits(text: str, location: Location, quote: str) -> bool:
    """Whether the text there is the quote, give or take what tools do to quotes.

    They trim them, respell line ends, join fragments in several ways, and keep the case of a hint.
    """
    if location is None:
        return False
    found = words_at(text, location)
    if found == quote:
        return True
    if len(location) > 1:
        found, quote = (_bare(words).replace("...", "") for words in (found, quote))
    found = _bare(found)
    return found in (_bare(quote), _bare(quote.replace("\\n", " ").replace("\\r", " ").replace("\\t", " ")))


def _is_respelt(found: str, quote: str) -> bool:
    """Whether only the form of accents or spaces differs, which says nothing about the offsets."""
    return unicodedata.normalize("NFKC", found) == unicodedata.normalize("NFKC", quote)


def is_folded(found: str, quote: str) -> bool:
    """Whether the quote is these words with a few letters made ASCII."""
    if len(found) != len(quote) or not quote.isascii():
        return False
    differing = [mine for mine, theirs in zip(found, quote, strict=True) if mine != theirs]
    return len(differing) * 2 < len(found) and not any(map(str.isascii, differing))


def same_words(first: str, second: str) -> bool:
    """Whether they differ at most in case, Unicode normal form and spacing."""
    return first == second or _bare(first) == _bare(second)


def _bare(words: str) -> str:
    # Going through capitals, and dropping the dot, makes one letter of the four Turkish i's.
    folded = unicodedata.normalize("NFKD", words).upper().casefold().replace("i\u0307", "i")
    return "".join(unicodedata.normalize("NFKC", folded).replace("\u200b", "").split())


def odd_edges(text: str, start: int, end: int) -> int:
    """The cost of edges that take in a space or a comma, or cut a word. 0 for whole words."""
    is_spaced = text[start - 1 : start] in " \n" and text[end : end + 1] in " \n"
    if is_spaced and text[start].isalnum() and text[end - 1].isalnum():
        return 0
    cuts = int(unicode_pattern(_ODD_START).match(text, start) is not None)
    cuts += unicode_pattern(_ODD_END).match(text, end) is not None
    return _CUT * cuts + _SPACE * (text[start].isspace() + text[end - 1].isspace())


def _cost(passage: AnnotatedText, location: Location) -> int:
    if not location:
        return _IMPOSSIBLE
    edges = location[0][0], location[-1][1]
    # No one can select half a grapheme, so that alone shows a drift.
    torn = passage.traits.joined and any(
        unicode_pattern(_INSIDE_GRAPHEME).match(passage.text, at) for at in edges
    )
    return max(odd_edges(passage.text, *edges), _IMPOSSIBLE * torn)


@dataclass(frozen=True, slots=True)
class _Trial:
    """A convention's result: how many quotes do not fit, or not exactly, and each unquoted span's cost."""

    misfits: int
    inexact: int
    costs: list[int]
    locations: list[Location]

    @classmethod
    def of(cls, passages: Iterable[AnnotatedText], convention: OffsetConvention) -> "_Trial":
        misfits, inexact, costs, locations = 0, 0, [], []
        for passage in passages:
            for raw, location in zip(passage.raws, passage.locations(convention), strict=True):
                if raw.quote:
                    if location is None or words_at(passage.text, location) != raw.quote:
                        inexact += location is None or not _is_respelt(
                            words_at(passage.text, location), raw.quote
                        )
                        misfits += not fits(passage.text, location, raw.quote)
                else:
                    locations.append(location)
                    costs.append(_cost(passage, location))
        return cls(misfits, inexact, costs, locations)

    @property
    def faults(self) -> tuple[int, int, int]:
        return self.misfits, self.inexact, sum(self.costs)

    def moved(self, usual: "_Trial") -> list[tuple[int, int]]:
        """The old and the new cost of each unquoted span that lies elsewhere here, or nowhere."""
        rows = zip(usual.costs, self.costs, usual.locations, self.locations, strict=True)
        return [(old, new) for old, new, there, here in rows if there != here or here is None]

    def beats_on_edges(self, usual: "_Trial", margin: int) -> bool:
        """Three quarters of the odd edges go; or half do, in too many spans for chance (a sign test)."""
        moved = self.moved(usual)
        before, after = sum(old for old, _ in moved), sum(new for _, new in moved)
        wins, losses = sum(new < old for old, new in moved), sum(new > old for old, new in moved)
        decisive = after * 4 < before or (after * 2 < before and wins - losses > 3 * math.sqrt(wins + losses))
        # Spaces alone show nothing: a double click takes in the one after a word.
        return before - after >= margin and decisive and any(old >= _CUT for old, _ in moved)


def best_convention(
    passages: Sequence[AnnotatedText],
    usual: OffsetConvention,
    others: Iterable[OffsetConvention],
    *,
    guess: bool,
) -> OffsetConvention:
    """`usual`, unless another convention mends most misfit quotes or, with `guess`, most odd edges."""
    if not guess and not any(raw.quote for passage in passages for raw in passage.raws):
        return usual
    sample = _sample(passages)
    baseline = _Trial.of(sample, usual)
    if not baseline.misfits and (not guess or sum(baseline.costs) < _COMMON_MARGIN):
        return usual
    kinds = {passage.traits for passage in sample}
    tried = {tuple(usual.on(traits) for traits in kinds)}
    best, least = usual, baseline.faults

    def strangeness(other: OffsetConvention) -> tuple[int, bool]:
        return len(other.departures(usual)), not _COMMON.issuperset(other.departures(usual))

    for convention in sorted(others, key=strangeness):
        effect = tuple(convention.on(traits) for traits in kinds)
        if effect in tried:
            continue
        tried.add(effect)
        trial = _Trial.of(sample, convention)
        margin = _COMMON_MARGIN if _COMMON.issuperset(convention.departures(usual)) else _RARE_MARGIN
        # Where words repeat, any convention makes a few quotes fit by chance.
        on_quotes = trial.misfits * 2 < baseline.misfits and trial.inexact < baseline.inexact
        on_edges = guess and trial.beats_on_edges(baseline, margin)
        if on_edges and convention.unit == "graphemes":
            moved = trial.moved(baseline)
            on_edges = sum(old >= _CUT for old, _ in moved) * _CUT_FOR_GRAPHEMES >= len(moved)
        if trial.faults < least and (on_quotes or on_edges):
            best, least = convention, trial.faults
    return best


def rival_units(passages: Sequence[AnnotatedText], unit: Unit) -> list[Unit]:
    """The other units that put unquoted spans elsewhere, and fit the quotes and word edges no worse."""
    sample = _sample([one for one in passages if one.traits.astral or one.traits.joined])
    if all(raw.quote for one in sample for raw in one.raws):
        return []
    own = _Trial.of(sample, OffsetConvention(unit))
    rivals: list[Unit] = []
    seen = [own.locations]
    for other in _RIVALS:
        trial = _Trial.of(sample, OffsetConvention(other))
        elsewhere = any(new and new != old for old, new in zip(own.locations, trial.locations, strict=True))
        if elsewhere and trial.locations not in seen and trial.faults <= own.faults:
            rivals.append(other)
            seen.append(trial.locations)
    return rivals


def candidates(usual: OffsetConvention, *, fixed_unit: bool) -> list[OffsetConvention]:
    """The conventions to try. With `fixed_unit`, only those in the unit of `usual`."""
    return [convention for convention in ALL_CONVENTIONS if not fixed_unit or convention.unit == usual.unit]


def _sample(passages: Sequence[AnnotatedText]) -> list[AnnotatedText]:
    """Some passages of each kind, so that the few with an emoji are heard among the many without."""
    by_traits: dict[TextTraits, list[AnnotatedText]] = defaultdict(list)
    for passage in passages:
        if passage.raws:
            by_traits[passage.traits].append(passage.thinned())
    return [
        passage
        for alike in by_traits.values()
        for passage in alike[:: math.ceil(sum(len(one.raws) for one in alike) / _SAMPLED_SPANS)]
    ]
