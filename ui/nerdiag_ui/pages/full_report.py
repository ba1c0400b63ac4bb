"""The report that Overview and Agreement both export."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from nerdiag.core.progress import Progress
from nerdiag_ui.export.provenance import with_settings
from nerdiag_ui.pages.analyses import disputes, explained, explained_with_gamma
from nerdiag_ui.pages.page import Export
from nerdiag_ui.project.controller import with_manual_kinds
from nerdiag_ui.shell.session import Results, Session

if TYPE_CHECKING:
    from nerdiag.analyses.agreement.diagnosis.what_if import WhatIf
    from nerdiag.reports.model import Report


def agreement_export(name: str, session: Session, results: Results, tried: Sequence["WhatIf"] = ()) -> Export:
    """The full report: findings, agreement, charts, patterns and every site."""
    gamma = results.peek(explained_with_gamma) is not None

    def build(progress: Progress) -> "Report":
        from nerdiag.reports.content.agreement import agreement_report

        overview = results.get(explained_with_gamma if gamma else explained, progress)
        found = results.peek(disputes)
        report = agreement_report(overview, found and with_manual_kinds(session, found), what_ifs=tried)
        return with_settings(report, bootstrap=1000, seed=0, gamma=gamma)

    command = ["agree", *["--gamma"] * gamma]
    for each in tried:
        command += ["--if-merged", ",".join(each.merge)] * bool(each.merge)
        command += [word for left_out in each.without for word in ("--if-without", left_out)]
    return Export(name, build, command=command)
