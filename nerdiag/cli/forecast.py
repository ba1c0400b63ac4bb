"""`nerdiag forecast`."""

from collections.abc import Sequence

import click

from nerdiag.api.forecast import ForecastOptions, run
from nerdiag.cli.console import with_progress
from nerdiag.cli.flags import paths_argument, with_options
from nerdiag.cli.output import Delivery, with_delivery


@click.command()
@paths_argument("CSV or XLSX files with one result in each row.", "TABLE...")
@with_options(ForecastOptions)
@with_delivery
def command(paths: Sequence[str], options: ForecastOptions, delivery: Delivery) -> None:
    """Predict the rows whose target is empty, with intervals whose coverage is measured."""
    delivery.emit(with_progress(run, paths, options))
