"""The page of notes in an annotator's rework package."""

from nerdiag.core.messages import joined, user_value
from nerdiag.core.wording import count, quote
from nerdiag.project.outcomes.rework import Rework
from nerdiag.project.state import AdjudicationState
from nerdiag.reports.content.examples import NOTE_LENGTH, place_passage
from nerdiag.reports.model import Paragraph, Passages, Report, Section, lane_of


def rework_notes(adjudication: AdjudicationState, package: Rework) -> Report:
    """The page that lists the places which an annotator is asked to look at again."""
    passages = [
        place_passage(
            adjudication,
            task.place,
            [
                lane_of("You had", task.own),
                *([] if task.settled is None else [lane_of("Settled", task.settled)]),
            ],
            kind="rule" if task.rule else "flag",
            note=joined(
                " ",
                filter(None, [user_value("text", task.rule), task.note and quote(task.note, NOTE_LENGTH)]),
            ),
        )
        for task in package.tasks
    ]
    opening = (
        f"{count(len(passages), 'place')} in {count(len(package.corpus.documents), 'document')}. The "
        "settled spans are "
        "already filled in. Check them, and look for other places where the same rules apply."
    )
    section = Section(
        "places", "Places", [Paragraph(opening), Passages("Places", passages, browse=True, csv=True)]
    )
    return Report(f"Rework for {package.annotator}", [section], labels=adjudication.corpus.labels)
