"""Settling disputes about links and image regions."""

from collections.abc import Iterable
from dataclasses import replace

from nerdiag.adjudication.records import Decision, Place, Step
from nerdiag.adjudication.workbench import Workbench
from nerdiag.base.wording import count, quote
from nerdiag.corpus.describing import describe_link
from nerdiag.corpus.span import Link, Region, Span


def decide_links(bench: Workbench, place: Place, links: Iterable[Link]) -> Step:
    chosen, text = tuple(sorted(set(links))), bench.inputs.text(place.document)
    site = bench.inputs.link_sites.get(place)
    decision = Decision((), {}, links=chosen, link_inputs=site.links if site else {})
    return Step(
        "decide",
        f"Decide {'; '.join(describe_link(link, text) for link in chosen) or 'no link'}",
        {place: decision},
    )


def decide_regions(bench: Workbench, place: Place, regions: Iterable[Region]) -> Step:
    site, span = bench.inputs.link_sites.get(place), replace(place.spans[0], regions=tuple(regions))
    words = quote(span.text_in(bench.inputs.text(place.document)))
    decision = Decision((span,), site.spans if site else {})
    return Step("decide", f"Decide {count(len(span.regions), 'region')} for {words}", {place: decision})


def heir_of(bench: Workbench, document: str, span: Span) -> Span | None:
    """What an annotator's span has become: itself, the decided span that took its place, or None."""
    inputs = bench.inputs
    place = inputs.place_of(document, span)
    decision = bench.decision(place)
    if decision is None or span in decision.spans:
        return span
    # After a join, the heir is the result of a neighbouring decision.
    joined = [
        heir
        for other, made in bench.decided_near(document, span.start, span.end)
        for heir in made.spans
        if heir not in other.spans and heir.shared_length(span) == span.length
    ]
    heirs = filter(span.shared_length, decision.spans or joined)
    return max(heirs, key=lambda heir: (span.shared_length(heir), heir.label == span.label), default=None)


def open_link_places(bench: Workbench) -> list[Place]:
    """Undecided disputes, other than those whose spans were decided to be no entities."""

    def stands(place: Place) -> bool:
        alive = {span for span in place.spans if heir_of(bench, place.document, span)}
        return (
            any(all(a.span in alive for a in link.arguments) for link in place.links)
            if place.links
            else bool(alive)
        )

    return [place for place in bench.inputs.link_sites if not bench.decision(place) and stands(place)]
