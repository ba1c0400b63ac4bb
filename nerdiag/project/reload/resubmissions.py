"""Who has changed their work between two imports."""

from collections import Counter

import numpy as np
import pandas as pd

from nerdiag.corpus.corpus import Corpus


def resubmissions(before: Corpus, after: Corpus) -> dict[str, int]:
    """By layer, the documents that it covers in both where a span's edges or label differ. Most first."""
    differing = pd.concat([_spans(before), _spans(after)]).drop_duplicates(keep=False)
    pairs = set(zip(differing["layer"], differing["document"], strict=True))
    return dict(Counter(layer for layer, _ in sorted(pairs & _read(before) & _read(after))).most_common())


def _read(corpus: Corpus) -> set[tuple[str, str]]:
    docs, layers = (column.tolist() for column in corpus.coverage.assignments)
    return {
        (corpus.layers[layer].name, corpus.documents[doc].id) for doc, layer in zip(docs, layers, strict=True)
    }


def _spans(corpus: Corpus) -> pd.DataFrame:
    spans = corpus.spans
    columns = {
        "layer": np.array(corpus.names(), dtype=object)[spans.layer],
        "document": np.array([document.id for document in corpus.documents], dtype=object)[spans.doc],
        "label": np.array(corpus.labels, dtype=object)[spans.label],
        "start": spans.start,
        "end": spans.end,
    }
    return pd.DataFrame(columns).drop_duplicates()
