"""The evidence for each option, and how much each kind counts before any decision is known."""

import numpy as np
from scipy import sparse

from nerdiag.adjudication.consensus.ballot import Ballot, below_best
from nerdiag.adjudication.consensus.reliability import AnnotatorModel, tabulate
from nerdiag.adjudication.consensus.textual import TextModel
from nerdiag.base.progress import Progress, portion
from nerdiag.corpus.arrays import Floats, Ints

STAGE = "Weighing the annotators"
WEIGHTS = {"sequence": 0.2, "tokens": 0.1, "margin": 0.5, "text": 0.35, "nothing": -0.5, "mixture": -2.0}
"""Far below 1 for the log-probabilities, because annotators and tagger make the same mistakes."""
_FLOOR = 0.005


def gather_evidence(ballot: Ballot, seed: int, progress: Progress) -> Floats:
    """Options by kinds of evidence, in the order of WEIGHTS."""
    progress(STAGE, 0.0)
    table = tabulate(ballot)
    progress(STAGE, 0.03)
    sequence = AnnotatorModel(ballot, table, sequential=True)
    columns = {
        "nothing": np.diff(ballot.members.indptr) == 0,
        "mixture": ballot.support == 0,
        "text": np.zeros(len(ballot.support)),
    }

    def weigh_annotators(text_score: Floats | None) -> None:
        scores = sequence.fit(text_score)
        columns["sequence"] = np.log(ballot.softmax(scores / 2) + _FLOOR)
        # The probability above soon reaches its floor. This goes on growing with a lopsided vote.
        columns["margin"] = -np.log1p(-below_best(scores, ballot.option_bounds) / 4)

    weigh_annotators(None)
    progress(STAGE, 0.06)
    first, stop = ballot.extents
    scores = AnnotatorModel(ballot, table, sequential=False).fit()
    columns["tokens"] = np.log(ballot.softmax(scores / (stop - first)[ballot.option_question]) + _FLOOR)
    progress(STAGE, 0.09)
    reader, chances = TextModel(ballot, table), []
    # A small corpus has time for a second reading, with other folds and the better labels of the first.
    readings = 2 if reader.is_small else 1
    for reading in range(readings):
        belief = ballot.softmax(_matrix(columns) @ np.array(list(WEIGHTS.values())))
        step = portion(portion(progress, 0.1, 1.0), reading / readings, (reading + 1) / readings)
        chances.append(reader.chances(belief, seed + reading, step))
        columns["text"] = np.log(np.mean(chances, axis=0) + _FLOOR)
        weigh_annotators(columns["text"])
    return _matrix(columns)


def _matrix(columns: dict[str, Floats]) -> Floats:
    return np.column_stack([columns[name] for name in WEIGHTS]).astype(np.float64)


def traits(ballot: Ballot) -> sparse.csr_array:
    """Options by what an adjudicator may turn out to favour: annotators, labels, strings, edge words."""
    corpus, spans = ballot.sites.corpus, ballot.candidates
    labels, options = len(corpus.labels), len(ballot.option_question)
    texts = corpus.span_texts
    string = _codes([texts[row].strip().lower() for row in ballot.candidate_row.tolist()])

    def word(tokens: Ints) -> Ints:
        tokens = tokens.clip(0, len(corpus.tokens) - 1)
        edges = zip(corpus.tokens.start[tokens].tolist(), corpus.tokens.end[tokens].tolist(), strict=True)
        return _codes([corpus.text[start:end].lower() for start, end in edges])

    document = corpus.spans.doc[ballot.candidate_row]
    of_candidates = [
        spans.label,
        np.minimum(spans.stop - spans.first, 4),
        string,
        string * labels + spans.label,
        (string * labels + spans.label) * len(corpus.documents) + document,
        *(word(tokens) for tokens in (spans.first - 1, spans.first, spans.stop - 1, spans.stop)),
    ]
    own = [_indicator(np.arange(len(spans)), values, len(spans)) for values in of_candidates]
    voter = ballot.seat_layer[ballot.vote_seat]
    own.append(
        _indicator(ballot.vote_candidate, voter * labels + spans.label[ballot.vote_candidate], len(spans))
    )
    option, seat = ballot.backers
    backer, marks = ballot.seat_layer[seat], np.diff(ballot.members.indptr)[option] > 0
    place = backer * len(corpus.documents) + corpus.tokens.doc[ballot.extents[0][ballot.seat_question[seat]]]
    # However many annotators back an option, together they count like one.
    scale = sparse.diags_array(1 / np.sqrt(np.maximum(ballot.support, 1)))
    backing = [scale @ _indicator(option, values, options) for values in (backer, 2 * backer + marks, place)]
    return sparse.hstack([ballot.members @ sparse.hstack(own, format="csr"), *backing], format="csr")


def _codes(values: list[str]) -> Ints:
    known: dict[str, int] = {}
    return np.array([known.setdefault(value, len(known)) for value in values], dtype=np.int64)


def _indicator(rows: Ints, values: Ints, height: int) -> sparse.csr_array:
    kinds, column = np.unique(values, return_inverse=True)
    return sparse.csr_array((np.ones(len(rows)), (rows, column)), (height, len(kinds)))
