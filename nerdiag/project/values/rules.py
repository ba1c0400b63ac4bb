"""Rules and bulk choices for attributes."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from nerdiag.analyses.attribute_items import AttributeSite
from nerdiag.analyses.disagreements.answers.value_answer import ValueAnswer
from nerdiag.core.progress import Progress, silent, tracked
from nerdiag.corpus.attributes import compared
from nerdiag.corpus.span import Span
from nerdiag.project.records import Place
from nerdiag.project.rules import BulkPreview, Change
from nerdiag.project.state import AdjudicationState, Status
from nerdiag.project.value_inputs import Values, in_majority
from nerdiag.project.values.owners import Owners


def settles(answer: ValueAnswer, adjudication: AdjudicationState, owners: Owners, place: Place) -> bool:
    """While a mention's own site is open, a rule has to hold for every version of it."""
    inputs = adjudication.inputs
    values = inputs.values.sites.get(place)
    if values is None or (place.target, place.attribute) != (answer.target, answer.name):
        return False
    doc, attribute, text = (
        inputs.doc(place.document),
        inputs.values.attribute(place),
        inputs.text(place.document),
    )
    sites = (AttributeSite(doc, owner, attribute, values) for owner in owners.of(place) or [None])
    return owners.stands(place) and all(answer.settles(site, text) for site in sites)


def rules_giving(adjudication: AdjudicationState, place: Place, value: Any) -> list[ValueAnswer]:
    """The rules that give a disputed place this value: for the same dispute first, and the widest last."""
    inputs, owners = adjudication.inputs, Owners(adjudication)
    widest = ValueAnswer(place.target, place.attribute, value)
    among = tuple(sorted(set(map(compared, inputs.values.values(place).values()))))
    answers = [replace(widest, among=among)]
    for owner in owners.of(place)[:1]:
        answers.append(replace(widest, among=among, label=owner.label))
        if isinstance(owner, Span):
            answers.append(replace(widest, words=owner.text_in(inputs.text(place.document))))
        answers.append(replace(widest, label=owner.label))
    return [answer for answer in (*answers, widest) if settles(answer, adjudication, owners, place)]


def preview_value_rule(
    adjudication: AdjudicationState, answer: ValueAnswer, *, progress: Progress = silent
) -> BulkPreview:
    owners, changes, kept = Owners(adjudication), [], []
    sites = adjudication.inputs.values.sites
    for place, values in tracked(sites.items(), progress, "Trying the rule on each site"):
        if settles(answer, adjudication, owners, place):
            if (made := adjudication.decision(place)) is None:
                changes.append(Change(place, {}, (), value=answer.value, value_inputs=values))
            elif compared(made.value) != compared(answer.value):
                kept.append(Change(place, {}, (), value=made.value, value_inputs=values))
    return BulkPreview(answer.statement, "rule", tuple(changes), answer, kept=tuple(kept))


def preview_values(adjudication: AdjudicationState, places: Iterable[Place], name: str | None) -> BulkPreview:
    """Take one annotator's value at the open ones of these sites, or with None that of more than half."""
    choose: Callable[[Values], str | None] = in_majority if name is None else lambda values: name
    owners, sites, changes = Owners(adjudication), adjudication.inputs.values.sites, []
    for place in places:
        values = sites.get(place, {})
        # Deferring asks for a person's look, so a bulk choice passes those sites over.
        if values and owners.status(place) == Status.OPEN and (chosen := choose(values)) and chosen in values:
            changes.append(Change(place, {}, (), value=values[chosen], value_inputs=values))
    return BulkPreview(f"Accept {name or 'the majority'}", "rule", tuple(changes))
