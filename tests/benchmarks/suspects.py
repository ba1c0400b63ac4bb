"""Suspects in CoNLL-03 test, beside cleanlab: python -m tests.benchmarks.suspects DATA_FOLDER [ENCODER]

Counts how many of the first 100 suspected sentences a corrected version changes. Needs cleanlab, which
ranks the same probabilities that nerdiag's models gave.
"""

import sys
import time
from pathlib import Path
from unittest import mock

import numpy as np
from cleanlab.token_classification.rank import get_label_quality_scores

import nerdiag
from nerdiag.analyses.suspects import analysis
from nerdiag.analyses.tagger.tags import TokenSpans, label_of


def version(data, name):
    return nerdiag.load(data / f"ner-disagreements/datasets/en-conll2003-{name}")


def cleanlab_order(dataset, marginals, merged):
    """With `merged`, B- and I- are one class, as in cleanlab's tutorial."""
    tags, cuts = dataset.tags(0)[: dataset.size], dataset.text.bounds[1 : dataset.examined.sum()]
    if merged:
        tags, marginals = (
            label_of(tags) + 1,
            np.column_stack((marginals[:, 0], marginals[:, 1::2] + marginals[:, 2::2])),
        )
    scores, _ = get_label_quality_scores(
        [own.tolist() for own in np.split(tags, cuts)], np.split(marginals, cuts)
    )
    return np.argsort(scores, kind="stable").tolist()


def main(data, encoder=None):
    corpus, train = version(data, "original"), nerdiag.load(data / "conllpp/data/conllpp_train.txt")
    started = time.process_time()
    with mock.patch.object(analysis, "corrections", wraps=analysis.corrections) as ranking:
        result = analysis.suspects(corpus, train=train, encoder=encoder)
    print(f"{result.model}: {len(result.items)} suspects in {time.process_time() - started:.0f} CPU s")
    dataset, (marginals,), _ = ranking.call_args.args
    places = np.array(
        [corpus.offsets[corpus.document_index[item.document]] + item.span.start for item in result.items]
    )
    orders = {
        "nerdiag": list(dict.fromkeys(dataset.text.sentence[corpus.tokens.holding(places)].tolist())),
        "cleanlab, labels": cleanlab_order(dataset, marginals, True),
        "cleanlab, BIO tags": cleanlab_order(dataset, marginals, False),
    }
    for name in ("conllpp", "clean"):
        differs = TokenSpans.of(version(data, name)).tags(dataset.size) != dataset.tags(0)[: dataset.size]
        changed = set(dataset.text.sentence[np.flatnonzero(differs)].tolist())
        for method, order in orders.items():
            hits = [len(changed.intersection(order[:top])) for top in (50, 100, 200)]
            print(f"{name} changes {len(changed)} sentences; {method}: {hits} of the first 50, 100 and 200")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
