"""The `guideline` job: an addendum with a project's rules, their examples and the open questions."""

from dataclasses import dataclass

from nerdiag.api.disagreements import measured
from nerdiag.api.inputs import open_project
from nerdiag.api.jobs import cite
from nerdiag.api.options import Options, Source, option
from nerdiag.api.result import Reported
from nerdiag.core.progress import Progress, silent


@dataclass(frozen=True, kw_only=True)
class GuidelineOptions(Options):
    notes: bool = option(False, "Show your notes on flagged places to all who get the addendum.")


def run(inputs: Source, options: GuidelineOptions, progress: Progress = silent) -> Reported:
    from nerdiag.reports.content.guideline import guideline_report

    opened = open_project(inputs)
    report = guideline_report(opened.adjudication(), measured(opened, progress), notes=options.notes)
    return Reported(report, cite("guideline", opened, options, [opened]))
