"""Who decided what and when: the decisions in force, and every step that led there."""

from collections.abc import Mapping
from datetime import datetime

import pandas as pd

from nerdiag.core.messages import Message, free_text, message_frame, user_value
from nerdiag.core.plain import plain
from nerdiag.core.wording import count, quote
from nerdiag.corpus.attributes import Attribute
from nerdiag.project.ledger import REDO, UNDO
from nerdiag.project.opinion_wording import describe_answer
from nerdiag.project.outcomes.changes import list_changes, reason_of
from nerdiag.project.project import ProjectFile
from nerdiag.project.records import Step
from nerdiag.project.state import AdjudicationState
from nerdiag.project.values.owners import Owners
from nerdiag.reports.model import Column, Paragraph, Report, Section, Table
from nerdiag.reports.subjects import Subjects

# The stored summary of such a step may quote a document, but names nobody.
_IMPERSONAL_ACTIONS = ("decide", "edit")
_WHEN = (Column("time", "Time (UTC)"), Column("author", "By", holds="annotator"))
_STEPS = (
    Column("number", "Step", "integer"),
    *_WHEN,
    Column("action", "Action"),
    Column("description", "What"),
    Column("places", "Places", "count"),
)
_DECISIONS = (
    Column("document", "Document", holds="document"),
    Column("start", "Start", "integer"),
    Column("end", "End", "integer"),
    Column("change", "Change"),
    Column("before", "Given"),
    Column("after", "Decided"),
    Column("basis", "Basis"),
    Column("reason", "Reason"),
    *_WHEN,
)
_OPINIONS = (
    *_DECISIONS[:3],
    Column("text", "Text", holds="text"),
    Column("answer", "Answer"),
    Column("comment", "Comment"),
    Column("changed", "Changed since"),
    *_WHEN,
)


def decision_log(project: ProjectFile) -> Report:
    """The report of every step in a project, and of the decisions in force."""
    history = project.history()
    adjudication = project.adjudication
    changes = list_changes(adjudication, cite=lambda words: quote(words, len(words)))
    rows, summaries = [], dict[str, str]()
    for entry, step in history:
        summary = summaries[entry.summary] = _summary(step, entry.summary, summaries)
        rows.append((entry.number, entry.time, entry.author, entry.action, summary, len(step.places)))
    steps = message_frame(rows, [column.key for column in _STEPS], "description")
    # Someone whom a reload has since removed is still in the log.
    decisions = (made for _, step in history for made in step.decisions.values() if made)
    earlier = [name for made in decisions for name in (*made.inputs, *made.value_inputs)]
    earlier += [name for _, step in history if step.config for name in step.config.roles]
    gone = [name for name in dict.fromkeys(earlier) if name not in adjudication.corpus.names()]
    remarks = (remark for _, step in history for remark in step.remarks.values() if remark)
    gone += dict.fromkeys(opinion.author for remark in remarks for opinion in remark.opinions)
    people = Subjects(people=tuple(filter(None, [*gone, *steps["author"], *changes["author"]])))
    summary = (
        f"{count(len(steps), 'step')} led to {count(len(adjudication.ledger.decisions), 'decision')} and "
        f"{count(len(adjudication.ledger.rules), 'rule')}. {len(adjudication.open_sites):,} of "
        f"{count(len(adjudication.status), 'site')} are open."
    )
    if disputes := adjudication.inputs.values.sites:
        waiting = len(Owners(adjudication).open_sites())
        summary += f" So are {waiting:,} of {count(len(disputes), 'dispute')} about attributes."
    sections = [
        Section("steps", "Steps", [Paragraph(summary), Table("Steps", _readable(steps), _STEPS)]),
        Section(
            "decisions",
            "Decisions in force",
            [Table("Decisions", _readable(changes), _DECISIONS, csv=True)],
            in_summary=False,
        ),
    ]
    if len(opinions := _opinions(adjudication)):
        shown = _readable(opinions).assign(changed=["yes" if one else "" for one in opinions["changed"]])
        table = Table("Second opinions", shown, _OPINIONS)
        sections.append(Section("opinions", "Second opinions", [table], in_summary=False))
    data = {"steps": plain(steps), "decisions": plain(changes), "opinions": plain(opinions), "notices": []}
    return Report(
        "Decision log",
        sections,
        data=data,
        labels=adjudication.corpus.labels,
        subjects=Subjects.of(adjudication.corpus) + people,
    )


def _opinions(adjudication: AdjudicationState) -> pd.DataFrame:
    inputs, remarks, rows = adjudication.inputs, adjudication.ledger.remarks, []
    for place in sorted(remarks, key=lambda place: (inputs.doc(place.document), place)):
        text, (start, end) = inputs.text(place.document), (place.start, place.end)
        for one in remarks[place].opinions:
            answer = describe_answer(one, place, text)
            if place.attribute:
                answer = Message("{}: {}", Attribute(place.attribute).cited, answer)
            comment = one.comment and free_text(one.comment)
            time = datetime.fromisoformat(one.time).isoformat(timespec="seconds") if one.time else ""
            rows.append(
                (place.document, start, end, text[start:end], answer, comment, one.changed, time, one.author)
            )
    return message_frame(rows, [column.key for column in _OPINIONS], "answer", "comment")


def _summary(step: Step, stored: str, earlier: Mapping[str, str]) -> str:
    """A step's stored summary as a message: worded again where the step tells how, or else hidden whole."""
    if step.action in _IMPERSONAL_ACTIONS:
        return user_value("text", stored)
    verb = step.action.capitalize()
    if (target := earlier.get(stored.removeprefix(f"{verb}: "))) and step.action in (UNDO, REDO):
        return Message("{}: {}", verb, target)
    if made := next(filter(None, step.decisions.values()), None):
        rebuilt = Message("{} ({})", reason_of(made, step.rules), count(len(step.decisions), "place"))
        if rebuilt == stored:
            return rebuilt
    return Message(stored) if step.action in ("reopen", "mark", "fix", "sample") else free_text(stored)


def _readable(table: pd.DataFrame) -> pd.DataFrame:
    """Times without the ISO punctuation; the heading says UTC."""
    return table.assign(time=[time.removesuffix("+00:00").replace("T", " ") for time in table["time"]])
