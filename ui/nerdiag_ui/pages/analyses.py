"""The cached analyses that several pages show. Ask for one with `results.get(analysis, progress)`."""

from typing import TYPE_CHECKING

from nerdiag.base.progress import Progress, portion
from nerdiag_ui.shell.context import Context
from nerdiag_ui.shell.session import Results
from nerdiag_ui.widgets.files import ask_files
from nerdiag_ui.widgets.states import Need

if TYPE_CHECKING:
    from PySide6.QtWidgets import QWidget

    from nerdiag.diagnosis.overview import Overview
    from nerdiag.disputes.analysis import Disagreements

KIND_MEANINGS = {
    "boundary": "The same mention and label, with other edges.",
    "type": "The same mention, with another label.",
    "missing": "Someone marked it and someone else did not.",
    "schema": "Part of a recurring question that the guideline should settle.",
}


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


def lack_of_annotators(page: "QWidget", context: Context) -> Need | None:
    """Why the open corpus cannot be compared with itself, if it cannot."""
    session = context.session
    assert session.corpus is not None
    names, docs = session.corpus.names("annotator"), session.corpus.coverage.assignments[0]
    if len(names) < 2:
        title, text = (
            "This needs two annotators",
            f"The open files hold only one, {names[0]}. " if names else "The open files hold none. ",
        )
        text += "Add a colleague's files, or check in the import who counts as an annotator."
    elif not (docs[1:] == docs[:-1]).any():
        title = "The annotators share no document"
        text = "Agreement needs text that two of them have read. Check that their files hold the same texts."
    else:
        return None

    def add_files() -> None:
        if added := ask_files(page, "Add an annotator's files"):
            context.preview([*session.paths, *added])

    if session.project or not session.paths:
        return Need(title, text, {"Open files…": context.choose_files})
    return Need(
        title, text, {"Add files…": add_files, "Review the import": lambda: context.preview(session.paths)}
    )
