"""The `evaluate` job: how well systems reproduce gold's spans, tuples or boxes, and where they fail."""

import os
from collections.abc import Mapping, Sequence, Sized
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from nerdiag.analyses.evaluation.gate_terms import checked_measure, checked_minimum
from nerdiag.api.gates import Verdict, gated_report, gated_repr, verdict
from nerdiag.api.jobs import Citation, cite
from nerdiag.api.options import (
    InputOptions,
    Source,
    as_sources,
    bootstrap_option,
    option,
    seed_option,
)
from nerdiag.api.result import Result
from nerdiag.core.atomic import refuse_inputs
from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.plain import plain
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.core.wording import count
from nerdiag.loading.options import LoadOptions, flag_name

if TYPE_CHECKING:
    import pandas as pd

    from nerdiag.analyses.evaluation.spans.gates import Gate
    from nerdiag.analyses.evaluation.spans.result import Comparison, Evaluation
    from nerdiag.analyses.evaluation.suite import Suite
    from nerdiag.analyses.evaluation.tuples.result import TaskEvaluation
    from nerdiag.api.systems import Systems
    from nerdiag.corpus.corpus import Corpus
    from nerdiag.reports.model import Report

# More attributes than this would crowd out the built-in ones in a report.
_MOST_FIELDS = 8
# The notices of a span that a reader rejects. From a system, it is a false positive.
_REJECTED = (
    "bad-span",
    "empty-span",
    "offset-inside-character",
    "offset-outside-text",
    "offsets-reversed",
    "quote-mismatch",
    "quote-not-found",
)
_FOR_ONE_DATASET = ("compare", "annotators", "by_all", "min", "baseline")
_FOR_SPANS = (*_FOR_ONE_DATASET, "critical", "by", "group", "buckets", "grounding")
_FOR_TUPLES = ("mode", "duplicates", "unseen", "symmetric", "boxes", "box_scale", "iou_inclusive", "types")


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(InputOptions):
    """`systems` names the layers to score, by default the models. `repair` is by default a project's own."""

    train: tuple[Source, ...] = option((), "What the systems were trained on. Repeatable.", "PATH")
    task: Literal["ner", "ie", "gmner"] = option("ner", "Spans, tuples, or spans with boxes.")
    min: Mapping[str, float] = option(
        {},
        "Exit with 1 if f1, precision or recall is lower, or 2 if it is undefined or a file was left out. "
        "f1.PER is one label's, and f1.* each label's.",
        "MEASURE=VALUE",
    )
    baseline: Source | None = option(
        None, "Exit with 1 on a significant drop from this system, or these predictions.", "NAME|PATH"
    )
    no_drop: tuple[str, ...] = option((), "The measures that --baseline tests; f1 by default.", "A,B")
    critical: tuple[str, ...] = option((), "The labels whose errors matter most.", "A,B")
    by: tuple[str, ...] = option((), "Also bucket by these fields of the documents.", "A,B")
    by_all: bool = option(False, f"Also bucket by the documents' first {_MOST_FIELDS} fields.")
    buckets: int = option(4, "Buckets for each attribute.", limits=(2, 50))
    compare: tuple[str, ...] = option((), "Compare these systems instead of the best two.", "A B")
    annotators: tuple[Source, ...] = option(
        (), "The work behind the gold, to score disputed spans apart.", "PATH"
    )
    group: str | None = option(None, "Group a manifest's systems by a field.", "FIELD")
    llm: tuple[Source, ...] = option((), "A language model's raw answers. Repeatable.", "PATH")
    grounding: Literal["first", "all"] = option("first", "Which occurrences a listed string marks.")
    mode: Literal["offsets", "strings"] | None = option(None, "ie, gmner: what is compared.")
    duplicates: Literal["multiset", "set", "multi-match"] | None = option(None, "ie: whether repeats count.")
    unseen: tuple[str, ...] = option((), "ie: score these types apart, as unseen.", "A,B")
    symmetric: tuple[str, ...] = option((), "ie: relations without direction.", "A,B")
    boxes: str | None = option(None, "gmner: the gold boxes.", "DIR")
    box_scale: float | None = option(None, "gmner: predicted boxes run from 0 to N.", "N")
    iou_inclusive: bool = option(False, "gmner: an IoU of 0.5 counts.")
    types: Literal["coarse", "fine"] | None = option(None, "gmner: which types count.")
    bootstrap: int = bootstrap_option()
    seed: int = seed_option()
    systems: Sequence[str] | None = None
    repair: Literal["conlleval", "discard"] | None = None  # type: ignore[assignment]

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.compare) not in (0, 2):
            raise InputError("--compare takes two systems.", code="bad-option")
        if isinstance(self.baseline, Real) or (isinstance(self.baseline, Sized) and not len(self.baseline)):
            raise InputError("--baseline takes a system's name, or its predictions.", code="bad-option")
        minimums = {checked_measure(name): checked_minimum(name, value) for name, value in self.min.items()}
        object.__setattr__(self, "min", minimums)
        object.__setattr__(self, "no_drop", tuple(map(checked_measure, self.no_drop)))


@dataclass(frozen=True, eq=False, repr=False)
class EvaluateResult(Result):
    """Scores of spans. `comparison` is that of the two systems that were asked for, if any were.

    `verdict` is None where no gate was set. `baseline` names the system that a gate compared with.
    """

    analysis: "Evaluation"
    dataset_name: str
    train: "Corpus | None" = None
    comparison: "Comparison | None" = None
    gates: tuple["Gate", ...] = ()
    verdict: Verdict | None = None
    gold_input: tuple[str, LoadOptions] | None = None
    baseline: str | None = None

    systems: ClassVar["pd.DataFrame"]
    labels: ClassVar["pd.DataFrame"]
    buckets: ClassVar["pd.DataFrame"]
    thresholds: ClassVar["pd.DataFrame"]
    threshold_curves: ClassVar["pd.DataFrame"]
    value_scores: ClassVar["pd.DataFrame"]
    document_label_scores: ClassVar["pd.DataFrame"]
    value_confusions: ClassVar["pd.DataFrame"]
    value_errors: ClassVar["pd.DataFrame"]

    def __repr__(self) -> str:
        return gated_repr(repr(self.analysis), self.verdict)

    @cached_property
    def errors(self) -> "pd.DataFrame":
        """Each error with its `sentence` and, where gold was given as a path, gold's `file` and `line`."""
        from nerdiag.analyses.evaluation.inputs.gold_lines import errors_with_lines
        from nerdiag.analyses.evaluation.spans.errors import with_sentences

        errors = (
            errors_with_lines(self.analysis, *self.gold_input) if self.gold_input else self.analysis.errors
        )
        return with_sentences(self.analysis.scope, errors)

    @cached_property
    def suspects(self) -> "pd.DataFrame":
        """Where most systems agree against gold, with `file` and `line` as in `errors`."""
        from nerdiag.analyses.evaluation.inputs.gold_lines import suspects_with_lines

        return (
            suspects_with_lines(self.analysis, *self.gold_input)
            if self.gold_input
            else self.analysis.suspects
        )

    def to_json(self) -> dict[str, Any]:
        compared = {"comparison": self.comparison.to_json()} if self.comparison else {}
        return self.analysis.to_json() | compared | {"gates": plain(map(asdict, self.gates))}

    def summary_report(self) -> "Report":
        return self._cited(self._report(full=False))

    def _report(self, *, full: bool = True) -> "Report":
        from nerdiag.reports.content.evaluation import evaluation_report

        data = self.to_json() if full else {}
        report = evaluation_report(
            self.analysis, self.dataset_name, self.comparison, baseline=self.baseline, data=data, full=full
        )
        return gated_report(report, self.verdict, [(gate.passed, gate.message) for gate in self.gates])


@dataclass(frozen=True, eq=False, repr=False)
class TaskResult(Result):
    """Scores of tuples, or of entities with boxes."""

    analysis: "TaskEvaluation"
    dataset_name: str

    systems: ClassVar["pd.DataFrame"]
    subtasks: ClassVar["pd.DataFrame"]
    labels: ClassVar["pd.DataFrame"]
    errors: ClassVar["pd.DataFrame"]

    def _report(self) -> "Report":
        from nerdiag.reports.content.grounded import grounded_report
        from nerdiag.reports.content.tuples import tuples_report

        build = grounded_report if self.analysis.task == "gmner" else tuples_report
        return build(self.analysis, self.dataset_name)


@dataclass(frozen=True, eq=False, repr=False)
class SuiteResult(Result):
    """Scores of a manifest's systems on its datasets, by `group` if one was asked for."""

    analysis: "Suite"
    group: str | None

    evaluations: ClassVar[Mapping[str, "Evaluation"]]
    scores: ClassVar["pd.DataFrame"]

    def __repr__(self) -> str:
        return f"<Evaluations on {count(len(self.evaluations), 'dataset')}>"

    def to_json(self) -> dict[str, Any]:
        return self.analysis.to_json(self.group)

    def dataset(self, name: str) -> EvaluateResult:
        """One dataset's own result, which no command gives."""
        return EvaluateResult(self.evaluations[name], replace(self.citation, command=()), name)

    def _report(self) -> "Report":
        from nerdiag.reports.content.evaluation_suite import suite_report

        return suite_report(self.analysis, self.group)


def run(
    inputs: Source, options: EvaluateOptions, progress: Progress = silent
) -> EvaluateResult | TaskResult | SuiteResult:
    """The inputs are gold and then each system's predictions, or else one manifest."""
    gold, *predictions = as_sources(inputs) or [None]
    if options.baseline is None:
        _refuse(options, ["no_drop"], "needs a system to compare with. Give --baseline")
    if options.task != "ner":
        _refuse(options, _FOR_SPANS, "applies only to --task ner")
    else:
        _refuse(options, _FOR_TUPLES, "needs --task ie or --task gmner")
        if isinstance(gold, str | os.PathLike) and Path(gold).suffix.lower() == ".toml":
            if predictions:
                raise InputError("A manifest lists its own predictions. Give it alone.", code="bad-option")
            _refuse(options, (*_FOR_ONE_DATASET, "train", "llm", "systems"), "does not apply to a manifest")
            return _run_manifest(os.fspath(gold), options, progress)
        _refuse(options, ["group"], "needs a manifest that gives the systems' fields")
    found, baseline = _with_baseline(gold, predictions, options, portion(progress, 0, 0.6))
    settings: dict[str, Any] = {"bootstrap": options.bootstrap, "seed": options.seed}
    shared: dict[str, Any] = {
        "systems": [*options.systems, baseline] if options.systems and baseline else options.systems,
        "train": found.train,
        "progress": portion(progress, 0.6, 1),
    }

    def cited() -> Citation:
        read = [found.corpus, *filter(None, [found.train])]
        return cite(
            "evaluate",
            inputs if found.has_command else found.corpus,
            options,
            read,
            **found.options.to_json(),
            **settings,
        )

    if options.task != "ner":
        from nerdiag.analyses.evaluation.tasks import evaluate_task

        choices = {name: getattr(options, name) for name in _FOR_TUPLES if name != "boxes"}
        settings["task"] = options.task
        return TaskResult(evaluate_task(found.corpus, **settings, **shared, **choices), cited(), found.name)
    from nerdiag.analyses.evaluation.spans.analysis import evaluate_spans
    from nerdiag.analyses.evaluation.spans.slices import metadata_fields

    by = [*options.by, *(metadata_fields(found.corpus)[:_MOST_FIELDS] if options.by_all else ())]
    settings |= {"critical": options.critical, "by": list(dict.fromkeys(by)), "buckets": options.buckets}
    result = evaluate_spans(found.corpus, repair=found.options.repair, **(settings | shared))
    comparison = result.compare(*options.compare) if options.compare else None
    scored = EvaluateResult(result, cited(), found.name, found.train, comparison, gold_input=found.gold_input)
    return _gated(scored, options, baseline) if options.min or baseline else scored


def _with_baseline(
    gold: Source, predictions: Sequence[Source], options: EvaluateOptions, progress: Progress
) -> tuple["Systems", str | None]:
    """What is scored, and the baseline's name in it."""
    if options.baseline is None:
        return load(gold, predictions, options, progress), None
    from nerdiag.analyses.evaluation.inputs.baseline import baseline_among

    baseline = baseline_among(options.baseline, [*predictions, *options.llm])
    found = load(gold, [*baseline.added, *predictions], options, progress)
    return found, baseline.layer_in(found.corpus)


def _gated(result: EvaluateResult, options: EvaluateOptions, baseline: str | None) -> EvaluateResult:
    from nerdiag.analyses.evaluation.spans.gates import check_gates

    found = check_gates(result.analysis, options.min, baseline, options.no_drop or ("f1",), options.seed)
    # A system's rejected span was scored, so only gold's leaves something out.
    is_gold_whole = not any(own for (_, layer), own in result.corpus.rejected.items() if layer == 0)
    notices = [notice for notice in result.notices if not (is_gold_whole and notice.code in _REJECTED)]
    outcome = verdict(all(g.passed for g in found.gates), notices, next(iter(found.unmeasured), None))
    gates = tuple(gate.unchecked() if outcome.refusal else gate for gate in found.gates)
    analysis = replace(result.analysis, notices=(*result.notices, *found.notices))
    return replace(result, analysis=analysis, gates=gates, verdict=outcome, baseline=baseline)


def load(
    gold: Source, predictions: Sequence[Source], options: EvaluateOptions, progress: Progress
) -> "Systems":
    """Open what `run` scores."""
    from nerdiag.api.systems import open_systems

    if options.task != "ner":
        from nerdiag.analyses.evaluation.tasks import given_choices

        given_choices(options.task, {name: getattr(options, name) for name in (*_FOR_TUPLES, "train")})
    added = {
        name: getattr(options, name) for name in ("train", "annotators", "task", "llm", "grounding", "boxes")
    }
    return open_systems(
        gold, predictions, options.loading, progress, inherits_repair=options.repair is None, **added
    )


def _run_manifest(path: str, options: EvaluateOptions, progress: Progress) -> SuiteResult:
    from nerdiag.analyses.evaluation.suite import evaluate_manifest

    settings = {name: getattr(options, name) for name in ("bootstrap", "seed", "critical", "by", "buckets")}
    loading = options.loading
    suite = evaluate_manifest(
        path, options=loading, grounding=options.grounding, progress=progress, **settings
    )
    settings = {**loading.to_json(), **settings, "group": options.group}
    return SuiteResult(suite, cite("evaluate", path, options, suite.origins, **settings), options.group)


def _refuse(options: EvaluateOptions, names: Sequence[str], why: str) -> None:
    for name in filter(options.chosen().__contains__, names):
        raise InputError(f"{flag_name(name)} {why}.", code="bad-option")


def save_grounded(result: Result, path: Path) -> list[Notice]:
    """Write the language models' grounded answers as JSONL layers. Returns what had to be left out."""
    from nerdiag.analyses.evaluation.llm.layers import grounded_layers
    from nerdiag.loading.output import save

    if not isinstance(result, EvaluateResult):
        why = (
            "applies only to --task ner" if isinstance(result, TaskResult) else "does not apply to a manifest"
        )
        raise InputError(f"--save-grounded {why}.", code="bad-option")
    if not (names := grounded_layers(result.corpus)):
        raise InputError("--save-grounded needs answers to ground. Give --llm PATH.", code="bad-option")
    refuse_inputs(path, (each.path for each in result.citation.origins))
    return save(result.corpus.select(layers=names), path, "jsonl")
