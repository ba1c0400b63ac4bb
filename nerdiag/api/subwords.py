"""The `subwords` job: the pieces and labels that a transformer gets, and the entities that break."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from nerdiag.api.datasets import DatasetOptions, main_dataset, open_dataset
from nerdiag.api.jobs import cite
from nerdiag.api.options import Source, option
from nerdiag.api.result import Result
from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, silent
from nerdiag.core.wording import count

if TYPE_CHECKING:
    from nerdiag.analyses.audit.subwords import Subwords
    from nerdiag.reports.model import Report


@dataclass(frozen=True, kw_only=True)
class SubwordsOptions(DatasetOptions):
    tokenizer: str = option(
        "", "A tokenizer.json, or a model's name on the Hugging Face hub.", "NAME", required=True
    )
    max_length: int = option(512, "The model's longest input, in pieces.", limits=(1, None))
    sentence: int = option(1, "The sentence to show, from 1.", limits=(1, None))


@dataclass(frozen=True, eq=False, repr=False)
class SubwordsResult(Result):
    """`sentence` is the one that the report shows, counted from 0."""

    analysis: "Subwords"
    sentence: int

    conclusion: ClassVar[str]

    def __repr__(self) -> str:
        broken = f"{len(self.truncated):,} entities cut off, {len(self.split):,} split"
        return f"<Subwords: {count(self.pieces, 'piece')}, {broken}>"

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self.analysis.data.corpus.notices

    def to_json(self) -> dict[str, Any]:
        return dict(self._report().data)

    def _report(self) -> "Report":
        from nerdiag.reports.content.subwords import subwords_report

        return subwords_report(self.analysis, self.sentence)


def run(inputs: Source, options: SubwordsOptions, progress: Progress = silent) -> SubwordsResult:
    from nerdiag.analyses.audit.subwords import load_tokenizer, subwords

    if not options.tokenizer:
        raise InputError("Name a tokenizer: a tokenizer.json, or a model on the hub.", code="bad-option")
    opened = open_dataset(inputs, options, progress)
    data = main_dataset(opened)
    if options.sentence > (last := len(data.corpus.sentences)):
        raise InputError(f"There is no sentence {options.sentence}; the last is {last}.")
    result = subwords(
        data, load_tokenizer(options.tokenizer), max_length=options.max_length, progress=progress
    )
    settings = {"tokenizer": options.tokenizer, **opened.options.to_json()}
    cited = cite("subwords", opened, options, [opened], **settings)
    return SubwordsResult(result, cited, options.sentence - 1)
