"""Disputes: the sites at which the same words were given the same versions."""

from itertools import pairwise

import numpy as np

from nerdiag.analyses.disagreements.sites import Sites
from nerdiag.corpus.arrays import Ints, group_bounds, run_ids
from nerdiag.corpus.span_table import CONTIGUOUS
from nerdiag.corpus.stand_ins import is_stand_in
from nerdiag.corpus.words import numbered


def dispute_numbers(sites: Sites) -> Ints:
    """For each site, a number shared by the sites of one dispute. They count up from 0 in document order.

    Who gave which version plays no part, nor how many did. A site whose text is missing or masked is a
    dispute of its own.
    """
    if not len(sites):
        return np.zeros(0, dtype=np.int64)
    texts = [None if _hides_words(document.text) else document.text for document in sites.corpus.documents]
    columns = (sites.doc, sites.start, sites.end, _version_sets(sites))
    return numbered(
        site if (text := texts[doc]) is None else (text[start:end], versions)
        for site, (doc, start, end, versions) in enumerate(zip(*(c.tolist() for c in columns), strict=True))
    )[0]


def _hides_words(text: str) -> bool:
    """Whether a text is a stand-in, or masked: words that all repeat one character, as `__ ___`."""
    start = text.lstrip()[:1]
    return is_stand_in(text) or (text.replace(start, "").isspace() and 2 * start in text)


def _version_sets(sites: Sites) -> Ints:
    """For each site, a number for its distinct versions, with offsets counted from its start."""
    spans, rows, width = sites.corpus.spans, sites.rows, len(sites.corpus.layers)
    site, origin = sites.site_of_row[rows], sites.start[sites.site_of_row[rows]]
    shape = spans.shape[rows]
    parted = np.flatnonzero(shape != CONTIGUOUS)
    shape[parted] = (
        1
        + numbered(
            tuple((start - at, end - at) for start, end in spans.shapes[code])
            for code, at in zip(shape[parted].tolist(), origin[parted].tolist(), strict=True)
        )[0]
    )
    span = _ranks(spans.start[rows] - origin, spans.end[rows] - origin, shape, spans.label[rows])
    covered, layer = sites.covering
    reader = np.searchsorted(covered * width + layer, site * width + spans.layer[rows])
    return _sets(covered, _sets(reader, span, len(covered)), len(sites))


def _sets(owner: Ints, member: Ints, owners: int) -> Ints:
    """For each owner, a number for the set of its members."""
    width = int(member.max()) + 1
    owner, member = np.divmod(np.unique(owner * width + member), width)
    members = member.tolist()
    return numbered(tuple(members[a:b]) for a, b in pairwise(group_bounds(owner, owners).tolist()))[0]


def _ranks(*columns: Ints) -> Ints:
    order, ranks = np.lexsort(columns), np.empty_like(columns[0])
    ranks[order] = run_ids(*(column[order] for column in columns))
    return ranks
