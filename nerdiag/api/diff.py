"""The `diff` job: what changed between two versions of a dataset."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar

from nerdiag.api.inputs import NO_CHOICES, Opened, open_inputs
from nerdiag.api.jobs import Read, cite
from nerdiag.api.options import InputOptions, Source, as_sources, option
from nerdiag.api.result import Result
from nerdiag.core.errors import InputError
from nerdiag.core.messages import Message
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.core.wording import count

if TYPE_CHECKING:
    import pandas as pd

    from nerdiag.analyses.diff.patterns import Pattern
    from nerdiag.analyses.diff.result import Diff, LayerPair
    from nerdiag.analyses.diff.scores import ScoreChange
    from nerdiag.analyses.evaluation.spans.result import Evaluation
    from nerdiag.reports.model import Report


@dataclass(frozen=True, kw_only=True)
class DiffOptions(InputOptions):
    """The load options hold for both versions."""

    layer: tuple[str, ...] = option((), "Compare only these layers.", "A,B")
    predictions: tuple[Source, ...] = option((), "A model's output, to score on both. Repeatable.", "PATH")
    adjudicated: bool = option(False, "Take a project as its gold so far.")


@dataclass(frozen=True, eq=False, repr=False)
class DiffResult(Result):
    analysis: "Diff"

    spans: ClassVar[dict[str, int]]
    documents: ClassVar[dict[str, int]]
    changes: ClassVar["pd.DataFrame"]
    patterns: ClassVar[Sequence["Pattern"]]
    scores: ClassVar[Sequence["ScoreChange"]]

    def summary_report(self) -> "Report":
        return self._cited(self._report(full=False))

    def _report(self, *, full: bool = True) -> "Report":
        from nerdiag.reports.content.diff import diff_report

        return diff_report(self.analysis, full=full)


def run(inputs: Source, options: DiffOptions, progress: Progress = silent) -> DiffResult:
    """The inputs are the old version and the new one. A tuple of paths is one version."""
    from nerdiag.analyses.diff.analysis import diff_versions

    given = as_sources(inputs)
    if len(given) != 2:
        raise InputError("Give two versions: the old one, then the new one.", code="bad-option")
    if options.plan:
        raise InputError("A plan names the files of one version. Give its flags instead.", code="bad-option")
    opened = _open_versions(given, options, portion(progress, 0, 0.4))
    if options.adjudicated and not any(one.project for one in opened):
        raise InputError("--adjudicated needs a .nerdiag project as one of the versions.", code="bad-option")
    old, new = map(_as_gold, opened) if options.adjudicated else opened
    found = diff_versions(
        old.corpus,
        new.corpus,
        layers=options.layer,
        trim=new.options.trim is not False,
        trust_ids=new.options.match_ids,
        progress=portion(progress, 0.4, 0.7 if options.predictions else 1),
    )
    read: list[Read] = [*opened]
    if options.predictions:
        from nerdiag.analyses.diff.scores import score_changes

        gold = _scored_layer(found)
        before = _evaluate(old, str(gold.old), options, portion(progress, 0.7, 0.85))
        after = _evaluate(new, str(gold.new), options, portion(progress, 0.85, 1))
        notices = tuple(dict.fromkeys((*found.notices, *before.notices, *after.notices)))
        found = replace(found, scores=score_changes(before, after), notices=notices)
        read += [before.corpus, after.corpus]
    # A command has no way to give several paths for one version.
    cited = tuple((one,) if isinstance(one, Opened) and len(one.paths) != 1 else one for one in given)
    return DiffResult(found, cite("diff", cited, options, read, **opened[1].options.to_json()))


def _open_versions(given: Sequence[Source], options: InputOptions, progress: Progress) -> list[Opened]:
    """Both get the same choices: those in `options`, or else those of a version that is already open."""
    from nerdiag.loading.input_choices import asking_only_for

    chosen = options.loading
    if chosen == NO_CHOICES:
        chosen = next((replace(one.options, plan=None) for one in given if isinstance(one, Opened)), chosen)
    opened = []
    for number, one in enumerate(given):
        step = portion(progress, number / 2, (number + 1) / 2)
        with asking_only_for(as_sources(one)):
            own = options if isinstance(one, Opened) else chosen
            opened.append(open_inputs(one, own, step, borrowed=True))
    return opened


def _as_gold(opened: Opened) -> Opened:
    from nerdiag.api.datasets import DatasetOptions, open_dataset

    if not opened.project:
        return opened
    gold = open_dataset(opened, DatasetOptions(adjudicated=True), silent)
    if not (waiting := len(opened.adjudication().open_sites)):
        return gold
    message = Message("The project's gold has no span at {}.", count(waiting, "open site"))
    notices = (*gold.corpus.notices, Notice("warning", "open-sites", message))
    return replace(gold, corpus=replace(gold.corpus, notices=notices))


def _scored_layer(found: "Diff") -> "LayerPair":
    pairs = [pair for pair in found.layers if pair.old and pair.new]
    pairs = [pair for pair in pairs if pair.new in found.new.names("gold")] or pairs
    if len(pairs) > 1:
        raise InputError("Predictions are scored against one layer. Name it with --layer.", code="bad-option")
    return pairs[0]


def _evaluate(version: Opened, gold: str, options: DiffOptions, progress: Progress) -> "Evaluation":
    from nerdiag.analyses.evaluation.spans.analysis import evaluate_spans
    from nerdiag.api.evaluate import EvaluateOptions, load
    from nerdiag.corpus.edits import set_roles

    corpus = set_roles(version.corpus.select(layers=[gold]), {gold: "gold"})
    alone = replace(version, corpus=corpus, project=None)
    systems = load(alone, options.predictions, EvaluateOptions(), portion(progress, 0, 0.6))
    return evaluate_spans(systems.corpus, bootstrap=0, progress=portion(progress, 0.6, 1))
