"""The versions that an adjudicator can choose from at a link, or at a disputed image region."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

from nerdiag.corpus.descriptions import describe_links, describe_regions
from nerdiag.corpus.span import Link, Region
from nerdiag.project.choices import LAST_DIGIT
from nerdiag.project.document_links import DocumentLinks
from nerdiag.project.link_actions import decide_links, decide_regions, open_link_places
from nerdiag.project.records import Place, Step
from nerdiag.project.state import AdjudicationState, Status


@dataclass(frozen=True)
class LinkOption:
    """One way to settle a place, with its links or its regions. `names` are all who gave it."""

    key: str
    words: str
    names: tuple[str, ...] = ()
    links: tuple[Link, ...] = ()
    regions: tuple[Region, ...] = ()
    is_decided: bool = False
    advisers: tuple[str, ...] = ()
    """Those who gave it as a second opinion."""

    def step(self, adjudication: AdjudicationState, place: Place) -> Step:
        if place.subject == "links":
            return decide_links(adjudication, place, self.links)
        return decide_regions(adjudication, place, self.regions)


def link_options(adjudication: AdjudicationState, place: Place, *, advised: bool = True) -> list[LinkOption]:
    """The versions by votes, a decision or a second opinion that is none of those, all together, and none."""
    opinions = adjudication.remark(place).opinions if advised else ()
    here, text = DocumentLinks(adjudication, place.document), adjudication.inputs.text(place.document)
    made, is_link = adjudication.decision(place), place.subject == "links"

    def option(links: tuple[Link, ...] = (), regions: tuple[Region, ...] = ()) -> LinkOption:
        words = describe_links(here.shown(links), text) if is_link else describe_regions(regions)
        return LinkOption("", words, (), links, regions)

    def outcome(version: LinkOption) -> Hashable:
        """A span's label is a dispute of its own, so it makes no version here."""
        links = (
            (link.label, frozenset((a.role, a.span.fragments) for a in link.arguments))
            for link in here.shown(version.links)
        )
        return frozenset(links), version.regions

    if is_link:
        said = {name: option(links) for name, links in here.given.get(place, {}).items()}
        said = said if here.is_disputed(place) else dict.fromkeys(said, option(_one_copy(here, place)))
    else:
        said = {
            name: option((), own[0].regions)
            for name, own in adjudication.inputs.link_sites[place].spans.items()
        }
    versions: dict[Hashable, LinkOption] = {}
    for name, version in said.items():
        known = versions.get(outcome(version), version)
        versions[outcome(version)] = replace(known, names=(*known.names, name))
    none = versions.pop(outcome(option()), option())
    given = sorted(versions.values(), key=lambda version: (-len(version.names), version.words))
    links, regions = (link for v in given for link in v.links), (box for v in given for box in v.regions)
    together = LinkOption("A", "all of them", (), tuple(links), tuple(dict.fromkeys(regions)))
    last = [*[together] * (len(given) > 1), replace(none, key="0", words="no link" if is_link else "no box")]
    decided = made and option(made.links, made.spans[0].regions if made.spans else ())
    advisers: dict[Hashable, tuple[str, ...]] = {}
    answered = [(one.author, option(one.links)) for one in opinions if one.spans is not None]
    for author, version in answered:
        advisers[outcome(version)] = (*advisers.get(outcome(version), ()), author)
    own = [decided] if decided and outcome(decided) not in advisers else []
    for version in (*own, *(version for _, version in answered)):
        if outcome(version) not in map(outcome, given + last):
            given.append(version)
    numbered = [replace(version, key=str(n) * (n <= LAST_DIGIT)) for n, version in enumerate(given, 1)]
    chosen = decided and outcome(decided)
    return [
        replace(v, is_decided=outcome(v) == chosen, advisers=advisers.get(outcome(v), ()))
        for v in numbered + last
    ]


def _one_copy(here: DocumentLinks, place: Place) -> tuple[Link, ...]:
    """Of an undisputed link: one whose spans are still in gold, if there is one."""
    return tuple(sorted(place.links, key=lambda link: here.in_gold(link) is None)[:1])


def link_queue(adjudication: AdjudicationState) -> dict[Place, Status]:
    """Each dispute, and then each other link with a decision or a remark.

    A dispute whose spans were decided to be no entities counts as settled.
    """
    undecided, inputs = set(open_link_places(adjudication)), adjudication.inputs
    others = (place for places in adjudication.link_places.values() for place in places)
    return {
        place: adjudication.status_of(place)
        if place in undecided or adjudication.decision(place)
        else Status.SETTLED
        for place in (
            *inputs.link_sites,
            *sorted(others, key=lambda place: (inputs.doc(place.document), place)),
        )
    }


def neighbouring_link(adjudication: AdjudicationState, place: Place, by: int) -> Place | None:
    """The next or previous link in the texts, disputed or not."""
    inputs = adjudication.inputs
    documents = sorted({*inputs.linked_documents, *adjudication.link_places}, key=inputs.doc)
    for document in documents[::by]:
        if (ahead := (inputs.doc(document) - inputs.doc(place.document)) * by) >= 0:
            for other in DocumentLinks(adjudication, document).places[::by]:
                if ahead or (other > place if by > 0 else other < place):
                    return other
    return None
