"""The dimensions on which annotators can differ about a mention, and the disputes on each.

Each annotator is compared with the most common choice of the others. That costs the same for a crowd as for a
pair, and for two annotators it is the plain comparison of the two.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from nerdiag.analyses.disagreements.mentions import Mentions, best_of, tally
from nerdiag.corpus.arrays import Ints, Mask, pairs_within

Name = Literal["marking", "label", "left", "right", "split", "fragments"]


@dataclass(frozen=True, eq=False)
class Aspect:
    """One way of differing, such as in the label or the left edge, as three tables.

    * Choices: each `response` (a row of `mentions.responses`) that has a say here, and the `value` that it
      chose.
    * Disputes: a `site`, with the two `choices` that are its first and second side, and an `example` response
      for each. The first side is: marked, the label that sorts first, the longer span, more spans, fragments.
    * Deviations: one annotator (`who`) taking a `side` of a `dispute` against the most common choice of the
      others.
    """

    name: Name
    mentions: Mentions
    seat: Ints
    value: Ints
    site: Ints
    choices: tuple[Ints, Ints]
    witness: tuple[Ints, Ints]
    dispute: Ints
    who: Ints
    side: Ints

    @classmethod
    def of(cls, name: Name, mentions: Mentions, has_say: Mask, values: Ints) -> "Aspect":
        """From the responses that have a say, and their values. The lower value is the first side."""
        seats = mentions.seats
        seat = np.flatnonzero(has_say & (np.bincount(seats.site, has_say)[seats.site] > 1))
        # A bloc is the annotators who chose one value at one site. From here on there is one row for each.
        bloc, size = tally(seats.site[seat], values[seat])
        member = best_of(bloc, -seats.support[seat], seats.version[seat])
        site, value, size = seats.site[seat[member]], values[seat[member]], size[member]

        # Set each bloc against the largest other at its site, unless it is larger than that one itself.
        low, high = pairs_within(site)
        own, other = np.concatenate((low, high)), np.concatenate((high, low))
        chosen = best_of(own, -size[other], abs(value[other] - value[own]), other)
        chosen = chosen[size[other[chosen]] >= size[own[chosen]]]
        own, other = own[chosen], other[chosen]
        low, high = np.minimum(own, other), np.maximum(own, other)
        # Two blocs that face each other make one dispute.
        number = tally(low, high)[0]
        dispute_of_bloc, side_of_bloc = np.full((2, len(site)), -1)
        dispute_of_bloc[own], side_of_bloc[own] = number, own == high
        low, high = low[best_of(number)], high[best_of(number)]

        dissents = np.flatnonzero(dispute_of_bloc[bloc] >= 0)
        return cls(
            name,
            mentions,
            seat,
            values[seat],
            site[low],
            (value[low], value[high]),
            (seat[member[low]], seat[member[high]]),
            dispute_of_bloc[bloc[dissents]],
            seats.layer[seat[dissents]],
            side_of_bloc[bloc[dissents]],
        )

    @cached_property
    def present(self) -> tuple[Ints, Ints]:
        """(mention, layer) for everyone who had a say on this dimension, in agreement or not."""
        seats, (mention, layer) = self.mentions.seats, self.mentions.agreed
        return (
            np.concatenate((seats.site[self.seat], mention)),
            np.concatenate((seats.layer[self.seat], layer)),
        )

    @cached_property
    def disputed(self) -> Mask:
        """Which mentions hold a dispute."""
        return np.bincount(self.site, minlength=len(self.mentions)) > 0

    @cached_property
    def label(self) -> Ints:
        """The label that most annotators gave where each dispute is."""
        return self.mentions.label[self.site]

    @cached_property
    def stakes(self) -> tuple[Ints, Ints]:
        """For each dispute about an edge, the range of the corpus text that only the longer version has."""
        longer, shorter = self.choices
        return (longer, shorter) if self.name == "left" else (-shorter, -longer)


def find_aspects(mentions: Mentions) -> list[Aspect]:
    """The dimensions on which there is any dispute. Values are negated where the larger must come first."""
    seats = mentions.seats
    marked = seats.size > 0
    aspects = [
        Aspect.of("marking", mentions, np.ones_like(marked), np.where(marked, 0, 1)),
        Aspect.of("label", mentions, seats.label >= 0, seats.label),
        Aspect.of("left", mentions, marked, seats.start),
        Aspect.of("right", mentions, marked, -seats.end),
        Aspect.of("split", mentions, marked, -seats.size),
        Aspect.of("fragments", mentions, marked, np.where(seats.broken, 0, 1)),
    ]
    return [aspect for aspect in aspects if len(aspect.site)]
