"""Answers that are none of a site's options, and their carrying over to the same dispute elsewhere."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from nerdiag.analyses.disagreements.sites import Sites
from nerdiag.corpus.arrays import Floats, Ints
from nerdiag.corpus.span import Span, Spans, bare


def own_part(sites: Sites, site: int, spans: Spans) -> Spans:
    """An answer without the spans that belong to other places, such as those nested in this site."""
    return bare(span for span in spans if _site_of(sites, int(sites.doc[site]), span) in (None, site))


def carried(
    sites: Sites, disputes: Ints, written: Mapping[int, Spans], unlisted: Floats
) -> Iterator[tuple[int, Spans, float]]:
    """Each site of a dispute with `written` answers, the commonest of these there, and its chance.

    An answer carries only if it stays within its site, since the text beyond differs, and if it overlaps
    every span given there, so that no mention is lost.
    """
    answers: dict[int, Counter[Spans]] = defaultdict(Counter)
    for site, spans in written.items():
        start, end = int(sites.start[site]), int(sites.end[site])
        fits = all(start <= span.start and span.end <= end for span in spans) and all(
            any(span.shared_length(given) for span in spans)
            for given in sites.corpus.spans.spans(sites.rows_of(site))
        )
        answers[int(disputes[site])][_moved(spans, -start) if fits else ()] += 1
    for site in np.flatnonzero(np.isin(disputes, list(answers))).tolist():
        counts = answers[int(disputes[site])]
        ((shape, times),) = counts.most_common(1)
        spans = _moved(shape, int(sites.start[site]))
        if spans and own_part(sites, site, spans) == spans:
            yield site, spans, float(unlisted[site]) * times / counts.total()


def _moved(spans: Spans, by: int) -> Spans:
    return tuple(Span(tuple((a + by, b + by) for a, b in span.fragments), span.label) for span in spans)


def _site_of(sites: Sites, doc: int, span: Span) -> int | None:
    """The site of a span that someone gave, or UNANIMOUS or SINGLE."""
    table = sites.corpus.spans
    rows = table.rows_in(doc)
    first, stop = (rows.start + table.start[rows].searchsorted((span.start, span.start + 1))).tolist()
    return next((int(sites.site_of_row[row]) for row in range(first, stop) if table.span(row) == span), None)
