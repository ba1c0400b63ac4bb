"""Using the Adjudicate page, and reading back what reached the disk."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from nerdiag.project.outcomes.gold import derive_gold
from nerdiag.project.project import ProjectFile
from tests.support import corpus_of
from tests.ui.driver import LEFT, PLAIN, Driver

_MARKED = re.compile(r"\[([^\]]+) ([A-Z]+)\]")


def marked(**layers):
    """`marked(A="[Ada PER] left", B="Ada left")`. With lists, one document for each item, or None."""
    layers = {name: [given] if isinstance(given, str) else given for name, given in layers.items()}
    texts = [_MARKED.sub(r"\1", next(filter(None, copies))) for copies in zip(*layers.values(), strict=True)]
    return corpus_of(texts, **{name: [text and _spans(text) for text in own] for name, own in layers.items()})


def _spans(text):
    starts = ((len(_MARKED.sub(r"\1", text[: found.start()])), found) for found in _MARKED.finditer(text))
    return [(start, start + len(found[1]), found[2]) for start, found in starts]


def three_sites():
    return marked(
        Ann="[Ada Berg PER] left [the Oslo Bank ORG] for [Ulm LOC] in [May DATE] with Zoë.",
        Bob="[Ada Berg PER] left the [Oslo Bank ORG] for [Ulm ORG] in May with Zoë.",
        Cy="[Ada Berg PER] left the [Oslo Bank ORG] for [Ulm LOC] in May with Zoë.",
    )


def listed(rows):
    return [str(rows.row(number)) for number in range(len(rows))]


class Adjudicator(Driver):
    def __init__(self, window, choose, path):
        super().__init__(window)
        self.choose, self.path = choose, path

    def start(self, corpus=None, **state):
        self.choose(self.path)
        return self.use(corpus or three_sites(), "adjudicate", **state)

    @property
    def page(self):
        return self.window.pages["adjudicate"]

    @property
    def dialog(self):
        return QApplication.activeModalWidget()

    @property
    def in_view(self):
        choices = self.page.site_view.choices
        return choices and choices.text[choices.place.start : choices.place.end]

    @property
    def options(self):
        return listed(self.page.site_view.options)

    @property
    def queue(self):
        return listed(self.page.navigator.list)

    def gold(self):
        """As another program would find it in the file."""
        with ProjectFile.open(self.path, read_only=True) as project:
            trace = derive_gold(project.adjudication, open_sites="omit").trace
        return [f"{words} {label}" for words, label in zip(trace["text"], trace["label"], strict=True)]

    def press(self, *keys):
        for key in keys:
            # With no window manager, nothing gives a dialog the focus back after a drop-down.
            if self.dialog and not self.dialog.isActiveWindow():
                self.dialog.activateWindow()
                self.settle()
            super().press(key)
        return self.window.page

    def rush(self, *keys):
        """Keys with no pause between them."""
        for key in keys:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key))
        return self.settle()

    def run(self, name):
        """An entry of the window's menus."""
        action = self.window.commands[name]
        assert action.isEnabled()
        action.trigger()
        self.settle()
        return self.dialog

    def _box_of(self, words):
        view = self.page.site_view.excerpt.view
        start = view.text.index(words)
        return view.viewport(), view.boxes_of(start, start + len(words))[0].toRect()

    def drag_over(self, words, *, shift=False):
        viewport, box = self._box_of(words)
        held = Qt.KeyboardModifier.ShiftModifier if shift else PLAIN
        QTest.mousePress(viewport, LEFT, held, (box.topLeft() + box.bottomLeft()) / 2)
        QTest.mouseRelease(viewport, LEFT, held, (box.topRight() + box.bottomRight()) / 2)
        self.settle()

    def click_word(self, words):
        viewport, box = self._box_of(words)
        self.click(viewport, box.center())

    def click_span(self, words):
        view = self.page.site_view.excerpt.view
        box = next(box for mark, box in view.marks_in_view() if mark.span.text_in(view.text) == words)
        self.click(view.viewport(), box.center().toPoint())
