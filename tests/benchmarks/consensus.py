"""Consensus and its rivals against a reference: python -m tests.benchmarks.consensus DATA_FOLDER [NAME...]

The rivals share no code with nerdiag. They count the file's tokens, or else words, marks and ideographs.
`decided` then settles the least confident tenth of the sites rightly, and scores the others again.
"""

import re
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from nerdiag.analyses.consensus.suggestions import suggest
from nerdiag.analyses.disagreements.sites import find_sites
from tests.benchmarks.crowds import CROWDS, MORE_CROWDS, f1, right_answers, span_set, tagged_spans

TOKEN = re.compile(r"[^\W\u3040-\u9fff]+|\S")


def span_vote(corpus):
    """The spans that more than half of their readers gave."""
    works = defaultdict(list)
    for doc, _, work in corpus.annotations():
        works[doc].append(work)
    return {
        (doc, span)
        for doc, own in works.items()
        for span, votes in Counter(span for work in own for span in work.spans).items()
        if 2 * votes > sum(has_read(work, span.start, span.end) for work in own)
    }


def has_read(work, start, end):
    return work.covered is None or any(a <= start and end <= b for a, b in work.covered)


def token_answers(corpus, begins):
    """Each document's tokens, the tags' names with O first, and rows of (token, annotator, tag)."""
    tokens = [
        [found.span() for found in TOKEN.finditer(one.text)] if one.tokens is None else one.tokens.tolist()
        for one in corpus.documents
    ]
    names = ["O", *(f"{prefix}-{label}" for prefix in ("BI" if begins else "I") for label in corpus.labels)]
    before, answers = np.cumsum([0, *map(len, tokens)]), []
    for doc, layer, work in corpus.annotations():
        tags = {k: "O" for k, edges in enumerate(tokens[doc]) if has_read(work, *edges)}
        starts, ends = np.array(tokens[doc]).T
        for span in work.spans:
            for place, k in enumerate(np.flatnonzero((starts < span.end) & (span.start < ends)).tolist()):
                tags[k] = f"{'B' if begins and not place else 'I'}-{span.label}"
        answers += [(before[doc] + k, layer, names.index(tag)) for k, tag in tags.items()]
    return tokens, names, np.array(answers)


def dawid_skene(answers, votes, rounds=50):
    """Tokens × tags: the posterior with one confusion matrix for each annotator, from the vote's shares."""
    (token, annotator, given), tags = answers.T, votes.shape[1]
    read, cell = votes.any(1), annotator * tags + given
    belief = votes / np.maximum(votes.sum(1, keepdims=True), 1)
    for _ in range(rounds):
        log = np.tile(np.log(belief[read].mean(0) + 1e-12), (len(votes), 1))
        for true in range(tags):
            counts = np.bincount(cell, belief[token, true], (annotator.max() + 1) * tags).reshape(-1, tags)
            confusion = (counts + 0.01) / (counts + 0.01).sum(1, keepdims=True)
            log[:, true] += np.bincount(token, np.log(confusion).ravel()[cell], len(votes))
        belief = np.exp(log - log.max(1, keepdims=True))
        belief /= belief.sum(1, keepdims=True)
    return belief * read[:, None]


def rivals(corpus, truth):
    """Each rival's best F1: with or without B- tags, and with a tied vote going to O or to a mark."""
    scores = defaultdict(float, {"span vote": f1(span_vote(corpus), truth)})
    for begins in (True, False):
        tokens, names, answers = token_answers(corpus, begins)
        votes = np.zeros((sum(map(len, tokens)), len(names)))
        np.add.at(votes, (answers[:, 0], answers[:, 2]), 1)
        marks = votes + 0.5 * (votes > 0) * (np.arange(len(names)) > 0)
        tables = ("token vote", votes), ("token vote", marks), ("Dawid-Skene", dawid_skene(answers, votes))
        for name, table in tables:
            tags = (names[code] for code in table.argmax(1))
            found = {
                (doc, span)
                for doc, edges in enumerate(tokens)
                for span in tagged_spans(edges, [next(tags) for _ in edges])
            }
            scores[name] = max(scores[name], f1(found, truth))
    return scores


def rightness(suggestions, answers):
    return np.array([spans == answer for spans, answer in zip(suggestions.spans, answers, strict=True)])


def measure(corpus):
    truth, started = span_set(corpus.with_role("gold")), time.process_time()
    sites = find_sites(corpus)
    first = suggest(sites)
    seconds = time.process_time() - started
    spans, undisputed = sites.corpus.spans, sites.site_of_row < 0
    found = set(zip(spans.doc[undisputed].tolist(), spans.spans(undisputed), strict=True))
    found |= {
        (doc, span) for doc, chosen in zip(sites.doc.tolist(), first.spans, strict=True) for span in chosen
    }
    answers, order = right_answers(sites, truth), np.argsort(first.confidence, kind="stable")
    right, (decided, rest) = rightness(first, answers), np.split(order, [len(order) // 10])
    started = time.process_time()
    second = first.refreshed({site: answers[site] for site in decided.tolist()})
    refresh = time.process_time() - started
    early_errors = (~right[order[: int(0.3 * len(order))]]).sum()
    others = ", ".join(f"{name} {score:.3f}" for name, score in rivals(sites.corpus, truth).items())
    return (
        f"sites {len(sites)}, {others}, "
        f"consensus F1 {f1(found, truth):.3f}, right {right.mean():.3f}, "
        f"confidence {first.confidence.mean():.3f}, {seconds:.1f} CPU s\n"
        f"    the least confident 30% hold {early_errors} of {(~right).sum()} errors\n"
        f"    decided {len(decided)}: the rest right {right[rest].mean():.3f} -> "
        f"{rightness(second, answers)[rest].mean():.3f}, confidence {second.confidence[rest].mean():.3f}, "
        f"refresh {refresh:.2f} CPU s"
    )


if __name__ == "__main__":
    for name in sys.argv[2:] or CROWDS:
        print(f"{name}: {measure((CROWDS | MORE_CROWDS)[name](Path(sys.argv[1])))}", flush=True)
