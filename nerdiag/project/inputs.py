"""The annotators' spans, looked up by place."""

from bisect import bisect_left
from collections import Counter
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np

from nerdiag.analyses.disagreements.disputes import dispute_numbers
from nerdiag.analyses.disagreements.links import LinkSite, LinkSites, find_link_sites
from nerdiag.analyses.disagreements.sites import Sites, find_sites
from nerdiag.corpus import edits
from nerdiag.corpus.arrays import Ints, run_starts
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.schema import Schema
from nerdiag.corpus.span import Span, Spans, bare, ordered
from nerdiag.corpus.span_layers import span_layer_codes
from nerdiag.project.records import CorpusConfig, LinkVersions, Place, Versions
from nerdiag.project.value_inputs import ValueInputs


def configured(snapshot: Corpus, config: CorpusConfig) -> Corpus:
    """The corpus to adjudicate: a stored import, with the project's changes of labels, roles and schema."""
    present = set(snapshot.names())
    corpus = edits.set_roles(snapshot, {name: role for name, role in config.roles.items() if name in present})
    schema = snapshot.declared_schema
    for old, new in config.label_changes:
        corpus = edits.relabel(corpus, {}, drop={old}) if new is None else edits.relabel(corpus, {old: new})
        schema = schema and schema.with_label_changed(old, new)
    return replace(corpus, declared_schema=Schema.from_json(config.schema) if config.schema else schema)


class IndexedInputs:
    """The annotators' spans, indexed by the place that each lies in: a site, or the span alone.

    `corpus` has all layers, and `sites.corpus` those adjudicated. A row is a row of `spans`, their table.
    """

    def __init__(self, corpus: Corpus, sites: Sites | None = None) -> None:
        self.corpus = corpus
        if not corpus.names("annotator") and corpus.names("gold"):
            # With no annotators, the work is to correct the gold standard itself.
            corpus, sites = edits.set_roles(corpus, {corpus.names("gold")[0]: "annotator"}), None
        self.sites = find_sites(corpus) if sites is None else sites
        self.spans = self.sites.corpus.spans
        # (rows,) offsets into all the texts joined, sorted by start. `_reach` is the furthest end so far,
        # which is sorted too, so that bisection finds the first row that can overlap a range.
        self._start, self._end = self.sites.corpus.span_edges
        self._reach = np.maximum.accumulate(self._end)
        self._site_at: dict[Place, int | None] = {}
        self._links_given: dict[str, dict[Place, LinkVersions]] = {}
        self._link_extents: dict[str, Ints] = {}
        # (rows,) true for the first of the annotators' copies of a span.
        self.distinct = run_starts(self.spans.identity)
        self.undisputed_rows = np.flatnonzero(self.distinct & (self.sites.site_of_row < 0))

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_site_at": {}, "_links_given": {}}

    def prepare(self) -> None:
        """Work out now what the first key would otherwise wait for."""
        self.values.prepare()
        _ = self.disputes

    def doc(self, document: str) -> int:
        return self.corpus.document_index[document]

    def text(self, document: str) -> str:
        return self.corpus.documents[self.doc(document)].text

    def site_place(self, site: int) -> Place:
        rows = self.sites.rows_of(site)
        return Place(self.corpus.documents[self.sites.doc[site]].id, bare(self.spans.spans(rows)))

    def sites_in(self, document: str) -> Ints:
        """The numbers of a document's sites, in the order of the text."""
        doc = self.doc(document)
        return np.arange(*self.sites.doc.searchsorted((doc, doc + 1)))

    def row_place(self, row: int) -> Place:
        site = int(self.sites.site_of_row[row])
        if site >= 0:
            return self.site_place(site)
        return Place(self.corpus.documents[self.spans.doc[row]].id, bare([self.spans.span(row)]))

    def rows_of(self, document: str, span: Span) -> list[int]:
        """One row for each annotator who gave this span."""
        start = int(self.corpus.offsets[self.doc(document)]) + span.start
        first, stop = self._start.searchsorted((start, start + 1)).tolist()
        return [row for row, given in enumerate(self.spans.spans(slice(first, stop)), first) if given == span]

    def place_of(self, document: str, span: Span) -> Place:
        """The place that holds a span, which is a place of its own if nobody disputes or gave it."""
        rows = self.rows_of(document, span)
        return self.row_place(rows[0]) if rows else Place(document, bare([span]))

    def site_of(self, place: Place) -> int | None:
        if place not in self._site_at:
            rows = self.rows_of(place.document, place.spans[0]) if place.subject == "spans" else []
            site = int(self.sites.site_of_row[rows[0]]) if rows else -1
            self._site_at[place] = site if site >= 0 else None
        return self._site_at[place]

    def rows_near(self, document: str, start: int, end: int) -> Ints:
        """The rows whose outer edges overlap a range."""
        doc = self.doc(document)
        shift = int(self.corpus.offsets[doc])
        start, end = shift + max(start, 0), shift + min(end, int(self.corpus.lengths[doc]))
        rows = np.arange(self._reach.searchsorted(start, side="right"), self._start.searchsorted(end))
        return rows[self._end[rows] > start]

    def around(self, place: Place) -> list[Span]:
        """The spans of other places that overlap this one, in its span layer."""
        if self.is_flat:
            return []
        near = self.spans.spans(self.rows_near(place.document, place.start, place.end))
        schema = self.corpus.schema
        alike = (span for span in near if any(schema.compares(span.label, own.label) for own in place.spans))
        return [span for span in alike if span not in place.spans]

    def readers(self, document: str, start: int, end: int) -> list[str]:
        """The annotators who cover the whole of a range."""
        annotators = self.sites.corpus
        _, layers = annotators.coverage.covering(*np.array([[self.doc(document)], [start], [end]]))
        return [annotators.layers[layer].name for layer in layers.tolist()]

    def versions(self, place: Place) -> Versions:
        site = self.site_of(place)
        if site is not None:
            return {name: ordered(spans) for name, spans in self.sites.versions(site).items()}
        given: dict[str, Spans] = dict.fromkeys(self.readers(place.document, place.start, place.end), ())
        for span in place.spans:
            for row in self.rows_of(place.document, span):
                name = self.sites.corpus.layers[self.spans.layer[row]].name
                given[name] = (*given.get(name, ()), self.spans.span(row))
        return given

    @cached_property
    def disputes(self) -> Ints:
        """For each site, a number that it shares with the sites that are alike."""
        return dispute_numbers(self.sites)

    @cached_property
    def link_disputes(self) -> LinkSites:
        return find_link_sites(self.sites)

    @cached_property
    def link_sites(self) -> dict[Place, LinkSite]:
        """The disputes about links and regions, in document order."""
        return {
            Place(
                self.corpus.documents[site.doc].id, bare(site.all_spans), site.subject, site.all_links
            ): site
            for site in self.link_disputes.sites
        }

    @property
    def linked_documents(self) -> list[str]:
        """The ids of those in which an annotator gave a link."""
        return [self.corpus.documents[doc].id for doc in sorted({doc for doc, _ in self.sites.corpus.links})]

    def links_given(self, document: str) -> dict[Place, LinkVersions]:
        """What each annotator gave at a document's link disputes and undisputed links."""
        if document not in self._links_given:
            doc, sites = self.doc(document), self.link_disputes.sites
            first, stop = (bisect_left(sites, at, key=lambda site: site.doc) for at in (doc, doc + 1))
            given = [site.links for site in sites[first:stop] if site.subject == "links"]
            given += [
                {name: (link,) for name, link in each.items()}
                for each in self.link_disputes.agreed.get(doc, ())
            ]
            self._links_given[document] = {
                Place.of_links(document, chain(*own.values())): own for own in given
            }
        return self._links_given[document]

    def link_extents(self, document: str) -> Ints:
        """(2, places): the start and the end of each place of `links_given`."""
        if document not in self._link_extents:
            edges = [(place.start, place.end) for place in self.links_given(document)]
            self._link_extents[document] = np.array(edges, dtype=np.int64).reshape(-1, 2).T
        return self._link_extents[document]

    @cached_property
    def values(self) -> ValueInputs:
        """The annotators' attributes and document labels."""
        return ValueInputs(self.sites, self.corpus.attributes)

    @cached_property
    def other_sites(self) -> dict[str, list[Place]]:
        """By document, the disputes about links and regions, and then those about attributes."""
        found: dict[str, list[Place]] = {}
        for place in (*self.link_sites, *self.values.sites):
            found.setdefault(place.document, []).append(place)
        return found

    def undisputed_label(self, place: Place) -> str | None:
        """The label at a place that is one unanimous or singly annotated span."""
        rows = self.rows_of(place.document, place.spans[0])
        return place.spans[0].label if rows and self.sites.site_of_row[rows[0]] < 0 else None

    def undisputed_labels(self, words: str) -> Counter[str]:
        """How often a string has each label where nobody disputes it."""
        counts = ((label, self._undisputed_counts[words, n]) for n, label in enumerate(self.spans.labels))
        return Counter({label: number for label, number in counts if number})

    @cached_property
    def _undisputed_counts(self) -> Counter[tuple[str, int]]:
        undisputed = replace(self.sites.corpus, spans=self.spans.take(self.undisputed_rows))
        return Counter(zip(undisputed.span_texts, undisputed.spans.label.tolist(), strict=True))

    @cached_property
    def is_flat(self) -> bool:
        """Whether no annotator has two spans of one span layer that overlap."""
        # Within a layer the rows stay sorted by start, so any overlap shows between neighbours.
        span_layer = span_layer_codes(self.corpus.declared_schema, self.spans)
        track = span_layer * len(self.corpus.layers) + self.spans.layer
        order = np.argsort(track, kind="stable")
        same_layer = np.diff(track[order]) == 0
        return not (same_layer & (self._start[order][1:] < self._end[order][:-1])).any()
