"""The `log` job: every step of a project, and the decisions in force."""

from dataclasses import dataclass

from nerdiag.api.inputs import Opened, project_path
from nerdiag.api.jobs import cite
from nerdiag.api.options import Options, Source
from nerdiag.api.result import Reported
from nerdiag.core.progress import Progress, silent


@dataclass(frozen=True, kw_only=True)
class LogOptions(Options):
    """It has none."""


def run(inputs: Source, options: LogOptions, progress: Progress = silent) -> Reported:
    from nerdiag.project.project import ProjectFile
    from nerdiag.reports.content.decision_log import decision_log

    with ProjectFile.open(project_path(inputs), read_only=True, progress=progress) as project:
        opened = Opened.of_project(project)
        return Reported(decision_log(project), cite("log", opened, options, [opened]))
