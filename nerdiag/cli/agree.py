"""`nerdiag agree`."""

from collections.abc import Sequence
from dataclasses import replace

import click

from nerdiag.api.agree import AgreeOptions, run
from nerdiag.cli.console import with_progress
from nerdiag.cli.flags import paths_argument, with_options
from nerdiag.cli.output import Delivery, enforce, with_delivery
from nerdiag.core.errors import InputError


@click.command()
@paths_argument()
@with_options(AgreeOptions)
@with_delivery
def command(paths: Sequence[str], options: AgreeOptions, delivery: Delivery) -> None:
    result = with_progress(run, paths, options)
    if result.problem:
        # A script still gets its object, with every measure null and the reason beside it.
        if delivery.as_json:
            replace(delivery, report_path=None).emit(result)
        raise InputError(result.problem.message, code=result.problem.code)
    delivery.emit(result)
    enforce(
        result.verdict, [f"{'passed' if gate.passed else 'failed'}: {gate.message}" for gate in result.gates]
    )
