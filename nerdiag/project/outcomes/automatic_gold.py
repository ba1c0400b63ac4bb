"""One gold layer from the annotators' layers, with no adjudicator."""

from collections import defaultdict
from dataclasses import replace
from typing import Literal

import numpy as np

from nerdiag.analyses.disagreements.sites import Sites
from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, portion, tracked
from nerdiag.core.wording import count, listing
from nerdiag.corpus.arrays import Mask, group_bounds, run_starts
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Layer
from nerdiag.corpus.span import Annotation, Span
from nerdiag.project.outcomes.gold import Traced, filled, with_values
from nerdiag.project.outcomes.gold_links import GoldLinks
from nerdiag.project.outcomes.gold_values import GoldValues
from nerdiag.project.outcomes.omissions import Omissions
from nerdiag.project.state import AdjudicationState

Method = Literal["vote", "consensus"]


def merge_with_omissions(
    corpus: Corpus, method: Method, seed: int, progress: Progress, *, with_origins: bool = False
) -> tuple[Corpus, Omissions]:
    """The same documents with one layer, `gold`, which covers whatever any annotator covers.

    `consensus` keeps the undisputed spans, and the consensus model's suggestion at each site. `vote` keeps a
    span that more than half of the annotators who cover it gave. Under either, links, regions, the values
    of attributes and document labels need a majority, and the notices say what was left out. Layers that are
    not annotators play no part. `with_origins` writes each value's origin into the annotation's metadata.
    """
    if not corpus.names("annotator"):
        raise InputError(
            f"There is no annotator to merge (layers: {listing(corpus.names()) or 'none'}). "
            "Add annotators' files, or count a layer as one with --as-annotator NAME.",
            code="no-annotators",
        )
    adjudication, omissions = AdjudicationState.of(corpus), Omissions()
    values = GoldValues(adjudication, omissions)
    sites, linker = adjudication.inputs.sites, GoldLinks(adjudication, omissions, values, vote=True)
    annotators = sites.corpus
    kept = _vote(sites, omissions) if method == "vote" else sites.site_of_row < 0
    suggested = {} if method == "vote" else _consensus(sites, seed, portion(progress, 0.0, 0.95))
    rows = annotators.spans.take(kept & adjudication.inputs.distinct)
    bounds = group_bounds(rows.doc, len(corpus.documents)).tolist()
    annotations = []
    for doc in tracked(range(len(corpus.documents)), portion(progress, 0.95, 1.0), "Merging"):
        if layers := annotators.coverage.layers_in(doc):
            labels = values.labels_of(doc)
            chosen = [Traced(span, method) for span in rows.spans(slice(bounds[doc], bounds[doc + 1]))]
            chosen += suggested.get(doc, ())
            spans, links = linker.on(
                doc, [item.span for item in with_values(adjudication, doc, chosen, values)]
            )
            covered = [edges for layer in layers for edges in annotators.coverage.ranges(doc, layer)]
            covered += [(span.start, span.end) for span in spans]
            meta = values.origins_in(corpus.documents[doc].id) if with_origins else None
            annotations.append((doc, 0, Annotation(spans, links, covered, meta, document_labels=labels)))
    merged = Corpus.build(
        corpus.documents,
        [Layer("gold", "gold")],
        annotations,
        schema=corpus.declared_schema,
        notices=[*corpus.notices, *_notices(corpus, sites, len(annotations)), *omissions.notices()],
        origins=corpus.origins,
    )
    return replace(merged, trim=corpus.trim), omissions


def _vote(sites: Sites, omissions: Omissions) -> Mask:
    """The rows of the spans that more than half of those who cover them gave."""
    spans, documents = sites.corpus.spans, sites.corpus.documents
    votes, readers = np.bincount(spans.identity)[spans.identity], sites.readers[spans.identity]
    kept: Mask = 2 * votes > readers
    lost = np.flatnonzero(~kept & run_starts(spans.identity))
    omissions.dropped += [
        (documents[spans.doc[row]], Span(span.fragments, span.label), int(votes[row]), int(readers[row]))
        for row, span in zip(lost.tolist(), spans.spans(lost), strict=True)
    ]
    return kept


def _consensus(sites: Sites, seed: int, progress: Progress) -> dict[int, list[Traced]]:
    """The suggested spans, by document."""
    from nerdiag.analyses.consensus.suggestions import suggest

    suggested: dict[int, list[Traced]] = defaultdict(list)
    for site, spans in enumerate(suggest(sites, seed=seed, progress=progress).spans):
        suggested[int(sites.doc[site])] += filled(sites, site, spans, "Consensus")
    return suggested


def _notices(corpus: Corpus, sites: Sites, covered: int) -> list[Notice]:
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
    return notices
