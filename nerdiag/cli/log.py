"""`nerdiag log`."""

from pathlib import Path

import click

from nerdiag.cli.output import Delivery, with_delivery
from nerdiag.cli.projects import opened, project_argument


@click.command()
@project_argument
@with_delivery
def command(path: Path, delivery: Delivery) -> None:
    """A project's decision log: every step, and the decisions in force."""
    from nerdiag.reports.content.decision_log import decision_log

    with opened(path, delivery) as project:
        report = decision_log(project)
    delivery.emit(lambda: report, lambda: report.data)
