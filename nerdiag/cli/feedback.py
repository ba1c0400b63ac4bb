"""`nerdiag feedback`."""

from collections.abc import Sequence

import click

from nerdiag.api.feedback import FeedbackOptions, run
from nerdiag.cli.console import with_progress
from nerdiag.cli.flags import paths_argument, with_options
from nerdiag.cli.output import announce


@click.command()
@paths_argument()
@with_options(FeedbackOptions)
def command(paths: Sequence[str], options: FeedbackOptions) -> None:
    """Write a sheet for each annotator: scores against gold, and their most costly habits."""
    announce(with_progress(run, paths, options))
