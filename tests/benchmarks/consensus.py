"""Vote and consensus against reference labels: python -m tests.benchmarks.consensus DATA_FOLDER [NAME...]

`decided` then settles the least confident tenth of the sites rightly, and scores the others again.
"""

import sys
import time
from pathlib import Path

import numpy as np

from nerdiag import merge
from nerdiag.analyses.consensus.suggestions import suggest
from nerdiag.analyses.disagreements.sites import find_sites
from tests.benchmarks.crowds import CROWDS, f1, right_answers, span_set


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
    return (
        f"sites {len(sites)}, vote F1 {f1(span_set(merge(corpus, method='vote', trim=False)), truth):.3f}, "
        f"consensus F1 {f1(found, truth):.3f}, right {right.mean():.3f}, "
        f"confidence {first.confidence.mean():.3f}, {seconds:.1f} CPU s\n"
        f"    the least confident 30% hold {early_errors} of {(~right).sum()} errors\n"
        f"    decided {len(decided)}: the rest right {right[rest].mean():.3f} -> "
        f"{rightness(second, answers)[rest].mean():.3f}, confidence {second.confidence[rest].mean():.3f}, "
        f"refresh {refresh:.2f} CPU s"
    )


if __name__ == "__main__":
    for name in sys.argv[2:] or CROWDS:
        print(f"{name}: {measure(CROWDS[name](Path(sys.argv[1])))}", flush=True)
