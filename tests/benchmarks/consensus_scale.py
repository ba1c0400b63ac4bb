"""Consensus on a million made-up tokens and five annotators: python -m tests.benchmarks.consensus_scale"""

import resource
import time

import numpy as np

from nerdiag.analyses.consensus.suggestions import suggest
from nerdiag.analyses.disagreements.sites import find_sites
from tests.newsroom import articles, sloppy
from tests.support import corpus_of

if __name__ == "__main__":
    texts, truth = articles(4000, sentences=30)
    sites = find_sites(corpus_of(texts, **{f"a{seed}": sloppy(truth, 0.1, 0.05, seed) for seed in range(5)}))
    started = time.process_time()
    first = suggest(sites)
    suggested = time.process_time()
    learnt = first.refreshed({site: sites.versions(site)["a0"] for site in range(3000)})
    learnt.usefulness(np.arange(3000, len(sites)))
    print(
        f"{len(sites.corpus.tokens):,} tokens, {len(sites):,} sites: "
        f"suggest {suggested - started:.0f} CPU s, "
        f"refresh and rank after 3,000 decisions {time.process_time() - suggested:.1f} CPU s, "
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB"
    )
