"""What an adjudicator may favour in an option, which the choice model learns from their decisions."""

import numpy as np
from scipy import sparse

from nerdiag.analyses.consensus.site_options import SiteOptions
from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.words import numbered


def learnable_features(options: SiteOptions) -> sparse.csr_array:
    """Options × features of what an adjudicator may favour: annotators, labels, strings and edge words."""
    corpus, spans = options.sites.corpus, options.candidates
    labels, rows = len(corpus.labels), len(options.option_item)
    texts = corpus.span_texts
    string = numbered(texts[row].strip().lower() for row in options.candidate_row.tolist())[0]

    def word(tokens: Ints) -> Ints:
        tokens = tokens.clip(0, len(corpus.tokens) - 1)
        edges = zip(corpus.tokens.start[tokens].tolist(), corpus.tokens.end[tokens].tolist(), strict=True)
        return numbered(corpus.text[start:end].lower() for start, end in edges)[0]

    document = corpus.spans.doc[options.candidate_row]
    # One-hot for each span: label, length, string, string with label (anywhere and in this document), and the
    # words on both sides of each edge.
    of_candidates = [
        spans.label,
        np.minimum(spans.stop - spans.first, 4),
        string,
        string * labels + spans.label,
        (string * labels + spans.label) * len(corpus.documents) + document,
        *(word(tokens) for tokens in (spans.first - 1, spans.first, spans.stop - 1, spans.stop)),
    ]
    if corpus.lacks_text:
        del of_candidates[1:]
    own = [_indicator(np.arange(len(spans)), values, len(spans)) for values in of_candidates]
    # Who gave the span, with its label.
    voter = options.response_layer[options.vote_response]
    own.append(
        _indicator(options.vote_candidate, voter * labels + spans.label[options.vote_candidate], len(spans))
    )
    # One-hot for each whole option: who gave it, alone, with whether it is empty, and with the document.
    option, response = options.supporters
    supporter, marks = options.response_layer[response], np.diff(options.members.indptr)[option] > 0
    place = (
        supporter * len(corpus.documents)
        + corpus.tokens.doc[options.extents[0][options.response_item[response]]]
    )
    # However many annotators back an option, together they count like one.
    scale = sparse.diags_array(1 / np.sqrt(np.maximum(options.support, 1)))
    whole = [scale @ _indicator(option, values, rows) for values in (supporter, 2 * supporter + marks, place)]
    return sparse.hstack([options.members @ sparse.hstack(own, format="csr"), *whole], format="csr")


def _indicator(rows: Ints, values: Ints, height: int) -> sparse.csr_array:
    kinds, column = np.unique(values, return_inverse=True)
    return sparse.csr_array((np.ones(len(rows)), (rows, column)), (height, len(kinds)))
