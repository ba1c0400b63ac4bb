"""The links and image regions that gold gets."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from nerdiag.adjudication.linking import heir_of
from nerdiag.adjudication.records import Decision, Place
from nerdiag.adjudication.workbench import Workbench
from nerdiag.corpus.boxes import matched_regions
from nerdiag.corpus.span import Argument, Link, Region, Span
from nerdiag.disputes.links import LinkSite, has_regions


class GoldLinks:
    """Puts links and regions on gold's spans. Open disputes go to the majority with `vote`, else out."""

    def __init__(self, bench: Workbench, *, vote: bool) -> None:
        self._bench = bench
        self._has_regions = has_regions(bench.inputs.sites.corpus)
        self.stranded = 0
        """Links that were left out because one of their spans is not in gold."""
        self._outcomes: dict[str, dict[Place, Decision]] = {}
        for place, site in bench.inputs.link_sites.items():
            self._outcomes.setdefault(place.document, {})[place] = (
                _by_vote(site) if vote else Decision((), {})
            )
        for place, decision in bench.ledger.decisions.items():
            if place.subject != "spans":
                self._outcomes.setdefault(place.document, {})[place] = decision

    def on(self, doc: int, spans: Sequence[Span]) -> tuple[list[Span], list[Link]]:
        """`spans` may hold several annotators' copies of one span; all get the same regions."""
        bench, inputs = self._bench, self._bench.inputs
        document = inputs.corpus.documents[doc].id
        outcomes, gold = self._outcomes.get(document, {}), set(spans)

        @cache
        def in_gold(span: Span) -> Span | None:
            heir = heir_of(bench, document, span)
            # A trigger, or an argument that is no entity, stands in no layer's spans.
            if heir is None or heir in gold or not inputs.rows_of(document, heir):
                return heir and Span(heir.fragments, heir.label)
            # An open site may have been filled with a colleague's version.
            rivals = [rival for rival in inputs.place_of(document, heir).spans if rival in gold]
            return max(filter(heir.shared_length, rivals), key=heir.shared_length, default=None)

        regions: dict[Span | None, tuple[Region, ...]] = {}
        if self._has_regions or any(span.regions for span in spans):
            # A decided span still carries the regions of the import in which it was chosen.
            given = inputs.spans.spans(inputs.spans.rows_in(doc))
            for span in sorted(given, key=lambda span: (not span.regions, span not in gold)):
                regions.setdefault(span if span in gold else in_gold(span), span.regions)
        for place, made in outcomes.items():
            if place.subject == "regions":
                regions |= dict.fromkeys(
                    map(in_gold, place.spans), made.spans[0].regions if made.spans else ()
                )
        claimed = {link for place in outcomes for link in place.links}
        links = [link for link in inputs.link_disputes.undisputed.get(doc, ()) if link not in claimed]
        moved = {
            link: link.map_spans(in_gold)
            for link in (*links, *(link for made in outcomes.values() for link in made.links))
        }
        lost = [link for link, kept in moved.items() if kept is None]
        self.stranded += len(
            {(link.label, *(inputs.place_of(document, a.span) for a in link.arguments)) for link in lost}
        )
        kept = {
            replace(link, id=None, arguments=link.arguments if link.kind != "event" else _trigger_first(link))
            for link in moved.values()
            if link
        }
        return [replace(span, regions=regions[span]) if span in regions else span for span in spans], sorted(
            kept
        )


def _trigger_first(link: Link) -> tuple[Argument, ...]:
    """Annotators list an event's arguments in any order."""
    return tuple(sorted(link.arguments, key=lambda argument: (argument.role != "trigger", argument)))


def _by_vote(site: LinkSite) -> Decision:
    copies = [span for given in site.spans.values() for span in given]

    def backers(span: Span) -> int:
        own = span.regions
        return sum(matched_regions(own, copy.regions) == len(own) == len(copy.regions) for copy in copies)

    backed = [span for span in copies if 2 * backers(span) > len(copies)]
    return Decision(tuple(backed[:1]), {}, links=site.majority)
