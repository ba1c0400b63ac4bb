"""The steps that settle disputes about links and image regions, and that add, change or remove a link."""

from collections.abc import Iterable
from dataclasses import replace

from nerdiag.core.errors import InputError
from nerdiag.core.wording import count, quote
from nerdiag.corpus.descriptions import describe_link, describe_links
from nerdiag.corpus.link_edits import spans_of
from nerdiag.corpus.span import Argument, Link, Region
from nerdiag.project.document_links import DocumentLinks, span_in_gold
from nerdiag.project.records import Decision, Place, Step
from nerdiag.project.state import AdjudicationState


def decide_links(adjudication: AdjudicationState, place: Place, links: Iterable[Link]) -> Step:
    """Give a place these links, which may be the annotators' or any others between gold spans."""
    here, text, links = (
        DocumentLinks(adjudication, place.document),
        adjudication.inputs.text(place.document),
        list(links),
    )
    stored = [link if link in place.links else _stored(adjudication, here, link) for link in links]
    summary = f"Decide {describe_links(here.shown(links), text)}"
    return Step("decide", summary, {place: _decision(here, place, stored)})


def edit_links(
    adjudication: AdjudicationState, document: str, *, remove: Iterable[Link] = (), add: Iterable[Link] = ()
) -> Step:
    """Change gold anywhere: add a link that nobody gave, or overrule one that everybody did."""
    here, text = DocumentLinks(adjudication, document), adjudication.inputs.text(document)
    remove, add, results = list(remove), list(add), dict[Place, tuple[Link, ...]]()

    def holders(link: Link) -> list[Place]:
        found = [p for p in here.places if here.in_gold(link) in here.all_in_gold(here.candidates(p))]
        if found and all(map(here.is_open, found)):
            message = f"The annotators differ on {describe_link(link, text)}. Settle that dispute instead."
            raise InputError(message, code="bad-link")
        return [place for place in found if not here.is_open(place)]

    for link in remove:
        if not (places := holders(link)):
            raise InputError(f"Gold has no link {describe_link(link, text)} in {document}.", code="bad-link")
        for place in places:
            own = results.get(place, here.result(place) if adjudication.decision(place) else ())
            results[place] = tuple(kept for kept in own if here.in_gold(kept) != here.in_gold(link))
    replaced = list(results)
    for link in add:
        stored = _stored(adjudication, here, link)
        if not set(holders(stored)) <= set(replaced):
            raise InputError(f"Gold has {describe_link(link, text)} already.", code="bad-link")
        # A replacement stays with the link that it replaces, and a link that was turned down goes back.
        former = (p for p in here.places if here.in_gold(stored) in here.all_in_gold(p.links))
        home = [*replaced, *former, Place.of_links(document, [stored])][0]
        results[home] = (*results.get(home, here.result(home)), stored)
    summary = f"{'Add' if add else 'Remove'} {describe_links(add or remove, text)}"
    return Step("edit", summary, {place: _decision(here, place, own) for place, own in results.items()})


def _decision(here: DocumentLinks, place: Place, links: Iterable[Link]) -> Decision:
    return Decision((), {}, links=tuple(sorted(dict.fromkeys(links))), link_inputs=here.given.get(place, {}))


def _stored(adjudication: AdjudicationState, here: DocumentLinks, link: Link) -> Link:
    """A link of the adjudicator's own, checked, and on the spans that later decisions will lead from."""
    text, triggers = adjudication.inputs.text(here.document), sum(a.role == "trigger" for a in link.arguments)
    if not link.label.strip() or not all(argument.role.strip() for argument in link.arguments):
        raise InputError("A link needs a label, and each of its arguments a role.", code="bad-link")
    if link.kind == "event" and triggers != 1:
        raise InputError("An event needs exactly one argument with the role trigger.", code="bad-link")
    if link.kind != "event" and (triggers or len(set(spans_of(link))) < 2):
        raise InputError(f"A {link.kind} needs two different spans, and has no trigger.", code="bad-link")
    arguments = []
    for role, span in ((argument.role, argument.span) for argument in link.arguments):
        if not span.fragments or not all(0 <= start < end <= len(text) for start, end in span.fragments):
            raise InputError(f"An argument must hold some of the text of {here.document}.", code="bad-link")
        heir, given = here.heir(span), adjudication.inputs.rows_of(here.document, span)
        if heir != span and not (heir if given else role == "trigger"):
            message = (
                f"{quote(span.text_in(text))} {span.label} is no span of gold. Add it before linking it."
            )
            raise InputError(message, code="bad-link")
        arguments.append(Argument(role, span if role == "trigger" else here.anchor(span)))
    return replace(link, arguments=tuple(dict.fromkeys(arguments)), id=None).in_order()


def decide_regions(adjudication: AdjudicationState, place: Place, regions: Iterable[Region]) -> Step:
    site, span = adjudication.inputs.link_sites.get(place), replace(place.spans[0], regions=tuple(regions))
    words = quote(span.text_in(adjudication.inputs.text(place.document)))
    decision = Decision((span,), site.spans if site else {})
    return Step("decide", f"Decide {count(len(span.regions), 'region')} for {words}", {place: decision})


def open_link_places(adjudication: AdjudicationState) -> list[Place]:
    """Undecided disputes, other than those whose spans were decided to be no entities."""
    return [
        place
        for place in adjudication.inputs.link_sites
        if not adjudication.decision(place) and link_stands(adjudication, place)
    ]


def link_stands(adjudication: AdjudicationState, place: Place) -> bool:
    """Whether gold still has the spans for some version of a dispute."""
    alive = {span for span in place.spans if span_in_gold(adjudication, place.document, span)}
    if not place.links:
        return bool(alive)
    return any(all(a.span in alive for a in link.arguments) for link in place.links)
