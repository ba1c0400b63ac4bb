"""`nerdiag feedback`."""

from collections.abc import Sequence
from pathlib import Path

import click

from nerdiag.cli.console import announce, progress_bar
from nerdiag.cli.flags import no_text_option, target_option
from nerdiag.cli.inputs import is_one_project, paths_argument, read_inputs, with_load_options
from nerdiag.cli.output import Delivery
from nerdiag.cli.projects import opened
from nerdiag.loading.options import LoadOptions


@click.command()
@paths_argument
@target_option("The folder for the sheets.")
@click.option(
    "--to", type=click.Choice(["html", "md", "xlsx", "json"]), default="html", help="The sheets' format."
)
@no_text_option
@with_load_options
def command(paths: Sequence[str], target: Path, to: str, no_text: bool, options: LoadOptions) -> None:
    """Write a sheet for each annotator: scores against gold, and their most costly habits."""
    from nerdiag.corpus.edits import for_comparison
    from nerdiag.project.state import AdjudicationState
    from nerdiag.reports.handouts import write_feedback

    delivery = Delivery()
    with progress_bar() as progress:
        if is_one_project(paths):
            with opened(Path(paths[0]), delivery, options) as project:
                adjudication = project.adjudication
        else:
            adjudication = AdjudicationState.of(
                delivery.prepare(for_comparison(read_inputs(paths, options, progress)))
            )
        written = write_feedback(
            adjudication,
            target,
            delivery.provenance(),
            suffix=f".{to}",
            leave_out_text=no_text,
            progress=progress,
        )
    announce(*written)
