"""`nerdiag forecast`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from nerdiag.base.errors import InputError
from nerdiag.cli.console import progress_bar
from nerdiag.cli.flags import Seed, comma_separated
from nerdiag.cli.output import Delivery, with_delivery
from nerdiag.forecasting.scores.predictors.registry import DEFAULT, METHODS


@with_delivery
def command(
    tables: Annotated[list[Path], typer.Argument(help="CSV or XLSX files with one result in each row.")],
    *,
    target: Annotated[str | None, typer.Option(metavar="COLUMN", help="The score to predict.")] = None,
    features: Annotated[
        str | None, typer.Option(metavar="A,B", help="The columns to predict it from.")
    ] = None,
    new: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=NAME", help="Also predict every cell of a new system or dataset."),
    ] = None,
    complete: Annotated[
        bool, typer.Option("--complete", help="Also predict the cells that only some systems have.")
    ] = False,
    audit: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=FILE", help="A dataset's audit as JSON. Give one for each dataset."),
    ] = None,
    method: Annotated[
        str, typer.Option(metavar="NAME", help=f"One of {', '.join([DEFAULT, *METHODS])}.")
    ] = DEFAULT,
    compare: Annotated[str, typer.Option(metavar="A,B", help="More methods to validate, or all.")] = "",
    hold_out: Annotated[
        str | None, typer.Option(metavar="A,B", help="Validate by holding out these columns, or cells.")
    ] = None,
    level: Annotated[float, typer.Option(help="The coverage that the intervals aim at.")] = 0.95,
    intervals: Annotated[
        Literal["conformal", "bootstrap"], typer.Option(help="Bootstrap intervals are usually too narrow.")
    ] = "conformal",
    bootstrap: Annotated[int, typer.Option(min=0, help="Refits behind a bootstrap interval.")] = 50,
    seed: Seed = 0,
    encoding: Annotated[str | None, typer.Option(help="The tables' encoding, if it is misread.")] = None,
    delivery: Delivery,
) -> None:
    """Predict the rows whose target is empty, with intervals whose coverage is measured."""
    from nerdiag.forecasting.scores.analysis import forecast
    from nerdiag.forecasting.scores.audits import read_audit
    from nerdiag.forecasting.scores.table import read_tables
    from nerdiag.reports.content.forecast import forecast_report

    table = read_tables(tables, encoding)
    paths = _pairs([entry if "=" in entry else f"{Path(entry).stem}={entry}" for entry in audit or ()])
    audits = {name: read_audit(path) for name, path in paths.items()}
    delivery.cite([*table.origins, *(origin for _, origin in audits.values())])
    with progress_bar() as progress:
        result = forecast(
            table.frame,
            target=target,
            features=None if features is None else comma_separated([features]),
            new=_pairs(new or []),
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


def _pairs(entries: list[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for entry in entries:
        key, _, value = entry.partition("=")
        if not key or not value:
            raise InputError(f"Cannot read {entry!r}. Write it like system=ours.", code="usage")
        if key in pairs:
            raise InputError(f"{key} is given twice. Give it once.", code="usage")
        pairs[key] = value
    return pairs
