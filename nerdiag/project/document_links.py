"""The links of one document as they stand, and the spans that they have followed."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from nerdiag.corpus.link_edits import spans_of
from nerdiag.corpus.span import Link, Span
from nerdiag.project.records import Place
from nerdiag.project.state import AdjudicationState


def span_in_gold(adjudication: AdjudicationState, document: str, span: Span) -> Span | None:
    """What an annotator's span has become: itself, the decided span that took its place, or None."""
    return _heir_at(adjudication, adjudication.inputs.place_of(document, span), span)


def _heir_at(adjudication: AdjudicationState, place: Place, span: Span) -> Span | None:
    decision = adjudication.decision(place)
    if decision is None or span in decision.spans:
        return span

    def covers(other: Span) -> bool:
        return other.shared_length(span) == span.length

    # After a join, it is the result of a neighbouring decision. A span that always lay around it is not.
    joined = [
        kept
        for other, made in adjudication.decided_near(place.document, span.start, span.end)
        for kept in made.spans
        if covers(kept) and not any(map(covers, other.spans))
        if adjudication.corpus.schema.compares(kept.label, span.label)
    ]
    overlapping = list(filter(span.shared_length, decision.spans)) or joined
    return max(
        overlapping, key=lambda kept: (span.shared_length(kept), kept.label == span.label), default=None
    )


class DocumentLinks:
    """A view of one document's links, good until the next step.

    A link is stored on the spans that it was given or drawn on. `in_gold` moves it to what they have become.
    """

    def __init__(self, adjudication: AdjudicationState, document: str) -> None:
        self._adjudication, self._inputs, self.document = adjudication, adjudication.inputs, document
        self.given = self._inputs.links_given(document)
        self._heirs: dict[Span, Span | None] = {}

    @cached_property
    def places(self) -> list[Place]:
        """Every dispute, undisputed link and added link, in the order of the text."""
        return self._with_own(self.given)

    def gold_near(self, start: int, end: int) -> list[Link]:
        """The undisputed and decided links that reach into a range."""
        places, (first, last) = list(self.given), self._inputs.link_extents(self.document)
        given = (places[n] for n in np.flatnonzero((first < end) & (start < last)).tolist())

        def is_near(place: Place) -> bool:
            return any(link.extent[0] < end and start < link.extent[1] for link in self.result(place))

        near = filter(is_near, self._with_own(given))
        return list(dict.fromkeys(link for place in near for link in self.standing(place)))

    def _with_own(self, given: Iterable[Place]) -> list[Place]:
        own = self._adjudication.link_places.get(self.document, set())
        # A reload can leave a decision on a link at a place other than the link's own.
        claimed = {link for place in own if self._adjudication.decision(place) for link in place.links}
        free = (place for place in given if self.is_disputed(place) or claimed.isdisjoint(place.links))
        return sorted({*own, *free})

    def is_disputed(self, place: Place) -> bool:
        return place in self._inputs.link_sites

    def is_open(self, place: Place) -> bool:
        return self.is_disputed(place) and not self._adjudication.decision(place)

    def result(self, place: Place) -> tuple[Link, ...]:
        """What a place gives to gold, as stored. An undisputed link comes with each author's copy."""
        if made := self._adjudication.decision(place):
            return made.links
        return place.links if place in self.given and not self.is_disputed(place) else ()

    def candidates(self, place: Place) -> tuple[Link, ...]:
        """Its result, or all the versions of an open dispute."""
        return place.links if self.is_open(place) else self.result(place)

    def standing(self, place: Place) -> tuple[Link, ...]:
        """The links of a place that are in gold, or may yet be."""
        if self.is_open(place):
            return self.all_in_gold(place.links)
        links = self.all_in_gold(self.result(place))
        # The copies of an undisputed link differ while one of its spans is in dispute.
        return links if self._adjudication.decision(place) else links[:1]

    def on_spans(self, spans: Iterable[Span]) -> list[tuple[Place, Link]]:
        """The standing links that have one of these spans."""
        wanted = set(spans)

        def is_near(place: Place) -> bool:
            stored = (*place.spans, *(span for link in self.result(place) for span in spans_of(link)))
            return any(a.start < b.end and b.start < a.end for a in stored for b in wanted)

        found = ((place, link) for place in filter(is_near, self.places) for link in self.standing(place))
        return [(place, link) for place, link in found if not wanted.isdisjoint(spans_of(link))]

    def all_in_gold(self, links: Iterable[Link]) -> tuple[Link, ...]:
        return tuple(sorted(dict.fromkeys(filter(None, map(self.in_gold, links)))))

    def shown(self, links: Iterable[Link]) -> tuple[Link, ...]:
        """As `all_in_gold`, but a link that is gone stays as it was given."""
        return tuple(sorted({self.in_gold(link) or link for link in links}))

    def in_gold(self, link: Link) -> Link | None:
        return carried(link, link.map_spans(self.heir))

    def heir(self, span: Span) -> Span | None:
        """What an argument has become, or None if it is gone."""
        if span not in self._heirs:
            self._heirs[span] = self._heir(span)
        return self._heirs[span]

    def anchor(self, span: Span) -> Span:
        """The span to store for one in gold: that of its place, which later decisions lead from."""
        if self._inputs.rows_of(self.document, span):
            return span
        home = self._adjudication.place_holding(self.document, span)
        made = self._adjudication.decision(home)
        own = home.spans if made and len(made.spans) == 1 else ()
        return next((given for given in own if self.heir(given) == span), span)

    @cached_property
    def triggers(self) -> set[Span]:
        """Those of the events that are in gold, or may yet be."""
        return _triggers(link for place in self.places for link in self.candidates(place))

    def _heir(self, span: Span) -> Span | None:
        adjudication, document = self._adjudication, self.document
        own = self._inputs.place_of(document, span)
        if self._inputs.rows_of(document, span):
            return _heir_at(adjudication, own, span)
        decided = adjudication.decided_near(document, span.start, span.end)
        if span in self.triggers or any(span in made.spans for _, made in decided):
            return span
        if adjudication.decision(own):
            return _heir_at(adjudication, own, span)
        for place in self.places:
            if span in _triggers(place.links):
                # An event that is the argument of another has been relabelled, moved or removed.
                return min(
                    _triggers(self.result(place)), key=lambda kept: -_likeness(span, kept), default=None
                )
        if span in self._given_arguments:
            return span
        return min(
            (t for t in self.triggers if t.fragments == span.fragments), default=None
        ) or self._nearest(span)

    def _nearest(self, span: Span) -> Span | None:
        """For a piece of a split span that has changed since: its heir at the place that is most like it."""
        adjudication, inputs, where = self._adjudication, self._inputs, (self.document, span.start, span.end)
        places = {*map(inputs.row_place, inputs.rows_near(*where).tolist())}
        places.update(place for place, _ in adjudication.decided_near(*where))
        found = [(_likeness(span, other), place, other) for place in places for other in place.spans]
        if not found:
            return None
        likeness, place, version = max(found)
        if made := adjudication.decision(place):
            heir = _heir_at(adjudication, place, span)
            # A span of another kind, around one that was added and taken back, is no heir to it.
            return (
                heir if heir and (len(made.spans) > 1 or span.label in (heir.label, version.label)) else None
            )
        return version if likeness and version.label == span.label else None

    @cached_property
    def _given_arguments(self) -> set[Span]:
        """Some of these are no entities, and so stand in no layer's spans."""
        decisions = filter(None, map(self._adjudication.decision, self.places))
        versions = [*self.given.values(), *(made.link_inputs for made in decisions)]
        return {
            span for given in versions for own in given.values() for link in own for span in spans_of(link)
        }


def links_at(adjudication: AdjudicationState, place: Place) -> list[tuple[Place, Link]]:
    """The standing links of the spans at a place, each with its own place."""
    if not (adjudication.corpus.links or adjudication.link_places):
        return []
    made = adjudication.decision(place)
    return DocumentLinks(adjudication, place.document).on_spans(made.spans if made else place.spans)


def carried(link: Link, moved: Link | None) -> Link | None:
    """A link on the heirs of its spans. A relation whose ends have been joined into one span is gone."""
    if moved is None or (link.kind != "event" and len({*spans_of(moved)}) == 1 < len({*spans_of(link)})):
        return None
    return replace(moved, arguments=tuple(dict.fromkeys(moved.arguments)), id=None).in_order()


def _triggers(links: Iterable[Link]) -> set[Span]:
    return {a.span for link in links for a in link.arguments if a.role == "trigger"}


def _likeness(first: Span, second: Span) -> float:
    return first.shared_length(second) / max(first.length, second.length)
