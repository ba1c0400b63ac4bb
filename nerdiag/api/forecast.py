"""The `forecast` job: the missing scores of a table of results, with intervals whose coverage is measured."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from nerdiag.analyses.forecasting.scores.predictors.registry import DEFAULT, METHODS
from nerdiag.api.jobs import cite
from nerdiag.api.options import Options, Source, as_sources, is_path, option, seed_option
from nerdiag.api.result import Result
from nerdiag.core.errors import InputError
from nerdiag.core.progress import Progress, silent
from nerdiag.core.wording import count

if TYPE_CHECKING:
    import pandas as pd

    from nerdiag.analyses.forecasting.scores.result import Forecast
    from nerdiag.reports.model import Report


@dataclass(frozen=True, kw_only=True)
class ForecastOptions(Options):
    target: str | None = option(None, "The score to predict.", "COLUMN")
    features: tuple[str, ...] | None = option(None, "The columns to predict it from.", "A,B")
    new: Mapping[str, str] = option(
        {}, "Also predict every cell of a new system or dataset.", "COLUMN=NAME", at_first=True
    )
    complete: bool = option(False, "Also predict the cells that only some systems have.")
    audits: Mapping[str, Source] = option(
        {},
        "A dataset's audit as JSON. Give one for each dataset.",
        "NAME=FILE",
        name="--audit",
        at_first=True,
    )
    method: str = option(DEFAULT, f"One of {', '.join([DEFAULT, *METHODS])}.", "NAME")
    compare: tuple[str, ...] = option((), "More methods to validate, or all.", "A,B")
    hold_out: tuple[str, ...] | None = option(None, "Validate by holding out these columns, or cells.", "A,B")
    level: float = option(0.95, "The coverage that the intervals aim at.")
    intervals: Literal["conformal", "bootstrap"] = option(
        "conformal", "Bootstrap intervals are usually too narrow."
    )
    bootstrap: int = option(50, "Refits behind a bootstrap interval.", limits=(0, None))
    seed: int = seed_option()
    encoding: str | None = option(None, "The tables' encoding, if it is misread.", "NAME")


@dataclass(frozen=True, eq=False, repr=False)
class ForecastResult(Result):
    analysis: "Forecast"

    predictions: ClassVar["pd.DataFrame"]
    methods: ClassVar["pd.DataFrame"]

    def __repr__(self) -> str:
        return f"<Forecast of {self.target}: {count(len(self.predictions), 'prediction')}>"

    def _report(self) -> "Report":
        from nerdiag.reports.content.forecast import forecast_report

        return forecast_report(self.analysis)


def run(inputs: Source, options: ForecastOptions, progress: Progress = silent) -> ForecastResult:
    """The inputs are CSV, TSV or XLSX files, or one DataFrame."""
    import pandas as pd

    from nerdiag.analyses.forecasting.scores.analysis import forecast
    from nerdiag.analyses.forecasting.scores.audits import read_audit
    from nerdiag.analyses.forecasting.scores.table import ResultsTable, read_tables

    sources = as_sources(inputs)
    if len(sources) == 1 and isinstance(sources[0], pd.DataFrame):
        table = ResultsTable(sources[0], (), ())
    elif sources and all(map(is_path, sources)):
        table = read_tables(sources, options.encoding)
    else:
        raise InputError("Give the results as CSV or XLSX files, or as one DataFrame.", code="usage")
    audits: dict[str, Any] = dict(options.audits)
    origins = list(table.origins)
    for name in [name for name, audit in audits.items() if is_path(audit)]:
        audits[name], origin = read_audit(audits[name])
        origins.append(origin)
    result = forecast(
        table.frame,
        target=options.target,
        features=options.features,
        new=options.new,
        complete=options.complete,
        audits=audits,
        method=options.method,
        compare=list(METHODS) if options.compare == ("all",) else options.compare,
        hold_out=() if options.hold_out == ("cells",) else options.hold_out,
        level=options.level,
        bootstrap=options.bootstrap if options.intervals == "bootstrap" else 0,
        seed=options.seed,
        progress=progress,
    )
    result = replace(result, notices=table.notices + result.notices)
    return ForecastResult(result, cite("forecast", inputs, options, origins, seed=options.seed))
