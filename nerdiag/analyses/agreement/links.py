"""Agreement on links and on image regions."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from nerdiag.analyses.bootstrap import Estimate, Resampling, ratio
from nerdiag.analyses.disagreements.links import has_regions
from nerdiag.core.plain import plain
from nerdiag.core.progress import Progress, silent, tracked
from nerdiag.corpus.arrays import distinct, sums
from nerdiag.corpus.boxes import matched_regions
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Annotation, Fragment, Link, Span

LINK_MEASURES = {
    "f1_links": (
        "Link F1",
        "Links with the same label, roles and spans. A dispute about a span lowers it too.",
    ),
    "f1_links_given_spans": (
        "Link F1, given spans",
        "The same, over links whose spans both annotators marked.",
    ),
    "f1_regions": ("Region F1", "Regions of the same span that match one to one, by IoU above 0.5 or by id."),
    "f1_regions_given_spans": ("Region F1, given spans", "The same, over spans that both annotators marked."),
}
_Counts = tuple[str, int, int]
"""A measure, its matches, and the items of both annotators."""


@dataclass(frozen=True, eq=False)
class LinkAgreement:
    """F1 pooled over all pairs, with intervals over documents. `pairs` has a column for each measure."""

    measures: dict[str, Estimate]
    pairs: pd.DataFrame

    def to_json(self) -> dict[str, Any]:
        return {"measures": plain(self.measures), "pairs": plain(self.pairs)}


def link_agreement(
    corpus: Corpus, *, bootstrap: int = 1000, seed: int = 0, progress: Progress = silent
) -> LinkAgreement | None:
    """F1 between annotators on links and regions, or None if no annotator gave either.

    Each pair counts only what lies in text that both read. A measure with nothing to compare is undefined.
    """
    corpus = corpus.with_role("annotator")
    annotated = {"links": bool(corpus.links), "regions": has_regions(corpus)}
    names = [name for name in LINK_MEASURES if annotated[name.split("_")[1]]]
    if not names:
        return None
    shared = np.flatnonzero(np.bincount(corpus.coverage.assignments[0]) > 1).tolist()
    rows = []
    for unit, doc in enumerate(tracked(shared, progress, "Comparing links and boxes")):
        works = {
            layer: work for layer in corpus.coverage.layers_in(doc) if (work := corpus.annotation(doc, layer))
        }
        for a, b in combinations(works, 2):
            rows += [
                (unit, a, b, names.index(name), *found)
                for name, *found in _compare(works[a], works[b])
                if name in names
            ]
    # Six columns, with a row for each document, pair and measure.
    unit_of, first, second, measure, matches, items = np.array(rows, dtype=np.int64).reshape(-1, 6).T
    resampling = Resampling.of(len(shared), bootstrap, seed)
    series = ratio(
        *(resampling.totals(unit_of, measure, amount, len(names)) for amount in (2 * matches, items))
    )
    measures = {
        name: resampling.estimate(own, "nothing to compare in shared text")
        for name, own in zip(names, series, strict=True)
    }
    # The same counts by pair and without intervals: `values` is measures × pairs, flattened.
    keys, pair = distinct(first * len(corpus.layers) + second, len(corpus.layers) ** 2)
    cell, cells = measure * len(keys) + pair, len(names) * len(keys)
    values = ratio(*(sums(cell, amount, cells) for amount in (2 * matches, items)))
    people = np.array(corpus.names(), dtype=object)[np.array(np.divmod(keys, len(corpus.layers)))]
    columns = zip(["a", "b", *names], [*people, *values.reshape(len(names), len(keys))], strict=True)
    return LinkAgreement(measures, pd.DataFrame(dict(columns)))


def _compare(first: Annotation, second: Annotation) -> Iterator[_Counts]:
    """The counts of each measure for two annotators' work on one document."""

    def seen(span: Span) -> bool:
        return all(
            w.covered is None or any(a <= span.start and span.end <= b for a, b in w.covered)
            for w in (first, second)
        )

    ours, theirs = (
        {link for link in map(_in_order, w.links) if all(seen(a.span) for a in link.arguments)}
        for w in (first, second)
    )
    yield "f1_links", len(ours & theirs), len(ours) + len(theirs)
    agreed = _marked(first) & _marked(second)
    given = [
        link for link in (*ours, *theirs) if all(_as_marked(a.role, a.span) in agreed for a in link.arguments)
    ]
    yield "f1_links_given_spans", len(ours & theirs), len(given)
    copies: dict[Span, list[Span]] = defaultdict(list)
    for span in filter(seen, (*first.spans, *second.spans)):
        copies[span].append(span)
    both = [pair for pair in copies.values() if len(pair) == 2]
    matches = sum(matched_regions(a.regions, b.regions) for a, b in both)
    yield "f1_regions", matches, sum(len(span.regions) for pair in copies.values() for span in pair)
    yield "f1_regions_given_spans", matches, sum(len(span.regions) for pair in both for span in pair)


def _in_order(link: Link) -> Link:
    """The link with its arguments sorted, so that equal links compare equal."""
    return Link(link.kind, link.label, tuple(sorted(link.arguments)))


def _as_marked(role: str, span: Span) -> tuple[tuple[Fragment, ...], str]:
    """What must be equal for two annotators to have marked the same span.

    A trigger's label is left out: it is the event's label, which is compared as part of the link.
    """
    return span.fragments, "" if role == "trigger" else span.label


def _marked(work: Annotation) -> set[tuple[tuple[Fragment, ...], str]]:
    arguments = {
        _as_marked(argument.role, argument.span) for link in work.links for argument in link.arguments
    }
    return arguments | {_as_marked("", span) for span in work.spans}
