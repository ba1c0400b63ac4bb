"""`nerdiag curve`."""

from collections.abc import Sequence

import click

from nerdiag.api.curve import CurveOptions, run
from nerdiag.cli.console import with_progress
from nerdiag.cli.flags import paths_argument, with_options
from nerdiag.cli.output import Delivery, with_delivery


@click.command()
@paths_argument()
@with_options(CurveOptions)
@with_delivery
def command(paths: Sequence[str], options: CurveOptions, delivery: Delivery) -> None:
    """Is more annotation worth it? The CPU tagger's learning curve, by label."""
    delivery.emit(with_progress(run, paths, options))
