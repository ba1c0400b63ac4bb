"""The evidence for each option, and how much each kind counts before any decision is known."""

import numpy as np

from nerdiag.analyses.consensus.annotator_model import AnnotatorModel, TagTable, tag_table
from nerdiag.analyses.consensus.site_options import SiteOptions, below_best
from nerdiag.analyses.consensus.text_model import TextModel
from nerdiag.analyses.tagger.tags import label_of
from nerdiag.core.progress import Progress, portion
from nerdiag.corpus.arrays import Floats, group_bounds, run_ids

STAGE = "Weighing the annotators"
WEIGHTS = {"annotators": 1.0, "text": 0.6, "majority": 4.0, "nothing": -1.5, "mixture": -1.5, "votes": 1.0}
"""People overlook entities more often than they invent them, and the truth is mostly someone's version."""
# Added to the tagger's probability before its logarithm, so that the text alone rules no option out.
_TEXT_FLOOR = 0.005
# A gap in log-probability counts about linearly up to this size, and logarithmically beyond it.
_LINEAR_LEAD = 4.0
# The tagger counts half for a label with this many examples: see `_trust`.
_HALF_TRUSTED_EXAMPLES = 10
# Without the text, two votes against one outweigh the lean against "no entity", and no option is ruled out.
_VOTES_ALONE, _VOTE_FLOOR = 3.0, 0.05
# The weights and the floor of `_plain_votes`.
_VERSION_VOTE, _TOKEN_VOTE, _SHARE_FLOOR = 3.0, 2.0, 0.1
# Edges are taken to agree, with the weight of this many spans.
_EDGES_ASSUMED = 10


def gather_evidence(options: SiteOptions, seed: int, progress: Progress) -> Floats:
    """The evidence as options × kinds, with the kinds in the order of WEIGHTS.

    The annotator model runs first. The tagger learns from the options that it favours, and the annotator
    model is then fitted again with the tagger's scores. Both count tokens, so without the text the votes
    take their place.
    """
    progress(STAGE, 0.0)
    nothing = np.diff(options.members.indptr) == 0
    # A majority of careful annotators is nearly always right. That of a noisy crowd says little more.
    majority = (options.vote_share > 0.5) * max(0.0, 2 * _agreement(options) - 1)
    if options.sites.corpus.lacks_text:
        votes = _VOTES_ALONE * np.log(options.vote_share + _VOTE_FLOOR)
        unknown = np.zeros(len(votes))
        return np.column_stack((votes, unknown, majority, nothing, options.support == 0, unknown))
    table = tag_table(options)
    progress(STAGE, 0.04)
    annotators = AnnotatorModel(options, table)
    # Where edges vary, the models find a mention more easily than its edges, and a lone span is seldom exact.
    votes = _edge_noise(options) * (_plain_votes(options, table) - nothing)

    def evidence(text_score: Floats | None) -> Floats:
        # Annotators make the same mistakes, so a lead counts for less the larger it is.
        behind = -below_best(annotators.fit(text_score), options.option_bounds)
        return np.column_stack(
            (
                -np.log1p(behind / _LINEAR_LEAD),
                np.zeros(len(behind)) if text_score is None else text_score,
                majority,
                nothing,
                options.support == 0,
                votes,
            )
        )

    found = evidence(None)
    progress(STAGE, 0.08)
    text_model, chances = TextModel(options, table), []
    # A small corpus has time for a second pass, with other folds and the better labels of the first.
    passes = 2 if text_model.is_small else 1
    for number in range(passes):
        step = portion(portion(progress, 0.1, 1.0), number / passes, (number + 1) / passes)
        # No lean against "no entity" here: the tagger would learn a minority's false marks and confirm them.
        belief = options.softmax(default_scores(found) - WEIGHTS["nothing"] * nothing)
        chances.append(text_model.chances(belief, seed + number, step))
        found = evidence(_trust(options, belief) * np.log(np.mean(chances, axis=0) + _TEXT_FLOOR))
    return found


def _agreement(options: SiteOptions) -> float:
    """The chance that two annotators give the same response to an item, as a mean over items."""
    responses = np.diff(options.response_bounds)[options.option_item]
    return float(
        (options.vote_share * (options.support - 1) / np.maximum(responses - 1, 1)).sum() / len(options)
    )


def _edge_noise(options: SiteOptions) -> float:
    """The chance that another annotator who marks a span's words gives it other edges."""
    spans, votes, others = options.spans, options.votes, options.markers - 1
    extent = run_ids(options.candidate_item, spans.start, spans.end)
    alike, shared = np.bincount(extent, votes)[extent] - 1, others > 0
    return float(
        votes[shared] @ (1 - alike[shared] / others[shared]) / (votes[shared].sum() + _EDGES_ASSUMED)
    )


def _plain_votes(options: SiteOptions, table: TagTable) -> Floats:
    """A score from how many gave each option, and from how far it lies from the vote on each token."""
    backed = np.bincount(table.hypothesis, label_of(table.truth) == label_of(table.given))
    behind = -below_best(table.hypotheses @ (backed / np.bincount(table.hypothesis)), options.option_bounds)
    return _VERSION_VOTE * np.log(options.vote_share + _SHARE_FLOOR) - _TOKEN_VOTE * np.log1p(behind)


def _trust(options: SiteOptions, belief: Floats) -> Floats:
    """How much the tagger counts for each option, from 0 to 1, by the rarest label among its candidates.

    A tagger rejects a label that it has hardly seen, right or wrong.
    """
    label = options.candidates.label
    # For each candidate, the expected number of true spans with its label.
    examples = np.bincount(label, options.members.T @ belief)[label]
    fewest = np.minimum.reduceat(examples, group_bounds(options.candidate_item, len(options))[:-1])
    trust: Floats = fewest**2 / (fewest**2 + _HALF_TRUSTED_EXAMPLES**2)
    return trust[options.option_item]


def default_scores(evidence: Floats) -> Floats:
    return evidence @ np.array(list(WEIGHTS.values()), dtype=np.float64)
