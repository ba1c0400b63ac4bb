"""`nerdiag disagreements`."""

from collections.abc import Sequence

import click

from nerdiag.api.disagreements import DisagreementsOptions, run
from nerdiag.cli.console import with_progress
from nerdiag.cli.flags import paths_argument, with_options
from nerdiag.cli.output import Delivery, with_delivery


@click.command()
@paths_argument()
@with_options(DisagreementsOptions)
@with_delivery
def command(paths: Sequence[str], options: DisagreementsOptions, delivery: Delivery) -> None:
    """List and classify disagreements, and find the guideline's gaps."""
    delivery.emit(with_progress(run, paths, options))
