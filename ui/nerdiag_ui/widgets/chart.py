"""A chart of `nerdiag.reports.charts`, drawn by the worker to fit its width and the theme."""

from collections.abc import Hashable
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QAction,
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QShowEvent,
)
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget

from nerdiag.reports.charts import Chart
from nerdiag_ui.theme.colours import theme
from nerdiag_ui.widgets.files import ask_target
from nerdiag_ui.widgets.parts import is_enter
from nerdiag_ui.widgets.saving import confirm, file_name
from nerdiag_ui.worker import jobs
from nerdiag_ui.worker.client import Latest, Worker

_SETTLE_MS = 120
_REACH = 4
_STEPS = {Qt.Key.Key_Down: 1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: -1, Qt.Key.Key_Left: -1}


class ChartView(QWidget):
    """It takes the height that its chart needs. The title is left to the card around it."""

    mark_activated = Signal(object)
    """The key of the mark that was clicked, or chosen with the arrows and Enter."""

    def __init__(self, worker: Worker, *, clickable: bool = True) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.marks: list[tuple[Hashable, QRectF]] = []
        self._worker, self._job, self._clickable = worker, Latest(worker), clickable
        self.destroyed.connect(self._job.drop)
        self._svg = QSvgRenderer(self)
        self._drawn: tuple[int, bool] | None = None
        self._current: int | None = None
        self._settle = QTimer(self, singleShot=True)
        theme.changed.connect(self._outdate)
        self._settle.timeout.connect(self._draw)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(280)
        self.setFixedHeight(120)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        save = QAction("Save chart…", self)
        save.triggered.connect(self.save)
        self.addAction(save)

    def set_chart(self, chart: Chart) -> None:
        self.chart, self._drawn, self.marks, self._current = chart, None, [], None
        self._job.drop()
        self.setAccessibleName(chart.title)
        self._outdate()

    def save(self) -> None:
        kinds = {".svg": "SVG chart", ".png": "PNG chart"}
        if self.chart and (path := ask_target(self, "Save chart", file_name(self.chart.title), kinds)):
            job = partial(jobs.write_chart, self.chart, path)
            self._worker.run("Saving", job, lambda _: confirm(self._worker, path, ()))

    def showEvent(self, event: QShowEvent) -> None:
        self._outdate()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._outdate()

    def _outdate(self) -> None:
        """Draw once the layout has settled, or once the user has stopped resizing."""
        if self.isVisible() and self._drawn != (self.width(), theme.dark):
            self._settle.start(_SETTLE_MS if self._drawn else 0)

    def _draw(self) -> None:
        if self.chart:
            self._drawn = width, dark = self.width(), theme.dark
            self._job.run("Drawing", partial(jobs.draw_chart, self.chart, dark, width), self._show)

    def _show(self, svg: str) -> None:
        assert self.chart is not None
        self._svg.load(svg.encode())
        self.setFixedHeight(round(self._svg.viewBoxF().height()))
        self.marks = [
            (key, self._svg.transformForElement(name).mapRect(self._svg.boundsOnElement(name)))
            for name, key in self.chart.marks().items()
            if self._clickable and self._svg.elementExists(name)
        ]
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._svg.isValid():
                self._svg.render(painter, self._svg.viewBoxF())
            if self._current is not None and (self.hasFocus() or self.underMouse()):
                painter.setPen(QPen(QColor(theme.colours.text), 1.2))
                painter.drawRoundedRect(self.marks[self._current][1].adjusted(-2, -2, 2, 2), 3, 3)

    def _mark_at(self, point: QPointF) -> int | None:
        near = [
            (box.width() * box.height(), number)
            for number, (_, box) in enumerate(self.marks)
            if box.adjusted(-_REACH, -_REACH, _REACH, _REACH).contains(point)
        ]
        return min(near)[1] if near else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (found := self._mark_at(event.position())) != self._current:
            self._current = found
            self.setCursor(Qt.CursorShape.ArrowCursor if found is None else Qt.CursorShape.PointingHandCursor)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (
            event.button() == Qt.MouseButton.LeftButton
            and (found := self._mark_at(event.position())) is not None
        ):
            self.mark_activated.emit(self.marks[found][0])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.marks and (step := _STEPS.get(Qt.Key(event.key()))):
            self._current = 0 if self._current is None else (self._current + step) % len(self.marks)
            self.update()
        elif is_enter(event) and self._current is not None:
            self.mark_activated.emit(self.marks[self._current][0])
        else:
            super().keyPressEvent(event)
