"""Every measure of one corpus as a series, under one resampling."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nerdiag.agreement import nominal
from nerdiag.agreement.bootstrap import Resampling, ratio
from nerdiag.agreement.comparisons import F1_MEASURES, Comparisons, compare_spans
from nerdiag.agreement.pairwise import PairF1, PairKappa, mean_over_pairs, pair_kappas
from nerdiag.agreement.ratings import Ratings, mention_ratings, token_ratings
from nerdiag.agreement.sharing import Sharing, Units
from nerdiag.agreement.unitizing import Unitizing, unitizing_alpha
from nerdiag.base.progress import Progress
from nerdiag.corpus.arrays import Floats, Ints
from nerdiag.disputes.sites import find_sites

NO_SPANS = "no spans in the shared text"
ONE_VALUE = "only one label was used, or none"
UNEVEN = "tokens have different numbers of annotators; use alpha"
NO_VARIATION = "no variation: every character is a span of its own"


@dataclass(frozen=True, eq=False)
class Scores:
    """The count tables behind the measures. Each is made when it is first needed."""

    sharing: Sharing
    units: Units
    resampling: Resampling

    @cached_property
    def comparisons(self) -> Comparisons:
        return compare_spans(self.sharing)

    @cached_property
    def comparison_unit(self) -> Ints:
        return self.units.at(self.sharing.corpus.span_edges[0][self.comparisons.row])

    @cached_property
    def label_counts(self) -> dict[str, Floats]:
        """For each label, the series of its comparisons (`spans`) and of those that each F1 matches."""
        corpus, row = self.sharing.corpus, self.comparisons.row
        counted = {"spans": row, **{name: row[ends] for name, ends in self.comparisons.matched.items()}}
        times = {name: np.bincount(rows, minlength=len(corpus.spans)) for name, rows in counted.items()}
        compared = np.flatnonzero(times["spans"])
        unit, label = self.units.at(corpus.span_edges[0][compared]), corpus.spans.label[compared]
        return {
            name: self.resampling.totals(unit, label, n[compared], len(corpus.labels))
            for name, n in times.items()
        }

    @cached_property
    def pair_f1(self) -> PairF1:
        pair, exact = self.comparisons.pair, self.comparisons.matched["f1_exact"]
        tables = (
            self.resampling.table(self.comparison_unit, pair, n, self.sharing.pairs) for n in (1, exact)
        )
        return PairF1(*tables)

    @cached_property
    def tokens(self) -> Ratings:
        return token_ratings(self.sharing, self.units)

    @cached_property
    def token_unit(self) -> Ints:
        return self.units.at(self.tokens.position)

    @cached_property
    def kappas(self) -> tuple[PairKappa, PairKappa]:
        return pair_kappas(self.tokens, self.token_unit, self.sharing, self.resampling)

    @cached_property
    def unitizing(self) -> Unitizing:
        return unitizing_alpha(self.sharing, self.units, self.resampling)

    def f1(self, name: str) -> Floats:
        return ratio(self.label_counts[name].sum(axis=0), self.label_counts["spans"].sum(axis=0))

    def measures(self, progress: Progress) -> dict[str, tuple[Floats, str]]:
        """Each measure but gamma: its series, and the reason to give if it is undefined."""
        progress("Matching spans", 0)
        found = {name: (self.f1(name), NO_SPANS) for name in F1_MEASURES}
        found["f1_exact_pair_mean"] = mean_over_pairs(self.pair_f1, self.resampling), NO_SPANS
        progress("Comparing tokens", 0.35)
        found |= self._token_measures()
        progress("Aligning mentions", 0.7)
        mentions = mention_ratings(find_sites(self.sharing.corpus))
        alpha = nominal.mention_alpha(mentions, self.units.at(mentions.position), self.resampling)
        found["alpha_mention"] = alpha, ONE_VALUE if len(mentions.weight) else NO_SPANS
        progress("Measuring unitizing alpha", 0.85)
        found["alpha_unitizing"] = self.unitizing.joint, NO_VARIATION if len(self.comparisons) else NO_SPANS
        return found

    def _token_measures(self) -> dict[str, tuple[Floats, str]]:
        found = {}
        subsets = self.tokens, self.tokens.take(self.tokens.marked)
        for suffix, ratings, kappa in zip(("", "_entity"), subsets, self.kappas, strict=True):
            sums = nominal.overall(ratings, self.units.at(ratings.position), self.resampling)
            reason = ONE_VALUE if len(ratings.weight) else NO_SPANS if suffix else "no shared tokens"
            even = np.all(ratings.raters == ratings.raters[:1])
            found["cohen_kappa" + suffix] = mean_over_pairs(kappa, self.resampling), reason
            found["fleiss_kappa" + suffix] = (
                (sums.fleiss_kappa, reason) if even else (self.resampling.undefined(), UNEVEN)
            )
            found["alpha_token" + suffix] = sums.alpha, reason
            found.setdefault("token_agreement", (sums.observed, reason))
        return found
