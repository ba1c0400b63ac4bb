"""`nerdiag merge`."""

from collections.abc import Sequence

import click

from nerdiag.api.merge import MergeOptions, run
from nerdiag.cli.console import with_progress
from nerdiag.cli.flags import json_option, paths_argument, with_options
from nerdiag.cli.output import announce


@click.command()
@paths_argument()
@with_options(MergeOptions)
@json_option
def command(paths: Sequence[str], options: MergeOptions, as_json: bool) -> None:
    """Merge annotators into one gold layer, or export a project's gold."""
    announce(with_progress(run, paths, options), as_json)
