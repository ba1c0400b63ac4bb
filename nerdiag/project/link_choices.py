"""The versions that an adjudicator can choose from where annotators differ on a link or an image region."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nerdiag.analyses.disagreements.links import LinkSite
from nerdiag.project.choices import LAST_DIGIT
from nerdiag.project.link_actions import decide_links, decide_regions, open_link_places
from nerdiag.project.records import Place, Step
from nerdiag.project.state import AdjudicationState, Status


@dataclass(frozen=True)
class LinkOption:
    """One way to settle the dispute. Gold takes what the `sources` gave; `names` are all who gave it."""

    key: str
    words: str
    sources: list[str]
    names: list[str]

    def step(self, adjudication: AdjudicationState, place: Place) -> Step:
        site = adjudication.inputs.link_sites[place]
        if place.subject == "links":
            return decide_links(adjudication, place, (link for n in self.sources for link in site.links[n]))
        boxes = (box for name in self.sources for box in site.spans[name][0].regions)
        return decide_regions(adjudication, place, dict.fromkeys(boxes))

    def is_decided(self, adjudication: AdjudicationState, place: Place) -> bool:
        """Whether the decision in force is this option."""
        made, would = adjudication.decision(place), self.step(adjudication, place).decisions[place]
        return bool(made and would and made.same_result(would))


def link_options(site: LinkSite, described: Mapping[str, Sequence[str]]) -> list[LinkOption]:
    """The versions by votes, then all of them together, then none. `described` says who gave which."""

    def gave_any(name: str) -> bool:
        return bool(site.links.get(name) or any(span.regions for span in site.spans.get(name, ())))

    versions = sorted(described.items(), key=lambda pair: (-len(pair[1]), pair[0]))
    given = [(words, list(names)) for words, names in versions if gave_any(names[0])]
    options = [
        LinkOption(str(digit) * (digit <= LAST_DIGIT), words, names[:1], names)
        for digit, (words, names) in enumerate(given, 1)
    ]
    if len(given) > 1:
        options.append(LinkOption("A", "all of them", [names[0] for _, names in given], []))
    nobody = [name for _, names in versions for name in names if not gave_any(name)]
    return [*options, LinkOption("0", "no link" if site.subject == "links" else "no box", [], nobody)]


def link_statuses(adjudication: AdjudicationState) -> list[Status]:
    """One for each dispute. A dispute whose spans were decided to be no entities counts as settled."""
    undecided = set(open_link_places(adjudication))
    return [
        adjudication.status_of(place)
        if place in undecided or adjudication.decision(place)
        else Status.SETTLED
        for place in adjudication.inputs.link_sites
    ]
