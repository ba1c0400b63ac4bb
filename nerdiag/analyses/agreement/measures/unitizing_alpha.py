"""Krippendorff's unitizing alpha (1995, in its 2004 form), over characters, in O(n log n).

* A *continuum* is the text that the same annotators read, joined end to end. It has L characters and m
  annotators.
* A *study* is one label on one continuum.
* A *piece* is one annotator's fragment of a span. Krippendorff calls it a unit, but here units are what the
  bootstrap draws.
* A *place* is where pieces lie: the annotators who gave the same span have their pieces at one place.

D_o and D_e are means over squared length, so continua are pooled by squared length: a short one must not
weigh as much as all the rest.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nerdiag.analyses.agreement.counts.shared_text import SharedText, Units
from nerdiag.analyses.bootstrap import Resampling, ratio
from nerdiag.corpus.arrays import (
    Floats,
    Ints,
    Mask,
    bounds_of,
    distinct,
    expand_ranges,
    group_members,
    overlapping_pairs,
    run_starts,
    sort_order,
    sums,
    unique,
)


@dataclass(frozen=True, eq=False)
class Unitizing:
    """Observed and expected disagreement (D_o and D_e), each as labels × series.

    `dropped` counts the pieces left out for overlapping another of the same annotator and label.
    """

    observed: Floats
    expected: Floats
    dropped: int

    @property
    def by_label(self) -> Floats:
        return 1 - ratio(self.observed, self.expected)

    @property
    def joint(self) -> Floats:
        return 1 - ratio(self.observed.sum(axis=0), self.expected.sum(axis=0))


class _Places(NamedTuple):
    """The places, with offsets on their continua, sorted by study and start, longest first."""

    study: Ints
    start: Ints
    end: Ints
    unit: Ints


@dataclass(frozen=True, eq=False)
class _Pieces:
    """The pieces, sorted by study, layer and place. `opens` is True for a layer's first in a study."""

    place: Ints
    layer: Ints
    opens: Mask


def unitizing_alpha(sharing: SharedText, units: Units, resampling: Resampling) -> Unitizing:
    """α = 1 − D_o / D_e. Undefined for a label without spans, or if every position is its own span.

    D_e is not a sum over documents, so a replicate takes it to first order in the resampling weights.
    """
    labels, lengths = len(sharing.corpus.labels), sharing.joined[2]
    studies, places, every = _place(sharing, units)
    if not len(studies):
        nothing = np.zeros((labels, resampling.replicates + 1))
        return Unitizing(nothing, nothing, 0)
    pieces = _not_nested(every, places)
    (continuum, label), study = np.divmod(studies, labels), places.study
    raters, length = sharing.continua.raters[continuum], lengths[continuum]

    marks = np.bincount(pieces.place, minlength=len(study))
    # L² · D_o for each place, and then L² · D_e for each study, place and character.
    distance = _distances(places, marks, pieces, raters) * (2 / (raters * (raters - 1)))[study]
    exact, of_place, of_character = _expectation(places, marks, pieces, raters, length)
    exact, of_place, of_character = exact * length, of_place * length[study], of_character * length

    observed, expected, present = (
        resampling.totals(places.unit, label[study], amount, labels) for amount in (distance, of_place, marks)
    )
    # Unmarked text counts in D_e too: each unit adds its characters to every study on their continuum.
    of_text, text_unit, characters = _text_by_unit(sharing, units)
    text, held = expand_ranges(continuum.searchsorted(of_text), continuum.searchsorted(of_text, side="right"))
    expected += resampling.totals(text_unit[text], label[held], characters[text] * of_character[held], labels)
    expected[present == 0] = 0
    # Only the replicates are approximate.
    expected[:, 0] = sums(label, exact, labels)
    total, dropped = np.square(lengths, dtype=np.float64).sum(), len(every.place) - len(pieces.place)
    return Unitizing(observed / total, np.maximum(expected, 0) / total, dropped)


def _place(sharing: SharedText, units: Units) -> tuple[Ints, _Places, _Pieces]:
    """The studies (as continuum · labels + label), their places and their pieces.

    Each fragment is cut to the shared text that its author read.
    """
    stretches, spans, labels = sharing.stretches, sharing.spans, len(sharing.corpus.labels)
    span, start, end = spans.pieces
    fragment, stretch = stretches.touched(start, end)
    place, layer = spans.authors(span[fragment])
    read = stretches.row_of(stretch[place], layer) >= 0
    kept, place = distinct(place[read], len(stretch))
    fragment, stretch, layer = fragment[kept], stretch[kept], layer[read]

    start = np.maximum(start[fragment], stretches.start[stretch])
    end = np.minimum(end[fragment], stretches.end[stretch])
    keys = sharing.continua.of_stretch[stretch] * labels + spans.table.label[span[fragment]]
    studies, study = distinct(keys, len(sharing.continua.raters) * labels)
    shift = (sharing.joined[0] - stretches.start)[stretch]
    places = _Places(study, start + shift, end + shift, units.at(start))
    order = sort_order(study, places.start, start - end)
    places, place = _Places(*(column[order] for column in places)), sort_order(order)[place]
    track = places.study[place] * len(sharing.corpus.layers) + layer
    order = sort_order(track, place)
    return studies, places, _Pieces(place[order], layer[order], run_starts(track[order]))


def _not_nested(pieces: _Pieces, places: _Places) -> _Pieces:
    """The pieces without overlaps within one annotator and label, which the measure cannot hold.

    Of two that overlap the earlier stays, or at equal starts the longer.
    """
    shift = np.cumsum(pieces.opens) * (int(places.end.max()) + 1)
    start, end = places.start[pieces.place] + shift, places.end[pieces.place] + shift
    kept = np.ones(len(start), dtype=np.bool_)
    kept[1:] = start[1:] >= np.maximum.accumulate(end)[:-1]
    # A piece that overlaps only dropped ones can stay after all.
    reach = 0
    for row in np.flatnonzero(~kept).tolist():
        if kept[row - 1]:
            reach = end[row - 1]
        kept[row] = start[row] >= reach
    return _Pieces(pieces.place[kept], pieces.layer[kept], pieces.opens[kept])


def _distances(places: _Places, marks: Ints, pieces: _Pieces, raters: Ints) -> Floats:
    """Each place's part of the squared distances, summed over the pairs of annotators.

    Two overlapping pieces are Δstart² + Δend² apart, which their places share equally. A piece adds its
    squared length for each annotator who has nothing that overlaps it. `marks` counts each place's pieces.
    """
    study, start, end, _ = places
    shift = study * (int(end.max()) + 1)
    one, other = overlapping_pairs(start + shift, end + shift)
    apart = ((start[one] - start[other]) ** 2 + (end[one] - end[other]) ** 2) / 2 * marks[one] * marks[other]
    own, near = np.concatenate((one, other)), np.concatenate((other, one))
    index, piece = group_members(bounds_of(marks), near)
    layer, layers = pieces.layer[sort_order(pieces.place)], int(pieces.layer.max()) + 1
    # Nobody has pieces at two places that overlap, so those met nearby are never the place's own authors.
    met = np.bincount(unique(own[index] * layers + layer[piece]) // layers, minlength=len(marks))
    alone = marks * (raters[study] - marks - met) * (end - start).astype(np.float64) ** 2
    return alone + sums(own, np.tile(apart, 2), len(marks))


def _expectation(
    places: _Places, marks: Ints, pieces: _Pieces, raters: Ints, length: Ints
) -> tuple[Floats, Floats, Floats]:
    """L · D_e of each study, and its first-order split into a part for each place and for each character.

    With N pieces and M = mL, Krippendorff's formula is L · D_e = 2 Σ [(N − 1)(2ℓ³ − 3ℓ² + ℓ) / 3 + ℓ² S(ℓ)] /
    [M(M − 1) − Σ ℓ(ℓ − 1)], summed over the pieces' lengths ℓ.

    S(ℓ) is the number of positions at which such a piece fits in a gap: M − Σ ℓ' − Σ_gaps min(g, ℓ − 1).
    Pieces of one study and length count alike, and so do such gaps.
    """
    studies, longest = len(raters), int((places.end - places.start).max())
    # `study`, `size` and `many` have a row for each distinct (study, length). `kind` is each place's row.
    study, size, kind = _alike(places.study, places.end - places.start, studies)
    gap, beside = _gaps(places, pieces, length)
    gap_study, gap, gap_kind = _alike(places.study[beside], np.minimum(gap, longest), studies)
    many = sums(kind, marks, len(size))
    squared, cubic = size.astype(np.float64) ** 2, size * (size - 1.0) * (2 * size - 1) / 3

    def each_study(amount: Floats | Ints | int) -> Floats:
        return sums(study, many * amount, studies)

    count, room = each_study(1), (raters * length).astype(np.float64)
    # An annotator without pieces has one gap, as long as the continuum.
    idle = raters - np.bincount(places.study[pieces.place[pieces.opens]], minlength=studies)
    lost = _capped_sums(gap_study, gap, np.bincount(gap_kind), study, size - 1) + idle[study] * (size - 1)
    # The formula's square bracket, for one piece of each row.
    own = (count - 1)[study] * cubic + squared * ((room - each_study(size))[study] - lost)
    total = each_study(own)
    exact = 2 * total / (room * (room - 1) - each_study(size * (size - 1)))

    # For the bootstrap, a place also answers for what it adds to other pieces' terms, and for its gaps.
    blocked = _capped_sums(study, size - 1, many * squared, gap_study, gap)[gap_kind]
    as_partner = (each_study(cubic) * (count - 1) / count)[study] - each_study(squared)[study] * size
    of_place = marks * (own + as_partner)[kind] - sums(beside, blocked, len(marks))
    of_place *= np.nan_to_num(ratio(exact, total))[places.study]
    return exact, of_place, (exact - sums(places.study, of_place, studies)) / length


def _alike(study: Ints, length: Ints, studies: int) -> tuple[Ints, Ints, Ints]:
    """The distinct (study, length) in order, and each row's position among them."""
    stride = int(length.max()) + 1
    keys, position = distinct(study * stride + length, studies * stride)
    return keys // stride, keys % stride, position


def _gaps(places: _Places, pieces: _Pieces, length: Ints) -> tuple[Ints, Ints]:
    """The gap before each piece and after each annotator's last, with the place beside it."""
    last = pieces.place[np.roll(pieces.opens, -1)]
    before = places.start[pieces.place] - np.where(pieces.opens, 0, np.roll(places.end[pieces.place], 1))
    after = length[places.study[last]] - places.end[last]
    return np.concatenate((before, after)), np.concatenate((pieces.place, last))


def _capped_sums(study: Ints, value: Ints, weight: Floats | Ints, asked: Ints, cap: Ints) -> Floats:
    """Σ weight · min(value, cap) over one study's rows, for each study in `asked` and its `cap`.

    The rows must be sorted by study and value, so that each sum is a difference of running totals.
    """
    stride = int(max(value.max(), cap.max())) + 1
    weights, products = (np.cumsum(np.append(0.0, amount)) for amount in (weight, weight * value))
    bounds = bounds_of(np.bincount(study))
    split = (study * stride + value).searchsorted(asked * stride + cap)
    below, above = products[split] - products[bounds[asked]], weights[bounds[asked + 1]] - weights[split]
    result: Floats = below + above * cap
    return result


def _text_by_unit(sharing: SharedText, units: Units) -> tuple[Ints, Ints, Ints]:
    """How many shared characters each bootstrap unit has on each continuum: (continuum, unit, characters)."""
    start = sharing.stretches.start
    end = start + sharing.joined[1]
    stretch, row = expand_ranges(units.start.searchsorted(start, "right") - 1, units.start.searchsorted(end))
    unit_end = np.append(units.start[1:], sharing.corpus.offsets[-1])
    characters = np.minimum(end[stretch], unit_end[row]) - np.maximum(start[stretch], units.start[row])
    return sharing.continua.of_stretch[stretch], units.number[row], characters
