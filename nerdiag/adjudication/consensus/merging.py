"""One gold layer from the annotators' layers, with no adjudicator."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from typing import Literal, get_args

import numpy as np

from nerdiag.adjudication.records import anonymous
from nerdiag.base.errors import InputError
from nerdiag.base.notices import Notice
from nerdiag.base.progress import Progress, portion, silent, tracked
from nerdiag.base.wording import count, listing
from nerdiag.corpus.arrays import Mask, group_bounds
from nerdiag.corpus.boxes import matched_regions, same_region
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Layer
from nerdiag.corpus.span import Annotation, Link, Region, Span
from nerdiag.disputes.links import link_readers
from nerdiag.disputes.sites import Sites, find_sites

Method = Literal["vote", "consensus"]


def merge(corpus: Corpus, *, method: Method = "vote", seed: int = 0, progress: Progress = silent) -> Corpus:
    """The same documents with one layer, `gold`, which covers whatever any annotator covers.

    `vote` keeps a span that more than half of the annotators who cover it gave. `consensus` keeps the
    undisputed spans, and the consensus model's suggestion at each site. Under either, a link stays if
    more than half gave it and its spans stay, and a region if more than half of its span's authors drew it.
    Layers that are not annotators play no part.
    """
    if method not in get_args(Method):
        raise InputError(f"There is no method '{method}'. Choose vote or consensus.", code="bad-option")
    if not corpus.names("annotator"):
        raise InputError(
            f"There is no annotator to merge (layers: {listing(corpus.names()) or 'none'}). "
            "Add annotators' files, or count a layer as one with --as-annotator NAME.",
            code="no-annotators",
        )
    sites = find_sites(corpus)
    annotators = sites.corpus
    kept = _vote(sites) if method == "vote" else _consensus(sites, seed, portion(progress, 0.0, 0.95))
    rows = annotators.spans.take(kept)
    bounds = group_bounds(rows.doc, len(corpus.documents)).tolist()
    annotations, links_left, regions_left = [], 0, 0
    for doc in tracked(range(len(corpus.documents)), portion(progress, 0.95, 1.0), "Merging"):
        layers = annotators.coverage.layers_in(doc)
        # Every annotator's copy goes in, so that the notes and attributes of each are pooled.
        spans = [anonymous(span) for span in rows.spans(slice(bounds[doc], bounds[doc + 1]))]
        spans, left = _with_voted_regions(spans)
        regions_left += left
        links, left = _voted_links(annotators, doc, set(spans))
        links_left += left
        if layers:
            covered = [edges for layer in layers for edges in annotators.coverage.ranges(doc, layer)]
            covered += [(span.start, span.end) for span in spans]
            annotations.append((doc, 0, Annotation(spans, links, covered)))
    return Corpus.build(
        corpus.documents,
        [Layer("gold", "gold")],
        annotations,
        schema=corpus.declared_schema,
        notices=[*corpus.notices, *_notices(corpus, sites, len(annotations), links_left, regions_left)],
        origins=corpus.origins,
    )


def _vote(sites: Sites) -> Mask:
    """The rows of the spans that more than half of those who cover them gave."""
    identity = sites.corpus.spans.identity
    kept: Mask = (2 * np.bincount(identity) > sites.readers)[identity]
    return kept


def _consensus(sites: Sites, seed: int, progress: Progress) -> Mask:
    from nerdiag.adjudication.consensus.suggest import suggest

    suggested = suggest(sites, seed=seed, progress=progress).spans
    kept = sites.site_of_row < 0
    disputed = zip(sites.site_of_row[sites.rows].tolist(), sites.corpus.spans.spans(sites.rows), strict=True)
    kept[sites.rows] = [span in suggested[site] for site, span in disputed]
    return kept


def _with_voted_regions(spans: list[Span]) -> tuple[list[Span], int]:
    """Every copy of a span with the regions that most copies have, and how many others there are."""
    if not any(span.regions for span in spans):
        return spans, 0
    copies: dict[Span, list[Span]] = defaultdict(list)
    for span in spans:
        copies[span].append(span)
    voted, left = [], 0
    for own in copies.values():
        kept: list[Region] = []
        lost: list[Region] = []
        for region in (region for copy in own for region in copy.regions):
            backers = sum(matched_regions([region], copy.regions) for copy in own)
            fate = kept if 2 * backers > len(own) else lost
            # One annotator's overlapping boxes are all meant. Those of two annotators are one box.
            author = next(copy for copy in own if region in copy.regions)
            if region not in fate and not any(
                same_region(region, other) for other in fate if other not in author.regions
            ):
                fate.append(region)
        voted += [replace(copy, regions=tuple(kept)) for copy in own]
        left += len(lost)
    return voted, left


def _voted_links(corpus: Corpus, doc: int, spans: Collection[Span]) -> tuple[list[Link], int]:
    """The links that stay, and how many others there are."""
    if not corpus.links:
        return [], 0
    layers = corpus.coverage.layers_in(doc)
    authors: dict[Link, set[str]] = defaultdict(set)
    for layer in layers:
        for link in corpus.links.get((doc, layer), ()):
            authors[replace(link, id=None, arguments=tuple(sorted(link.arguments)))].add(
                corpus.layers[layer].name
            )
    # An event's trigger is not among the spans, so it cannot have been voted out.
    dropped = set(corpus.spans.spans(corpus.spans.rows_in(doc))).difference(spans)
    kept = []
    for layer in layers:
        for link in corpus.links.get((doc, layer), ()):
            givers = authors.pop(replace(link, arguments=tuple(sorted(link.arguments))), None)
            if givers is not None:
                kept.append(_surviving(link, dropped) if _has_majority(corpus, doc, link, givers) else None)
    return sorted(filter(None, kept)), kept.count(None)


def _surviving(link: Link, dropped: Collection[Span]) -> Link | None:
    return replace(link, id=None).map_spans(lambda span: None if span in dropped else anonymous(span))


def _has_majority(corpus: Corpus, doc: int, link: Link, givers: set[str]) -> bool:
    readers = link_readers(corpus, doc, (argument.span for argument in link.arguments))
    return 2 * len(givers) > len(readers | givers)


def _notices(corpus: Corpus, sites: Sites, covered: int, links_left: int, regions_left: int) -> list[Notice]:
    notices = []
    if others := [layer.name for layer in corpus.layers if layer.role != "annotator"]:
        message = f"Only annotators were merged, and not {listing(others)}."
        notices.append(Notice("info", "layers-not-merged", message))
    if sites.single:
        message = f"{count(sites.single, 'span')} went in unchecked: only one annotator covers their text."
        notices.append(Notice("info", "single-annotator", message))
    if unread := len(corpus.documents) - covered:
        message = f"No annotator covers {count(unread, 'document')}, so the merged layer does not either."
        notices.append(Notice("warning", "not-annotated", message))
    if links_left:
        message = f"{count(links_left, 'link')} left out: without a majority, or to a span that was dropped."
        notices.append(Notice("warning", "links-left-out", message))
    if regions_left:
        message = f"{count(regions_left, 'image region')} left out, for want of a majority."
        notices.append(Notice("warning", "regions-left-out", message))
    return notices
