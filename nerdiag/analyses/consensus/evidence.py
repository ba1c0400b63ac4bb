"""The evidence for each option, and how much each kind counts before any decision is known."""

import numpy as np

from nerdiag.analyses.consensus.annotator_model import AnnotatorModel, TagTable, tag_table, token_by_token
from nerdiag.analyses.consensus.site_options import SiteOptions, below_best
from nerdiag.analyses.consensus.site_shapes import FEWEST_READERS
from nerdiag.analyses.consensus.text_model import TextModel
from nerdiag.analyses.tagger.tags import label_of
from nerdiag.core.progress import Progress, portion
from nerdiag.corpus.arrays import Floats, Mask, group_bounds, run_ids

STAGE = "Weighing the annotators"
WEIGHTS = {
    "annotators": 1.0,
    "text": 0.6,
    "majority": 4.0,
    "nothing": -1.5,
    "mixture": -1.5,
    "votes": 1.0,
    "tokens": 1.5,
}
"""People overlook entities more often than they invent them, and the truth is mostly someone's version."""
# Added to the tagger's probability before its logarithm, so that the text alone rules no option out.
_TEXT_FLOOR = 0.005
# A gap in log-probability counts about linearly up to this size, and logarithmically beyond it.
_LINEAR_LEAD = 4.0
# The tagger counts half for a label with this many examples: see `_trust`.
_HALF_TRUSTED_EXAMPLES = 10
# Without the text, two votes against one outweigh the lean against "no entity", and no option is ruled out.
_VOTES_ALONE, _VOTE_FLOOR = 3.0, 0.05
# The most that the votes on whole versions and on tokens weigh, and what is added to a share of the votes.
_VERSION_VOTE, _TOKEN_VOTE, _SHARE_FLOOR = 4.0, 3.0, 0.1
# From this much `_edge_noise` on, the models keep only enough weight to break ties.
_RAGGED, _LEAST_KEPT = 0.85, 0.02
# A label is taken to be like the others, and those to have firm edges, with the weight of this many spans.
_EDGES_ASSUMED = 10
# The weight of "nothing" suits readers who overlook this share of the mentions. A crowd is taken to be like
# that, with the weight of this many mentions.
_USUALLY_OVERLOOKED, _MENTIONS_ASSUMED = 0.25, 10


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
        return np.column_stack((votes, unknown, majority, nothing, options.support == 0, unknown, unknown))
    table = tag_table(options)
    progress(STAGE, 0.04)
    annotators = AnnotatorModel(options, table)
    # As edges vary more, a lone span is seldom exact, so the votes for a version count. Where hardly two
    # spans are alike, no version is likely to be right, and everything gives way to the vote on tokens.
    noise = _edge_noise(options)
    kept = np.maximum(1 - (noise / _RAGGED) ** 3, _LEAST_KEPT)
    votes = kept * noise * (_VERSION_VOTE * np.log(options.vote_share + _SHARE_FLOOR) - nothing)
    votes -= noise * (kept + noise * _TOKEN_VOTE) * np.log1p(_behind_token_vote(options, table))
    # Fewer readers cannot show who of them errs, nor what they overlook.
    crowd = np.diff(options.response_bounds)[options.option_item] >= FEWEST_READERS
    # The models and the votes say much the same. Where both count, their sum would be too sure.
    overlap = (1 + 2 * kept * noise**2) * (1 + crowd * kept / 2)
    # Tokens are independent enough only where edges are firm.
    tokens = crowd * kept * (1 - noise) ** 2 * _lag(options, token_by_token(options, table))
    fitted = annotators.fit()
    overlooked = _overlooked(options, options.softmax(fitted) * crowd * ~nothing, nothing)
    lean = nothing * np.where(crowd, overlooked / _USUALLY_OVERLOOKED, 1)

    def evidence(fitted: Floats, text: Floats) -> Floats:
        # The tagger tells a crowd's versions apart better than it tells whether there is a mention.
        among_marks = below_best(np.where(nothing, text.min(), text), options.option_bounds)
        kinds = (
            kept * _lag(options, fitted),
            kept * (text + crowd * ~nothing * among_marks),
            majority,
            lean,
            kept * (options.support == 0),
            votes,
            tokens,
        )
        tempered: Floats = np.column_stack(kinds) / overlap[:, None]
        return tempered

    found = evidence(fitted, np.zeros(len(fitted)))
    progress(STAGE, 0.08)
    text_model, chances = TextModel(options, table), []
    # A small corpus has time for a second pass, with other folds and the better labels of the first.
    passes = 2 if text_model.is_small else 1
    for number in range(passes):
        step = portion(portion(progress, 0.1, 1.0), number / passes, (number + 1) / passes)
        # No lean against "no entity" here: the tagger would learn a minority's false marks and confirm them.
        # Nor the votes and the tokens, which it would count a second time.
        taught = ~np.isin(list(WEIGHTS), ("nothing", "votes", "tokens"))
        belief = options.softmax(default_scores(found * taught) * overlap)
        chances.append(text_model.chances(belief, seed + number, step))
        text = _trust(options, belief) * np.log(np.mean(chances, axis=0) + _TEXT_FLOOR)
        found = evidence(annotators.fit(text), text)
    return found


def _lag(options: SiteOptions, log_chance: Floats) -> Floats:
    """0 for the best option. Annotators make the same mistakes, so a lead counts less the larger it is."""
    return -np.log1p(-below_best(log_chance, options.option_bounds) / _LINEAR_LEAD)


def _overlooked(options: SiteOptions, mention: Floats, nothing: Mask) -> float:
    """The mean share of readers who mark nothing at a mention, given each option's chance of being one."""
    silent = np.bincount(options.option_item, options.vote_share * nothing)[options.option_item]
    return float(
        (mention @ silent + _MENTIONS_ASSUMED * _USUALLY_OVERLOOKED) / (mention.sum() + _MENTIONS_ASSUMED)
    )


def _agreement(options: SiteOptions) -> float:
    """The chance that two annotators give the same response to an item, as a mean over items."""
    responses = np.diff(options.response_bounds)[options.option_item]
    return float(
        (options.vote_share * (options.support - 1) / np.maximum(responses - 1, 1)).sum() / len(options)
    )


def _edge_noise(options: SiteOptions) -> Floats:
    """For each option, the chance that two who mark a mention with its item's labels give other edges."""
    spans, votes, others, item = options.spans, options.votes, options.markers - 1, options.candidate_item
    extent, compared = run_ids(item, spans.start, spans.end), votes * (others > 0)
    differing = compared * (1 - (np.bincount(extent, votes)[extent] - 1) / np.maximum(others, 1))
    overall = differing.sum() / (compared.sum() + _EDGES_ASSUMED)
    by_label = (np.bincount(spans.label, differing) + _EDGES_ASSUMED * overall) / (
        np.bincount(spans.label, compared) + _EDGES_ASSUMED
    )
    by_item: Floats = np.bincount(item, votes * by_label[spans.label]) / np.bincount(item, votes)
    return by_item[options.option_item]


def _behind_token_vote(options: SiteOptions, table: TagTable) -> Floats:
    """Each option's lag behind the best in the share who give a token its label, summed over tokens."""
    backed = np.bincount(table.hypothesis, label_of(table.truth) == label_of(table.given))
    return -below_best(table.hypotheses @ (backed / np.bincount(table.hypothesis)), options.option_bounds)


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
