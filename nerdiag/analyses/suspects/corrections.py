"""Corrections that the model or the rest of the data proposes, and how strongly both support each."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nerdiag.analyses.suspects.mentions import UNMARKED, PhraseCounts, TokenMention, Uses
from nerdiag.analyses.tagger.labelled_text import LabelledText
from nerdiag.analyses.tagger.tags import OUTSIDE, TokenSpans, span_probability
from nerdiag.core.progress import Progress, tracked
from nerdiag.corpus.arrays import Floats, Mask, expand_ranges
from nerdiag.corpus.span_table import CONTIGUOUS

# How much the same words' labels elsewhere count, beside the model's odds: see `Correction.evidence`.
DOCUMENT_WEIGHT = 1.0
CORPUS_WEIGHT = 0.5
_FLOOR = 1e-6
# In log-odds. It moves every score alike, and so changes no rank.
_ODDS_AGAINST_ERROR = 3.0


@dataclass(frozen=True, slots=True)
class Correction:
    """A proposed fix on the tokens `[first, stop)`: replace the spans at the rows `remove` by `add`.

    `probability` and `uses` each have a value for the fix, and then one for the labels as they are.
    """

    remove: tuple[int, ...]
    add: tuple[TokenMention, ...]
    first: int
    stop: int
    probability: tuple[float, float]
    uses: tuple[Uses, Uses]
    recognised: float
    """The model's mean probability for all spans of the given label, since it doubts every span of a rare
    one. It is 1 for unmarked text."""
    moves_edges: bool

    @property
    def evidence(self) -> float:
        """The log-odds for the fix."""
        (fix, given), (fix_uses, given_uses) = self.probability, self.uses
        # Other edges make another phrase. That "York" is commoner than "York City" says nothing against
        # the latter, so there the uses can only speak for the labels as they are.
        most = 0.0 if self.moves_edges else math.inf
        nearby, anywhere = (
            min(math.log((for_fix + 1) / (for_given + 1)), most)
            for for_fix, for_given in zip(fix_uses, given_uses, strict=True)
        )
        odds = math.log((fix + _FLOOR) / (given + _FLOOR))
        return self.recognised * odds + DOCUMENT_WEIGHT * nearby + CORPUS_WEIGHT * anywhere

    @property
    def score(self) -> float:
        """From 0 to 1, for ranking. It is not a calibrated probability."""
        return 1 / (1 + math.exp(_ODDS_AGAINST_ERROR - self.evidence / 2))


def corrections(data: LabelledText, marginals: Sequence[Floats], progress: Progress) -> list[Correction]:
    """The best-supported corrections that do not overlap, strongest first.

    `marginals` holds the examined tokens' tag probabilities for each level of nesting; NaN is unknown.
    """
    predicted = [_decode(table, data.text.opens_sentence[: data.size]) for table in marginals]
    mentions = PhraseCounts(data, (mention for spans in predicted for mention in spans))
    scorer = _Scorer(data, marginals, mentions)
    proposed = {
        change for level, spans in enumerate(predicted) for change in scorer.differences(level, spans)
    }
    for mention, label in mentions.inconsistent(data.size):
        remove = () if mention.label == UNMARKED else (scorer.rows[mention],)
        proposed.add((remove, () if label == UNMARKED else (mention._replace(label=label),)))
    weighed = (
        scorer.weigh(*change) for change in tracked(sorted(proposed), progress, "Ranking the suspects")
    )
    supported = [item for item in weighed if item and item.evidence > 0]
    taken, kept = np.zeros(data.size, dtype=np.bool_), []
    for item in sorted(supported, key=lambda item: -item.evidence):
        if not taken[item.first : item.stop].any():
            taken[item.first : item.stop] = True
            kept.append(item)
    return kept


def _decode(marginals: Floats, opens_sentence: Mask) -> list[TokenMention]:
    """The model's spans, from tokens × tags: edges first, and then the label that their tokens favour."""
    begins, continues = np.nan_to_num(marginals[:, 1::2]), np.nan_to_num(marginals[:, 2::2])
    begin, go_on = begins.sum(1), continues.sum(1)
    spans = TokenSpans.from_tags(np.where(begin + go_on > 0.5, 1 + (go_on > begin), OUTSIDE), opens_sentence)
    span, token = expand_ranges(spans.first, spans.stop)
    mass = np.zeros((len(spans), begins.shape[1]))
    np.add.at(mass, span, begins[token] + continues[token])
    return list(map(TokenMention, spans.first.tolist(), spans.stop.tolist(), mass.argmax(1).tolist()))


Change = tuple[tuple[int, ...], tuple[TokenMention, ...]]


class _Scorer:
    """Finds where the model and the labels differ, and gathers the evidence for each change."""

    def __init__(self, data: LabelledText, marginals: Sequence[Floats], mentions: PhraseCounts) -> None:
        self._data, self._marginals, self._mentions = data, marginals, mentions
        spans = data.spans.take(np.arange(len(data.corpus.spans)))
        self._given = list(map(TokenMention, spans.first.tolist(), spans.stop.tolist(), spans.label.tolist()))
        self.rows = {mention: row for row, mention in enumerate(self._given)}
        # Running extremes of the edges, so that `_around` can search spans that nest.
        self._spans, self._reach = spans, np.maximum.accumulate(spans.stop)
        self._first_after = np.minimum.accumulate(spans.first[::-1])[::-1]
        self._level = data.level[: len(spans)]
        unknown = ~data.examined[data.text.sentence[: data.size]] | np.isnan(marginals[0][:, 0])
        chance = np.max([np.nan_to_num(span_probability(table, spans)) for table in marginals], axis=0)
        judged = ~unknown[spans.first]
        label, size = spans.label[judged], len(data.labels)
        self._recognised = (np.bincount(label, chance[judged], size) + 0.5) / (
            np.bincount(label, None, size) + 1
        )
        self._unknown_before = np.append(0, np.cumsum(unknown))

    def differences(self, level: int, predicted: list[TokenMention]) -> Iterator[Change]:
        """Each group of overlapping spans, given on this level or predicted, on which the two differ."""
        found = set(predicted)
        given = [self._given[row] for row in np.flatnonzero(self._level == level).tolist()]
        group: list[TokenMention] = []
        for mention in [*sorted(found.symmetric_difference(given)), TokenMention(self._data.size, 0, 0)]:
            if group and mention.first >= max(member.stop for member in group):
                remove = tuple(self.rows[member] for member in group if member not in found)
                yield remove, tuple(member for member in group if member not in self.rows)
                group = []
            group.append(mention)

    def weigh(self, remove: tuple[int, ...], add: tuple[TokenMention, ...]) -> Correction | None:
        """None for a change that cannot be judged, or that would cross or repeat a span that stays."""
        old = [self._given[row] for row in remove]
        if not old and not add:
            return None
        first, stop = min(item.first for item in (*old, *add)), max(item.stop for item in (*old, *add))
        level = max((int(self._level[row]) for row in remove), default=0)
        if (
            self._unknown_before[stop] > self._unknown_before[first]
            or level >= len(self._marginals)
            or (self._data.corpus.spans.shape[list(remove)] != CONTIGUOUS).any()
            or any(self._clashes(mention, remove) for mention in add)
        ):
            return None
        blank = [TokenMention(first, stop, UNMARKED)]
        if not remove:
            level = min(len(self._around(first, stop)), len(self._marginals) - 1)
        sides = [add or blank, old or blank]
        fix, given = (min(self._probability(item, level) for item in side) for side in sides)
        fix_uses, given_uses = (min(map(self._mentions.elsewhere, side)) for side in sides)
        recognised = float(min((self._recognised[item.label] for item in old), default=1.0))
        moves_edges = any(item[:2] != (first, stop) for item in (*old, *add))
        return Correction(
            remove, add, first, stop, (fix, given), (fix_uses, given_uses), recognised, moves_edges
        )

    def _around(self, first: int, stop: int) -> list[int]:
        """The rows of the spans that share a token with a range."""
        near = range(self._reach.searchsorted(first, "right"), self._first_after.searchsorted(stop))
        return [row for row in near if self._given[row].stop > first and self._given[row].first < stop]

    def _clashes(self, mention: TokenMention, remove: tuple[int, ...]) -> bool:
        """Whether a new span would cross, or have the same tokens as, one that stays."""
        staying = (self._given[row] for row in self._around(mention.first, mention.stop) if row not in remove)
        return any(
            mention[:2] == other[:2] or (mention.first - other.first) * (mention.stop - other.stop) > 0
            for other in staying
        )

    def _probability(self, mention: TokenMention, level: int) -> float:
        """A span's highest probability on any level of nesting, or that of no span on this `level`."""
        first, stop, label = mention
        if label == UNMARKED:
            return float(self._marginals[level][first:stop, OUTSIDE].min())
        span = TokenSpans(*np.array([[first], [stop], [label]]))
        return max(float(np.nan_to_num(span_probability(table, span)[0])) for table in self._marginals)
