"""`nerdiag forecast`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from nerdiag.analyses.forecasting.scores.predictors.registry import DEFAULT, METHODS
from nerdiag.cli.console import progress_bar
from nerdiag.cli.flags import SOURCE, WholeNumber, comma_separated, seed_option
from nerdiag.cli.output import Delivery, with_delivery
from nerdiag.core.errors import InputError


@click.command()
@click.argument(
    "tables",
    nargs=-1,
    required=True,
    type=SOURCE,
    metavar="TABLE...",
    help="CSV or XLSX files with one result in each row.",
)
@click.option("--target", metavar="COLUMN", help="The score to predict.")
@click.option("--features", metavar="A,B", help="The columns to predict it from.")
@click.option(
    "--new", multiple=True, metavar="COLUMN=NAME", help="Also predict every cell of a new system or dataset."
)
@click.option("--complete", is_flag=True, help="Also predict the cells that only some systems have.")
@click.option(
    "--audit",
    multiple=True,
    metavar="NAME=FILE",
    help="A dataset's audit as JSON. Give one for each dataset.",
)
@click.option("--method", default=DEFAULT, metavar="NAME", help=f"One of {', '.join([DEFAULT, *METHODS])}.")
@click.option(
    "--compare", default="", show_default=False, metavar="A,B", help="More methods to validate, or all."
)
@click.option("--hold-out", metavar="A,B", help="Validate by holding out these columns, or cells.")
@click.option("--level", default=0.95, help="The coverage that the intervals aim at.")
@click.option(
    "--intervals",
    type=click.Choice(["conformal", "bootstrap"]),
    default="conformal",
    help="Bootstrap intervals are usually too narrow.",
)
@click.option("--bootstrap", type=WholeNumber(0), default=50, help="Refits behind a bootstrap interval.")
@seed_option()
@click.option("--encoding", metavar="NAME", help="The tables' encoding, if it is misread.")
@with_delivery
def command(
    tables: Sequence[Path],
    target: str | None,
    features: str | None,
    new: Sequence[str],
    complete: bool,
    audit: Sequence[str],
    method: str,
    compare: str,
    hold_out: str | None,
    level: float,
    intervals: str,
    bootstrap: int,
    seed: int,
    encoding: str | None,
    delivery: Delivery,
) -> None:
    """Predict the rows whose target is empty, with intervals whose coverage is measured."""
    from nerdiag.analyses.forecasting.scores.analysis import forecast
    from nerdiag.analyses.forecasting.scores.audits import read_audit
    from nerdiag.analyses.forecasting.scores.table import read_tables
    from nerdiag.reports.content.forecast import forecast_report

    table = read_tables(tables, encoding)
    paths = _pairs([entry if "=" in entry else f"{Path(entry).stem}={entry}" for entry in audit])
    audits = {name: read_audit(path) for name, path in paths.items()}
    delivery.cite([*table.origins, *(origin for _, origin in audits.values())])
    with progress_bar() as progress:
        result = forecast(
            table.frame,
            target=target,
            features=None if features is None else comma_separated([features]),
            new=_pairs(new),
            complete=complete,
            audits={name: data for name, (data, _) in audits.items()},
            method=method,
            compare=list(METHODS) if compare == "all" else comma_separated([compare]),
            hold_out=None if hold_out is None else [] if hold_out == "cells" else comma_separated([hold_out]),
            level=level,
            bootstrap=bootstrap if intervals == "bootstrap" else 0,
            seed=seed,
            progress=progress,
        )
    result = replace(result, notices=table.notices + result.notices)
    delivery.emit(lambda: forecast_report(result), result.to_json, result.notices, {"seed": seed})


def _pairs(entries: Sequence[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for entry in entries:
        key, _, value = entry.partition("=")
        if not key or not value:
            raise InputError(f"Cannot read {entry!r}. Write it like system=ours.", code="usage")
        if key in pairs:
            raise InputError(f"{key} is given twice. Give it once.", code="usage")
        pairs[key] = value
    return pairs
