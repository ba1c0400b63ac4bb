"""The `feedback` job: a sheet for each annotator, with their scores against gold and their costly habits."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from nerdiag.api.inputs import is_one_project, open_inputs, open_project
from nerdiag.api.jobs import cite
from nerdiag.api.options import InputOptions, Source, as_sources, option, output_option
from nerdiag.api.result import Written
from nerdiag.core.progress import Progress, silent


@dataclass(frozen=True, kw_only=True)
class FeedbackOptions(InputOptions):
    output: str = output_option("The folder for the sheets.")
    to: Literal["html", "md", "xlsx", "json"] = option("html", "The sheets' format.")
    no_text: bool = option(False, "Leave out the documents' words.")


def run(inputs: Source, options: FeedbackOptions, progress: Progress = silent) -> Written:
    from nerdiag.reports.handouts import write_feedback

    is_project = is_one_project(as_sources(inputs))
    opened = open_project(inputs, options) if is_project else open_inputs(inputs, options, progress)
    cited = cite("feedback", opened, options, [opened])
    files, notices = write_feedback(
        opened.adjudication(),
        Path(options.output),
        cited.provenance,
        suffix=f".{options.to}",
        leave_out_text=options.no_text,
        progress=progress,
    )
    return Written.listing(cited, files, notices)
