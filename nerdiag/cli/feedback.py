"""`nerdiag feedback`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from nerdiag.cli.console import announce, progress_bar
from nerdiag.cli.inputs import Paths, is_project, read_inputs, with_load_options
from nerdiag.cli.output import Delivery
from nerdiag.cli.projects import opened
from nerdiag.loading.options import LoadOptions


@with_load_options
def command(
    paths: Paths,
    output: Annotated[Path, typer.Option("-o", "--output", help="The folder for the sheets.")],
    to: Annotated[Literal["html", "md", "xlsx", "json"], typer.Option(help="The sheets' format.")] = "html",
    no_text: Annotated[bool, typer.Option("--no-text", help="Leave out the documents' words.")] = False,
    *,
    options: LoadOptions,
) -> None:
    """Write a sheet for each annotator: scores against gold, and their most costly habits."""
    from nerdiag.adjudication.workbench import Workbench
    from nerdiag.reports.handouts import write_feedback

    delivery = Delivery()
    with progress_bar() as progress:
        if is_project(paths):
            with opened(Path(paths[0]), delivery, options) as project:
                bench = project.bench
        else:
            bench = Workbench.of(delivery.prepare(read_inputs(paths, options, progress)))
        written = write_feedback(
            bench, output, delivery.provenance(), suffix=f".{to}", leave_out_text=no_text, progress=progress
        )
    announce(*written)
