"""Dialogs that ask before a step is taken, and the wait while a slow one runs."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QDialog, QPushButton, QWidget

from nerdiag.core.errors import Cancelled
from nerdiag_ui.shell.failures import explain
from nerdiag_ui.widgets.parts import Item, button, column, is_enter, label, row
from nerdiag_ui.widgets.states import Banner, Busy
from nerdiag_ui.worker.client import Job, Latest, Worker

T = TypeVar("T")


class ActionDialog(QDialog):
    """A heading, content, and Cancel beside the one button that acts, which Enter presses.

    Without an `action` there is only Close. Nothing can be decided behind it.
    """

    def __init__(self, parent: QWidget, worker: Worker, title: str, action: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.heading = label(title, "lead", wrap=True)
        self.problem = Banner()
        self.action = button(action, self.act, "primary")
        self._job = Latest(worker)
        self._busy = Busy(lambda: self._job.task, compact=True)
        self._busy.hide()

    def lay_out(
        self, *items: Item, size: tuple[int, int], extra: tuple[QWidget, ...] = (), close: str = ""
    ) -> None:
        acts = bool(self.action.text())
        self.close_button = button(close or ("Cancel" if acts else "Close"), self.reject)
        buttons = row(*extra, None, (self._busy, 3), self.close_button)
        if acts:
            buttons.addWidget(self.action)
        self.setLayout(column(self.heading, *items, self.problem, buttons, gap=10, margin=20))
        self.resize(*size)

    def act(self) -> None:
        raise NotImplementedError

    def work_out(self, title: str, work: Job[T], show: Callable[[T], object]) -> None:
        """The action is off until `show` turns it on, so nothing is applied that was not shown."""

        def done(result: T) -> None:
            self._busy.hide()
            show(result)

        self.withhold()
        self._job.run(title, work, done, self._on_error)
        self._busy.show()

    def withhold(self) -> None:
        self._job.drop()
        self._busy.hide()
        self.problem.hide()
        self.action.setEnabled(False)

    def _on_error(self, error: BaseException) -> None:
        self._busy.hide()
        if not isinstance(error, Cancelled):
            self.problem.say(*explain(error))

    def done(self, result: int) -> None:
        self._job.drop()
        super().done(result)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not is_enter(event):
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            focus = self.focusWidget()
            pressed = focus if isinstance(focus, QPushButton) else self.action
            if pressed.isVisible():
                pressed.click()


class Wait(QDialog):
    """Keeps the window from any other step until one piece of background work has ended.

    With `in_window`, the work is a write to the project: see `Worker.run_in_window`.
    """

    def __init__(
        self,
        parent: QWidget,
        worker: Worker,
        title: str,
        work: Job[T],
        done: Callable[[T], object],
        failed: Callable[[BaseException], object],
        *,
        in_window: bool = False,
    ) -> None:
        super().__init__(parent)
        self._was_active = False
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        def on_done(result: T) -> None:
            self.accept()
            done(result)

        def on_error(error: BaseException) -> None:
            self.accept()
            failed(error)

        run = worker.run_in_window if in_window else worker.run
        self._task = run(title, work, on_done, on_error)
        self.setLayout(column(Busy(lambda: self._task), margin=24))

    def changeEvent(self, event: QEvent) -> None:
        self._was_active |= self.isActiveWindow()
        super().changeEvent(event)

    def accept(self) -> None:
        is_user_elsewhere = self._was_active and not self.isActiveWindow()
        super().accept()
        # On X11 the focus is lost if it is on its way to a dialog that closes: this one after quick work,
        # or the one that asked for the work. Every key would then be ignored until the next click.
        if not is_user_elsewhere:
            window: QWidget = self
            while parent := window.parentWidget():
                window = parent
            # The work's result may by then have opened another dialog.
            QTimer.singleShot(
                0, window, lambda: (QApplication.activeModalWidget() or window).activateWindow()
            )

    def reject(self) -> None:
        self._task.cancel()
