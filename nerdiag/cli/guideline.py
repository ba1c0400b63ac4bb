"""`nerdiag guideline`."""

import click

from nerdiag.api.guideline import GuidelineOptions, run
from nerdiag.cli.console import with_progress
from nerdiag.cli.flags import project_argument, with_options
from nerdiag.cli.output import Delivery, with_delivery


@click.command()
@project_argument
@with_options(GuidelineOptions)
@with_delivery
def command(path: str, options: GuidelineOptions, delivery: Delivery) -> None:
    """An addendum to the guideline: a project's rules with examples, and the open questions."""
    delivery.emit(with_progress(run, path, options))
