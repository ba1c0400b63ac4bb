"""Systems' scores, from which the audit tells how well a dataset separates them."""

from collections.abc import Sequence

import numpy as np

from nerdiag.base.progress import Progress
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.edits import relabel
from nerdiag.corpus.words import numbered
from nerdiag.evaluation.attaching import attach
from nerdiag.evaluation.inputs import reading_options
from nerdiag.loading.options import LoadOptions


def with_predictions(
    corpus: Corpus, paths: Sequence[str], options: LoadOptions, progress: Progress
) -> Corpus:
    """`corpus` has been through `options` already; the predictions get the same labels."""
    joined = attach(corpus, paths, "model", reading_options(options), progress)
    mapping = {old: new for old, new in options.map.items() if old not in corpus.labels}
    dropped = (
        {mapping.get(label, label) for label in joined.labels} - set(options.labels)
        if options.labels
        else set()
    )
    return relabel(joined, mapping, drop=dropped)


def model_scores(corpus: Corpus, reference: str) -> list[float]:
    """Each model layer's exact F1 on the splits that any of them covers. A skipped document is all missed."""
    models = [corpus.layer_index(name) for name in corpus.names("model") if name != reference]
    if not models:
        return []
    spans, layer, coverage = corpus.spans, corpus.layer_index(reference), corpus.coverage
    split, _ = numbered(str(document.meta.get("split")) for document in corpus.documents)
    tested = np.isin(split, split[coverage.doc[np.isin(coverage.layer, models)]])
    row, reader = coverage.covering(spans.doc, spans.start, spans.end)
    judged, gold = row[reader == layer], spans.identity[(spans.layer == layer) & tested[spans.doc]]
    predictions = [spans.identity[judged[spans.layer[judged] == model]] for model in models]
    return [
        2 * int(np.isin(found, gold).sum()) / (len(found) + len(gold)) for found in predictions if len(gold)
    ]
