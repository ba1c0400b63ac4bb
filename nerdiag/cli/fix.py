"""`nerdiag fix`."""

import os
from collections.abc import Sequence
from dataclasses import replace

import click

from nerdiag.api.fix import FixOptions, check_names, run
from nerdiag.cli.console import print_json, warn, with_progress
from nerdiag.cli.flags import json_option, paths_argument, with_options


@click.command()
@paths_argument("Files, folders, a zip or a project.", "[PATH]...")
@with_options(FixOptions)
@json_option
def command(paths: Sequence[str], options: FixOptions, as_json: bool) -> None:
    # In `--check A B`, the parser takes B for a path.
    more = [one for one in paths if options.check and one in check_names() and not os.path.lexists(one)]
    options = replace(options, check=(*options.check, *more))
    result = with_progress(run, [one for one in paths if one not in more], options)
    warn(result.notices)
    if as_json:
        print_json(result.to_json())
    else:
        click.echo("\n".join([*result.lines(), result.conclusion]))
