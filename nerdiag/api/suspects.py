"""The `suspects` job: likely label errors, each with a fix and a reason."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from nerdiag.api.datasets import DatasetOptions, open_dataset, open_more_data
from nerdiag.api.jobs import Read, cite, file_origin
from nerdiag.api.options import Source, option, seed_option
from nerdiag.api.result import Result
from nerdiag.core.errors import InputError
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.core.wording import count

if TYPE_CHECKING:
    from nerdiag.analyses.suspects.result import Suspect, Suspects
    from nerdiag.reports.model import Report


@dataclass(frozen=True, kw_only=True)
class SuspectsOptions(DatasetOptions):
    train: tuple[Source, ...] = option((), "More labelled data to learn from. Repeatable.", "PATH")
    layer: str | None = option(None, "The layer to examine, if there are several.", "NAME")
    probabilities: Source = option(
        None, "Your model's probabilities: a token column, and one for each tag.", "FILE"
    )
    encoder: str | None = option(
        None, "Add a Hugging Face encoder, by hub name (downloads it) or folder.", "NAME"
    )
    seed: int = seed_option("the cross-validation folds")


@dataclass(frozen=True, eq=False, repr=False)
class SuspectsResult(Result):
    analysis: "Suspects"

    items: ClassVar[tuple["Suspect", ...]]

    def __repr__(self) -> str:
        return f"<Suspects: {count(len(self.items), 'likely label error')}>"

    def _report(self) -> "Report":
        from nerdiag.reports.content.suspects import suspects_report

        return suspects_report(self.analysis)


def run(inputs: Source, options: SuspectsOptions, progress: Progress = silent) -> SuspectsResult:
    import pandas as pd

    from nerdiag.analyses.evaluation.label_history import LabelHistory
    from nerdiag.analyses.suspects.analysis import suspects
    from nerdiag.analyses.suspects.probabilities import read_probabilities, relabelled

    opened = open_dataset(inputs, options, portion(progress, 0, 0.03))
    read: list[Read] = [opened]
    train, table = None, options.probabilities
    if options.train:
        train = open_more_data(options.train, opened, portion(progress, 0.03, 0.05))
        read.append(train)
    if isinstance(path := table, str):
        table = read_probabilities(Path(path))
        read.append(file_origin(path, "probabilities"))
    if table is not None:
        if not isinstance(table, pd.DataFrame):
            raise InputError("Give the probabilities as a file or a DataFrame.", code="bad-option")
        table = table.rename(columns=str)
        for history in filter(
            None, (opened.history, LabelHistory.of(opened.options, opened.corpus.declared_schema))
        ):
            table = relabelled(table, history.label)
    result = suspects(
        opened.corpus,
        layer=options.layer,
        train=train,
        probabilities=table,
        encoder=options.encoder,
        seed=options.seed,
        progress=portion(progress, 0.05, 1),
    )
    return SuspectsResult(result, cite("suspects", opened, options, read, seed=options.seed))
