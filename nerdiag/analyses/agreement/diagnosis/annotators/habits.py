"""Steady tendencies: marking more or fewer spans than colleagues do, and drawing longer or shorter ones."""

import numpy as np

from nerdiag.analyses.agreement.diagnosis.annotators.counts import AnnotatorCounts
from nerdiag.analyses.agreement.result import Agreement
from nerdiag.analyses.bootstrap import ratio
from nerdiag.corpus.arrays import Floats, Ints, Mask, counts, sums

# Distances from an even split: about 5% more spans, and the longer span in 65% of edge disputes.
_MARKING_MARGIN = 0.0125
_LENGTH_MARGIN = 0.15


def find_habits(agreement: Agreement, work: AnnotatorCounts) -> list[str]:
    """Each annotator's habits in words, or an empty string."""
    comparisons, pairs = agreement.comparisons, agreement.pairs
    habits: list[list[str]] = [[] for _ in range(work.annotators)]
    share = work.ratio(work.own, work.own + work.theirs)
    steady = _against_most(
        agreement, pairs["spans_a"].to_numpy(), pairs["spans_b"].to_numpy(), _MARKING_MARGIN
    )
    for layer in _leaning(share.value, share.beyond(_MARKING_MARGIN, centre=0.5), steady):
        habits[layer].append(_marking(share.value[layer]))

    longer = work.ratio(work.longer, work.longer + work.shorter)
    # A few units that all lean one way have no spread, so the count must be beyond a fair coin's too.
    beyond_coin = np.abs(work.total(work.longer - work.shorter)) > 3 * np.sqrt(longer.units)
    pair, excess = comparisons.aligned.pair, comparisons.excess_length
    by_a, by_b = (counts(pair, side, len(pairs)) for side in (excess > 0, excess < 0))
    steady = _against_most(agreement, by_a, by_b, _LENGTH_MARGIN)
    for layer in _leaning(longer.value, longer.beyond(_LENGTH_MARGIN, centre=0.5) & beyond_coin, steady):
        habits[layer].append(f"draws {'longer' if longer.value[layer] > 0.5 else 'shorter'} spans")
    return ["; ".join(found) for found in habits]


def _marking(share: float) -> str:
    if share in (0, 1):
        return "marks spans where the others mark none" if share else "marks nothing"
    return f"marks {abs(share / (1 - share) - 1):.0%} {'more' if share > 0.5 else 'fewer'} spans"


def _leaning(share: Floats, significant: Mask, direction: Ints) -> Ints:
    return np.flatnonzero(significant & (np.sign(share - 0.5) == direction))


def _against_most(agreement: Agreement, by_a: Ints, by_b: Ints, margin: float) -> Ints:
    """For each annotator: 1 or -1 if they have the larger or the smaller count in most of their pairs, else
    0.

    `by_a` and `by_b` have a row for each pair. Without this test, one person's habit would show as its
    opposite in everyone else.
    """
    sharing, people, total = agreement.sharing, len(agreement.annotators), by_a + by_b
    lean = np.nan_to_num(ratio(by_a, total) - 0.5)
    person, lean, total = np.append(sharing.a, sharing.b), np.append(lean, -lean), np.tile(total, 2)
    more, fewer, known = (
        sums(person, votes, people) for votes in (lean >= margin, lean <= -margin, total > 0)
    )
    return np.select([2 * more > known, 2 * fewer > known], [1, -1], 0)
