"""What the text says about each option, according to a CRF trained on other documents."""

import numpy as np

from nerdiag.analyses.consensus.annotator_model import TagTable
from nerdiag.analyses.consensus.site_options import SiteOptions
from nerdiag.analyses.disagreements.sites import SINGLE
from nerdiag.analyses.tagger.crf import Tagger
from nerdiag.analyses.tagger.cross_validation import affordable_tokens, held_out_marginals, splits
from nerdiag.analyses.tagger.tags import TokenSpans, nesting_levels
from nerdiag.analyses.tagger.text import Text, covered_sentences
from nerdiag.core.progress import Progress, portion
from nerdiag.corpus.arrays import Floats, Ints, Mask, expand_ranges

FOLDS = 5
TRAINING_TOKENS = 40_000
"""The most that the tagger learns from in one fold."""
PREDICTED_TOKENS = 300_000
"""The most that it reads. In a larger corpus it reads the sentences of the least certain sites."""
# The depths of nesting that get a tagger.
LEVELS = 2


class TextModel:
    """Cross-validated taggers: one for the outermost spans, and one for those within them."""

    def __init__(self, options: SiteOptions, table: TagTable) -> None:
        self._options, self._table = options, table
        sites, (first, stop) = options.sites, options.extents
        self._text = Text.of(sites.corpus)
        self._tagger = Tagger(self._text, table.tags, iterations=25, penalty=1.0)
        self._read = covered_sentences(sites.corpus, self._text)
        self._single = TokenSpans.of(sites.corpus).take(sites.site_of_row == SINGLE)
        level = nesting_levels(np.append(first, self._single.first), np.append(stop, self._single.stop))
        self._level, self._single_level = level[: len(first)], level[len(first) :]

    @property
    def is_small(self) -> bool:
        """Whether one fold can learn from all of the text."""
        return len(self._text.words) <= affordable_tokens(TRAINING_TOKENS, self._table.tags)

    def chances(self, belief: Floats, seed: int, progress: Progress) -> Floats:
        """Each option's probability by the tagger, which trains on those with the highest `belief`.

        The options of a site that the tagger does not read are equally likely.
        """
        options, table, text = self._options, self._table, self._text
        chosen = options.best(belief)
        item, candidate = options.candidates_of(chosen)
        step_level = self._level[options.option_item[table.step_option]]
        site_level = self._level[: len(options.sites)]
        chance = np.ones(len(belief))
        depths = [depth for depth in range(LEVELS) if (site_level == depth).any()]
        for index, depth in enumerate(depths):
            # Train on the best options at this depth, and on the spans in text that only one person read.
            tags = options.candidates.take(candidate[self._level[item] == depth]).tags(len(text.words))
            tags += self._single.take(self._single_level == depth).tags(len(text.words))
            # The share of the budgets that this depth gets. It falls as there are more tags.
            share = affordable_tokens(TRAINING_TOKENS, len(np.unique(tags))) / TRAINING_TOKENS / len(depths)
            disputed = np.flatnonzero(site_level == depth)
            predict = self._sentences(disputed[np.argsort(belief[chosen[disputed]], kind="stable")], share)
            budget = int(TRAINING_TOKENS * share)
            rounds = splits(text, train=self._read, predict=predict, folds=FOLDS, budget=budget, seed=seed)
            step = portion(progress, index / len(depths), (index + 1) / len(depths))
            for tokens, marginals in held_out_marginals(self._tagger, tags, rounds, step):
                steps = np.flatnonzero((step_level == depth) & np.isin(table.step_token, tokens))
                found = marginals[tokens.searchsorted(table.step_token[steps]), table.step_tag[steps]]
                # An option is no more likely than its least likely tag.
                np.minimum.at(chance, table.step_option[steps], found)
        return options.normalised(chance + 1e-4)

    def _sentences(self, sites: Ints, share: float) -> Mask:
        """The sentences of the sites, in the order given, as far as this share of the budget goes."""
        text, (first, stop) = self._text, self._options.extents
        _, wanted = expand_ranges(text.sentence[first[sites]], text.sentence[stop[sites] - 1] + 1)
        wanted = wanted[np.sort(np.unique(wanted, return_index=True)[1])]
        wanted = wanted[np.cumsum(text.sizes[wanted]) <= PREDICTED_TOKENS * share]
        return np.bincount(wanted, minlength=len(text)) > 0
