"""The report that Overview and Agreement both export."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from nerdiag.core.progress import Progress, portion
from nerdiag_ui.export.provenance import with_settings
from nerdiag_ui.pages.analyses import disputes, explained, explained_with_gamma
from nerdiag_ui.pages.page import Export
from nerdiag_ui.project.controller import with_manual_kinds
from nerdiag_ui.shell.session import Results, Session

if TYPE_CHECKING:
    from nerdiag.analyses.agreement.diagnosis.what_if import WhatIf
    from nerdiag.reports.model import Report
    from nerdiag.reports.privacy.aliases import Aliases


def agreement_export(name: str, session: Session, results: Results, tried: Sequence["WhatIf"] = ()) -> Export:
    """The full report: findings, agreement, charts, patterns and every site."""
    gamma = results.peek(explained_with_gamma) is not None

    def build(results: Results, aliases: "Aliases | None", progress: Progress) -> "Report":
        from nerdiag.analyses.agreement.diagnosis.what_if import what_if
        from nerdiag.reports.content.agreement import agreement_report

        overview = results.get(explained_with_gamma if gamma else explained, portion(progress, 0, 0.8))
        found, what_ifs = results.peek(disputes), tried
        if aliases is not None:
            measure = partial(what_if, results.corpus, progress=portion(progress, 0.8, 0.9))
            what_ifs = [measure(merge=t.merge, without=[aliases[n] for n in t.without]) for t in tried]
        report = agreement_report(overview, found and with_manual_kinds(session, found), what_ifs=what_ifs)
        return with_settings(report, bootstrap=1000, seed=0, gamma=gamma)

    command = ["agree", *["--gamma"] * gamma]
    for each in tried:
        command += ["--if-merged", ",".join(each.merge)] * bool(each.merge)
        command += [word for left_out in each.without for word in ("--if-without", left_out)]
    return Export(
        name,
        partial(build, results, None),
        command=command,
        again=lambda aliases: Export(name, partial(build, Results(aliases.apply(results.corpus)), aliases)),
    )
