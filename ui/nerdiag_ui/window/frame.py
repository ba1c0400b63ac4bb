"""The parts of the window around a page: the sidebar and the header."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QFrame, QListWidget, QToolButton, QWidget

from nerdiag.core.project_suffix import PROJECT_SUFFIX
from nerdiag.core.wording import count
from nerdiag_resources import icon_path
from nerdiag_ui.shell.session import Session
from nerdiag_ui.theme.colours import theme
from nerdiag_ui.theme.icons import icon
from nerdiag_ui.widgets.parts import Elided, button, column, label, row, set_look, tooltip
from nerdiag_ui.widgets.states import Busy
from nerdiag_ui.worker.client import Worker

_ANNOUNCE_MS = 6000
_BUSY_AFTER_MS = 300


class Sidebar(QFrame):
    chosen = Signal(str)

    def __init__(self, names: Sequence[str], session: Session) -> None:
        super().__init__()
        self._names, self._session = names, session
        self.pages = set_look(QListWidget(), "pages")
        self.pages.setAccessibleName("Pages")
        self.pages.setIconSize(QSize(18, 18))
        self.pages.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.pages.addItems([f" {name.capitalize()}" for name in names])
        for number in range(len(names)):
            self.pages.item(number).setSizeHint(QSize(0, self.fontMetrics().height() + 18))
        # Not the current row: Tab alone sets that, and would throw away the preview with its choices.
        self.pages.itemSelectionChanged.connect(self._on_selected)
        logo = label()
        logo.setPixmap(QIcon(str(icon_path())).pixmap(24, 24))
        self._title, self._size = Elided("", "strong"), label("", "caption", wrap=True)
        brand, about = (
            row(logo, label("nerdiag", "lead"), None, margin=7),
            column(self._title, self._size, gap=1, margin=8),
        )
        self.setLayout(column(brand, (self.pages, 1), about, gap=6, margin=8))
        set_look(self, "sidebar").setFixedWidth(self.fontMetrics().horizontalAdvance("Disagreements") + 78)
        theme.changed.connect(self._draw_icons)
        session.corpus_changed.connect(self._describe)
        session.project_changed.connect(self._describe)
        self._draw_icons()

    def mark(self, name: str | None) -> None:
        with QSignalBlocker(self.pages):
            self.pages.setCurrentRow(self._names.index(name) if name in self._names else -1)

    def _on_selected(self) -> None:
        for item in self.pages.selectedItems():
            self.chosen.emit(self._names[self.pages.row(item)])

    def _draw_icons(self) -> None:
        for number, name in enumerate(self._names):
            self.pages.item(number).setIcon(icon(name))

    def _describe(self) -> None:
        corpus = self._session.corpus
        self._title.setText(self._session.name.removesuffix(PROJECT_SUFFIX))
        project = self._session.project
        self._title.setToolTip(tooltip(str(project.path) if project else "\n".join(self._session.paths[:20])))
        sizes = corpus and (
            count(len(corpus.names("annotator")), "annotator"),
            count(len(corpus.documents), "document"),
        )
        self._size.setText("\n".join([*["Saved as you go"] * bool(project), *(sizes or ())]))


class Header(QWidget):
    """Back and Forward, the page's name, whatever is running, and Export."""

    def __init__(self, worker: Worker, back: QAction, forward: QAction, export: QAction) -> None:
        super().__init__()
        self._worker = worker
        self.title, self.message = label("", "heading"), Elided("", "good")
        self.message.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.busy = Busy(lambda: worker.running[0] if worker.running else None, compact=True)
        self.export = button("Export…", export.trigger, tip=export.toolTip())
        export.enabledChanged.connect(self.export.setVisible)
        self.back, self.forward = QToolButton(), QToolButton()
        for arrow, action in ((self.back, back), (self.forward, forward)):
            arrow.setDefaultAction(action)
            arrow.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            action.setIconVisibleInMenu(False)
        self.setLayout(
            row(
                row(self.back, self.forward, gap=0),
                self.title,
                (self.message, 1),
                (self.busy, 1),
                self.export,
            )
        )
        self.setFixedHeight(self.fontMetrics().height() + 14)
        self.busy.hide()
        self._forget = QTimer(self, singleShot=True, interval=_ANNOUNCE_MS)
        self._forget.timeout.connect(self.message.clear)
        self._slow = QTimer(self, singleShot=True, interval=_BUSY_AFTER_MS)
        self._slow.timeout.connect(self.busy.show)
        worker.announced.connect(self._announce)
        worker.changed.connect(self._on_tasks)
        theme.changed.connect(self._draw_icons)
        self._draw_icons()

    def _announce(self, message: str) -> None:
        self.message.setText(message)
        self._forget.start()

    def _on_tasks(self) -> None:
        if not self._worker.running:
            self._slow.stop()
            self.busy.hide()
        elif not self._slow.isActive():
            self._slow.start()

    def _draw_icons(self) -> None:
        self.back.defaultAction().setIcon(icon("back"))
        self.forward.defaultAction().setIcon(icon("forward"))
