"""The cached analyses that several pages show. Ask for one with `results.get(analysis, progress)`."""

from typing import TYPE_CHECKING

from nerdiag.core.progress import Progress, portion
from nerdiag_ui.shell.session import Results

if TYPE_CHECKING:
    from nerdiag.analyses.agreement.diagnosis.overview import Overview
    from nerdiag.analyses.disagreements.analysis import Disagreements
    from nerdiag.corpus.corpus import Corpus


def compared(results: Results, progress: Progress) -> "Corpus":
    """The open corpus is as given, for the audit. This is what the other pages compare."""
    from nerdiag.corpus.edits import for_comparison

    return for_comparison(results.corpus)


def disputes(results: Results, progress: Progress) -> "Disagreements":
    from nerdiag.analyses.disagreements.analysis import disagreements

    return disagreements(results.get(compared, progress), progress=progress)


def explained(results: Results, progress: Progress) -> "Overview":
    from nerdiag.analyses.agreement.analysis import agree
    from nerdiag.analyses.agreement.diagnosis.overview import overview

    agreement = agree(results.get(compared, progress), progress=portion(progress, 0, 0.4))
    found = None if agreement.problem else results.get(disputes, portion(progress, 0.4, 0.9))
    return overview(agreement, found, progress=portion(progress, 0.9, 1))


def explained_with_gamma(results: Results, progress: Progress) -> "Overview":
    from nerdiag.analyses.agreement.analysis import agree
    from nerdiag.analyses.agreement.diagnosis.overview import overview

    agreement = agree(results.get(compared, progress), gamma=True, progress=progress)
    return overview(agreement, results.get(disputes, progress))
