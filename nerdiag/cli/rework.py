"""`nerdiag rework`."""

import click

from nerdiag.api.rework import ReworkOptions, run
from nerdiag.cli.console import with_progress
from nerdiag.cli.flags import project_argument, with_options
from nerdiag.cli.output import announce


@click.command()
@project_argument
@with_options(ReworkOptions)
def command(path: str, options: ReworkOptions) -> None:
    """Write for each annotator the documents that a rule or flag touches, with the settled spans in."""
    announce(with_progress(run, path, options))
