"""Keeping decisions on links and regions when the inputs under them change."""

from dataclasses import replace

from nerdiag.adjudication.inputs import Inputs
from nerdiag.adjudication.records import Decision, Place, Versions, bare
from nerdiag.corpus.span import Link


def link_targets(new: Inputs, place: Place) -> list[Place]:
    """The disputes that continue this one, and a place of its own for what is no longer in dispute."""
    if place in new.link_sites:
        return [place]
    rivals = [
        other
        for other in new.link_sites
        if (other.document, other.subject) == (place.document, place.subject)
    ]
    if place.subject == "regions":
        return [other for other in rivals if set(other.spans) & set(place.spans)][:1] or [place]
    found = [other for other in rivals if any(_continues(link, other) for link in place.links)]
    rest = tuple(link for link in place.links if not any(link in other.links for other in found))
    spans = bare(argument.span for link in rest for argument in link.arguments)
    return found + ([Place(place.document, spans, "links", rest)] if rest else [])


def land_links(new: Inputs, targets: list[Place], decision: Decision) -> dict[Place, Decision]:
    homes = {
        link: next((t for t in targets if _continues(link, t)), targets[0])
        for link in decision.links
        if targets
    }
    landed = {}
    for target in targets:
        site, links = new.link_sites.get(target), tuple(link for link in homes if homes[link] == target)
        if site is not None:
            same = (site.links, _regions(site.spans)) == (decision.link_inputs, _regions(decision.inputs))
        elif target.subject == "links":
            agreed = set(new.link_disputes.undisputed.get(new.doc(target.document), ()))
            same = set(links) == agreed & set(target.links)
        else:
            given = [
                span for spans in new.versions(replace(target, subject="regions")).values() for span in spans
            ]
            same = all(span.regions == kept.regions for span in given for kept in decision.spans)
        landed[target] = replace(
            decision, links=links, changed=(decision.changed and site is not None) or not same
        )
    return landed


def _continues(link: Link, place: Place) -> bool:
    """Whether one of the place's links joins the same words, however their edges have moved."""
    return any(
        all(any(a.span.shared_length(b.span) for b in other.arguments) for a in link.arguments)
        for other in place.links
    )


def _regions(versions: Versions) -> dict[str, object]:
    return {name: [span.regions for span in spans] for name, spans in versions.items()}
