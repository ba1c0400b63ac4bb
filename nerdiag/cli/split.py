"""`nerdiag split`."""

from collections.abc import Sequence

import click

from nerdiag.api.split import SplitOptions, run
from nerdiag.cli.console import with_progress
from nerdiag.cli.flags import json_option, paths_argument, with_options
from nerdiag.cli.output import Delivery


@click.command()
@paths_argument("The dataset.")
@with_options(SplitOptions)
@json_option
def command(paths: Sequence[str], options: SplitOptions, as_json: bool) -> None:
    """Divide a dataset into train, dev and test, without leaks and with the labels spread evenly."""
    Delivery(as_json).emit(with_progress(run, paths, options))
