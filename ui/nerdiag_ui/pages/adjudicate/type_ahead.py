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
        self._is_new_key = False

    def hold(self) -> None:
        self._is_new_key = False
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
        # Every key is first offered as a shortcut. A drop-down acts on Enter then, so the press that
        # follows belongs to the key that asked for the project, and has been used.
        self._is_new_key |= event.type() == QEvent.Type.ShortcutOverride
        if event.type() == QEvent.Type.KeyPress and self._is_new_key and not event.isAutoRepeat():
            self._keys.append(QKeyEvent(event.type(), event.key(), event.modifiers(), event.text()))
        event.accept()
        return True


def _application() -> QObject:
    application = QApplication.instance()
    assert application is not None
    return application
