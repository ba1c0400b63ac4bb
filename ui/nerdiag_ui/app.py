"""Starting the application."""

import signal
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import TracebackType
from typing import Any

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from nerdiag import __version__
from nerdiag.core.file_systems import is_same
from nerdiag_resources import icon_path
from nerdiag_ui.shell.failures import start_log
from nerdiag_ui.window.main_window import Window

_SMALLEST_POINTS = 10.0


class Application(QApplication):
    """On macOS, what is double-clicked or dropped on the Dock's icon arrives as an event for each file."""

    files_opened = Signal(list)

    def __init__(self, arguments: Sequence[str]) -> None:
        self._paths: list[str] = []
        super().__init__(arguments)

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent):
            return super().event(event)
        self._paths.append(event.file())
        QTimer.singleShot(0, self, self._announce)
        return True

    def _announce(self) -> None:
        paths, self._paths = self._paths, []
        # macOS sends the words of the command line this way too, the script's own path among them.
        paths = [path for path in paths if path and not any(is_same(path, word) for word in sys.orig_argv)]
        if paths:
            self.files_opened.emit(paths)


def make_application() -> Application:
    application = QApplication.instance() or Application(["nerdiag"])
    assert isinstance(application, Application)
    application.setApplicationName("nerdiag")
    application.setApplicationVersion(__version__)
    application.setDesktopFileName("nerdiag")
    application.setWindowIcon(QIcon(str(icon_path())))
    font = application.font()
    font.setPointSizeF(max(font.pointSizeF(), _SMALLEST_POINTS))
    application.setFont(font)
    return application


def run(
    paths: Sequence[str] = (),
    choices: Mapping[str, Any] | None = None,
    *,
    demo: bool = False,
    screenshot: Path | None = None,
) -> int:
    """Show the window until it is closed. `choices` are load options in their JSON form."""
    application = make_application()
    start_log()
    window = Window()
    application.files_opened.connect(window.take_from_finder)

    def on_uncaught(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        window.worker.failed.emit(error)

    sys.excepthook = on_uncaught
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window.show()
    if demo:
        window.opener.open_demo()
    elif paths:
        window.opener.open(paths, choices or {})
    if screenshot:
        from nerdiag_ui.self_test import visit_every_page

        visit_every_page(window, screenshot)
        return 0
    return application.exec()
