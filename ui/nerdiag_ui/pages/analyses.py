"""The cached analyses that several pages show. Ask for one with `results.get(analysis, progress)`."""

from typing import TYPE_CHECKING

from nerdiag.base.progress import Progress, portion
from nerdiag_ui.shell.session import Results

if TYPE_CHECKING:
    from nerdiag.diagnosis.overview import Overview
    from nerdiag.disputes.analysis import Disagreements


def disputes(results: Results, progress: Progress) -> "Disagreements":
    from nerdiag.disputes.analysis import disagreements

    return disagreements(results.corpus, progress=progress)


def explained(results: Results, progress: Progress) -> "Overview":
    from nerdiag.agreement.analysis import agree
    from nerdiag.diagnosis.overview import overview

    agreement = agree(results.corpus, progress=portion(progress, 0, 0.4))
    found = None if agreement.problem else results.get(disputes, portion(progress, 0.4, 0.9))
    return overview(agreement, found, progress=portion(progress, 0.9, 1))


def explained_with_gamma(results: Results, progress: Progress) -> "Overview":
    from nerdiag.agreement.analysis import agree
    from nerdiag.diagnosis.overview import overview

    return overview(agree(results.corpus, gamma=True, progress=progress), results.get(disputes, progress))
