"""`nerdiag split`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, get_args

import click

from nerdiag.cli.console import progress_bar
from nerdiag.cli.flags import json_option, seed_option, target_option
from nerdiag.cli.inputs import read_inputs, with_load_options
from nerdiag.cli.output import Delivery
from nerdiag.core.errors import InputError
from nerdiag.loading.options import LoadOptions

Unit = Literal["document", "source", "time", "entity"]


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...", help="The dataset.")
@target_option("The folder for train, dev and test.")
@click.option(
    "--by",
    type=click.Choice(get_args(Unit)),
    default="document",
    help="What stays together; entity keeps test's entities out of train.",
)
@click.option("--shares", default="80,10,10", metavar="A,B,C", help="Of train, dev and test.")
@click.option("--field", metavar="KEY", help="The metadata field with the source or the date.")
@click.option("--to", default="jsonl", metavar="FORMAT", help="The format to write.")
@seed_option("the shuffle")
@json_option
@with_load_options
def command(
    paths: Sequence[str],
    target: Path,
    by: Unit,
    shares: str,
    field: str | None,
    to: str,
    seed: int,
    as_json: bool,
    options: LoadOptions,
) -> None:
    """Divide a dataset into train, dev and test, without leaks and with the labels spread evenly."""
    from nerdiag.analyses.audit.dataset import Dataset
    from nerdiag.analyses.audit.inputs import main_layer
    from nerdiag.analyses.audit.split import propose_split, save_split
    from nerdiag.reports.content.split import split_report

    try:
        wanted = [float(share) for share in shares.split(",")]
    except ValueError as error:
        raise InputError(f"--shares takes three numbers, such as 80,10,10, not '{shares}'.") from error
    with progress_bar() as progress:
        corpus = read_inputs(paths, options, progress)
        split = propose_split(
            Dataset.of(corpus, main_layer(corpus)), by=by, shares=wanted, field=field, seed=seed
        )
    notices = [*corpus.notices, *save_split(split, target, to)]
    Delivery(as_json).emit(
        lambda: split_report(split), lambda: split.to_json() | {"notices": notices}, notices
    )
