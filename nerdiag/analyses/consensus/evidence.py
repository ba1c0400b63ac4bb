"""The evidence for each option, and how much each kind counts before any decision is known."""

import numpy as np
from scipy import sparse

from nerdiag.analyses.consensus.annotator_model import AnnotatorModel, tabulate
from nerdiag.analyses.consensus.site_options import SiteOptions, below_best
from nerdiag.analyses.consensus.text_model import TextModel
from nerdiag.core.progress import Progress, portion
from nerdiag.corpus.arrays import Floats, Ints, group_bounds
from nerdiag.corpus.words import numbered

STAGE = "Weighing the annotators"
WEIGHTS = {"annotators": 1.0, "text": 0.55, "majority": 4.0, "nothing": -1.3, "mixture": -1.5}
"""People overlook entities more often than they invent them, and the truth is mostly someone's version."""
_TEXT_FLOOR = 0.005
_LINEAR_LEAD = 4.0
_HALF_TRUSTED_EXAMPLES = 10


def gather_evidence(site_options: SiteOptions, seed: int, progress: Progress) -> Floats:
    """Options by kinds of evidence, in the order of WEIGHTS."""
    progress(STAGE, 0.0)
    table = tabulate(site_options)
    progress(STAGE, 0.04)
    annotators = AnnotatorModel(site_options, table)
    nothing = np.diff(site_options.members.indptr) == 0
    # A majority of careful annotators is nearly always right. That of a noisy crowd says little more.
    majority = (site_options.backing > 0.5) * max(0.0, 2 * _agreement(site_options) - 1)

    def evidence(text_score: Floats | None) -> Floats:
        # Annotators make the same mistakes, so a lead counts for less the larger it is.
        behind = -below_best(annotators.fit(text_score), site_options.option_bounds)
        return np.column_stack(
            (
                -np.log1p(behind / _LINEAR_LEAD),
                np.zeros(len(behind)) if text_score is None else text_score,
                majority,
                nothing,
                site_options.support == 0,
            )
        )

    found = evidence(None)
    progress(STAGE, 0.08)
    reader, chances = TextModel(site_options, table), []
    # A small corpus has time for a second reading, with other folds and the better labels of the first.
    readings = 2 if reader.is_small else 1
    for reading in range(readings):
        step = portion(portion(progress, 0.1, 1.0), reading / readings, (reading + 1) / readings)
        # No lean against "no entity" here: the tagger would learn a minority's false marks and confirm them.
        belief = site_options.softmax(default_scores(found) - WEIGHTS["nothing"] * nothing)
        chances.append(reader.chances(belief, seed + reading, step))
        found = evidence(_trust(site_options, belief) * np.log(np.mean(chances, axis=0) + _TEXT_FLOOR))
    return found


def _agreement(site_options: SiteOptions) -> float:
    """How often two annotators give the same answer to a question."""
    seats = np.diff(site_options.seat_bounds)[site_options.option_question]
    return float(
        (site_options.backing * (site_options.support - 1) / np.maximum(seats - 1, 1)).sum()
        / len(site_options)
    )


def _trust(site_options: SiteOptions, belief: Floats) -> Floats:
    """From 0 to 1 for each option. A tagger rejects a label that it has hardly seen, right or wrong."""
    label = site_options.candidates.label
    examples = np.bincount(label, site_options.members.T @ belief)[label]
    fewest = np.minimum.reduceat(
        examples, group_bounds(site_options.candidate_question, len(site_options))[:-1]
    )
    trust: Floats = fewest**2 / (fewest**2 + _HALF_TRUSTED_EXAMPLES**2)
    return trust[site_options.option_question]


def default_scores(evidence: Floats) -> Floats:
    return evidence @ np.array(list(WEIGHTS.values()), dtype=np.float64)


def traits(site_options: SiteOptions) -> sparse.csr_array:
    """Options by what an adjudicator may turn out to favour: annotators, labels, strings, edge words."""
    corpus, spans = site_options.sites.corpus, site_options.candidates
    labels, options = len(corpus.labels), len(site_options.option_question)
    texts = corpus.span_texts
    string = numbered(texts[row].strip().lower() for row in site_options.candidate_row.tolist())[0]

    def word(tokens: Ints) -> Ints:
        tokens = tokens.clip(0, len(corpus.tokens) - 1)
        edges = zip(corpus.tokens.start[tokens].tolist(), corpus.tokens.end[tokens].tolist(), strict=True)
        return numbered(corpus.text[start:end].lower() for start, end in edges)[0]

    document = corpus.spans.doc[site_options.candidate_row]
    of_candidates = [
        spans.label,
        np.minimum(spans.stop - spans.first, 4),
        string,
        string * labels + spans.label,
        (string * labels + spans.label) * len(corpus.documents) + document,
        *(word(tokens) for tokens in (spans.first - 1, spans.first, spans.stop - 1, spans.stop)),
    ]
    own = [_indicator(np.arange(len(spans)), values, len(spans)) for values in of_candidates]
    voter = site_options.seat_layer[site_options.vote_seat]
    own.append(
        _indicator(
            site_options.vote_candidate, voter * labels + spans.label[site_options.vote_candidate], len(spans)
        )
    )
    option, seat = site_options.backers
    backer, marks = site_options.seat_layer[seat], np.diff(site_options.members.indptr)[option] > 0
    place = (
        backer * len(corpus.documents)
        + corpus.tokens.doc[site_options.extents[0][site_options.seat_question[seat]]]
    )
    # However many annotators back an option, together they count like one.
    scale = sparse.diags_array(1 / np.sqrt(np.maximum(site_options.support, 1)))
    backing = [scale @ _indicator(option, values, options) for values in (backer, 2 * backer + marks, place)]
    return sparse.hstack([site_options.members @ sparse.hstack(own, format="csr"), *backing], format="csr")


def _indicator(rows: Ints, values: Ints, height: int) -> sparse.csr_array:
    kinds, column = np.unique(values, return_inverse=True)
    return sparse.csr_array((np.ones(len(rows)), (rows, column)), (height, len(kinds)))
