"""Who decided what and when: the decisions in force, and every step that led there."""

import re

import pandas as pd

from nerdiag.core.plain import plain
from nerdiag.core.wording import count, quote
from nerdiag.project.outcomes.changes import list_changes
from nerdiag.project.project import ProjectFile
from nerdiag.reports.model import Column, Paragraph, Report, Section, Table
from nerdiag.reports.privacy.aliases import Aliases

_NAMED = re.compile(r"(?<=Accept ).+?(?= \([\d,]+ places?\)$|$)|(?<=Set the role of ).+(?= to \w+$)")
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


def decision_log(project: ProjectFile, aliases: Aliases | None = None) -> Report:
    history = project.history()
    adjudication, changes = (
        project.adjudication,
        list_changes(project.adjudication, cite=lambda words: quote(words, len(words))),
    )
    steps = pd.DataFrame(
        [
            (entry.number, entry.time, entry.author, entry.action, entry.summary, len(step.places))
            for entry, step in history
        ],
        columns=[column.key for column in _STEPS],
    )
    if aliases is not None:
        aliases.apply(adjudication.corpus)
        # Someone whom a reload has since removed is still in the log.
        decisions = (made for _, step in history for made in step.decisions.values() if made)
        earlier = [name for made in decisions for name in made.inputs]
        earlier += [name for _, step in history if step.config for name in step.config.roles]
        aliases.add(name for name in earlier if name not in adjudication.corpus.names())
        aliases.add(filter(None, [*steps["author"], *changes["author"]]))
        steps, changes = _renamed(steps, "description", aliases), _renamed(changes, "reason", aliases)
    summary = (
        f"{count(len(steps), 'step')} led to {count(len(adjudication.ledger.decisions), 'decision')} and "
        f"{count(len(adjudication.ledger.rules), 'rule')}. {len(adjudication.open_sites):,} of "
        f"{count(len(adjudication.status), 'site')} are open."
    )
    sections = [
        Section("steps", "Steps", [Paragraph(summary), Table("Steps", _readable(steps), _STEPS)]),
        Section(
            "decisions",
            "Decisions in force",
            [Table("Decisions", _readable(changes), _DECISIONS, csv=True)],
            in_summary=False,
        ),
    ]
    data = {"steps": plain(steps), "decisions": plain(changes), "notices": []}
    return Report("Decision log", sections, data=data, labels=adjudication.corpus.labels)


def _renamed(table: pd.DataFrame, key: str, aliases: Aliases) -> pd.DataFrame:
    """The stored sentences name a layer in two places only, where even `A` or `1` is a name."""
    sentences = [_NAMED.sub(lambda found: aliases[found[0]], sentence) for sentence in table[key]]
    return table.assign(**{key: sentences}, author=[aliases[name] for name in table["author"]])


def _readable(table: pd.DataFrame) -> pd.DataFrame:
    """Times without the ISO punctuation; the heading says UTC."""
    return table.assign(time=[time.removesuffix("+00:00").replace("T", " ") for time in table["time"]])
