"""What stands in for content: an explanation with its remedy, a progress bar, or a message."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QFrame, QProgressBar, QWidget

from nerdiag_ui.widgets.flags import in_window_words
from nerdiag_ui.widgets.parts import Elided, button, clear, column, label, row, selectable, set_look
from nerdiag_ui.worker.client import Task

_TICK_MS = 100
_STEPS = 1000


@dataclass(frozen=True)
class Need:
    """Why there is nothing to show, and the buttons that would change that, the main one first."""

    title: str
    text: str = ""
    remedies: Mapping[str, Callable[[], object]] = field(default_factory=dict)


class EmptyState(QWidget):
    def __init__(self, need: Need | None = None) -> None:
        super().__init__()
        self.title, self.text = label("", "lead", wrap=True), selectable(label("", "muted", wrap=True))
        self._buttons = row()
        for line in (self.title, self.text):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        middle = column(None, self.title, self.text, row(None, self._buttons, None), None)
        self.setLayout(row(None, (middle, 4), None))
        if need:
            self.show_need(need)

    def show_need(self, need: Need) -> None:
        self.title.setText(need.title)
        self.text.setText(in_window_words(need.text))
        clear(self._buttons)
        for index, (title, run) in enumerate(need.remedies.items()):
            self._buttons.addWidget(button(title, run, "" if index else "primary"))


class Busy(QWidget):
    """Follows whichever task `current` gives, large in the middle of a page or `compact` in a line."""

    def __init__(self, current: Callable[[], Task | None], *, compact: bool = False) -> None:
        super().__init__()
        self._current = current
        self._stage = Elided("", "muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self._bar.setFixedWidth(110 if compact else 320)
        self.cancel = button("Cancel", self._cancel, "link" if compact else "")
        if compact:
            self._stage.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            self.setLayout(row((self._stage, 1), self._bar, self.cancel))
        else:
            self._stage.setAlignment(Qt.AlignmentFlag.AlignCenter)
            self.setLayout(
                column(None, self._stage, row(None, self._bar, None), row(None, self.cancel, None), None)
            )
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self._tick)

    def showEvent(self, event: QShowEvent) -> None:
        self._tick()
        self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _tick(self) -> None:
        if task := self._current():
            self._stage.setText("Stopping…" if task.cancelled else f"{task.stage}…")
            self._bar.setMaximum(_STEPS if task.share else 0)
            self._bar.setValue(round(task.share * _STEPS))

    def _cancel(self) -> None:
        if task := self._current():
            task.cancel()


class Banner(QFrame):
    """A message above the content. It stays until dismissed, and takes no focus."""

    def __init__(self) -> None:
        super().__init__()
        self.message = selectable(label(wrap=True))
        self.details = ""
        self._copy = button("Copy details", lambda: QApplication.clipboard().setText(self.details), "link")
        self._remedies = row()
        layout = row((self.message, 1), self._remedies, self._copy, button("Dismiss", self.hide, "link"))
        layout.setContentsMargins(12, 7, 7, 7)
        self.setLayout(layout)
        self.hide()

    def say(
        self,
        message: str,
        details: str = "",
        look: str = "failure",
        remedies: Mapping[str, Callable[[], object]] | None = None,
    ) -> None:
        clear(self._remedies)
        for title, run in (remedies or {}).items():
            self._remedies.addWidget(button(title, run, "link"))
        self.message.setText(in_window_words(message))
        self.details = details
        self._copy.setVisible(bool(details))
        set_look(self, look).show()
