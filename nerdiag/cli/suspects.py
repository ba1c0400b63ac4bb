"""`nerdiag suspects`."""

from collections.abc import Sequence

import click

from nerdiag.api.suspects import SuspectsOptions, run
from nerdiag.cli.console import with_progress
from nerdiag.cli.flags import paths_argument, with_options
from nerdiag.cli.output import Delivery, with_delivery


@click.command()
@paths_argument()
@with_options(SuspectsOptions)
@with_delivery
def command(paths: Sequence[str], options: SuspectsOptions, delivery: Delivery) -> None:
    """Rank likely label errors, each with a fix and a reason."""
    delivery.emit(with_progress(run, paths, options))
