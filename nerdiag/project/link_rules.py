"""Rules about links: what one makes of a place, which would give a choice, and all that one would change."""

from collections.abc import Hashable, Iterable

from nerdiag.analyses.disagreements.answers.link_answer import LinkAnswer
from nerdiag.core.progress import Progress, silent, tracked
from nerdiag.corpus.link_edits import is_reversible, spans_of
from nerdiag.corpus.span import Link, Span
from nerdiag.project.document_links import DocumentLinks
from nerdiag.project.inputs import IndexedInputs
from nerdiag.project.records import Place
from nerdiag.project.rules import BulkPreview, Change
from nerdiag.project.state import AdjudicationState


def under_link_rule(answer: LinkAnswer, inputs: IndexedInputs, place: Place) -> tuple[Link, ...] | None:
    """What an answer makes of a place. None unless it ends a dispute there, or changes an undisputed link."""
    given = inputs.links_given(place.document).get(place)
    if not given or not any(map(answer.matches, place.links)):
        return None
    mentions = {span: _mention(inputs, place.document, span) for span in place.spans}

    def key(link: Link) -> Hashable:
        """Equal for links over the same mentions, however each annotator drew or labelled those."""
        ends = ((a.role, mentions.get(a.span, a.span.fragments)) for a in link.arguments)
        return link.kind, link.label, frozenset(ends)

    matching = {key(link): link for link in place.links if answer.matches(link)}
    for_all = list(matching.values()) if answer.action == "keep" else []
    versions = []
    for own in given.values():
        changed = (answer.applied(link) if key(link) in matching else link for link in (*own, *for_all))
        versions.append({key(link): link for link in changed if link})
    if any(version.keys() != versions[0].keys() for version in versions):
        return None
    # A copy that an annotator gave has the attributes that belong to it.
    copies = {key(link): link for link in place.links}
    result = tuple(sorted(copies.get(name, link) for name, link in versions[0].items()))
    return result if place in inputs.link_sites or versions[0].keys() != copies.keys() else None


def _mention(inputs: IndexedInputs, document: str, span: Span) -> Hashable:
    """A span's site, unless someone has several spans there."""
    if not inputs.rows_of(document, span):
        return span.fragments
    place = inputs.place_of(document, span)
    return place if all(len(own) < 2 for own in inputs.versions(place).values()) else span


def rules_giving(adjudication: AdjudicationState, place: Place, links: Iterable[Link]) -> list[LinkAnswer]:
    """The rules that would give these links at a place, the narrowest first."""
    here = DocumentLinks(adjudication, place.document)
    wanted, answers = here.all_in_gold(links), []
    for link in place.links:
        ends = tuple(span.label for span in spans_of(link)) if is_reversible(link) else ()
        for between in dict.fromkeys([ends, ()]):
            answers += [LinkAnswer("keep", link.label, between), LinkAnswer("drop", link.label, between)]
            answers += [LinkAnswer("relabel", link.label, between, to.label) for to in wanted]
        answers += [LinkAnswer("reverse", link.label, ends)] * (len(set(ends)) == 2)
    results = {answer: under_link_rule(answer, adjudication.inputs, place) for answer in answers}
    fitting = (
        a for a, result in results.items() if result is not None and here.all_in_gold(result) == wanted
    )
    return sorted(fitting, key=lambda answer: not answer.between)


def preview_link_rule(
    adjudication: AdjudicationState, answer: LinkAnswer, *, progress: Progress = silent
) -> BulkPreview:
    inputs = adjudication.inputs
    changes, breaches, kept = list[Change](), list[Change](), list[Change]()
    for document in tracked(inputs.linked_documents, progress, "Trying the rule on each link"):
        here = DocumentLinks(adjudication, document)
        for place in here.places:
            if (links := under_link_rule(answer, inputs, place)) is None:
                continue
            if made := adjudication.decision(place):
                differs = here.all_in_gold(made.links) != here.all_in_gold(links)
                kept += [Change(place, {}, (), links=made.links)] * differs
            elif adjudication.is_finished(place):
                kept += [Change(place, {}, (), links=here.result(place)[:1])] * bool(here.standing(place))
            elif here.standing(place):
                change = Change(place, {}, (), links=links, link_versions=here.given[place])
                (changes if here.is_disputed(place) else breaches).append(change)
    return BulkPreview(answer.statement, "rule", tuple(changes), answer, tuple(breaches), tuple(kept))
