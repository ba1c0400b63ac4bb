"""`nerdiag split`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from nerdiag.base.errors import InputError
from nerdiag.cli.console import progress_bar
from nerdiag.cli.flags import Json
from nerdiag.cli.inputs import read_inputs, with_load_options
from nerdiag.cli.output import Delivery
from nerdiag.loading.options import LoadOptions


@with_load_options
def command(
    paths: Annotated[list[str], typer.Argument(help="The dataset.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="The folder for train, dev and test.")],
    by: Annotated[
        Literal["document", "source", "time", "entity"],
        typer.Option(help="What stays together; entity keeps test's entities out of train."),
    ] = "document",
    shares: Annotated[str, typer.Option(help="Of train, dev and test.")] = "80,10,10",
    field: Annotated[str | None, typer.Option(help="The metadata field with the source or the date.")] = None,
    to: Annotated[str, typer.Option(help="The format to write.")] = "jsonl",
    seed: Annotated[int, typer.Option(min=0, help="Seed for the shuffle.")] = 0,
    as_json: Json = False,
    *,
    options: LoadOptions,
) -> None:
    """Divide a dataset into train, dev and test, without leaks and with the labels spread evenly."""
    from nerdiag.checks.dataset import Dataset
    from nerdiag.checks.inputs import main_layer
    from nerdiag.checks.preparing.splitting import propose_split, save_split
    from nerdiag.reports.content.splitting import split_report

    try:
        wanted = [float(share) for share in shares.split(",")]
    except ValueError as error:
        raise InputError(f"--shares takes three numbers, such as 80,10,10, not '{shares}'.") from error
    with progress_bar() as progress:
        corpus = read_inputs(paths, options, progress)
        split = propose_split(
            Dataset.of(corpus, main_layer(corpus)), by=by, shares=wanted, field=field, seed=seed
        )
    notices = [*corpus.notices, *save_split(split, output, to)]
    Delivery(as_json).emit(
        lambda: split_report(split), lambda: split.to_json() | {"notices": notices}, notices
    )
