"""`nerdiag suspects`."""

from collections.abc import Sequence

import click

from nerdiag.api.suspects import SuspectsOptions, run
from nerdiag.cli.console import with_progress
from nerdiag.cli.flags import paths_argument, with_options
from nerdiag.cli.output import Delivery, list_option, with_delivery


@click.command()
@paths_argument()
@list_option
@with_options(SuspectsOptions)
@with_delivery
def command(paths: Sequence[str], as_list: bool, options: SuspectsOptions, delivery: Delivery) -> None:
    if as_list:
        delivery.allow_list()
    result = with_progress(run, paths, options)
    if as_list:
        delivery.emit_list(result, result.lines())
    else:
        delivery.emit(result)
