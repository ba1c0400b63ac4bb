"""`nerdiag evaluate`."""

from collections.abc import Sequence
from pathlib import Path

import click

from nerdiag.api.evaluate import EvaluateOptions, EvaluateResult, run, save_grounded
from nerdiag.cli.console import warn, with_progress
from nerdiag.cli.flags import TARGET, paths_argument, with_options
from nerdiag.cli.output import Delivery, enforce, with_delivery


@click.command()
@click.argument("gold", help="A file, folder, zip, project or manifest (.toml).")
@paths_argument("Each system's output. NAME=PATH names the system.", "[PRED]...")
@click.option(
    "--save-grounded",
    "grounded",
    type=TARGET,
    metavar="FILE",
    help="Write the grounded answers as JSONL layers.",
)
@with_options(EvaluateOptions)
@with_delivery
def command(
    paths: Sequence[str], gold: str, grounded: Path | None, options: EvaluateOptions, delivery: Delivery
) -> None:
    result = with_progress(run, (gold, *paths), options)
    if grounded:
        warn(save_grounded(result, grounded))
        click.echo(f"Wrote {grounded}", err=True)
    delivery.emit(result)
    if isinstance(result, EvaluateResult):
        lines = [f"{'passed' if gate.passed else 'failed'}: {gate.message}" for gate in result.gates]
        enforce(result.verdict, lines)
