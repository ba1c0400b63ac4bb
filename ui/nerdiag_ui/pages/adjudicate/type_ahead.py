"""Keys that arrive while the project is being created wait for it, in order."""

from collections import deque

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget


class TypeAhead(QObject):
    def __init__(self, page: QWidget) -> None:
        super().__init__(page)
        self._page = page
        self._keys: deque[QKeyEvent] = deque()

    def hold(self) -> None:
        if self._page.isVisible():
            _application().installEventFilter(self)

    def release(self, replay: bool) -> None:
        """Stop holding keys. Without `replay` they are dropped, since they were meant for later sites."""
        _application().removeEventFilter(self)
        keys, self._keys = self._keys, deque()
        while replay and keys and self._page.isVisible() and not QApplication.activeModalWidget():
            QApplication.sendEvent(self._page.window().focusWidget() or self._page, keys.popleft())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or not isinstance(watched, QWidget):
            return False
        if event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat():
            self._keys.append(QKeyEvent(event.type(), event.key(), event.modifiers(), event.text()))
        event.accept()
        return True


def _application() -> QObject:
    application = QApplication.instance()
    assert application is not None
    return application
