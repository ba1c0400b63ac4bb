"""Starting the application."""

import signal
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import TracebackType
from typing import Any

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from nerdiag import __version__
from nerdiag.core.project_suffix import is_project
from nerdiag_resources import icon_path
from nerdiag_ui.shell.failures import start_log
from nerdiag_ui.window.main_window import Window

_SMALLEST_POINTS = 10.0


class _FinderOpens(QObject):
    """On macOS a double-clicked file arrives as an event, not as an argument."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and is_project(event.file()):
            self._window.opener.open([event.file()], {})
        return False


def make_application() -> QApplication:
    application = QApplication.instance() or QApplication(["nerdiag"])
    assert isinstance(application, QApplication)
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
    if sys.platform == "darwin":
        application.installEventFilter(_FinderOpens(window))
    return application.exec()
