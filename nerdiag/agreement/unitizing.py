"""Krippendorff's unitizing alpha (1995, in its 2004 form), over characters, in O(n log n).

Each team's text is joined end to end into one continuum, on which each label is a study of its own. D_o and
D_e are pooled by length over groups of documents with the same annotators. Both fall as 1/length, so within
a group its teams are pooled by squared length: a few words that someone skipped must not weigh as much as
all the rest. A fragment is a unit; "piece" is used here, since units are what the bootstrap draws.
"""

from dataclasses import dataclass

import numpy as np

from nerdiag.agreement.bootstrap import Resampling, ratio
from nerdiag.agreement.matching import distinct, find
from nerdiag.agreement.nominal import sums
from nerdiag.agreement.sharing import Sharing, Units
from nerdiag.corpus.arrays import Floats, Ints, Mask, expand_ranges, overlapping_pairs, run_starts, sort_order


@dataclass(frozen=True, eq=False)
class Unitizing:
    """D_o and D_e as one series for each label, and the nested pieces that the measure cannot hold.

    `by_spans` is the joint value with all teams pooled by squared length, which weighs every span alike.
    """

    observed: Floats
    expected: Floats
    dropped: int
    by_spans: float

    @property
    def by_label(self) -> Floats:
        return 1 - ratio(self.observed, self.expected)

    @property
    def joint(self) -> Floats:
        return 1 - ratio(self.observed.sum(axis=0), self.expected.sum(axis=0))


@dataclass(frozen=True, eq=False)
class _Pieces:
    """Sorted by study, layer and start. `start` and `end` are on the team's continuum."""

    study: Ints
    layer: Ints
    start: Ints
    end: Ints
    unit: Ints

    def take(self, rows: Ints | Mask) -> "_Pieces":
        return _Pieces(self.study[rows], self.layer[rows], self.start[rows], self.end[rows], self.unit[rows])


def unitizing_alpha(sharing: Sharing, units: Units, resampling: Resampling) -> Unitizing:
    """α = 1 − D_o / D_e. Undefined for a label without spans, or if every position is its own span.

    D_e is not a sum over documents, so a replicate takes it to first order in the resampling weights.
    """
    labels, team_length = len(sharing.corpus.labels), sharing.joined[2]
    studies, every = _pieces(sharing, units)
    pieces = every.take(_not_nested(every))
    if not len(studies):
        nothing = np.zeros((labels, resampling.replicates + 1))
        return Unitizing(nothing, nothing, 0, np.nan)
    team, label = studies // labels, studies % labels
    raters = np.array([len(members) for members in sharing.teams.members])[team]
    length = team_length[team]

    group = sharing.teams.group
    part = ratio(team_length, np.bincount(group, team_length)[group])[team]

    scale = 2 / (raters * (raters - 1) * length.astype(np.float64))
    distance = _distances(pieces, raters) * scale[pieces.study]
    exact, of_piece, of_character = _expectation(pieces, raters, length)
    by_spans = 1 - float(ratio(distance @ length[pieces.study], exact @ length))
    exact, of_piece, of_character = exact * part, of_piece * part[pieces.study], of_character * part

    observed = resampling.totals(pieces.unit, label[pieces.study], distance * part[pieces.study], labels)
    expected = resampling.totals(pieces.unit, label[pieces.study], of_piece, labels)
    text_team, text_unit, characters = _text_by_unit(sharing, units)
    text, study = expand_ranges(team.searchsorted(text_team), team.searchsorted(text_team, side="right"))
    expected += resampling.totals(
        text_unit[text], label[study], characters[text] * of_character[study], labels
    )
    expected[observed + resampling.totals(pieces.unit, label[pieces.study], 1, labels) == 0] = 0
    expected[:, 0] = sums(label, exact, labels)
    total = team_length.sum()
    return Unitizing(
        observed / total, np.maximum(expected, 0) / total, len(every.study) - len(pieces.study), by_spans
    )


def _pieces(sharing: Sharing, units: Units) -> tuple[Ints, _Pieces]:
    """The studies, as team × labels + label, and every fragment cut to the shared text its author read."""
    corpus, stretches, spans = sharing.corpus, sharing.stretches, sharing.corpus.spans
    row, start, end = spans.pieces
    start, end = (edge + corpus.offsets[spans.doc[row]] for edge in (start, end))
    piece, stretch = stretches.touched(start, end)
    layers = len(corpus.layers)
    read = find(stretches.stretch * layers + stretches.layer, stretch * layers + spans.layer[row[piece]]) >= 0
    piece, stretch = piece[read], stretch[read]
    start = np.maximum(start[piece], stretches.start[stretch])
    end = np.minimum(end[piece], stretches.end[stretch])
    (team, members, _), labels = sharing.teams, len(corpus.labels)
    studies, study = distinct(team[stretch] * labels + spans.label[row[piece]], len(members) * labels)
    shift = (sharing.joined[0] - stretches.start)[stretch]
    pieces = _Pieces(study, spans.layer[row[piece]], start + shift, end + shift, units.at(start))
    return studies, pieces.take(sort_order(study, pieces.layer, start, start - end))


def _not_nested(pieces: _Pieces) -> Mask:
    """Where an annotator's pieces of one label overlap, the earlier stays, or at equal starts the longer."""
    shift = np.cumsum(run_starts(pieces.study, pieces.layer)) * (int(pieces.end.max(initial=0)) + 1)
    start, end = pieces.start + shift, pieces.end + shift
    kept = np.ones(len(start), dtype=np.bool_)
    kept[1:] = start[1:] >= np.maximum.accumulate(end)[:-1]
    reach = 0
    for row in np.flatnonzero(~kept).tolist():
        if kept[row - 1]:
            reach = end[row - 1]
        kept[row] = start[row] >= reach
    return kept


def _distances(pieces: _Pieces, raters: Ints) -> Floats:
    """Each piece's part of Σ X(i, j) over the pairs of annotators."""
    shift = pieces.study * (int(pieces.end.max()) + 1)
    order = np.argsort(pieces.start + shift, kind="stable")
    one, other = (
        order[side] for side in overlapping_pairs(*((e + shift)[order] for e in (pieces.start, pieces.end)))
    )
    apart = (pieces.start[one] - pieces.start[other]) ** 2 + (pieces.end[one] - pieces.end[other]) ** 2
    size, layers = len(order), int(pieces.layer.max()) + 1
    meetings = np.concatenate((one * layers + pieces.layer[other], other * layers + pieces.layer[one]))
    met = np.bincount(distinct(meetings, size * layers)[0] // layers, minlength=size)
    alone = (raters[pieces.study] - 1 - met) * (pieces.end - pieces.start).astype(np.float64) ** 2
    return alone + (sums(one, apart, size) + sums(other, apart, size)) / 2


def _expectation(pieces: _Pieces, raters: Ints, length: Ints) -> tuple[Floats, Floats, Floats]:
    """L · D_e of each study, and its first-order split into a part for each piece and for each character.

    With M = mL, the places for a piece in the gaps are S(ℓ) = M − Σ ℓ' − Σ_gaps min(g, ℓ − 1).
    """
    study, studies = pieces.study, len(raters)
    size = pieces.end - pieces.start
    gap, beside = _gaps(pieces, length)
    squared, cubic = size.astype(np.float64) ** 2, size * (size - 1.0) * (2 * size - 1) / 3
    count, room = sums(study, np.ones_like(size), studies), (raters * length).astype(np.float64)
    # An annotator without pieces has one gap, as long as the continuum.
    idle = raters - np.bincount(study[run_starts(study, pieces.layer)], minlength=studies)
    lost = _capped_sums(study[beside], gap, np.ones(len(gap)), study, size - 1) + idle[study] * (size - 1)
    own = (count - 1)[study] * cubic + squared * ((room - sums(study, size, studies))[study] - lost)
    total = sums(study, own, studies)
    exact = 2 * total / (room * (room - 1) - sums(study, size * (size - 1), studies))

    squares = sums(study, squared, studies)
    blocked = sums(beside, _capped_sums(study, size - 1, squared, study[beside], gap), len(study))
    as_partner = (sums(study, cubic, studies) * (count - 1) / count)[study] - squares[study] * size - blocked
    of_piece = (own + as_partner) * np.nan_to_num(ratio(exact, total))[study]
    return exact, of_piece, (exact - sums(study, of_piece, studies)) / length


def _gaps(pieces: _Pieces, length: Ints) -> tuple[Ints, Ints]:
    """The gap before each piece and after each annotator's last, with the piece beside it."""
    opens = run_starts(pieces.study, pieces.layer)
    last = np.flatnonzero(np.roll(opens, -1))
    before = pieces.start - np.where(opens, 0, np.roll(pieces.end, 1))
    after = length[pieces.study[last]] - pieces.end[last]
    return np.concatenate((before, after)), np.concatenate((np.arange(len(before)), last))


def _capped_sums(group: Ints, value: Ints, weight: Floats, asked_group: Ints, cap: Ints) -> Floats:
    """For each asked (group, cap): Σ weight · min(value, cap) over the rows of that group."""
    top = int(min(value.max(), cap.max()))
    value, cap, stride = np.minimum(value, top), np.minimum(cap, top), top + 1
    groups = int(group.max()) + 1
    keys, row = distinct(group * stride + value, groups * stride)
    weights = np.concatenate(([0], np.cumsum(np.bincount(row, weight))))
    products = np.concatenate(([0], np.cumsum(np.bincount(row, weight * value))))
    bounds = keys.searchsorted(np.arange(groups + 1) * stride)
    first, stop, split = (
        bounds[asked_group],
        bounds[asked_group + 1],
        keys.searchsorted(asked_group * stride + cap),
    )
    result: Floats = products[split] - products[first] + (weights[stop] - weights[split]) * cap
    return result


def _text_by_unit(sharing: Sharing, units: Units) -> tuple[Ints, Ints, Ints]:
    """The shared text as (team, unit, characters)."""
    start = sharing.stretches.start
    end = start + sharing.joined[1]
    stretch, row = expand_ranges(units.start.searchsorted(start, "right") - 1, units.start.searchsorted(end))
    unit_end = np.append(units.start[1:], sharing.corpus.offsets[-1])
    characters = np.minimum(end[stretch], unit_end[row]) - np.maximum(start[stretch], units.start[row])
    return sharing.teams.of_stretch[stretch], units.number[row], characters
