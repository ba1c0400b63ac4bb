"""Why a page has nothing to show, and what the user can do about it."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QWidget

from nerdiag.core.errors import Cancelled, NerdiagError
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.files import ask_files
from nerdiag_ui.widgets.states import Need


def after_failure(
    error: BaseException, context: Context, title: str, remedies: Mapping[str, Callable[[], object]]
) -> Need:
    """`title` heads a problem with the input. An unexpected error also goes to the window and the log."""
    if isinstance(error, Cancelled):
        return Need("Cancelled", "The analysis stopped before it was done.", remedies)
    if isinstance(error, NerdiagError):
        return Need(title, str(error), remedies)
    context.fail(error)
    return Need("This page could not be shown", "The other pages still work.", remedies)


def lack_of_annotators(page: QWidget, context: Context) -> Need | None:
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
