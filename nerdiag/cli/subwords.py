"""`nerdiag subwords`."""

from collections.abc import Sequence

import click

from nerdiag.api.subwords import SubwordsOptions, run
from nerdiag.cli.console import with_progress
from nerdiag.cli.flags import paths_argument, with_options
from nerdiag.cli.output import Delivery, with_delivery


@click.command()
@paths_argument("The dataset.")
@with_options(SubwordsOptions)
@with_delivery
def command(paths: Sequence[str], options: SubwordsOptions, delivery: Delivery) -> None:
    """Show the pieces and labels that a transformer gets, and count the entities that break."""
    delivery.emit(with_progress(run, paths, options))
