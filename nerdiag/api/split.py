"""The `split` job: train, dev and test, without leaks and with the labels spread evenly."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from nerdiag.api.datasets import DatasetOptions, main_dataset, open_dataset
from nerdiag.api.jobs import cite
from nerdiag.api.options import Source, option, output_option, seed_option
from nerdiag.api.result import Result
from nerdiag.core.notices import Notice
from nerdiag.core.plain import plain
from nerdiag.core.progress import Progress, silent

if TYPE_CHECKING:
    import pandas as pd

    from nerdiag.analyses.audit.split import Split
    from nerdiag.corpus.corpus import Corpus
    from nerdiag.reports.model import Report


@dataclass(frozen=True, kw_only=True)
class SplitOptions(DatasetOptions):
    """Without an `output`, nothing is written."""

    output: str | None = output_option("The folder for train, dev and test.")
    by: Literal["document", "source", "time", "entity"] = option(
        "document", "What stays together; entity keeps test's entities out of train."
    )
    shares: tuple[float, ...] = option((80.0, 10.0, 10.0), "Of train, dev and test.", "A,B,C")
    field: str | None = option(None, "The metadata field with the source or the date.", "KEY")
    to: str = option("jsonl", "The format to write.", "FORMAT")
    seed: int = seed_option("the shuffle")


@dataclass(frozen=True, eq=False, repr=False)
class SplitResult(Result):
    """`losses` say what the format that was written cannot hold."""

    analysis: "Split"
    about_inputs: tuple[Notice, ...]
    losses: tuple[Notice, ...]

    parts: ClassVar[dict[str, "Corpus"]]
    table: ClassVar["pd.DataFrame"]

    def __repr__(self) -> str:
        sizes = (f"{name} {len(part.documents):,}" for name, part in self.parts.items())
        return f"<Split of documents: {', '.join(sizes)}>"

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self.about_inputs + self.losses

    def to_json(self) -> dict[str, Any]:
        return self.analysis.to_json() | {"notices": plain(self.notices)}

    def _report(self) -> "Report":
        from nerdiag.reports.content.split import split_report

        return replace(split_report(self.analysis), data=self.to_json(), notices=self.notices)


def run(inputs: Source, options: SplitOptions, progress: Progress = silent) -> SplitResult:
    from nerdiag.analyses.audit.split import propose_split, save_split

    opened = open_dataset(inputs, options, progress)
    data = main_dataset(opened)
    split = propose_split(data, by=options.by, shares=options.shares, field=options.field, seed=options.seed)
    losses = save_split(split, Path(options.output), options.to) if options.output else ()
    cited = cite("split", opened, options, [opened], seed=options.seed)
    return SplitResult(split, cited, opened.corpus.notices, tuple(losses))
