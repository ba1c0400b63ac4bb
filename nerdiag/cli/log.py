"""`nerdiag log`."""

import click

from nerdiag.api.log import LogOptions, run
from nerdiag.cli.console import with_progress
from nerdiag.cli.flags import project_argument, with_options
from nerdiag.cli.output import Delivery, with_delivery


@click.command()
@project_argument
@with_options(LogOptions)
@with_delivery
def command(path: str, options: LogOptions, delivery: Delivery) -> None:
    """A project's decision log: every step, and the decisions in force."""
    delivery.emit(with_progress(run, path, options))
