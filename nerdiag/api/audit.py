"""The `audit` job: statistics of a dataset, and what would hurt a model or inflate its score."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar

from nerdiag.analyses.audit.settings import Settings
from nerdiag.api.datasets import NEEDS_PROJECT, DatasetOptions, open_dataset
from nerdiag.api.gates import Verdict, verdict
from nerdiag.api.inputs import Opened, is_one_project, open_beside, open_project
from nerdiag.api.jobs import Read, cite
from nerdiag.api.options import Source, as_sources, config_option, option, read_config
from nerdiag.api.result import Result
from nerdiag.core.errors import InputError
from nerdiag.core.notices import Level, Notice
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.core.wording import count

if TYPE_CHECKING:
    import pandas as pd

    from nerdiag.analyses.audit.measures.statistics import Statistics
    from nerdiag.analyses.audit.result import Audit, Finding
    from nerdiag.reports.model import Report


@dataclass(frozen=True, kw_only=True)
class AuditOptions(DatasetOptions):
    """`settings` stand in for a `config` file, and `system_scores` for the F1 of `predictions`."""

    train: tuple[Source, ...] = option((), "The training split.", "PATH")
    dev: tuple[Source, ...] = option((), "The development split.", "PATH")
    test: tuple[Source, ...] = option((), "The test split.", "PATH")
    fail_on: Level | None = option(
        None,
        "Exit with 1 on a finding this severe or worse, or 2 if a file was left out or no span was read.",
    )
    predictions: tuple[Source, ...] = option(
        (), "A system's output on test, for model differentiation. Repeatable.", "PATH"
    )
    tokenizer: str | None = option(
        None, "Count each sentence's pieces with this tokenizer.json, or download this model's.", "NAME"
    )
    config: str | None = config_option()
    settings: Settings | None = None
    system_scores: Sequence[float] | None = None


@dataclass(frozen=True, eq=False, repr=False)
class AuditResult(Result):
    """`failed` are the findings that fail the gate. `verdict` is None where no gate was set."""

    analysis: "Audit"
    failed: tuple["Finding", ...]
    verdict: Verdict | None
    about_predictions: tuple[Notice, ...]

    findings: ClassVar[tuple["Finding", ...]]
    splits: ClassVar[dict[str, "Statistics"]]
    metrics: ClassVar["pd.DataFrame"]
    conclusion: ClassVar[str]

    def __repr__(self) -> str:
        return f"<Audit: {count(len(self.findings), 'finding')}, {count(len(self.passed), 'check')} passed>"

    @property
    def notices(self) -> tuple[Notice, ...]:
        return (*self.analysis.corpus.notices, *self.about_predictions)

    def with_verdicts(self, verdicts: Collection[bool]) -> "AuditResult":
        """With the accuracy that a reviewed sample gives: whether each of its sentences was right."""
        return replace(self, analysis=self.analysis.with_verdicts(verdicts))

    def card(self) -> "Report":
        """A dataset card with the statistics filled in."""
        from nerdiag.reports.content.dataset_card import dataset_card

        return self._cited(dataset_card(self.analysis))

    def _report(self) -> "Report":
        from nerdiag.reports.content.audit import audit_report

        return audit_report(self.analysis)


def run(inputs: Source, options: AuditOptions, progress: Progress = silent) -> AuditResult:
    from nerdiag.analyses.audit.analysis import audit
    from nerdiag.analyses.audit.inputs import main_layer, with_predictions
    from nerdiag.analyses.audit.measures.systems import model_scores
    from nerdiag.analyses.audit.registry import CHECKS
    from nerdiag.analyses.evaluation.label_history import NOTHING
    from nerdiag.loading.files import left_out
    from nerdiag.loading.input_choices import asking_only_for

    table, checks = read_config(options.config, "audit"), [check.name for check in CHECKS]
    settings = options.settings or Settings.from_table(table, checks, options.config)
    given = {"corpus": as_sources(inputs), "train": options.train, "dev": options.dev, "test": options.test}
    projects = {name: open_project(own) for name, own in given.items() if is_one_project(own)}
    if options.adjudicated and not projects:
        raise InputError(NEEDS_PROJECT, code="bad-option")
    # Of several projects, the one that is tested on says what the labels are.
    history = next((project.history for project in reversed(projects.values())), None)
    reading, parts = portion(progress, 0, 0.2), dict[str, Opened]()
    for name, own in given.items():
        if name in projects and (options.adjudicated or len(projects) == 1):
            parts[name] = open_dataset(
                own if isinstance(own[0], Opened) else projects[name], options, reading
            )
        elif own:
            with asking_only_for(own if sum(map(bool, given.values())) > 1 else ()):
                parts[name] = open_beside(projects.get(name, own), options.loading, history, reading)
    corpora = {name: part.corpus for name, part in parts.items()}
    read: list[Read] = [*parts.values()]
    chosen = next((part.options for part in parts.values()), options.loading)
    scores, added = options.system_scores, list[Notice]()
    if options.predictions and corpora:
        tested = corpora[list(corpora)[-1]]
        systems = with_predictions(tested, options.predictions, chosen, reading, history or NOTHING)
        read.append(systems)
        added = [notice for notice in systems.notices if notice not in tested.notices]
        scores = model_scores(replace(systems, trim=tested.trim), main_layer(tested))
    settings = replace(settings, tokenizer=options.tokenizer or settings.tokenizer)
    result = audit(**corpora, settings=settings, system_scores=scores, progress=portion(progress, 0.2, 1))
    failed, outcome = [], None
    if severity := options.fail_on or settings.fail_on:
        sources = [*parts.values(), *(projects.values() if options.adjudicated else ())]
        notices = [*(notice for each in sources for notice in each.corpus.notices), *left_out(added)]
        failed = result.failing(severity)
        outcome = _verdict(result, not failed, notices)
    cited = cite("audit", inputs, options, read, **chosen.to_json(), **vars(settings.thresholds))
    return AuditResult(result, cited, tuple(failed), outcome, tuple(added))


def _verdict(result: "Audit", passed: bool, notices: Sequence[Notice]) -> Verdict:
    models = result.corpus.names("model")
    checked = [split for name, split in result.splits.items() if name not in models] or result.splits.values()
    nothing = None if any(split.spans for split in checked) else "no span was read"
    # A span that was refused for its offsets is a finding, which the settings may accept.
    return verdict(passed, (notice for notice in notices if notice.code != "offset-outside-text"), nothing)
