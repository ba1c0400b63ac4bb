"""The audit, the dataset card and the suspects, as reports."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from nerdiag.analyses.audit.analysis import audit
from nerdiag.analyses.audit.result import Audit
from nerdiag.analyses.suspects.result import Suspects
from nerdiag.core.progress import Progress
from nerdiag.reports.content.audit import audit_report
from nerdiag.reports.content.dataset_card import dataset_card
from nerdiag.reports.content.suspects import suspects_report
from nerdiag.reports.model import Report
from nerdiag.reports.privacy.aliases import Aliases
from nerdiag_ui.export.provenance import with_settings
from nerdiag_ui.pages.page import Export


def audit_export(result: Audit, *, of_files: bool) -> Export:
    return _audited("Audit", audit_report, result, ["audit", *_subject(of_files)])


def card_export(result: Audit, *, of_files: bool) -> Export:
    command = ["audit", *_subject(of_files), "--card"]
    return replace(_audited("Dataset card", dataset_card, result, command), suffix=".md")


def suspects_export(result: Suspects, flags: Sequence[str], *, of_files: bool) -> Export:
    def again(aliases: Aliases) -> Export:
        return suspects_export(replace(result, corpus=aliases.apply(result.corpus)), flags, of_files=of_files)

    return Export(
        "Suspects",
        lambda progress: with_settings(suspects_report(result), seed=0),
        command=["suspects", "--layer", result.corpus.layers[0].name, *flags] if of_files else [],
        again=again,
    )


def _subject(of_files: bool) -> list[str]:
    return [] if of_files else ["--adjudicated"]


def _audited(name: str, builder: Callable[[Audit], Report], result: Audit, command: list[str]) -> Export:
    def anonymous(aliases: Aliases, progress: Progress) -> Report:
        # The metrics are kept, since they hold the accuracy that was reviewed in the window.
        redone = audit(aliases.apply(result.corpus), progress=progress)
        metrics = result.metrics.assign(split=[aliases[split] for split in result.metrics["split"]])
        return builder(replace(redone, metrics=metrics))

    return Export(
        name,
        lambda progress: builder(result),
        command=command,
        again=lambda aliases: Export(name, partial(anonymous, aliases)),
    )
