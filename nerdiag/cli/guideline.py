"""`nerdiag guideline`."""

from pathlib import Path

import click

from nerdiag.cli.console import progress_bar
from nerdiag.cli.output import Delivery, with_delivery
from nerdiag.cli.projects import opened, project_argument


@click.command()
@project_argument
@click.option("--notes", is_flag=True, help="Show your notes on flagged places to all who get the addendum.")
@with_delivery
def command(path: Path, notes: bool, delivery: Delivery) -> None:
    """An addendum to the guideline: a project's rules with examples, and the open questions."""
    from nerdiag.analyses.disagreements.analysis import disagreements
    from nerdiag.reports.content.guideline import guideline_report

    with opened(path, delivery) as project, progress_bar() as progress:
        report = guideline_report(
            project.adjudication, disagreements(project.adjudication.corpus, progress=progress), notes=notes
        )
    delivery.emit(lambda: report, lambda: report.data)
