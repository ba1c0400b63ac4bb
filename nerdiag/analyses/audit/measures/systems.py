"""Systems' scores, from which the audit tells how well a dataset separates them."""

import numpy as np

from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.edits import for_comparison
from nerdiag.corpus.words import numbered


def model_scores(corpus: Corpus, reference: str) -> list[float]:
    """Each model layer's exact F1 on the splits that any of them covers. A skipped document is all missed."""
    models = [corpus.layer_index(name) for name in corpus.names("model") if name != reference]
    if not models:
        return []
    corpus = for_comparison(corpus)
    spans, layer, coverage = corpus.spans, corpus.layer_index(reference), corpus.coverage
    split, _ = numbered(str(document.meta.get("split")) for document in corpus.documents)
    tested = np.isin(split, split[coverage.doc[np.isin(coverage.layer, models)]])
    row, reader = coverage.covering(spans.doc, spans.start, spans.end)
    judged, gold = row[reader == layer], spans.identity[(spans.layer == layer) & tested[spans.doc]]
    predictions = [spans.identity[judged[spans.layer[judged] == model]] for model in models]
    return [
        2 * int(np.isin(found, gold).sum()) / (len(found) + len(gold)) for found in predictions if len(gold)
    ]
