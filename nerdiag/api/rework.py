"""The `rework` job: for each annotator, the documents that a rule or a flag touches."""

from dataclasses import dataclass
from pathlib import Path

from nerdiag.api.inputs import open_project
from nerdiag.api.jobs import cite
from nerdiag.api.options import Options, Source, option, output_option
from nerdiag.api.result import Written
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, silent


@dataclass(frozen=True, kw_only=True)
class ReworkOptions(Options):
    output: str = output_option("The folder for the packages.")
    to: str | None = option(None, "A format for all, instead of each annotator's own.", "FORMAT")
    notes: bool = option(False, "Send your note on each flagged place to every annotator who read it.")


def run(inputs: Source, options: ReworkOptions, progress: Progress = silent) -> Written:
    from nerdiag.reports.handouts import write_rework

    opened = open_project(inputs)
    state, cited = opened.adjudication(), cite("rework", opened, options, [opened])
    files, notices = write_rework(
        state, Path(options.output), cited.provenance, to=options.to, notes=options.notes, progress=progress
    )
    if not options.notes and any(each.flagged and each.note for each in state.ledger.remarks.values()):
        message = "Your notes on flagged places were left out. --notes sends them."
        notices.append(Notice("info", "notes-left-out", message))
    return Written.listing(cited, files, notices)
