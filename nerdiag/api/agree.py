"""The `agree` job: how well annotators agree, and why."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from nerdiag.analyses.agreement.gates import Gate, check_gates, checked_minimum, unmeasured
from nerdiag.api.disagreements import classified
from nerdiag.api.gates import Verdict, gated_report, gated_repr, verdict
from nerdiag.api.inputs import Opened, open_inputs
from nerdiag.api.jobs import cite
from nerdiag.api.options import (
    InputOptions,
    Source,
    bootstrap_option,
    config_option,
    option,
    read_config,
    seed_option,
    width_option,
)
from nerdiag.api.result import Result
from nerdiag.core.errors import InputError
from nerdiag.core.messages import Message
from nerdiag.core.notices import Notice
from nerdiag.core.plain import plain
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.core.wording import count

if TYPE_CHECKING:
    import pandas as pd

    from nerdiag.analyses.agreement.diagnosis.findings import AgreementFinding
    from nerdiag.analyses.agreement.diagnosis.next_steps import NextStep
    from nerdiag.analyses.agreement.diagnosis.open_questions import Questions
    from nerdiag.analyses.agreement.diagnosis.overview import Overview
    from nerdiag.analyses.agreement.diagnosis.what_if import WhatIf
    from nerdiag.analyses.agreement.result import Agreement
    from nerdiag.analyses.bootstrap import Estimate
    from nerdiag.analyses.disagreements.analysis import Disagreements
    from nerdiag.corpus.corpus import Corpus
    from nerdiag.reports.model import Report

# On more spans than this, the search for patterns would take longer than all the measures.
_QUICK_PATTERN_SPANS = 100_000


@dataclass(frozen=True, kw_only=True)
class AgreeOptions(InputOptions):
    gamma: bool = option(False, "Also measure gamma, which is slow.")
    min: Mapping[str, float] = option(
        {},
        "Exit with 1 if the measure is lower, or 2 if it is undefined or a file was left out.",
        "MEASURE=VALUE",
    )
    config: str | None = config_option()
    if_merged: tuple[tuple[str, ...], ...] = option(
        (), "Also show agreement with these labels as one.", "A,B"
    )
    if_without: tuple[str, ...] = option((), "Also show agreement without this annotator.", "NAME")
    patterns: bool | None = option(
        None, f"Search for patterns, for the findings. By default, up to {_QUICK_PATTERN_SPANS:,} spans."
    )
    width: float = width_option()
    bootstrap: int = bootstrap_option()
    seed: int = seed_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        minimums = {name.strip(): checked_minimum(name.strip(), value) for name, value in self.min.items()}
        object.__setattr__(self, "min", minimums)


@dataclass(frozen=True, eq=False, repr=False)
class AgreeResult(Result):
    """`overview` explains the figures. `disputes` is None where patterns were not searched for, and
    `verdict` where no minimum was set. A full report lists the sites of `unsearched` all the same.
    """

    analysis: "Agreement"
    overview: "Overview"
    disputes: "Disagreements | None"
    what_ifs: tuple["WhatIf", ...]
    gates: tuple[Gate, ...]
    verdict: Verdict | None
    unsearched: Opened | None

    measures: ClassVar[Mapping[str, "Estimate"]]
    pairs: ClassVar["pd.DataFrame"]
    labels: ClassVar["pd.DataFrame"]
    documents: ClassVar["pd.DataFrame"]
    confusion: ClassVar["pd.DataFrame"]
    attributes: ClassVar["pd.DataFrame"]
    link_attributes: ClassVar["pd.DataFrame"]
    document_labels: ClassVar["pd.DataFrame"]
    f1_attributes: ClassVar["Estimate | None"]
    problem: ClassVar[Notice | None]

    def __repr__(self) -> str:
        return gated_repr(repr(self.analysis), self.verdict)

    @property
    def findings(self) -> tuple["AgreementFinding", ...]:
        return self.overview.findings

    @property
    def next_steps(self) -> tuple["NextStep", ...]:
        return self.overview.next_steps

    @property
    def notices(self) -> tuple[Notice, ...]:
        message = Message("The findings leave out patterns at this size; --patterns finds them.")
        return (
            *self.analysis.notices,
            *[Notice("info", "patterns-left-out", message)] * bool(self.unsearched),
        )

    def to_json(self) -> dict[str, Any]:
        return {**self.overview.to_json(), **self._more_json()}

    def _more_json(self) -> Any:
        return plain({"what_ifs": self.what_ifs, "gates": map(asdict, self.gates), "notices": self.notices})

    def summary_report(self) -> "Report":
        return self._cited(self._listing(None))

    def _report(self) -> "Report":
        return self._listing(classified(self.unsearched) if self.unsearched else self.disputes)

    def _listing(self, disputes: "Disagreements | None") -> "Report":
        from nerdiag.reports.content.agreement import agreement_report

        report = agreement_report(self.overview, disputes, what_ifs=self.what_ifs)
        report = gated_report(report, self.verdict, [(gate.passed, gate.message) for gate in self.gates])
        return replace(report, data={**report.data, **self._more_json()}, notices=self.notices)


def run(inputs: Source, options: AgreeOptions, progress: Progress = silent) -> AgreeResult:
    from nerdiag.analyses.agreement.analysis import agree
    from nerdiag.analyses.agreement.diagnosis.overview import overview
    from nerdiag.analyses.agreement.diagnosis.what_if import what_if

    minimums = _configured(options.config) | dict(options.min)
    opened = open_inputs(inputs, options, portion(progress, 0, 0.4))
    corpus, gamma = _with_rework_noted(opened), options.gamma or "gamma" in minimums
    resampling: dict[str, Any] = {"bootstrap": options.bootstrap, "seed": options.seed}
    measure = partial(agree, corpus, **resampling, gamma=gamma, progress=portion(progress, 0.4, 0.7))
    agreement = opened.memo(("agree", *resampling.values(), gamma), measure)
    what_ifs, disputes, unsearched = [], None, None
    if not agreement.problem:
        questions: list[dict[str, Any]] = [{"merge": labels} for labels in options.if_merged]
        for asked in questions + [{"without": (name,)} for name in options.if_without]:
            answer = partial(what_if, corpus, **asked, **resampling, progress=portion(progress, 0.7, 0.8))
            what_ifs.append(opened.memo((*asked.items(), *resampling.values()), answer))
        if options.patterns is None and len(corpus.spans) > _QUICK_PATTERN_SPANS:
            unsearched = opened
        elif options.patterns is not False:
            disputes = classified(opened, portion(progress, 0.8, 0.95))
    left, step = _questions_left(opened, disputes), portion(progress, 0.95, 1)
    explained = overview(agreement, disputes, questions=left, width=options.width, progress=step)
    gates, outcome = check_gates(agreement, minimums), None
    if gates:
        outcome = verdict(all(gate.passed for gate in gates), corpus.notices, unmeasured(agreement, gates))
        if outcome.refusal:
            gates = [
                replace(gate, passed=False, message=Message("{} was not checked.", gate.measure))
                for gate in gates
            ]
    cited = cite("agree", opened, options, [opened], **opened.options.to_json(), **resampling, gamma=gamma)
    return AgreeResult(
        agreement, cited, explained, disputes, tuple(what_ifs), tuple(gates), outcome, unsearched
    )


def _with_rework_noted(opened: Opened) -> "Corpus":
    """The corpus to compare, with a warning if annotators have taken over a project's decisions."""
    corpus = opened.compared
    if (ledger := opened.ledger()) is None:
        return corpus
    from nerdiag.project.redone import redone_work

    if not (documents := redone_work(ledger).documents):
        return corpus
    message = (
        f"Work was redone after adjudication, and now follows its decisions in at least "
        f"{count(len(documents), 'document')}. These figures overstate independent agreement. "
        "For a paper, measure the original files."
    )
    return replace(corpus, notices=(*corpus.notices, Notice("warning", "redone", message)))


def _questions_left(opened: Opened, disputes: "Disagreements | None") -> "Questions | None":
    """The questions as a project's agenda and rules leave them. None if it has neither."""
    ledger = opened.ledger()
    if not (disputes and ledger and (ledger.agenda or ledger.rules)):
        return None
    from nerdiag.analyses.agreement.diagnosis.open_questions import OpenQuestion, Questions
    from nerdiag.project.agenda.entries import Agenda
    from nerdiag.project.agenda.questions import questions_of
    from nerdiag.reports.content.agenda import TeamWords

    words, still_open, closed = TeamWords(opened.corpus), [], list[str]()
    for entry in Agenda(ledger, questions_of(disputes)).entries:
        ids = [question.asked.id for question in entry.live]
        if entry.answer or entry.item.dismissed:
            closed += ids
        elif ids and entry.subject == "spans":
            still_open.append(OpenQuestion(words.question(entry), tuple(map(disputes.pattern, ids))))
    return Questions(disputes, tuple(still_open), closed)


def _configured(path: str | None) -> dict[str, float]:
    """A misspelt table must not pass for a file without minimums, or the gate would silently be open."""
    settings = read_config(path, "agree") if path else {"min": {}}
    if not isinstance(settings, dict) or set(settings) != {"min"} or not isinstance(settings["min"], dict):
        message = "Expected an [agree.min] table with lines like f1_exact = 0.8, and no more in [agree]."
        raise InputError(message, file=path, code="bad-option")
    minimums: dict[str, Any] = {}
    for key, given in settings["min"].items():
        # TOML reads `attributes.certainty = 0.7` as a table.
        nested = isinstance(given, dict) and given
        minimums |= {f"{key}.{name}": value for name, value in given.items()} if nested else {key: given}
    return {name: checked_minimum(name, value, file=path) for name, value in minimums.items()}
