"""Judging a random sample of sentences, which gives the dataset's accuracy."""

from collections.abc import Callable

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from nerdiag.api.views.audit import AuditView
from nerdiag.core.errors import NerdiagError
from nerdiag_ui.pages.audit.locations import show_location
from nerdiag_ui.shell.context import Context
from nerdiag_ui.shell.session import Session
from nerdiag_ui.shell.settings import settings
from nerdiag_ui.widgets.parts import button, column, label, row
from nerdiag_ui.widgets.text_view.view import TextView


def kept_verdicts(session: Session, audit: AuditView) -> list[bool]:
    """Verdicts are kept in the project. Those given before there was one are in the user's settings."""
    key = f"review/{audit.sample_key}"
    kept = session.project and session.project.recall(key)
    return [mark == "y" for mark in str(settings().value(key, "") if kept is None else kept)]


class ReviewTab(QWidget):
    def __init__(self, context: Context, judged: Callable[[], None]) -> None:
        super().__init__()
        self._context, self._judged = context, judged
        self._audit: AuditView | None = None
        self.verdicts: list[bool] = []
        self.summary, self.position = label("", "strong", wrap=True), label("", "muted")
        self.text = TextView()
        self.right = button("Right (Y)", lambda: self._judge([*self.verdicts, True]), "primary")
        self.wrong = button("Wrong (N)", lambda: self._judge([*self.verdicts, False]))
        self.back = button("Take back (U)", lambda: self._judge(self.verdicts[:-1]))
        for key, control in zip("YNU", (self.right, self.wrong, self.back), strict=True):
            QShortcut(QKeySequence(key), self, control.click)
        advice = (
            "Is every entity in the highlighted sentence marked, with the right edges and label? The "
            "order is random, so you can stop at any time."
        )
        controls = row(self.right, self.wrong, self.back, None, self.position)
        self.setLayout(
            column(column(self.summary, label(advice, "muted", wrap=True), gap=2), (self.text, 1), controls)
        )
        self.setContentsMargins(0, 12, 0, 0)

    def present(self, audit: AuditView) -> None:
        self._audit = audit
        self._show(kept_verdicts(self._context.session, audit))

    def _judge(self, verdicts: list[bool]) -> None:
        if self._audit is None:
            return
        project, marks = self._context.session.project, "".join("ny"[verdict] for verdict in verdicts)
        try:
            (project.remember if project else settings().setValue)(f"review/{self._audit.sample_key}", marks)
        except NerdiagError as error:
            return self._context.fail(error)
        self._show(verdicts)

    def _show(self, verdicts: list[bool]) -> None:
        assert self._audit is not None
        sample = self._audit.sample
        self.verdicts, waiting = verdicts, sample[len(verdicts) :]
        self.summary.setText(self._audit.accuracy_in_words(verdicts))
        self.position.setText(
            f"Sentence {len(verdicts) + 1} of {len(sample)}" if waiting else "The sample is done."
        )
        self.right.setEnabled(bool(waiting))
        self.wrong.setEnabled(bool(waiting))
        self.back.setEnabled(bool(verdicts))
        show_location(self.text, self._audit.corpus, waiting[0] if waiting else None)
        self._judged()
