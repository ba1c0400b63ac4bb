"""The part of a tab that shows its result, or else the progress or the reason why there is none."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QStackedWidget, QWidget

from nerdiag_ui.pages.empty_states import after_failure
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.states import Busy, EmptyState, Need
from nerdiag_ui.worker.client import Job, Latest

T = TypeVar("T")


class ResultPane(QStackedWidget):
    def __init__(self, context: Context, outcome: QWidget, *, alone: bool = False) -> None:
        super().__init__()
        self._context, self._job, self._outcome = context, Latest(context.worker, alone=alone), outcome
        self._empty, self._busy = EmptyState(), Busy(lambda: self._job.task)
        for widget in (self._empty, self._busy, outcome):
            self.addWidget(widget)

    def say(self, need: Need) -> None:
        self._job.drop()
        self._empty.show_need(need)
        self.setCurrentWidget(self._empty)

    def run(self, title: str, work: Job[T], show: Callable[[T], object]) -> None:
        def on_done(result: T) -> None:
            self.setCurrentWidget(self._outcome)
            show(result)

        self._job.run(title, work, on_done, self._on_error)
        self.setCurrentWidget(self._busy)

    def _on_error(self, error: BaseException) -> None:
        self.say(after_failure(error, self._context, "This cannot be forecast", {}))
