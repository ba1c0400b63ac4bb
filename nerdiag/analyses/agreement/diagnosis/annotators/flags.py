"""Warnings about people: outliers, near copies and drift."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
from scipy.special import pdtr

from nerdiag.analyses.agreement.diagnosis.annotators.counts import AnnotatorCounts
from nerdiag.analyses.agreement.diagnosis.annotators.ratios import GroupRatios
from nerdiag.analyses.agreement.result import Agreement
from nerdiag.core.messages import Message
from nerdiag.core.wording import count, percent, person
from nerdiag.corpus.arrays import distinct, sums

# Differences in exact F1. With much text a smaller one is significant too, but not worth a warning.
OUTLIER_GAP = 0.08
DRIFT_CHANGE = 0.08
# A near copy differs this many times less than the typical pair, and by less than chance would allow at this
# rate over all pairs.
_COPY_FACTOR = 5
_COPY_FALSE_ALARM_RATE = 0.01
# Shares of unmatched spans: the most that is expected of a pair, and what is expected where there are too few
# other pairs to tell.
_EASY_TEXT_RATE = 0.2
_LONE_PAIR_RATE = 0.05


@dataclass(frozen=True, slots=True)
class Flag:
    """A warning about one annotator, a pair, or the whole team, for which `annotators` is empty."""

    kind: Literal["outlier", "near-copy", "drift"]
    annotators: tuple[str, ...]
    message: str

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def find_flags(agreement: Agreement, work: AnnotatorCounts) -> tuple[Flag, ...]:
    """The near copies, then the outliers, then the drifts. Those of one kind come largest first."""
    names = agreement.annotators
    drift = list(_personal_drift(names, work)) or list(_team_drift(work))
    return (*_near_copies(agreement), *_outliers(names, work), *drift)


def _outliers(names: list[str], work: AnnotatorCounts) -> Iterator[Flag]:
    """Annotators who agree with the others far less than those do among themselves.

    Only text that two colleagues also read counts, so that hard documents are nobody's fault.
    """
    witnessed = work.rest > 0
    own, others = work.f1(witnessed), work.colleagues_f1(witnessed)
    gap = own - others
    flagged = np.flatnonzero(gap.beyond(OUTLIER_GAP) & (gap.value < 0))
    for layer in sorted(flagged, key=lambda layer: gap.value[layer]):
        yield Flag(
            "outlier",
            (names[layer],),
            Message(
                "{} agrees with the others on {} of spans, while they agree with each other on {} "
                "in the same text.",
                person(names[layer]),
                percent(own.value[layer]),
                percent(others.value[layer]),
            ),
        )


def _near_copies(agreement: Agreement) -> Iterator[Flag]:
    """Pairs that differ far less than the typical other pair, on enough spans for that to be odd."""
    pairs = agreement.pairs
    spans, rate = (pairs["spans_a"] + pairs["spans_b"]).to_numpy(), 1 - pairs["f1_exact"].to_numpy()
    # Among three, the two who are not an outlier always look close, so they must be closer still.
    ceiling = 0.05 if len(agreement.annotators) > 3 else 0.02
    ordinary = rate[rate > ceiling]
    usual = (
        float(np.median(ordinary)) if 2 * len(ordinary) >= np.count_nonzero(spans) > 1 else _LONE_PAIR_RATE
    )
    # A dispute usually leaves two spans unmatched, and a pair may have had easier text than the rest.
    chance = pdtr(np.nan_to_num(rate) * spans / 2, min(usual, _EASY_TEXT_RATE) * spans / 2)
    close = (rate <= min(ceiling, usual / _COPY_FACTOR)) & (chance * len(pairs) < _COPY_FALSE_ALARM_RATE)
    for row in sorted(np.flatnonzero(close), key=lambda row: rate[row]):
        a, b, total = pairs["a"].iat[row], pairs["b"].iat[row], int(spans[row])
        unmatched = total - 2 * int(pairs["matches"].iat[row])
        yield Flag(
            "near-copy",
            (a, b),
            Message(
                "{} and {} differ in {} of their {}. If one began from the other's work, or both from "
                "the same suggestions, agreement is overstated.",
                person(a),
                person(b),
                f"only {unmatched:,}" if unmatched else "none",
                count(total, "span"),
            ),
        )


def _personal_drift(names: list[str], work: AnnotatorCounts) -> Iterator[Flag]:
    """One person's F1 moves between the halves of their work, and the colleagues' does not follow."""
    witnessed, late = work.rest > 0, work.late
    before, after = work.f1(witnessed & ~late), work.f1(witnessed & late)
    change = after - before
    relative = change - (work.colleagues_f1(witnessed & late) - work.colleagues_f1(witnessed & ~late))
    moved = change.beyond(DRIFT_CHANGE) & relative.beyond(DRIFT_CHANGE) & (change.value * relative.value > 0)
    for layer in sorted(np.flatnonzero(moved), key=lambda layer: -abs(change.value[layer])):
        yield Flag(
            "drift",
            (names[layer],),
            Message(
                "The agreement of {} with the others {} of their documents, more than the others' does "
                "among themselves.",
                person(names[layer]),
                _course(before, after, int(layer)),
            ),
        )


def _team_drift(work: AnnotatorCounts) -> Iterator[Flag]:
    units, unit = distinct(work.unit, int(work.unit.max(initial=0)) + 1)
    matched, spans = (sums(unit, amount, len(units)) for amount in (work.matched, work.own + work.theirs))
    late, everyone = np.arange(len(units)) >= len(units) / 2, np.zeros(len(units), dtype=np.int64)
    before, after = (GroupRatios.ratio(everyone, 1, matched * half, spans * half) for half in (~late, late))
    if (after - before).beyond(DRIFT_CHANGE)[0]:
        yield Flag(
            "drift",
            (),
            f"Agreement {_course(before, after, 0)} of the shared text. Either habits changed along the way, "
            "or the later texts are of another kind.",
        )


def _course(before: GroupRatios, after: GroupRatios, group: int) -> str:
    first, second = before.value[group], after.value[group]
    verb = "rises" if second > first else "falls"
    return f"{verb} from {percent(first)} in the first half to {percent(second)} in the second half"
