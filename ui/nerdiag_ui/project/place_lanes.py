"""The lanes around a place, gathered for the stretch of text that is in view."""

import random
from dataclasses import replace
from typing import Literal

import numpy as np

from nerdiag.corpus.span import Fragment, Link, Span
from nerdiag.project.document_links import DocumentLinks, links_at
from nerdiag.project.records import Place
from nerdiag.project.state import AdjudicationState
from nerdiag_ui.widgets.names import short_names
from nerdiag_ui.widgets.text_view.lanes import Lane, SettledLane, SparseLane


class PlaceLanes:
    """A `LaneSource` for the `cut` of a document, with offsets that count from the cut's start.

    It is `showing` all versions, those of the open sites and of the place, or gold alone. With a seed to
    `shuffle` by, the annotators have no names and no order by which one could be followed.
    """

    def __init__(
        self,
        adjudication: AdjudicationState,
        place: Place,
        cut: Fragment,
        *,
        extra: Lane | None,
        shuffle: float | None,
        showing: Literal["all", "open", "gold"],
    ) -> None:
        self._adjudication, self._place, self._cut = adjudication, place, cut
        self._extra, self._shuffle, self._showing = extra, shuffle, showing
        self._config, self._doc = adjudication.ledger.config, adjudication.inputs.doc(place.document)
        # Gold and model layers must not sway whoever checks these.
        drawn = (at for sample in adjudication.ledger.samples.values() for at in sample.expected)
        self._checked = [
            at for at in drawn if at.document == place.document and adjudication.ledger.awaits_check(at)
        ]
        self._layers = self._layer_lanes()
        own = links_at(adjudication, place) if place.spans and showing != "gold" else ()
        self._links = [link for at, link in own if adjudication.decision(at)]

    def __call__(self, start: int, end: int) -> list[Lane]:
        adjudication, place, extra = self._adjudication, self._place, self._extra
        if (
            adjudication.ledger.config is not self._config
        ):  # A reload has moved the decisions to other inputs.
            return []
        near = start + self._cut[0], end + self._cut[0]
        # What a rule or a bulk step made of a site must not sway whoever checks it.
        unseen = place if adjudication.ledger.awaits_check(place) else None
        if self._showing == "gold":
            gold = adjudication.gold_near(place.document, *near, without=unseen)
            links = DocumentLinks(adjudication, place.document).gold_near(*near)
            lanes, asides = [Lane("gold", gold, links=links, titled=False)], [extra]
        else:
            decided = adjudication.decided_near(place.document, *near)
            settled = {
                at: made
                for at, made in decided
                if self._showing == "open" and at != place and not made.changed
            }
            lanes = self._versions(*near, {span for at in settled for span in at.spans})
            lanes.append(
                SettledLane("settled", [s for made in settled.values() for s in made.spans], (), apart=True)
            )
            results = [
                span for at, made in decided if at not in settled and at != unseen for span in made.spans
            ]
            if place.subject == "attribute":
                results = [span for span in results if any(map(span.shared_length, place.spans))]
            asides = [Lane("decided", results, links=self._links), extra]
        lanes += [SparseLane(one.name, one.spans, (), apart=True, links=one.links) for one in asides if one]
        drawn = (self._within(lane, *near) for lane in lanes)
        return [lane for lane in drawn if lane.spans or lane.links or not isinstance(lane, SparseLane)]

    def _layer_lanes(self) -> dict[int, Lane]:
        """Without spans, and with only the links that touch the place: all would crowd out the text."""

        def touches(link: Link) -> bool:
            return any(a.span.shared_length(span) for a in link.arguments for span in self._place.spans)

        corpus, doc, start = self._adjudication.corpus, self._doc, self._cut[0]
        adjudicated = set(self._adjudication.inputs.sites.corpus.names())
        short = short_names(tuple(corpus.names()))
        lanes = {
            layer: Lane(
                corpus.layers[layer].name,
                (),
                [(a - start, b - start) for a, b in corpus.coverage.ranges(doc, layer)],
                apart=corpus.layers[layer].name not in adjudicated,
                links=[*filter(touches, corpus.links.get((doc, layer), ()))],
                short=short.get(corpus.layers[layer].name, ""),
            )
            for layer in corpus.coverage.layers_in(doc)
            if corpus.layers[layer].role != "excluded"
            and (corpus.layers[layer].name in adjudicated or self._place not in self._checked)
        }
        if self._shuffle is None:
            return lanes
        peers = [layer for layer, lane in lanes.items() if not lane.apart]
        random.Random(self._shuffle).shuffle(peers)
        return {
            layer: Lane(
                f"hidden {number}",
                covered=lanes[layer].covered,
                links=[Link(link.kind, link.label, link.arguments) for link in lanes[layer].links],
                hidden=True,
            )
            for number, layer in enumerate(peers, 1)
        }

    def _versions(self, start: int, end: int, without: set[Span]) -> list[Lane]:
        table, place = self._adjudication.corpus.spans, self._place
        rows = table.rows_in(self._doc)
        near = rows.start + np.flatnonzero((table.start[rows] < end) & (table.end[rows] > start))
        given: dict[int, list[Span]] = {layer: [] for layer in self._layers}
        for layer, span in zip(table.layer[near].tolist(), table.spans(near), strict=True):
            if layer in given and self._layers[layer].apart and self._is_checked(span):
                continue
            # What has the attribute would be lost among the other spans.
            if layer in given and (
                span in place.spans if place.subject == "attribute" else span not in without
            ):
                given[layer].append(span if self._shuffle is None else Span(span.fragments, span.label))
        if place.subject == "attribute" and not place.spans:
            return []
        return [replace(lane, spans=given[layer]) for layer, lane in self._layers.items()]

    def _is_checked(self, span: Span) -> bool:
        return any(span.start < at.end and at.start < span.end for at in self._checked)

    def _within(self, lane: Lane, start: int, end: int) -> Lane:
        """With what touches a range and lies wholly in the cut."""
        first, last = self._cut

        def shows(left: int, right: int) -> bool:
            return first <= left < end and start < right <= last

        links = (link for link in lane.links if shows(*link.extent))
        return replace(
            lane,
            spans=[shifted(span, -first) for span in lane.spans if shows(span.start, span.end)],
            links=list(filter(None, (link.map_spans(lambda span: shifted(span, -first)) for link in links))),
        )


def shifted(span: Span, by: int) -> Span:
    return replace(span, fragments=tuple((a + by, b + by) for a, b in span.fragments)) if by else span
