"""The `audit` job: statistics of a dataset, and what would hurt a model or inflate its score."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from nerdiag.analyses.audit.settings import Settings
from nerdiag.api.audited import open_audited, read_settings
from nerdiag.api.datasets import DatasetOptions
from nerdiag.api.gates import Verdict, gated_report, gated_repr, verdict
from nerdiag.api.inputs import Opened
from nerdiag.api.jobs import cite, file_origin
from nerdiag.api.options import Source, config_option, option
from nerdiag.api.result import Result
from nerdiag.core.atomic import refuse_inputs, replacing, write_bytes
from nerdiag.core.errors import InputError
from nerdiag.core.notices import Level, Notice
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.core.wording import count

if TYPE_CHECKING:
    import pandas as pd

    from nerdiag.analyses.audit.measures.statistics import Statistics
    from nerdiag.analyses.audit.result import Audit, Baselined, Finding
    from nerdiag.corpus.corpus import Corpus
    from nerdiag.reports.model import Report

SARIF = ".sarif"


@dataclass(frozen=True, kw_only=True)
class AuditOptions(DatasetOptions):
    """`settings` stand in for a `config` file, and `system_scores` for the F1 of `predictions`.

    Without `baseline_words`, a baseline that is written holds none of the documents' words.
    """

    train: tuple[Source, ...] = option((), "The training split.", "PATH")
    dev: tuple[Source, ...] = option((), "The development split.", "PATH")
    test: tuple[Source, ...] = option((), "The test split.", "PATH")
    fail_on: Level | None = option(
        None,
        "Exit with 1 on a finding this severe or worse, or 2 if a file was left out or no span was read.",
    )
    baseline: str | None = option(None, "A file of accepted places, which fail no gate.", "PATH")
    write_baseline: str | None = option(
        None,
        "Accept every place, or with --fail-on those that would fail, and write them to this file.",
        "PATH",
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
    baseline_words: bool = True


@dataclass(frozen=True, eq=False, repr=False)
class AuditResult(Result):
    """`failed` are the findings that fail the gate. `verdict` is None where no gate was set."""

    analysis: "Audit"
    failed: tuple["Finding", ...]
    verdict: Verdict | None
    about_predictions: tuple[Notice, ...]

    findings: ClassVar[tuple["Finding", ...]]
    places: ClassVar["pd.DataFrame"]
    splits: ClassVar[dict[str, "Statistics"]]
    metrics: ClassVar["pd.DataFrame"]
    conclusion: ClassVar[str]
    baseline: ClassVar["Baselined | None"]

    def __repr__(self) -> str:
        found = f"{count(len(self.findings), 'finding')}, {count(len(self.passed), 'check')} passed"
        return gated_repr(f"<Audit: {found}>", self.verdict)

    @property
    def notices(self) -> tuple[Notice, ...]:
        return (*self.analysis.corpus.notices, *self.about_predictions)

    def with_verdicts(self, verdicts: Collection[bool]) -> "AuditResult":
        """With the accuracy that a reviewed sample gives: whether each of its sentences was right."""
        return replace(self, analysis=self.analysis.with_verdicts(verdicts))

    def write(
        self,
        path: str | os.PathLike[str],
        *,
        sections: Collection[str] | None = None,
        anonymise: bool = False,
        no_text: bool = False,
    ) -> list[Notice]:
        """Write the report as any result does or, to a .sarif file, the new places that a gate is about."""
        if Path(path).suffix.lower() != SARIF:
            return super().write(path, sections=sections, anonymise=anonymise, no_text=no_text)
        from nerdiag.reports.content.audit import places_report
        from nerdiag.reports.privacy import Privacy, redacted
        from nerdiag.reports.writers import sarif

        refuse_inputs(Path(path), (origin.path for origin in self.citation.origins))
        found = self.analysis if self.verdict is None else replace(self.analysis, findings=self.failed)
        report = redacted(self._cited(places_report(found)), Privacy(anonymise, no_text))
        with replacing(Path(path)) as scratch:
            return sarif.write(report, scratch)

    def card(self) -> "Report":
        """A dataset card with the statistics filled in."""
        from nerdiag.reports.content.dataset_card import dataset_card

        return self._cited(dataset_card(self.analysis))

    def _report(self) -> "Report":
        from nerdiag.reports.content.audit import audit_report

        checks = [(False, f"{one.check.title} ({one.check.name}).") for one in self.failed]
        return gated_report(
            audit_report(self.analysis), self.verdict, checks or [(True, "No finding fails it.")]
        )


def run(inputs: Source, options: AuditOptions, progress: Progress = silent) -> AuditResult:
    from nerdiag.analyses.audit.analysis import audit
    from nerdiag.analyses.audit.baseline import Baseline
    from nerdiag.analyses.audit.inputs import main_layer, with_predictions
    from nerdiag.analyses.audit.measures.systems import model_scores
    from nerdiag.analyses.evaluation.label_history import NOTHING
    from nerdiag.loading.files import left_out

    settings = options.settings or read_settings(options.config)
    if options.baseline and options.write_baseline:
        raise InputError("Give either --baseline or --write-baseline.", code="usage")
    baseline = Baseline.read(options.baseline) if options.baseline else None
    given = {"corpus": inputs, "train": options.train, "dev": options.dev, "test": options.test}
    reading = portion(progress, 0, 0.2)
    opened = open_audited(given, options, reading)
    parts, corpora, projects, history = opened.parts, opened.corpora, opened.projects, opened.history
    read: list[Opened | Corpus] = [*parts.values()]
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
    placer = opened.placer(result.corpus)
    findings = tuple(replace(one, locations=placer.all_placed(one.locations)) for one in result.findings)
    result, severity = replace(result, findings=findings), options.fail_on or settings.fail_on
    if options.write_baseline:
        baseline = Baseline.of(result, result.failing(severity or "info"))
        target, inputs_read = (
            Path(options.write_baseline),
            [one.path for each in read for one in each.origins],
        )
        refuse_inputs(target, [*inputs_read, *filter(None, [options.config])])
        write_bytes(target, baseline.text(with_words=options.baseline_words).encode())
    if baseline:
        result = baseline.applied(result, severity or "info")
    failed, outcome = [], None
    if severity:
        sources = [*parts.values(), *(projects.values() if options.adjudicated else ())]
        notices = [*(notice for each in sources for notice in each.corpus.notices), *left_out(added)]
        failed = result.failing(severity)
        outcome = _verdict(result, not failed, notices)
    accepted = [file_origin(options.baseline, "baseline")] if options.baseline else []
    cited = cite(
        "audit",
        inputs,
        replace(options, baseline_words=True),
        [*read, *accepted],
        **chosen.to_json(),
        **vars(settings.thresholds),
    )
    return AuditResult(result, cited, tuple(failed), outcome, tuple(added))


def _verdict(result: "Audit", passed: bool, notices: Sequence[Notice]) -> Verdict:
    models = result.corpus.names("model")
    checked = [split for name, split in result.splits.items() if name not in models] or result.splits.values()
    nothing = None if any(split.spans for split in checked) else "no span was read"
    # A span that was refused for its offsets is a finding, which the settings may accept.
    return verdict(passed, (notice for notice in notices if notice.code != "offset-outside-text"), nothing)
