"""`nerdiag convert`."""

from collections.abc import Sequence

import click

from nerdiag.api.convert import ConvertOptions, run
from nerdiag.cli.console import with_progress
from nerdiag.cli.flags import json_option, paths_argument, with_options
from nerdiag.cli.output import announce


@click.command()
@paths_argument()
@with_options(ConvertOptions)
@json_option
def command(paths: Sequence[str], options: ConvertOptions, as_json: bool) -> None:
    """Convert annotations to another format, or to a project."""
    announce(with_progress(run, paths, options), as_json)
