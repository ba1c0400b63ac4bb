"""The report of scores on entities grounded in images."""

from collections.abc import Iterable

from nerdiag.analyses.evaluation.grounded.analysis import GROUNDING, SEARCH
from nerdiag.analyses.evaluation.grounded.matching import SUBTASKS
from nerdiag.analyses.evaluation.tuples.result import TaskEvaluation
from nerdiag.core.messages import Message, named
from nerdiag.core.plain import plain
from nerdiag.core.wording import count, listing
from nerdiag.reports.content.tuples import (
    errors_section,
    f1_chart,
    score_table,
    summary_section,
    task_report,
    types_section,
)
from nerdiag.reports.model import Block, Column, Figure, Figures, Report, Section

_GROUNDING = (
    "A system that never gives a box is right about the region of every ungroundable entity. A wrong "
    "prediction counts as groundable if it has a box."
)
_MISTAKES = "Each is named after the first thing that is wrong: the span, then the type, then the region."
_SEARCH = (
    "A system chooses when to search, so these are different posts. The gap is not the effect of searching."
)


def grounded_report(result: TaskEvaluation, dataset: str = "") -> Report:
    """The report of scores on entities grounded in images."""
    return task_report(result, "Grounded entity scores", dataset, grounded_sections(result))


def grounded_sections(result: TaskEvaluation) -> list[Section]:
    """That report's sections, which the app shows too."""
    threshold = "of at least 0.5" if result.settings["iou_inclusive"] else "above 0.5"
    rule = f"A box is right with an IoU {threshold} against any one gold box."
    rule += f" Types are {result.settings['types']}." if result.settings["types"] else ""
    split = result.groups[result.groups["group"].isin(GROUNDING)]
    blocks: list[Block] = [
        score_table(
            result, "Groundable and ungroundable", split, Column("group", "Entities"), note=_GROUNDING
        ),
        f1_chart("GMNER F1", split[split["subtask"] == "gmner"], "system", "group"),
    ]
    return [
        summary_section(result, {name: needs.compares for name, needs in SUBTASKS.items()}, rule),
        Section("grounding", "In the image or not", blocks),
        *_search(result),
        types_section(result),
        errors_section(result, _MISTAKES),
    ]


def _search(result: TaskEvaluation) -> Iterable[Section]:
    split = result.groups[result.groups["group"].isin(SEARCH)]
    if len(split):
        ratios = [
            Figure(
                named(row["system"]),
                row["search_ratio"],
                format="percent",
                note=f"searched, of {count(row['responses'], 'post')}",
            )
            for row in plain(result.systems)
            if row["responses"]
        ]
        shares = listing([Message("{} {:.1%}", ratio.name, ratio.value) for ratio in ratios], 12)
        note = Message("Search ratio: {}. {}", shares, _SEARCH)
        table = score_table(result, "With and without search", split, Column("group", "Posts"), note=note)
        yield Section("search", "Search", [Figures(ratios), table])
