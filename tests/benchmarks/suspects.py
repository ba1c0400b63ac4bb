"""Suspects in CoNLL-03 test, beside cleanlab: python -m tests.benchmarks.suspects DATA_FOLDER [ENCODER]

Counts how many of the first 100 suspected sentences a corrected version changes. cleanlab, if it is
installed, ranks the same probabilities that nerdiag's models gave. `--seed N` chooses other folds.
"""

import argparse
import time
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import numpy as np

import nerdiag
from nerdiag.analyses.suspects import analysis
from nerdiag.analyses.tagger.tags import TokenSpans, label_of


def version(data, name):
    return nerdiag.load(data / f"ner-disagreements/datasets/en-conll2003-{name}")


def cleanlab_order(dataset, marginals, merged, sentence):
    """With `merged`, B- and I- are one class, as in cleanlab's tutorial. `sentence` is each token's."""
    from cleanlab.token_classification.rank import get_label_quality_scores

    tags, cuts = dataset.tags(0)[: dataset.size], np.flatnonzero(np.diff(sentence)) + 1
    if merged:
        tags, marginals = (
            label_of(tags) + 1,
            np.column_stack((marginals[:, 0], marginals[:, 1::2] + marginals[:, 2::2])),
        )
    scores, _ = get_label_quality_scores(
        [own.tolist() for own in np.split(tags, cuts)], np.split(marginals, cuts)
    )
    return sentence[np.append(0, cuts)][np.argsort(scores, kind="stable")].tolist()


def without_tokens(corpus):
    documents = tuple(replace(one, tokens=None, sentences=None) for one in corpus.documents)
    return replace(corpus, documents=documents)


def average_precision(order, changed):
    hits = np.isin(order, list(changed))
    return (np.cumsum(hits) / np.arange(1, len(hits) + 1))[hits].sum() / len(changed)


def run(corpus, train, **options):
    """The suspects, with the text and the probabilities that they came from."""
    started = time.process_time()
    with mock.patch.object(analysis, "corrections", wraps=analysis.corrections) as ranking:
        result = analysis.suspects(corpus, train=train, **options)
    print(f"{result.model}: {len(result.items)} suspects in {time.process_time() - started:.0f} CPU s")
    dataset, (marginals,), _ = ranking.call_args.args
    return result.items, dataset, marginals


def main(data, encoder=None, seed=0):
    corpus, train = version(data, "original"), nerdiag.load(data / "conllpp/data/conllpp_train.txt")
    items, dataset, marginals = run(corpus, train, encoder=encoder, seed=seed)
    if not encoder:
        bare, _, bare_marginals = run(without_tokens(corpus), without_tokens(train), seed=seed)
        assert bare == items and np.array_equal(bare_marginals, marginals)
        print("Without tokens, the probabilities and the list are the same.")
    places = np.array(
        [corpus.offsets[corpus.document_index[item.document]] + item.span.start for item in items]
    )
    orders = {"nerdiag": list(dict.fromkeys(corpus.sentences.holding(places).tolist()))}
    if find_spec("cleanlab"):
        sentence = corpus.sentences.holding(dataset.corpus.tokens.start)
        orders["cleanlab, labels"] = cleanlab_order(dataset, marginals, True, sentence)
        orders["cleanlab, BIO tags"] = cleanlab_order(dataset, marginals, False, sentence)
    depth = len(orders["nerdiag"])
    for name in ("conllpp", "clean"):
        given, right = (TokenSpans.of(one).tags(len(corpus.tokens)) for one in (corpus, version(data, name)))
        changed = set(corpus.sentences.holding(corpus.tokens.start[given != right]).tolist())
        print(f"{name} changes {len(changed)} sentences")
        for method, order in orders.items():
            hits = [len(changed.intersection(order[:top])) for top in (50, 100, 200)]
            level, whole = average_precision(order[:depth], changed), average_precision(order, changed)
            print(
                f"  {method}: {hits} of the first 50, 100 and 200; "
                f"average precision {level:.3f} in the first {depth}, {whole:.3f} in all {len(order)}"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("encoder", nargs="?")
    parser.add_argument("--seed", type=int, default=0)
    main(**vars(parser.parse_args()))
