"""`nerdiag rework`."""

from pathlib import Path

import click

from nerdiag.cli.console import announce, progress_bar
from nerdiag.cli.flags import target_option
from nerdiag.cli.output import Delivery
from nerdiag.cli.projects import opened, project_argument


@click.command()
@project_argument
@target_option("The folder for the packages.")
@click.option("--to", metavar="FORMAT", help="A format for all, instead of each annotator's own.")
@click.option(
    "--notes", is_flag=True, help="Send your note on each flagged place to every annotator who read it."
)
def command(path: Path, target: Path, to: str | None, notes: bool) -> None:
    """Write for each annotator the documents that a rule or flag touches, with the settled spans in."""
    from nerdiag.reports.handouts import write_rework

    delivery = Delivery()
    with opened(path, delivery) as project, progress_bar() as progress:
        written = write_rework(
            project.adjudication, target, delivery.provenance(), to=to, notes=notes, progress=progress
        )
        has_notes = any(mark.flagged and mark.note for mark in project.adjudication.ledger.remarks.values())
    announce(*written)
    if has_notes and not notes:
        click.echo("Your notes on flagged places were left out. --notes sends them.", err=True)
