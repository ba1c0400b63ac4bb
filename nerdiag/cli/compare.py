"""`nerdiag compare`."""

from collections.abc import Sequence

import click

from nerdiag.api.compare import CompareOptions, run
from nerdiag.cli.console import with_progress
from nerdiag.cli.flags import paths_argument, with_options
from nerdiag.cli.output import Delivery, with_delivery


@click.command()
@paths_argument("One folder, file, zip or project for each round.", "[BEFORE AFTER]")
@with_options(CompareOptions)
@with_delivery
def command(paths: Sequence[str], options: CompareOptions, delivery: Delivery) -> None:
    """Test whether agreement changed between two rounds."""
    delivery.emit(with_progress(run, paths, options))
