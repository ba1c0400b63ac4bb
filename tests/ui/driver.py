"""Using the window as a person does. Every step waits until the work that it started is done."""

import time

from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QScrollArea, QTabBar, QWidget

from nerdiag.api.inputs import Opened

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class Driver:
    def __init__(self, window):
        self.window = window

    def settle(self, seconds=120):
        deadline, calm = time.monotonic() + seconds, 0
        while calm < 3:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            calm = 0 if self.window.worker.running else calm + 1
            assert time.monotonic() < deadline, [task.stage for task in self.window.worker.running]
            time.sleep(0.001 if calm else 0.01)
        return self.window.page

    def open(self, *paths, **choices):
        """As `nerdiag open` does."""
        self.window.opener.open([str(path) for path in paths], choices)
        return self.settle()

    def use(self, corpus, page="overview", **state):
        """Show a page on a corpus made in memory."""
        self.window.session.open(Opened(corpus), title="Test")
        self.window.context.go(page, **state)
        return self.settle()

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        copy, point = Qt.DropAction.CopyAction, self.window.rect().center()
        try:
            entering = QDragEnterEvent(QPointF(point), copy, data, LEFT, PLAIN)
        except TypeError:  # Earlier versions of Qt take whole pixels.
            entering = QDragEnterEvent(point, copy, data, LEFT, PLAIN)
        QApplication.sendEvent(self.window, entering)
        QApplication.sendEvent(self.window, QDropEvent(QPointF(point), copy, data, LEFT, PLAIN))
        return self.settle()

    def visit(self, name):
        pages = self.window.sidebar.pages
        (item,) = pages.findItems(f" {name}", Qt.MatchFlag.MatchFixedString)
        return self.click(pages.viewport(), pages.visualItemRect(item).center())

    def find(self, name, kind=QWidget):
        """The one visible widget with this button text, or whose accessible name starts so."""
        found = [
            widget
            for widget in self.window.findChildren(kind)
            if widget.isVisible()
            and (
                (isinstance(widget, QAbstractButton) and widget.text() == name)
                or widget.accessibleName().startswith(name)
            )
        ]
        assert len(found) == 1, f"{len(found)} widgets are named {name!r}"
        return found[0]

    def click(self, target, point=None):
        widget = self.find(target) if isinstance(target, str) else target
        for area in self.window.findChildren(QScrollArea):
            if area.isAncestorOf(widget):
                area.ensureWidgetVisible(widget)
        if point is None:
            point = widget.rect().center()
            if isinstance(widget, QAbstractButton):
                point.setX(8)
        QTest.mouseClick(widget, LEFT, PLAIN, point)
        return self.settle()

    def click_cell(self, view, row, column=0):
        index = view.model().index(row, column)
        view.scrollTo(index)
        return self.click(view.viewport(), view.visualRect(index).center())

    def click_tab(self, title):
        for bar in self.window.findChildren(QTabBar):
            for index in range(bar.count() if bar.isVisible() else 0):
                if bar.tabText(index).startswith(title):
                    return self.click(bar, bar.tabRect(index).center())
        raise AssertionError(f"No tab is named {title!r}")

    def pick(self, box, title):
        """Choose from a drop-down by the keyboard."""
        box = self.find(box) if isinstance(box, str) else box
        wanted = box.findText(title, Qt.MatchFlag.MatchStartsWith | Qt.MatchFlag.MatchCaseSensitive)
        assert wanted >= 0, title
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(wanted, 0))
        QTest.keyClick(box.view(), Qt.Key.Key_Return)
        self.window.activateWindow()  # The offscreen platform leaves the focus in the closed list.
        return self.settle()

    def press(self, *keys):
        """Keys such as "J" or "Ctrl+Z", sent to whatever has the focus."""
        for key in keys:
            if QApplication.activeWindow() is None:
                self.window.activateWindow()
                self.settle()
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key))
            self.settle()
        return self.window.page

    def type(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)
        return self.settle()

    def report(self):
        """The report that the page in view exports, built by the worker."""
        built = []
        self.window.worker.run("Building", self.window.page.export().build, built.append)
        self.settle()
        return built[0]

    def words(self):
        """The text of every visible label."""
        return "\n".join(label.text() for label in self.window.findChildren(QLabel) if label.isVisible())

    def let_paint(self):
        # Charts are redrawn a moment after a resize or a change of theme.
        for _ in range(2):
            self.settle()
            QTest.qWait(160)
        self.settle()
