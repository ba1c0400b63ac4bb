"""Disputes: the sites at which the same words were given the same versions."""

from collections.abc import Hashable

import numpy as np

from nerdiag.analyses.disagreements.sites import Sites
from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.stand_ins import known_words


def dispute_numbers(sites: Sites) -> Ints:
    """For each site, a number shared by the sites of one dispute, whoever gave which version."""
    numbers: dict[Hashable, int] = {}
    found = []
    edges = zip(sites.start.tolist(), sites.end.tolist(), strict=True)
    for site, ((start, end), versions) in enumerate(zip(edges, sites.all_versions(), strict=True)):
        words = known_words(sites.text_of(site), ((start, end),))
        shapes = frozenset(
            frozenset((span.label, *((a - start, b - start) for a, b in span.fragments)) for span in version)
            for version in versions.values()
        )
        found.append(numbers.setdefault(site if words is None else (words, shapes), len(numbers)))
    return np.array(found, dtype=np.int64)
