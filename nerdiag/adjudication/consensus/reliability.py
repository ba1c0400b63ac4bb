"""How likely each option is, given how each annotator tends to err. No answer is known beforehand.

Both models are fitted by expectation-maximisation, starting from the vote. In one, an annotator's tag
depends on the true tag alone (Dawid and Skene 1979). In the other it also depends on the tag that they
gave just before, so that a long span is one decision and not many (Simpson and Gurevych 2019).
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from nerdiag.adjudication.consensus.ballot import Ballot
from nerdiag.corpus.arrays import Floats, Ints, expand_ranges
from nerdiag.tagger.tags import OUTSIDE, label_of, tag_count

# Run to convergence, these models explain shared mistakes as truth.
ROUNDS = 3
CROWD_WEIGHT = 3.0
"""An annotator is taken to be like the others, with the weight of this many tokens of their own."""
_SMOOTHING = 0.1


@dataclass(frozen=True, eq=False)
class TagTable:
    """The tags that options claim and that annotators gave, on each question's tokens and the next one.

    A claim is a true tag for one token of one question. An observation is a claim beside what one
    annotator gave there. `blank` counts, for each annotator, the tokens read outside every question.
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


def tabulate(ballot: Ballot) -> TagTable:
    tags = tag_count(len(ballot.sites.corpus.labels))
    first, stop = ballot.extents
    width = stop - first + 1
    options = np.arange(len(ballot.option_question))
    option, place, tag, _ = _lay_out(ballot, ballot.option_question, *ballot.candidates_of(options))
    _, _, given, seat_base = _lay_out(ballot, ballot.seat_question, ballot.vote_seat, ballot.vote_candidate)

    question = ballot.option_question[option]
    slot = (np.cumsum(width) - width)[question] + place
    _, step, claim_of_step = np.unique(slot * tags + tag, return_index=True, return_inverse=True)
    claim, seat = expand_ranges(ballot.seat_bounds[question[step]], ballot.seat_bounds[question[step] + 1])
    answer = seat_base[seat] + place[step][claim]
    return TagTable(
        tags,
        option,
        np.where(place < width[question] - 1, first[question] + place, -1),
        tag,
        sparse.csr_array((np.ones(len(option)), (option, claim_of_step))),
        claim,
        ballot.seat_layer[seat],
        tag[step][claim],
        given[answer],
        # Every seat's tags end in O, so the tag before a seat's first is O too.
        given[answer - 1],
        _blank_tokens(ballot, width),
    )


def _lay_out(ballot: Ballot, question: Ints, owner: Ints, candidate: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """One tag sequence for each entry of `question`, end to end: (entry, place, tag, start of each)."""
    first, stop = ballot.extents
    width = (stop - first + 1)[question]
    base = np.cumsum(width) - width
    entry, place = expand_ranges(np.zeros_like(width), width)
    tags = np.zeros(len(entry), dtype=np.int64)
    span, token, tag = ballot.candidates.take(candidate).tagged()
    tags[(base - first[question])[owner[span]] + token] = tag
    return entry, place, tags, base


def _blank_tokens(ballot: Ballot, width: Ints) -> Floats:
    corpus = ballot.sites.corpus
    coverage, layers = corpus.coverage, len(corpus.layers)
    shift = corpus.offsets[coverage.doc]
    first, stop = corpus.tokens.touched(coverage.start + shift, coverage.end + shift)
    read = np.bincount(coverage.layer, stop - first, layers)
    return np.maximum(read - np.bincount(ballot.seat_layer, width[ballot.seat_question], layers), 0.0)


def vote_posterior(ballot: Ballot) -> Floats:
    """The share of the annotators whose version is exactly each option."""
    return ballot.normalised(np.bincount(ballot.backers[0], minlength=len(ballot.option_question)) + 1e-3)


def log_likelihoods(
    ballot: Ballot, table: TagTable, start: Floats, *, sequential: bool
) -> tuple[Floats, Floats]:
    """Each option's log-likelihood of what the annotators gave, and its log-prior as a tag sequence."""
    context, outcome = table.truth * 3, table.given
    if sequential:
        before = label_of(table.previous)
        context = context + np.where(table.previous == OUTSIDE, 0, 1 + (before != label_of(table.truth)))
        outcome = np.where((outcome != OUTSIDE) & (outcome % 2 == 0), 2, outcome)
    confusion = _Confusion(table, context, outcome)
    transition = np.roll(table.step_tag, 1) * table.tags + table.step_tag
    blank = table.blank.sum() / np.diff(ballot.seat_bounds).mean()
    posterior = start
    for _ in range(ROUNDS):
        likelihood = table.claims @ confusion.refit(table.claims.T @ posterior)
        counts = np.bincount(transition, posterior[table.step_option], table.tags**2) + _SMOOTHING
        counts[0] += blank
        moves = counts.reshape(table.tags, -1)
        prior = np.bincount(
            table.step_option, np.log(moves / moves.sum(1, keepdims=True)).ravel()[transition]
        )
        posterior = ballot.softmax(likelihood + prior)
    return likelihood, prior


class _Confusion:
    """P(outcome | context, annotator), held only for the cells that occur."""

    def __init__(self, table: TagTable, context: Ints, outcome: Ints) -> None:
        self._tags, self._contexts, self._blank = table.tags, 3 * table.tags, table.blank
        key = (table.layer * self._contexts + context) * table.tags + outcome
        blank_key = np.arange(len(table.blank)) * self._contexts * table.tags
        cells = np.union1d(key, blank_key)
        self._blank_cell = cells.searchsorted(blank_key)
        self._row, self._shared = cells // table.tags, cells % (self._contexts * table.tags)
        shape = (table.claims.shape[1], len(cells))
        self._seen = sparse.csr_array((np.ones(len(key)), (table.claim, cells.searchsorted(key))), shape)

    def refit(self, belief: Floats) -> Floats:
        """From the belief in each claim, to the log-likelihood of what was given under each claim."""
        counts = self._seen.T @ belief
        counts[self._blank_cell] += self._blank
        pooled = np.bincount(self._shared, counts, self._contexts * self._tags).reshape(-1, self._tags)
        crowd = ((pooled + _SMOOTHING) / (pooled + _SMOOTHING).sum(1, keepdims=True)).ravel()[self._shared]
        own = (counts + CROWD_WEIGHT * crowd) / (np.bincount(self._row, counts)[self._row] + CROWD_WEIGHT)
        likelihood: Floats = self._seen @ np.log(own)
        return likelihood
