"""Where the user stopped, kept in the project."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QObject, QTimer

from nerdiag.core.errors import NerdiagError
from nerdiag.project.project import ProjectFile
from nerdiag_ui.shell.session import Session

_KEY = "adjudicate"
_DELAY_MS = 3000


class Bookmark(QObject):
    """The page's filters and position. They are written later, so that a key waits for one write."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._pending: tuple[ProjectFile, Mapping[str, Any]] | None = None
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self.write)
        session.project_changed.connect(self.write)

    def read(self) -> Mapping[str, Any]:
        stored = self._session.project and self._session.project.recall(_KEY)
        return {name: tuple(v) if isinstance(v, list) else v for name, v in (stored or {}).items()}

    def move(self, state: Mapping[str, Any]) -> None:
        if self._session.project and "proposals" not in state:
            self._pending = self._session.project, state
            if not self._timer.isActive():
                self._timer.start()

    def write(self) -> None:
        pending, self._pending = self._pending, None
        if pending:
            # A project on a read-only disk can still be looked through; a decision would report it.
            with suppress(NerdiagError):
                pending[0].remember(_KEY, dict(pending[1]))
