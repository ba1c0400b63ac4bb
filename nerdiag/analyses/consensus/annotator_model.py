"""How likely each option is, given how each annotator tends to err. No answer is known beforehand.

This is the model of Dawid and Skene (1979) on tags, fitted by expectation-maximisation from the vote. An
annotator's tag depends on the true tag and also on the tag that they gave just before, so that a long
span counts as one decision and not as many.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from nerdiag.analyses.consensus.site_options import SiteOptions
from nerdiag.analyses.tagger.tags import OUTSIDE, label_of, tag_count
from nerdiag.corpus.arrays import Floats, Ints, expand_ranges, run_ids

# Run to convergence, the model explains shared mistakes as truth.
ROUNDS = 6
CROWD_WEIGHT = 10.0
"""An annotator is taken to be like the others, with the weight of this many tokens of their own."""
BLANK_WEIGHT = 0.1
"""Text that nobody marked is easy. At full weight it would make any mark look too rare to be a mistake."""
_SMOOTHING = 0.1
_CONTINUES = 2


@dataclass(frozen=True, eq=False)
class TagTable:
    """The tags that options claim and that annotators gave, on each question's tokens and the next one.

    A claim is a true tag for one token of one question. An observation is a claim beside what one
    annotator gave there. `blank` weighs, for each annotator, the tokens read outside every question.
    """

    tags: int
    step_option: Ints
    step_token: Ints
    step_tag: Ints
    claims: sparse.csr_array
    claim: Ints
    layer: Ints
    truth: Ints
    given: Ints
    previous: Ints
    blank: Floats


def tabulate(site_options: SiteOptions) -> TagTable:
    tags = tag_count(len(site_options.sites.corpus.labels))
    first, stop = site_options.extents
    width = stop - first + 1
    options = np.arange(len(site_options.option_question))
    option, place, tag, _ = _lay_out(
        site_options, site_options.option_question, *site_options.candidates_of(options)
    )
    _, _, given, seat_base = _lay_out(
        site_options, site_options.seat_question, site_options.vote_seat, site_options.vote_candidate
    )

    question = site_options.option_question[option]
    slot = (np.cumsum(width) - width)[question] + place
    _, step, claim_of_step = np.unique(slot * tags + tag, return_index=True, return_inverse=True)
    claim, seat = expand_ranges(
        site_options.seat_bounds[question[step]], site_options.seat_bounds[question[step] + 1]
    )
    answer = seat_base[seat] + place[step][claim]
    return TagTable(
        tags,
        option,
        np.where(place < width[question] - 1, first[question] + place, -1),
        tag,
        sparse.csr_array((np.ones(len(option)), (option, claim_of_step))),
        claim,
        site_options.seat_layer[seat],
        tag[step][claim],
        given[answer],
        # Every seat's tags end in O, so the tag before a seat's first is O too.
        given[answer - 1],
        BLANK_WEIGHT * _blank_tokens(site_options, width),
    )


def _lay_out(
    site_options: SiteOptions, question: Ints, owner: Ints, candidate: Ints
) -> tuple[Ints, Ints, Ints, Ints]:
    """One tag sequence for each entry of `question`, end to end: (entry, place, tag, start of each)."""
    first, stop = site_options.extents
    width = (stop - first + 1)[question]
    base = np.cumsum(width) - width
    entry, place = expand_ranges(np.zeros_like(width), width)
    tags = np.zeros(len(entry), dtype=np.int64)
    span, token, tag = site_options.candidates.take(candidate).tagged()
    tags[(base - first[question])[owner[span]] + token] = tag
    return entry, place, tags, base


def _blank_tokens(site_options: SiteOptions, width: Ints) -> Floats:
    corpus = site_options.sites.corpus
    coverage, layers = corpus.coverage, len(corpus.layers)
    shift = corpus.offsets[coverage.doc]
    first, stop = corpus.tokens.touched(coverage.start + shift, coverage.end + shift)
    read = np.bincount(coverage.layer, stop - first, layers)
    asked = np.bincount(site_options.seat_layer, width[site_options.seat_question], layers)
    return np.asarray(np.maximum(read - asked, 0), dtype=np.float64)


class AnnotatorModel:
    """Its cells are laid out once, so that it can be fitted again cheaply."""

    def __init__(self, site_options: SiteOptions, table: TagTable) -> None:
        self._ballot, self._table = site_options, table
        # Before this token the annotator gave O, the true label or another label.
        other = label_of(table.previous) != label_of(table.truth)
        context = 3 * table.truth + np.where(table.previous == OUTSIDE, 0, 1 + other)
        outcome = np.where((table.given != OUTSIDE) & (table.given % 2 == 0), _CONTINUES, table.given)
        layers, cells = len(table.blank), 3 * table.tags**2
        keys = np.append(np.arange(layers) * cells, table.layer * cells + context * table.tags + outcome)
        keys, cell = np.unique(keys, return_inverse=True)
        self._blank_cell = cell[:layers]
        self._seen = sparse.csr_array(
            (np.ones(len(table.claim)), (table.claim, cell[layers:])), (table.claims.shape[1], len(keys))
        )
        self._own_row = run_ids(keys // table.tags)
        self._crowd = _Frequencies(keys % cells, table.tags)
        self._moves = _Frequencies(
            np.append(0, np.roll(table.step_tag, 1) * table.tags + table.step_tag), table.tags
        )
        self._blank_moves = table.blank.sum() / np.diff(site_options.seat_bounds).mean()

    def fit(self, text_score: Floats | None = None) -> Floats:
        """Each option's log-probability, up to a constant for each question.

        `text_score` is other evidence for each option. It guides the fit, and is not part of the result.
        """
        site_options, table = self._ballot, self._table
        belief = site_options.normalised(site_options.support.astype(np.float64) + 1e-3)
        for _ in range(ROUNDS):
            likelihood = table.claims @ self._likelihood(table.claims.T @ belief)
            moves = self._moves.conditional(np.append(self._blank_moves, belief[table.step_option]))
            prior = np.bincount(table.step_option, np.log(moves[1:]))
            # The text's evidence includes a prior of its own.
            belief = site_options.softmax(
                likelihood + (prior if text_score is None else prior / 2 + text_score)
            )
        scores: Floats = likelihood + prior
        return scores

    def _likelihood(self, belief: Floats) -> Floats:
        """From the belief in each claim, to the log-likelihood of what was given under each claim."""
        counts = self._seen.T @ belief
        counts[self._blank_cell] += self._table.blank
        totals = np.bincount(self._own_row, counts)[self._own_row]
        own = (counts + CROWD_WEIGHT * self._crowd.conditional(counts)) / (totals + CROWD_WEIGHT)
        likelihood: Floats = self._seen @ np.log(own)
        return likelihood


class _Frequencies:
    """Events, each coded as `context * outcomes + outcome`. Only the codes that occur take memory."""

    def __init__(self, events: Ints, outcomes: int) -> None:
        codes, self._code = np.unique(events, return_inverse=True)
        self._context, self._outcomes = run_ids(codes // outcomes), outcomes

    def conditional(self, weights: Floats) -> Floats:
        """P(outcome | context) of each event, where the events count as much as their weights."""
        counts = np.bincount(self._code, weights)
        totals = np.bincount(self._context, counts)[self._context]
        shares: Floats = (counts + _SMOOTHING) / (totals + _SMOOTHING * self._outcomes)
        return shares[self._code]
