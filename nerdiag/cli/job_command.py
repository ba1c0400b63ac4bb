"""A command that only runs its job and delivers the result."""

from collections.abc import Sequence
from typing import Any

import click

from nerdiag.api.jobs import job
from nerdiag.api.result import Written
from nerdiag.cli.console import print_json, warn, with_progress
from nerdiag.cli.flags import Decorator, paths_argument, with_options
from nerdiag.cli.output import Delivery, with_delivery


def job_command(
    name: str, argument: Decorator | None = None, output: Decorator | None = with_delivery
) -> click.Command:
    """`argument` declares the paths. `output` adds the flags for reports, or `--json` alone, or none."""

    def run(
        paths: Sequence[str], options: Any, delivery: Delivery | None = None, as_json: bool = False
    ) -> None:
        result = with_progress(job(name).run, paths, options)
        if isinstance(result, Written):
            _announce(result, as_json)
        else:
            (delivery or Delivery(as_json)).emit(result)

    command = with_options(job(name).options)(output(run) if output else run)
    return click.command()((argument or paths_argument())(command))


def _announce(result: Written, as_json: bool) -> None:
    """Say what a job wrote."""
    warn(result.notices)
    if as_json:
        print_json(result.to_json())
    elif result.conclusion:
        click.echo(result.conclusion)
