"""The `suspects` job: likely label errors, each with a fix and a reason."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from nerdiag.api.audited import open_audited
from nerdiag.api.datasets import DatasetOptions, open_more_data
from nerdiag.api.jobs import Read, cite, file_origin
from nerdiag.api.options import Source, option, seed_option
from nerdiag.api.result import Result
from nerdiag.core.errors import InputError
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.core.wording import count, quote

if TYPE_CHECKING:
    from nerdiag.analyses.audit.dataset import Location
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

    def lines(self) -> list[str]:
        """Each suspect as `path:line: …`, the likeliest first."""
        from nerdiag.analyses.audit.result import line_of_text

        lines = []
        for one in self.items:
            words = quote(one.span.text_in(self.analysis.text_of(one)), 60)
            label = f" {one.span.label}" if one.remove else ""
            lines.append(
                line_of_text(_location(self.analysis, one), f"{words}{label}: {one.reason} [{one.kind}]")
            )
        return lines

    def _report(self) -> "Report":
        from nerdiag.reports.content.suspects import suspects_report

        return suspects_report(self.analysis)


def run(inputs: Source, options: SuspectsOptions, progress: Progress = silent) -> SuspectsResult:
    import pandas as pd

    from nerdiag.analyses.evaluation.label_history import LabelHistory
    from nerdiag.analyses.suspects.analysis import suspects
    from nerdiag.analyses.suspects.probabilities import read_probabilities, relabelled

    audited = open_audited({"corpus": inputs}, options, portion(progress, 0, 0.03))
    if not (opened := audited.parts.get("corpus")):
        raise InputError("Give the files to examine.", code="usage")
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
    places = audited.placer(opened.corpus).all_placed([_location(result, one) for one in result.items])
    items = (replace(one, file=at.file, line=at.line) for one, at in zip(result.items, places, strict=True))
    result = replace(result, items=tuple(items))
    return SuspectsResult(result, cite("suspects", opened, options, read, seed=options.seed))


def _location(result: "Suspects", one: "Suspect") -> "Location":
    from nerdiag.analyses.audit.dataset import Location

    layer, span, marked = result.corpus.layers[0].name, one.span, (one.span,) if one.remove else ()
    return Location(layer, one.document, span.start, span.end, one.reason, marked, None, one.file, one.line)
