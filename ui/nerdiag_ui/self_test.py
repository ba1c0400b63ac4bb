"""Visiting every page, which shows that an installation or a bundle lacks nothing."""

from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer

from nerdiag.core.errors import NerdiagError
from nerdiag_ui.pages.registry import PAGES
from nerdiag_ui.window.main_window import Window

_PAUSE_MS = 300


def visit_every_page(window: Window, screenshot: Path) -> None:
    """Ends on the first page, and saves a picture of the window."""
    failures: list[BaseException] = []
    window.worker.failed.connect(failures.append)
    try:
        _wait(window)
        for name in reversed(PAGES):
            window.context.go(name)
            _wait(window)
        if failures or window.session.corpus is None:
            raise NerdiagError(f"The application does not work here: {failures or 'the demo did not open'}.")
        if not window.grab().save(str(screenshot)):
            raise NerdiagError(f"Cannot write {screenshot}. Give a .png file in a folder that exists.")
    finally:
        window.close()


def _wait(window: Window) -> None:
    while True:
        loop = QEventLoop()
        QTimer.singleShot(_PAUSE_MS, loop.quit)
        loop.exec()
        if not window.worker.running:
            return
