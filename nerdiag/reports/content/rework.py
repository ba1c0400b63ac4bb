"""The page of notes in an annotator's rework package."""

from nerdiag.core.messages import Message, joined, user_value
from nerdiag.core.wording import count, quote
from nerdiag.project.outcomes.rework import Rework, ReworkItem
from nerdiag.project.state import AdjudicationState
from nerdiag.project.values.actions import describe_value
from nerdiag.reports.content.examples import NOTE_LENGTH, owner_lanes, place_passage
from nerdiag.reports.model import Paragraph, Passage, Passages, Report, Section, lane_of


def rework_notes(adjudication: AdjudicationState, package: Rework) -> Report:
    """The page that lists every change to an annotator's work, and the flagged places."""
    passages = [_passage(adjudication, task) for task in package.tasks]
    opening = (
        f"{count(len(passages), 'place')} in {count(len(package.corpus.documents), 'document')}. The "
        "settled spans and values are "
        "already filled in. Check them, and look for other places where the same rules apply."
    )
    section = Section(
        "places", "Places", [Paragraph(opening), Passages("Places", passages, browse=True, csv=True)]
    )
    return Report(f"Rework for {package.annotator}", [section], labels=adjudication.corpus.labels)


def _passage(adjudication: AdjudicationState, task: ReworkItem) -> Passage:
    place = task.place
    lanes = [
        lane_of("You had", task.own),
        *([] if task.settled is None else [lane_of("Settled", task.settled)]),
    ]
    said = [user_value("text", task.rule), task.note and quote(task.note, NOTE_LENGTH)]
    if task.values:
        lanes = owner_lanes(place)
        values = zip(("You had {}.", "Settled as {}."), task.values, strict=False)
        said = [*(Message(words, describe_value(place.attribute, value)) for words, value in values), *said]
    kind = "rule" if task.rule else "flag" if task.note else "decision"
    return place_passage(adjudication, place, lanes, kind=kind, note=joined(" ", filter(None, said)))
