"""Whether the adjudicator simply follows one annotator: everywhere, or in some documents.

That is all or nothing, so a few decisions can prove it and one can refute it, which the smooth weights of a
logit cannot show. It is weighed against that annotator's being right at some rate, however high, so that a
crowd's best worker is not taken to be followed.

A *reading* is one annotator's work in one document.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from nerdiag.analyses.consensus.site_options import SiteOptions
from nerdiag.corpus.arrays import Floats, Ints, group_members, sums

# How often someone who follows an annotator decides otherwise all the same.
_SLIP = 0.01
# The prior odds of following a given one of n annotators are this over n², so it is rare in a crowd.
_ODDS = 1.0
_ROUNDS = 20


@dataclass(frozen=True, eq=False)
class Following:
    """Site s has the responses `bounds[s]:bounds[s + 1]`. A field `x_y` gives the y of each x.

    `response_option` is -1 for a version that is none of the `options`, which is their number.
    """

    options: int
    bounds: Ints
    response_option: Ints
    response_reading: Ints
    reading_doc: Ints
    reading_annotator: Ints

    @classmethod
    def of(cls, options: SiteOptions) -> "Following":
        sites, width = options.sites, len(options.sites.corpus.layers)
        own = np.full(len(options.response_item), -1)
        own[options.supporters[1]] = options.supporters[0]
        site, layer = sites.covering
        readings, reading = np.unique(sites.doc[site] * width + layer, return_inverse=True)
        annotator = np.unique(readings % width, return_inverse=True)[1]
        count = int(options.option_bounds[len(sites)])
        return cls(count, sites.covering_bounds, own[: len(site)], reading, readings // width, annotator)

    def learn(self, decided: Ints, answers: Ints) -> Floats:
        """For each reading, what the decisions add to the chance that its document follows it.

        Each annotator's odds of being followed in a document are fitted by EM, and carry over to the others.
        """
        doc, who = self.reading_doc, self.reading_annotator
        owner, response = group_members(self.bounds, decided)
        taken = (self.response_option[response] == answers[owner]) & (answers[owner] >= 0)
        hits, misses = (sums(self.response_reading[response], part, len(doc)) for part in (taken, ~taken))

        def total(amounts: Floats) -> Floats:
            return sums(who, amounts, len(doc))[who]

        def chances(odds: Floats) -> tuple[Floats, Floats]:
            """For each reading: that its document follows it, and that it follows nobody."""
            nobody = 1 / (1 + np.bincount(doc, odds)[doc])
            return odds * nobody, nobody

        # The annotator's rate has a flat prior, and in one document it is what the others show.
        here = _evidence(hits, misses, 1 + total(hits) - hits, 1 + total(misses) - misses)
        odds = prior = _ODDS / np.bincount(doc)[doc] ** 2
        for _ in range(_ROUNDS):
            followed, nobody = (total(part * (hits + misses > 0)) for part in chances(odds * here))
            odds = (followed + prior) / (nobody + 1)
        always = _ODDS / (who.max() + 1) ** 2
        everywhere = _evidence(total(hits), total(misses), 1, 1)
        gained = chances(odds * here + always * everywhere)[0] - chances(prior + always)[0]
        return (1 - _SLIP) * np.maximum(gained.round(12), 0)

    def shares(self, sites: Ints, followed: Floats) -> tuple[Floats, Floats]:
        """The chance that each option is right by being followed, and that each of `sites` follows nobody."""
        owner, response = group_members(self.bounds, sites)
        option = self.response_option[response]
        share = followed[self.response_reading[response]] * (option >= 0)
        return sums(option.clip(0), share, self.options), 1 - sums(owner, share, len(sites))


def _evidence(hits: Floats, misses: Floats, a: Floats | float, b: Floats | float) -> Floats:
    """The Bayes factor of following, against a rate of hits whose prior is Beta(a, b)."""
    at_a_rate = special.betaln(a + hits, b + misses) - special.betaln(a, b)
    factor: Floats = np.exp((hits * np.log(1 - _SLIP) + misses * np.log(_SLIP) - at_a_rate).clip(-50, 50))
    return factor
