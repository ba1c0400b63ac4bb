"""Bringing in the decisions that a colleague made in a copy of the project."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

from nerdiag.core.progress import Progress, silent
from nerdiag.core.wording import count
from nerdiag.project.choices import SiteChoices
from nerdiag.project.document_links import DocumentLinks
from nerdiag.project.records import AgendaItem, Decision, Place, Remark, Rule, Step
from nerdiag.project.reload.agenda_transfer import joined_agenda
from nerdiag.project.reload.document_matches import match_documents
from nerdiag.project.reload.transfer import TransferredWork, transfer_work
from nerdiag.project.state import AdjudicationState


@dataclass(frozen=True, slots=True)
class Conflict:
    place: Place
    ours: Decision
    theirs: Decision


@dataclass(frozen=True)
class ColleagueWork:
    """A colleague's work, moved onto our inputs. What is unplaced is on text or labels that we lack.

    `agenda_differs` counts the questions that they worded, answered or dismissed otherwise. `finished` are
    the documents that only they have finished, on the same inputs as ours.
    """

    new: dict[Place, Decision]
    conflicts: tuple[Conflict, ...]
    same: int
    unplaced: int
    unplaced_remarks: int
    remarks: dict[Place, Remark]
    rules: dict[str, Rule]
    agenda: dict[str, AgendaItem]
    agenda_differs: int
    finished: tuple[str, ...]


def moved_onto(
    ours: AdjudicationState, theirs: AdjudicationState, *, progress: Progress = silent
) -> TransferredWork:
    """Their work, as it stands on our inputs."""
    remap = match_documents(theirs.corpus, ours.corpus, theirs.ledger.documents)
    absent = {document.id for document in theirs.corpus.documents} - set(remap.documents)
    remap = replace(
        remap,
        texts={**remap.texts, **dict.fromkeys(absent, lambda span: None)},
        labels=_our_labels(ours, theirs),
    )
    return transfer_work(theirs, ours.inputs, remap, extend_rules=False, progress=progress)


def compare_with(
    ours: AdjudicationState, theirs: AdjudicationState, *, progress: Progress = silent
) -> ColleagueWork:
    transferred = moved_onto(ours, theirs, progress=progress)
    new, conflicts, same = {}, [], 0
    for place, decision in transferred.decisions.items():
        own = ours.decision(place) or _as_finished(ours, place)
        if own is None:
            new[place] = decision
        elif own.same_result(decision):
            same += 1
        else:
            conflicts.append(Conflict(place, own, decision))
    remarks = {place: ours.remark(place).joined(remark) for place, remark in transferred.remarks.items()}
    rules = {name: ours.ledger.rules.get(name, rule).joined(rule) for name, rule in transferred.rules.items()}
    return ColleagueWork(
        new,
        tuple(conflicts),
        same,
        transferred.gone,
        len(transferred.gone_remarks),
        {place: remark for place, remark in remarks.items() if remark != ours.remark(place)},
        {name: rule for name, rule in rules.items() if rule != ours.ledger.rules.get(name)},
        *joined_agenda(ours.ledger.agenda, transferred.agenda),
        tuple(document for document in transferred.finished if document not in ours.ledger.finished),
    )


def _as_finished(ours: AdjudicationState, place: Place) -> Decision | None:
    """What gold holds at an undisputed place of a finished document. To finish it was to decide that."""
    inputs = ours.inputs
    if not ours.is_finished(place) or place in inputs.other_sites.get(place.document, ()):
        return None
    if place.subject == "attribute":
        return Decision((), {}, value=next(iter(inputs.values.values(place).values()), None))
    if place.subject == "links":
        return Decision((), {}, links=DocumentLinks(ours, place.document).result(place))
    return Decision(SiteChoices(ours, place).in_gold, {}) if inputs.site_of(place) is None else None


def take_from(
    ours: AdjudicationState, comparison: ColleagueWork, *, theirs_at: Collection[Place] = ()
) -> Step:
    """Take all that is new. A conflict stays as we decided it and is flagged, unless it is in `theirs_at`.

    Their mark "finished" is taken too, except on a document in which a conflict stays.
    """
    decisions, remarks = dict(comparison.new), dict(comparison.remarks)
    for conflict in comparison.conflicts:
        place = conflict.place
        if place in theirs_at:
            decisions[place] = conflict.theirs
        else:
            note = f"{conflict.theirs.author or 'A colleague'} decided this differently."
            remarks[place] = remarks.get(place, ours.remark(place)).joined(Remark(flagged=True, note=note))
    summary = f"Merge {count(len(decisions), 'decision')} from a colleague"
    disputed = {one.place.document for one in comparison.conflicts if one.place not in theirs_at}
    finished: dict[str, Literal[True]] = {name: True for name in comparison.finished if name not in disputed}
    return Step(
        "merge", summary, decisions, remarks, comparison.rules, agenda=comparison.agenda, finished=finished
    )


def _our_labels(ours: AdjudicationState, theirs: AdjudicationState) -> dict[str, str | None]:
    """What each of their labels is called here, after the changes that only one of us has made."""
    labels: dict[str, str | None] = {}
    for old, new in ours.ledger.config.label_changes:
        if (old, new) not in theirs.ledger.config.label_changes:
            labels = {old: new} | {label: new if now == old else now for label, now in labels.items()}
    imported = {*theirs.corpus.labels, *(old for old, _ in theirs.ledger.config.label_changes)}
    for label in theirs.corpus.labels:
        here = {_now_called(old, ours) for old in imported if _now_called(old, theirs) == label}
        if len(here := here & set(ours.corpus.labels)) == 1:
            labels[label] = here.pop()
    return labels


def _now_called(label: str | None, adjudication: AdjudicationState) -> str | None:
    for old, new in adjudication.ledger.config.label_changes:
        label = new if label == old else label
    return label
