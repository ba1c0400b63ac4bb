"""The `curve` job: whether more annotation is worth it, by the CPU tagger's learning curve."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from nerdiag.api.datasets import DatasetOptions, open_dataset, open_more_data
from nerdiag.api.jobs import Read, cite
from nerdiag.api.options import Source, option, seed_option
from nerdiag.api.result import Result
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.core.wording import count

if TYPE_CHECKING:
    import pandas as pd

    from nerdiag.analyses.forecasting.curve.result import LearningCurve
    from nerdiag.reports.model import Report


@dataclass(frozen=True, kw_only=True)
class CurveOptions(DatasetOptions):
    test: tuple[Source, ...] = option((), "Score on this, instead of on held-out documents.", "PATH")
    layer: str | None = option(None, "The layer to learn from, if there are several.", "NAME")
    times: tuple[float, ...] = option((2.0, 4.0, 8.0), "Multiples of today's size.", "A,B")
    seed: int = seed_option()


@dataclass(frozen=True, eq=False, repr=False)
class CurveResult(Result):
    analysis: "LearningCurve"

    points: ClassVar["pd.DataFrame"]
    forecasts: ClassVar["pd.DataFrame"]
    conclusion: ClassVar[str]

    def __repr__(self) -> str:
        return f"<Learning curve: {self.layer}, {count(self.tokens, 'token')}>"

    def _report(self) -> "Report":
        from nerdiag.reports.content.curve import curve_report

        return curve_report(self.analysis)


def run(inputs: Source, options: CurveOptions, progress: Progress = silent) -> CurveResult:
    from nerdiag.analyses.forecasting.curve.analysis import learning_curve

    opened = open_dataset(inputs, options, portion(progress, 0, 0.03))
    read: list[Read] = [opened]
    test = None
    if options.test:
        test = open_more_data(options.test, opened, portion(progress, 0.03, 0.05))
        read.append(test)
    step = portion(progress, 0.05, 1)
    result = learning_curve(
        opened.corpus, layer=options.layer, test=test, times=options.times, seed=options.seed, progress=step
    )
    return CurveResult(result, cite("curve", opened, options, read, seed=options.seed))
