"""Who has changed their work between two imports."""

from collections import Counter

import numpy as np
import pandas as pd

from nerdiag.corpus.corpus import Corpus


def resubmissions(before: Corpus, after: Corpus) -> dict[str, int]:
    """For each layer in both, the documents in which a span's edges or label differ. Most first."""
    differing = pd.concat([_spans(before), _spans(after)]).drop_duplicates(keep=False)
    layers = differing[["layer", "document"]].drop_duplicates()["layer"]
    in_both = set(before.names()) & set(after.names())
    return {name: number for name, number in Counter(layers).most_common() if name in in_both}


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
