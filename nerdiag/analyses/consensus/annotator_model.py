"""A model of how each annotator errs, which scores a site's options without any known answer.

This is the model of Dawid and Skene (1979) on BIO tags, fitted by expectation-maximisation from the vote, in
two forms. In `AnnotatorModel` an annotator's tag depends on the true tag and also on the tag that they gave
just before, so that a long span counts as one decision and not as many. `token_by_token` is the plain form.
`site_options.py` defines items, options and responses.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from nerdiag.analyses.consensus.site_options import SiteOptions, normalised, softmax
from nerdiag.analyses.tagger.tags import OUTSIDE, label_of, tag_count
from nerdiag.corpus.arrays import Floats, Ints, expand_ranges, group_bounds, group_members, run_ids, sums

# Run to convergence, the model explains shared mistakes as truth.
ROUNDS = 6
CROWD_WEIGHT = 10.0
"""An annotator is taken to be like the others, with the weight of this many tokens of their own."""
BLANK_WEIGHT = 0.1
"""Text that nobody marked is easy. At full weight it would make any mark look too rare to be a mistake."""
# The plain form has few parameters, so it can run for longer and rely on each annotator's own counts.
_PLAIN_ROUNDS, _PLAIN_CROWD_WEIGHT = 20, 1.0
# Added to every count, so that no outcome has a probability of 0.
_SMOOTHING = 0.1
# The one code that stands for every I- tag among the outcomes.
_CONTINUES = 2


@dataclass(frozen=True, eq=False)
class TagTable:
    """The options and the annotators' responses as BIO tags, over each item's tokens and the next one.

    * A *step* is one token of one option. It has `step_option`, `step_tag` and `step_token`, which is -1 for
      the token after the item.
    * A *hypothesis* is a true tag for one token of one item. `hypotheses` (options × hypotheses) says which
      of them each option implies. Those of one token lie between two of `hypothesis_bounds`.
    * An *observation* is a `hypothesis` beside what one `layer` gave there. It has the supposed `truth`, the
      `given` tag, and the annotator's `previous` tag.
    * `blank` is, for each annotator, the number of tokens read outside every item.
    """

    tags: int
    step_option: Ints
    step_token: Ints
    step_tag: Ints
    hypotheses: sparse.csr_array
    hypothesis_bounds: Ints
    hypothesis: Ints
    layer: Ints
    truth: Ints
    given: Ints
    previous: Ints
    blank: Floats


def tag_table(options: SiteOptions) -> TagTable:
    tags = tag_count(len(options.sites.corpus.labels))
    first, stop = options.extents
    width = stop - first + 1
    every = np.arange(len(options.option_item))
    option, place, tag, _ = _lay_out(options, options.option_item, *options.candidates_of(every))
    _, _, given, response_base = _lay_out(
        options, options.response_item, options.vote_response, options.vote_candidate
    )

    item = options.option_item[option]
    # Number the tokens of all items. Options that put the same tag on one of them share a hypothesis.
    slot = (np.cumsum(width) - width)[item] + place
    _, step, of_step = np.unique(slot * tags + tag, return_index=True, return_inverse=True)
    # One observation for each hypothesis and each response to its item.
    hypothesis, response = group_members(options.response_bounds, item[step])
    answer = response_base[response] + place[step][hypothesis]
    return TagTable(
        tags,
        option,
        np.where(place < width[item] - 1, first[item] + place, -1),
        tag,
        sparse.csr_array((np.ones(len(option)), (option, of_step))),
        group_bounds(slot[step], int(width.sum())),
        hypothesis,
        options.response_layer[response],
        tag[step][hypothesis],
        given[answer],
        # Every response's tags end in O, so the tag before a response's first is O too.
        given[answer - 1],
        _blank_tokens(options, width),
    )


def _lay_out(options: SiteOptions, item: Ints, owner: Ints, candidate: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """Sets of spans as tag sequences, end to end: (sequence, place in it, tag, start of each sequence).

    Sequence s covers `item[s]` and one more token. Span `candidate[i]` belongs to sequence `owner[i]`.
    """
    first, stop = options.extents
    width = (stop - first + 1)[item]
    base = np.cumsum(width) - width
    entry, place = expand_ranges(np.zeros_like(width), width)
    tags = np.zeros(len(entry), dtype=np.int64)
    span, token, tag = options.candidates.take(candidate).tagged()
    tags[(base - first[item])[owner[span]] + token] = tag
    return entry, place, tags, base


def _blank_tokens(options: SiteOptions, width: Ints) -> Floats:
    """For each layer, how many tokens it read that belong to no item."""
    corpus = options.sites.corpus
    coverage, layers = corpus.coverage, len(corpus.layers)
    shift = corpus.offsets[coverage.doc]
    first, stop = corpus.tokens.touched(coverage.start + shift, coverage.end + shift)
    read = np.bincount(coverage.layer, stop - first, layers)
    asked = np.bincount(options.response_layer, width[options.response_item], layers)
    return np.asarray(np.maximum(read - asked, 0), dtype=np.float64)


class AnnotatorModel:
    """Each annotator's P(given tag | true tag, previous tag), and a bigram prior on the true tags.

    The index arrays are built once, so that it can be fitted again cheaply.
    """

    def __init__(self, options: SiteOptions, table: TagTable) -> None:
        self._options, self._table = options, table
        # Before this token the annotator gave O, the true label or another label.
        other = label_of(table.previous) != label_of(table.truth)
        context = 3 * table.truth + np.where(table.previous == OUTSIDE, 0, 1 + other)
        outcome = np.where((table.given != OUTSIDE) & (table.given % 2 == 0), _CONTINUES, table.given)
        blank = BLANK_WEIGHT * table.blank
        self._confusions = _Confusions(table, context, outcome, blank, CROWD_WEIGHT)
        self._transitions = _Frequencies(
            np.append(0, np.roll(table.step_tag, 1) * table.tags + table.step_tag), table.tags
        )
        self._blank_transitions = blank.sum() / np.diff(options.response_bounds).mean()

    def fit(self, text_score: Floats | None = None) -> Floats:
        """Each option's log-probability, up to a constant for each item.

        `text_score` is other evidence for each option. It guides the fit, and is not part of the result.
        """
        options, table = self._options, self._table
        belief = options.normalised(options.support.astype(np.float64) + 1e-3)
        for _ in range(ROUNDS):
            # `belief` is each option's probability. Re-estimate the annotators and the prior from it.
            likelihood = table.hypotheses @ self._confusions.likelihood(table.hypotheses.T @ belief)
            transitions = self._transitions.conditional(
                np.append(self._blank_transitions, belief[table.step_option])
            )
            prior = np.bincount(table.step_option, np.log(transitions[1:]))
            # The text's evidence includes a prior of its own.
            belief = options.softmax(likelihood + (prior if text_score is None else prior / 2 + text_score))
        scores: Floats = likelihood + prior
        return scores


def token_by_token(options: SiteOptions, table: TagTable) -> Floats:
    """Each option's log-probability if all tokens are independent, with one confusion matrix an annotator."""
    confusions = _Confusions(table, table.truth, table.given, table.blank, _PLAIN_CROWD_WEIGHT)
    bounds, tag = table.hypothesis_bounds, np.zeros(table.hypotheses.shape[1], dtype=np.int64)
    tag[table.hypothesis] = table.truth
    belief = normalised(sums(table.hypothesis, table.truth == table.given, len(tag)) + 1e-6, bounds)
    for _ in range(_PLAIN_ROUNDS):
        counts = np.bincount(tag, belief) + _SMOOTHING
        counts[OUTSIDE] += table.blank.sum() / np.diff(options.response_bounds).mean()
        belief = softmax(np.log(counts)[tag] + confusions.likelihood(belief), bounds)
    scores: Floats = table.hypotheses @ np.log(belief + 1e-9)
    return scores


class _Confusions:
    """Each annotator's P(outcome | context), where every observation has one of each.

    `blank` is added to each annotator's count of outcome 0 in context 0: O given for a true O.
    """

    def __init__(
        self, table: TagTable, context: Ints, outcome: Ints, blank: Floats, crowd_weight: float
    ) -> None:
        self._blank, self._crowd_weight = blank, crowd_weight
        # A cell is (layer, context, outcome). `_seen` is hypotheses × cells.
        layers, cells = len(blank), (int(context.max()) + 1) * table.tags
        keys = np.append(np.arange(layers) * cells, table.layer * cells + context * table.tags + outcome)
        keys, cell = np.unique(keys, return_inverse=True)
        self._blank_cell = cell[:layers]
        self._seen = sparse.csr_array(
            (np.ones(len(table.hypothesis)), (table.hypothesis, cell[layers:])),
            (table.hypotheses.shape[1], len(keys)),
        )
        self._own_row = run_ids(keys // table.tags)
        self._crowd = _Frequencies(keys % cells, table.tags)

    def likelihood(self, belief: Floats) -> Floats:
        """For each hypothesis, the log-likelihood of what the annotators gave, given the belief in each."""
        counts = self._seen.T @ belief
        counts[self._blank_cell] += self._blank
        totals = np.bincount(self._own_row, counts)[self._own_row]
        # Each annotator's own frequencies, shrunk towards those of everyone.
        own = (counts + self._crowd_weight * self._crowd.conditional(counts)) / (totals + self._crowd_weight)
        likelihood: Floats = self._seen @ np.log(own)
        return likelihood


class _Frequencies:
    """Smoothed conditional frequencies of events, each coded as `context * outcomes + outcome`.

    Only the codes that occur take memory.
    """

    def __init__(self, events: Ints, outcomes: int) -> None:
        codes, self._code = np.unique(events, return_inverse=True)
        self._context, self._outcomes = run_ids(codes // outcomes), outcomes

    def conditional(self, weights: Floats) -> Floats:
        """P(outcome | context) of each event, where the events count as much as their weights."""
        counts = np.bincount(self._code, weights)
        totals = np.bincount(self._context, counts)[self._context]
        shares: Floats = (counts + _SMOOTHING) / (totals + _SMOOTHING * self._outcomes)
        return shares[self._code]
