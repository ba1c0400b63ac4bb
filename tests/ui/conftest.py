from contextlib import closing

import pytest
from PySide6.QtCore import QEvent, QSettings, QStandardPaths
from PySide6.QtWidgets import QFileDialog

from nerdiag_ui.app import make_application
from nerdiag_ui.window.main_window import Window
from nerdiag_ui.worker.client import Worker
from tests.ui.driver import Driver


@pytest.fixture(autouse=True)
def _isolated(qapp, tmp_path):
    make_application()
    QStandardPaths.setTestModeEnabled(True)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))


@pytest.fixture(scope="session")
def worker(qapp):
    """One real worker process for all tests, since its imports take seconds."""
    with closing(Worker()) as made:
        yield made


@pytest.fixture
def window(qapp, worker):
    """An empty window of 1280 × 720. The test fails if an unexpected error is left showing."""
    made = Window(worker)
    made.resize(1280, 720)
    made.show()
    made.activateWindow()
    qapp.processEvents()
    yield made
    unexpected = made.banner.isVisible() and made.banner.details
    made.close()
    made.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not unexpected, unexpected


@pytest.fixture
def user(window):
    """Clicks and keys on `window`: see `Driver`."""
    return Driver(window)


@pytest.fixture
def choose(monkeypatch):
    """`choose(path)` answers the next file dialog, whether it opens or saves."""
    answers = []

    def next_answer():
        return answers.pop(0) if answers else []

    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (next_answer(), ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: "".join(next_answer()))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: ("".join(next_answer()), ""))
    return lambda *paths: answers.append([str(path) for path in paths])
