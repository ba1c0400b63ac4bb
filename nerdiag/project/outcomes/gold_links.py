"""The links and image regions that gold gets."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product

from nerdiag.analyses.disagreements.links import LinkSite, has_regions
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Argument, Link, Region, Span, Spans, bare
from nerdiag.project.document_links import DocumentLinks, carried
from nerdiag.project.outcomes.gold_values import GoldValues
from nerdiag.project.outcomes.majorities import voted_attributes, voted_regions
from nerdiag.project.outcomes.omissions import Omissions
from nerdiag.project.records import Decision, Place
from nerdiag.project.state import AdjudicationState

ToGold = Callable[[Span], Span | None]
"""Gives the gold span that an annotator's span has become, if any."""


class GoldLinks:
    """Puts links and regions on gold's spans. Open disputes go to the majority with `vote`, else out."""

    def __init__(
        self, adjudication: AdjudicationState, omissions: Omissions, values: GoldValues, *, vote: bool
    ) -> None:
        self._values = values
        self._adjudication, self._omissions, self._vote = adjudication, omissions, vote
        self._has_regions = has_regions(adjudication.inputs.sites.corpus)
        self._decided: dict[str, dict[Place, Decision]] = defaultdict(dict)
        self._open: dict[str, dict[Place, LinkSite]] = defaultdict(dict)
        own = (place for place in adjudication.ledger.decisions if place.subject in ("links", "regions"))
        for place in sorted(own):
            self._decided[place.document][place] = adjudication.ledger.decisions[place]
        for place, site in adjudication.inputs.link_sites.items():
            if not adjudication.decision(place):
                self._open[place.document][place] = site

    def accepted_spans(self) -> Iterator[tuple[str, Spans]]:
        """The document and the spans of each accepted link or box: accepting it says that they exist."""
        for document, decisions in self._decided.items():
            for made in decisions.values():
                for link in made.links:
                    yield document, bare(argument.span for argument in link.arguments)
                for span in _pictured(made):
                    given = (copy for version in made.inputs.values() for copy in version)
                    drawn = min((copy for copy in given if copy.regions == span.regions), default=span)
                    yield document, bare([drawn])

    def leave_out(self, document: Document) -> None:
        """Note what was accepted in a document that gold will not have."""
        for made in self._decided.get(document.id, {}).values():
            self._omissions.accepted += [(document, link) for link in made.links]
            self._omissions.accepted += [(document, span) for span in _pictured(made)]

    def on(
        self, doc: int, spans: Sequence[Span], wanted: Callable[[Span], bool] | None = None
    ) -> tuple[list[Span], list[Link]]:
        """The spans with their regions, and the links whose arguments all lie in `wanted` text."""
        adjudication, inputs = self._adjudication, self._adjudication.inputs
        document, gold = inputs.corpus.documents[doc].id, set(spans)
        by_edges = defaultdict(list)
        for span in spans:
            by_edges[span.start, span.end].append(Span(span.fragments, span.label))
        here = DocumentLinks(adjudication, document)

        @cache
        def in_gold(span: Span) -> Span | None:
            successor = here.heir(span)
            # A trigger, or an argument that is no entity, stands in no layer's spans.
            if successor is None or successor in gold or not inputs.rows_of(document, successor):
                return (
                    Span(successor.fragments, successor.label)
                    if successor and (not wanted or wanted(successor))
                    else None
                )
            # An open site may have been filled with a colleague's version, or with a blend of several.
            rivals = inputs.place_of(document, successor).spans
            blends = (
                blend
                for first, last in product(rivals, repeat=2)
                for blend in by_edges.get((first.start, last.end), ())
                if not inputs.rows_of(document, blend) and any(blend.label == one.label for one in rivals)
            )
            return closest(successor, (*(rival for rival in rivals if rival in gold), *blends))

        regions = self._regions(doc, spans, in_gold)
        pictured = [replace(span, regions=regions[span]) if span in regions else span for span in spans]
        return pictured, self._links(doc, here, gold, in_gold)

    def _regions(
        self, doc: int, spans: Sequence[Span], in_gold: ToGold
    ) -> dict[Span | None, tuple[Region, ...]]:
        inputs, document, gold = (
            self._adjudication.inputs,
            self._adjudication.corpus.documents[doc],
            set(spans),
        )
        versions: dict[Span | None, list[tuple[Region, ...]]] = {}
        if self._has_regions or any(span.regions for span in spans):
            # A decided span still carries the regions of the import in which it was chosen.
            rows = inputs.spans.rows_in(doc)
            drawn: dict[tuple[Span | None, bool], dict[int, tuple[Region, ...]]] = defaultdict(dict)
            for layer, span in zip(inputs.spans.layer[rows].tolist(), inputs.spans.spans(rows), strict=True):
                own = drawn[span if span in gold else in_gold(span), span in gold]
                own[layer] = tuple(dict.fromkeys(own.get(layer, ()) + span.regions))
            # Those who gave the very span come before those whose span it replaces.
            for (successor, _), own in sorted(
                drawn.items(), key=lambda pair: (any(pair[1].values()), pair[0][1])
            ):
                versions[successor] = list(own.values())
        for place, site in self._open.get(document.id, {}).items():
            if place.subject == "regions":
                given = [span.regions for (span,) in site.spans.values()]
                versions |= dict.fromkeys(map(in_gold, place.spans), given if self._vote else [()])
        for place, made in self._decided.get(document.id, {}).items():
            if place.subject == "regions":
                successors = gold.intersection(map(in_gold, place.spans))
                versions |= {
                    successor: [made.spans[0].regions if made.spans else ()] for successor in successors
                }
                self._omissions.accepted += [(document, span) for span in _pictured(made) if not successors]
        voted = {span: voted_regions(given) for span, given in versions.items() if span in gold}
        self._omissions.regions += sum(lost for _, lost in voted.values())
        return {span: kept for span, (kept, _) in voted.items()}

    def _links(self, doc: int, here: DocumentLinks, gold: set[Span], in_gold: ToGold) -> list[Link]:
        inputs, document = self._adjudication.inputs, self._adjudication.corpus.documents[doc]
        decided, undecided = self._decided.get(document.id, {}), self._open.get(document.id, {})
        accepted = [link for made in decided.values() for link in made.links]
        links = [link for place in here.places for link in here.result(place)]
        voted_on = list(undecided.values()) if self._vote else []
        links += [link for site in voted_on for link in site.majority]
        outvoted = [link for site in voted_on for link in site.all_links]
        if not links and not outvoted:
            return []

        def moved(link: Link) -> Link | None:
            return carried(link, link.map_spans(in_gold))

        def mentions(link: Link) -> Hashable:
            places = ((a.role, inputs.place_of(document.id, a.span)) for a in link.arguments)
            return link.kind, link.label, frozenset(places)

        annotators = inputs.sites.corpus
        copies: dict[Link | None, dict[int, Link]] = defaultdict(dict)
        for layer in annotators.coverage.layers_in(doc):
            for link in annotators.links.get((doc, layer), ()):
                copies[moved(link)].setdefault(layer, link)
        kept = {there: link for link in links if (there := moved(link))}
        if lost := {mentions(link) for link in (*links, *outvoted) if moved(link) not in kept}:
            self._omissions.links += len(lost - set(map(mentions, kept.values())))
        self._omissions.accepted += [(document, link) for link in accepted if not moved(link)]
        return [
            self._with_attributes(document, link, list(copies[link].values()) or [kept[link]], gold)
            for link in sorted(kept)
        ]

    def _with_attributes(self, document: Document, link: Link, copies: list[Link], gold: set[Span]) -> Link:
        def detailed(span: Span) -> Span:
            """A trigger has its attributes nowhere but in the link."""
            if span in gold:
                return span
            voted = voted_attributes([a.span for copy in copies for a in copy.arguments if a.span == span])
            return replace(span, attributes=self._values.settled(document, span, voted).values)

        voted = self._values.settled(document, replace(link, attributes=None), voted_attributes(copies))
        arguments = tuple(Argument(a.role, detailed(a.span)) for a in link.arguments)
        return replace(link, arguments=arguments, attributes=voted.values)


def closest(span: Span, others: Iterable[Span]) -> Span | None:
    """The one that overlaps a span most, if any does."""
    return max(filter(span.shared_length, others), key=span.shared_length, default=None)


def _pictured(made: Decision) -> list[Span]:
    return [span for span in made.spans if span.regions]
