"""Settling disputes about links and image regions."""

from collections.abc import Iterable
from dataclasses import replace

from nerdiag.core.wording import count, quote
from nerdiag.corpus.descriptions import describe_link
from nerdiag.corpus.span import Link, Region, Span
from nerdiag.project.records import Decision, Place, Step
from nerdiag.project.state import AdjudicationState


def decide_links(adjudication: AdjudicationState, place: Place, links: Iterable[Link]) -> Step:
    chosen, text = tuple(sorted(set(links))), adjudication.inputs.text(place.document)
    site = adjudication.inputs.link_sites.get(place)
    decision = Decision((), {}, links=chosen, link_inputs=site.links if site else {})
    return Step(
        "decide",
        f"Decide {'; '.join(describe_link(link, text) for link in chosen) or 'no link'}",
        {place: decision},
    )


def decide_regions(adjudication: AdjudicationState, place: Place, regions: Iterable[Region]) -> Step:
    site, span = adjudication.inputs.link_sites.get(place), replace(place.spans[0], regions=tuple(regions))
    words = quote(span.text_in(adjudication.inputs.text(place.document)))
    decision = Decision((span,), site.spans if site else {})
    return Step("decide", f"Decide {count(len(span.regions), 'region')} for {words}", {place: decision})


def span_in_gold(adjudication: AdjudicationState, document: str, span: Span) -> Span | None:
    """What an annotator's span has become: itself, the decided span that took its place, or None."""
    inputs = adjudication.inputs
    place = inputs.place_of(document, span)
    decision = adjudication.decision(place)
    if decision is None or span in decision.spans:
        return span
    # After a join, it is the result of a neighbouring decision.
    joined = [
        kept
        for other, made in adjudication.decided_near(document, span.start, span.end)
        for kept in made.spans
        if kept not in other.spans and kept.shared_length(span) == span.length
    ]
    overlapping = filter(span.shared_length, decision.spans or joined)
    return max(
        overlapping, key=lambda kept: (span.shared_length(kept), kept.label == span.label), default=None
    )


def open_link_places(adjudication: AdjudicationState) -> list[Place]:
    """Undecided disputes, other than those whose spans were decided to be no entities."""

    def stands(place: Place) -> bool:
        alive = {span for span in place.spans if span_in_gold(adjudication, place.document, span)}
        return (
            any(all(a.span in alive for a in link.arguments) for link in place.links)
            if place.links
            else bool(alive)
        )

    return [
        place
        for place in adjudication.inputs.link_sites
        if not adjudication.decision(place) and stands(place)
    ]
