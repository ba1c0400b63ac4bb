"""The keys and the ways to open a file on macOS and Windows."""

import ast
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFileOpenEvent, QKeyEvent

import nerdiag
import nerdiag_ui
from nerdiag_resources import demo_folder
from nerdiag_ui.pages.adjudicate.typed_labels import _letter
from nerdiag_ui.widgets.key_names import native
from tests.support import corpus_of


def test_a_mac_is_told_of_the_command_key(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert native("Ctrl+Z or Ctrl+Shift+Z, with Ctrl") == "⌘Z or ⇧⌘Z, with ⌘"


def test_every_sentence_that_names_ctrl_is_made_native():
    def sentences(node):
        if isinstance(node, ast.Constant):
            yield from [node.value] * ("Ctrl" in str(node.value) and " " in node.value)
        elif not (isinstance(node, ast.Call) and ast.unparse(node.func) == "native"):
            is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            for child in () if is_docstring else ast.iter_child_nodes(node):
                yield from sentences(child)

    sources = (path.read_bytes() for path in Path(nerdiag_ui.__file__).parent.rglob("*.py"))
    assert [said for source in sources if b"Ctrl" in source for said in sentences(ast.parse(source))] == []


def test_a_letter_typed_with_alt_gr_is_no_command():
    ctrl, alt = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.AltModifier
    presses = [QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_L, held, "ł") for held in (ctrl | alt, ctrl, alt)]
    assert list(map(_letter, presses)) == ["ł", "", ""]


@pytest.fixture
def finder(qapp, window, user):
    def send(*paths):
        for path in paths:
            qapp.sendEvent(qapp, QFileOpenEvent(str(path)))
        qapp.processEvents()
        user.settle()

    qapp.files_opened.connect(window.take_from_finder)
    yield send
    qapp.files_opened.disconnect(window.take_from_finder)


def test_a_project_that_finder_sends_is_opened(tmp_path, window, finder, monkeypatch):
    path = tmp_path / "work.nerdiag"
    nerdiag.Project.create(path, corpus_of("Ada left", A=[(0, 3, "PER")], B=[])).close()
    monkeypatch.setattr(sys, "orig_argv", ["python", __file__])
    finder(__file__, path)
    assert window.session.project.path == path


def test_files_dropped_on_the_dock_are_previewed_together(window, user, finder):
    finder(*sorted((demo_folder() / "annotators").iterdir()))
    user.click("Open")
    assert list(window.session.corpus.names("annotator")) == ["A", "B", "C"]
