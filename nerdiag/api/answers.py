"""The `answers` job: second opinions, taken into a project as one step."""

import os
from dataclasses import dataclass
from pathlib import Path

from nerdiag.api.inputs import Opened, project_path
from nerdiag.api.jobs import cite
from nerdiag.api.options import Options, Source, as_sources
from nerdiag.api.result import Written
from nerdiag.core.errors import InputError
from nerdiag.core.progress import Progress, silent


@dataclass(frozen=True, kw_only=True)
class AnswersOptions(Options):
    """It has none."""


def run(inputs: Source, options: AnswersOptions, progress: Progress = silent) -> Written:
    """`inputs` are the project, and then the files of answers."""
    from nerdiag.project.opinions.answers_file import read_answers
    from nerdiag.project.opinions.taking import take_answers
    from nerdiag.project.project import ProjectFile

    given, *files = as_sources(inputs)
    if not files:
        raise InputError("Give the project, and then the files of answers.", code="bad-option")
    with ProjectFile.open(path := project_path(given), progress=progress) as project:
        taken = take_answers(project, [read_answers(Path(os.fspath(file))) for file in files])
        if taken.step:
            project.commit(taken.step)
        cited = cite("answers", inputs, options, [Opened.of_project(project)])
    counts = {"answers": taken.counts, "messages": taken.sentences}
    return Written(None, cited, (path,) if taken.step else (), "\n".join(taken.sentences), counts, ())
