"""`nerdiag rework`."""

from pathlib import Path
from typing import Annotated

import typer

from nerdiag.cli.console import announce, progress_bar
from nerdiag.cli.output import Delivery
from nerdiag.cli.projects import ProjectPath, opened


def command(
    path: ProjectPath,
    output: Annotated[Path, typer.Option("-o", "--output", help="The folder for the packages.")],
    to: Annotated[str | None, typer.Option(help="A format for all, instead of each annotator's own.")] = None,
) -> None:
    """Write for each annotator the documents that a rule or flag touches, with the settled spans in."""
    from nerdiag.reports.handouts import write_rework

    delivery = Delivery()
    with opened(path, delivery) as project, progress_bar() as progress:
        written = write_rework(project.bench, output, delivery.provenance(), to=to, progress=progress)
    announce(*written)
