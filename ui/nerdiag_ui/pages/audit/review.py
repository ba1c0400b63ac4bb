"""Judging a random sample of sentences, which gives the dataset's accuracy."""

from collections.abc import Callable

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from nerdiag.analyses.audit.dataset import Location
from nerdiag.analyses.audit.measures.accuracy import Accuracy, review_key, review_sample
from nerdiag.analyses.audit.result import Audit
from nerdiag.core.wording import count
from nerdiag_ui.pages.audit.locations import show_location
from nerdiag_ui.shell.settings import settings
from nerdiag_ui.widgets.parts import button, column, label, row
from nerdiag_ui.widgets.text_view.view import TextView


def with_kept_verdicts(audit: Audit) -> Audit:
    return audit.with_verdicts(_kept(_key(audit, review_sample(audit.main))))


def _key(audit: Audit, sample: list[Location]) -> str:
    """Verdicts are kept in the user's settings under a digest of the sample, so the same data resumes."""
    return f"review/{review_key(audit.main, sample)}"


def _kept(key: str) -> list[bool]:
    return [mark == "y" for mark in str(settings().value(key, ""))]


class ReviewTab(QWidget):
    def __init__(self, judged: Callable[[list[bool]], None]) -> None:
        super().__init__()
        self._judged = judged
        self._audit: Audit | None = None
        self.sample: list[Location] = []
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

    def present(self, audit: Audit) -> None:
        self._audit, self.sample = audit, review_sample(audit.main)
        self._key = _key(audit, self.sample)
        self._judge(_kept(self._key))

    def _judge(self, verdicts: list[bool]) -> None:
        if self._audit is None:
            return
        if verdicts or settings().contains(self._key):
            settings().setValue(self._key, "".join("ny"[verdict] for verdict in verdicts))
        self.verdicts, accuracy, waiting = verdicts, Accuracy.of(verdicts), self.sample[len(verdicts) :]
        self.summary.setText(
            f"{accuracy.right} of {count(accuracy.reviewed, 'sentence')} right: accuracy "
            f"{accuracy.value:.0%}, "
            f"95% interval {accuracy.low:.0%} to {accuracy.high:.0%}."
            if accuracy
            else f"Judge some sentences of {self._audit.main.name} to estimate its accuracy."
        )
        self.position.setText(
            f"Sentence {len(verdicts) + 1} of {len(self.sample)}" if waiting else "The sample is done."
        )
        self.right.setEnabled(bool(waiting))
        self.wrong.setEnabled(bool(waiting))
        self.back.setEnabled(bool(verdicts))
        show_location(self.text, self._audit.corpus, waiting[0] if waiting else None)
        self._judged(verdicts)
