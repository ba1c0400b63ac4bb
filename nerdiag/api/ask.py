"""The `ask` job: a project's flagged sites as one web page, for a second opinion."""

from dataclasses import dataclass
from pathlib import Path

from nerdiag.api.inputs import Opened, project_path
from nerdiag.api.jobs import cite
from nerdiag.api.options import Options, Source, option, output_option
from nerdiag.api.result import Written
from nerdiag.core.progress import Progress, silent


@dataclass(frozen=True, kw_only=True)
class AskOptions(Options):
    output: str = output_option("The .html file to write.")
    notes: bool = option(False, "Show your note on each flagged place.")
    message: str | None = option(None, "A few words for the top of the page.", "TEXT")


def run(inputs: Source, options: AskOptions, progress: Progress = silent) -> Written:
    from nerdiag.project.project import ProjectFile
    from nerdiag.reports.question_page import write_question_page

    with ProjectFile.open(project_path(inputs), read_only=True, progress=progress) as project:
        opened, path = Opened.of_project(project), Path(options.output)
        page = write_question_page(project, path, notes=options.notes, message=options.message or "")
    return Written(
        None, cite("ask", opened, options, [opened]), (path,), "\n".join(page.sentences), page.counts, ()
    )
