"""The audit, the dataset card and the suspects, as reports."""

from collections.abc import Sequence

from nerdiag.analyses.audit.result import Audit
from nerdiag.analyses.suspects.result import Suspects
from nerdiag.reports.content.audit import audit_report
from nerdiag.reports.content.dataset_card import dataset_card
from nerdiag.reports.content.suspects import suspects_report
from nerdiag_ui.export.provenance import with_settings
from nerdiag_ui.pages.page import Export


def audit_export(result: Audit, *, of_files: bool) -> Export:
    return Export("Audit", lambda _: audit_report(result), command=["audit", *_subject(of_files)])


def card_export(result: Audit, *, of_files: bool) -> Export:
    command = ["audit", *_subject(of_files), "--card"]
    return Export("Dataset card", lambda _: dataset_card(result), command=command, suffix=".md")


def suspects_export(result: Suspects, flags: Sequence[str], *, of_files: bool) -> Export:
    return Export(
        "Suspects",
        lambda progress: with_settings(suspects_report(result), seed=0),
        command=["suspects", "--layer", result.corpus.layers[0].name, *flags] if of_files else [],
    )


def _subject(of_files: bool) -> list[str]:
    return [] if of_files else ["--adjudicated"]
