"""A list whose rows mix words, keys and label chips. Only the rows in view are ever worked out."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from nerdiag.corpus.attributes import compared, shown
from nerdiag.corpus.descriptions import describe_links
from nerdiag.corpus.span import Link, Span
from nerdiag.reports.display import one_line
from nerdiag.reports.palette import NEUTRAL, label_colors
from nerdiag_ui.theme.colours import blend, theme
from nerdiag_ui.widgets.frame_model import TOP, Index
from nerdiag_ui.widgets.parts import is_enter, isolated, tooltip
from nerdiag_ui.widgets.table import GridView

Look = Literal["text", "words", "muted", "accent", "good", "marked", "key", "label", "dot", "tick", "icon"]

_GAP, _EDGE, _BOX, _LONGEST = 6.0, 8.0, 18.0, 200
_SHRINKING = {"muted": 1, "text": 2, "words": 2, "marked": 4}
"""The looks that may be shortened, and their shares of the room when they must."""
_ONE_LINE = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip
_RIGHT_SHARE = 0.25
_LOOKAHEAD = 3
_CUT = Qt.TextElideMode


@dataclass(frozen=True, slots=True)
class Run:
    """`colour` is that of a dot, or the theme's name for that of an icon. A tick is set if it has text."""

    text: str
    look: Look = "text"
    colour: str = ""


@dataclass(frozen=True, slots=True)
class Row:
    left: Sequence[Run]
    right: Sequence[Run] = ()

    def __str__(self) -> str:
        return " ".join(run.text for run in (*self.left, *self.right) if run.text)


def span_runs(spans: Sequence[Span], text: str) -> list[Run]:
    runs = [run for span in spans for run in (Run(words_of(span, text), "words"), Run(span.label, "label"))]
    return runs or [Run("no entity", "muted")]


def link_runs(links: Sequence[Link], text: str) -> list[Run]:
    return [Run(describe_links(links, text), "words" if links else "muted")]


def value_runs(name: str, value: Any) -> list[Run]:
    return [Run(f"{name}:", "muted"), Run(shown(value), "words" if compared(value) else "muted")]


def words_of(span: Span, text: str) -> str:
    """Whitespace at an edge is made visible, since it may be all that two versions differ in."""
    pieces = []
    for start, end in span.fragments:
        piece = text[start:end]
        pieces.append("␣" * piece[0].isspace() + piece.strip() + "␣" * piece[-1].isspace())
    return " … ".join(pieces)


def in_context(text: str, start: int, end: int, reach: int = 60) -> list[Run]:
    """An empty range stands for the whole document, whose opening is shown."""
    if start == end:
        return [Run(text[: 2 * reach].strip() + "…" * (len(text) > 2 * reach))]
    before, after = text[max(0, start - reach) : start], text[end : end + reach]
    return [
        Run("…" * (start > reach) + before.strip(), "muted"),
        Run(text[start:end].strip(), "marked"),
        Run(after.strip() + "…" * (end + reach < len(text)), "muted"),
    ]


def tick(is_set: bool) -> Run:
    return Run("✓" * is_set, "tick")


class Rows(GridView):
    """Enter is left to the dialog or page around it."""

    clicked_row = Signal(int)
    toggled = Signal(int)
    """Space, or a click at the start of a row, where its tick is."""
    moved = Signal(int)

    def __init__(self, name: str, empty: str = "") -> None:
        super().__init__(name)
        self.empty_text = empty
        self.divide_at = 0.0
        """The share of the width at which the right part starts. With 0 it ends at the right edge."""
        self._rows, self._painter = _Model(), _Painter(self)
        self._rows.setParent(self)
        self.setModel(self._rows)
        self.setItemDelegate(self._painter)
        self.horizontalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.verticalHeader().hide()
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.selectionModel().currentRowChanged.connect(lambda index: self.moved.emit(index.row()))
        self.clicked.connect(self._on_click)
        self._pressed_at = 0.0

    def __len__(self) -> int:
        return self._rows.count

    def __bool__(self) -> bool:
        return True

    @property
    def current(self) -> int:
        return self.currentIndex().row()

    def set_labels(self, labels: Iterable[str]) -> None:
        self._painter.colours = label_colors(labels)

    def fill(self, count: int, row_at: Callable[[int], Row], current: int = 0) -> None:
        self._rows.beginResetModel()
        self._rows.count, self._rows.row_at = count, row_at
        self._rows.endResetModel()
        self.select(current)

    def row(self, number: int) -> Row:
        return self._rows.row_at(number)

    def select(self, number: int) -> None:
        self.setCurrentIndex(self._rows.index(number))

    def step(self, by: int) -> None:
        self.select(min(max(self.current + by, 0), len(self) - 1))

    def lead_with(self, number: int) -> None:
        """Select a row with the next ones in view. Scrolling by pages spares most keys a full repaint."""
        height = self.verticalHeader().defaultSectionSize()
        if not 0 <= self.rowViewportPosition(number) <= self.viewport().height() - _LOOKAHEAD * height:
            self.scrollTo(self._rows.index(max(number - 1, 0)), QTableView.ScrollHint.PositionAtTop)
        self.select(number)

    def redraw_row(self, number: int | None) -> None:
        if number is not None:
            self.update(self._rows.index(number))

    def fit(self, rows: int) -> None:
        self.setFixedHeight(rows * self.verticalHeader().defaultSectionSize() + 2 * self.frameWidth())

    def mousePressEvent(self, event: Any) -> None:
        self._pressed_at = event.position().x()
        super().mousePressEvent(event)

    @property
    def is_on_tick(self) -> bool:
        """Whether the last click was at the start of its row."""
        return self._pressed_at < _BOX + 2 * _EDGE

    def _on_click(self, index: QModelIndex) -> None:
        if self.is_on_tick:
            self.toggled.emit(index.row())
        self.clicked_row.emit(index.row())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.current >= 0:
            self.toggled.emit(self.current)
        elif is_enter(event) or event.text().isalnum():
            event.ignore()
        else:
            super().keyPressEvent(event)


class _Model(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.count = 0
        self.row_at: Callable[[int], Row] = lambda number: Row(())

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else self.count

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return str(self.row_at(index.row()))
        return tooltip(str(self.row_at(index.row()))) if role == Qt.ItemDataRole.ToolTipRole else None


class _Painter(QStyledItemDelegate):
    def __init__(self, view: Rows) -> None:
        super().__init__(view)
        self._view = view
        self.colours: dict[str, str] = {}
        # Spelt out, or the painter would take the smaller font that Windows and macOS give lists.
        self._font, self._small = QFont(view.font().families()), QFont(view.font().families())
        self._font.setPointSizeF(view.font().pointSizeF())
        self._small.setPointSizeF(view.font().pointSizeF() * 0.86)
        self._metrics, self._small_metrics = QFontMetricsF(self._font), QFontMetricsF(self._small)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, box = self._view.row(index.row()), QRectF(option.rect)
        painter.save()
        painter.setClipRect(box)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, QColor(theme.colours.selected))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        room = box.width() - 2 * _EDGE
        rest = room * (1 - self._view.divide_at)
        if not self._view.divide_at:
            # The words are what is being decided, so the names at the right give way to them.
            wanted = sum(width + _GAP for _, _, width in self._fitted(row.left, math.inf)) + 3 * _GAP
            rest = max(room - wanted, room * _RIGHT_SHARE)
        right = self._fitted(row.right, rest)
        taken = rest if self._view.divide_at else sum(width + _GAP for _, _, width in right)
        left = self._fitted(row.left, room - taken - _GAP)
        for x, runs in ((box.left() + _EDGE, left), (box.right() - _EDGE - taken + _GAP, right)):
            for run, words, width in runs:
                self._draw(painter, run, words, QRectF(x, box.center().y() - _BOX / 2, width, _BOX))
                x += width + _GAP
        painter.restore()

    def _fitted(self, runs: Sequence[Run], room: float) -> list[tuple[Run, str, float]]:
        """The longest words give way first. A span keeps both its edges, which may be the dispute."""
        fitted = []
        for run in runs:
            words = one_line(run.text[:_LONGEST])
            if words or run.look not in _SHRINKING:
                fitted.append((run, words, self._width(run, words)))
        room -= _GAP * len(fitted) + sum(width for run, _, width in fitted if run.look not in _SHRINKING)
        shrinking = [(run, width) for run, _, width in fitted if run.look in _SHRINKING]
        claims = sorted((width / _SHRINKING[run.look], _SHRINKING[run.look]) for run, width in shrinking)
        while claims and claims[0][0] * sum(weight for _, weight in claims) <= room:
            claim, weight = claims.pop(0)
            room -= claim * weight
        for index, (run, words, width) in enumerate(fitted if claims else ()):
            if run.look in _SHRINKING and width / _SHRINKING[run.look] >= claims[0][0]:
                share = max(room * _SHRINKING[run.look] / sum(weight for _, weight in claims), _BOX)
                leads_in = index + 1 < len(fitted) and fitted[index + 1][0].look == "marked"
                cut = _CUT.ElideMiddle if run.look in ("words", "marked") else _CUT.ElideRight
                short = self._metrics.elidedText(words, _CUT.ElideLeft if leads_in else cut, share)
                fitted[index] = run, short, self._width(run, short)
        return fitted

    def _width(self, run: Run, words: str) -> float:
        if run.look in ("key", "tick", "icon"):
            return _BOX
        if run.look in ("label", "dot"):
            return self._small_metrics.horizontalAdvance(words) + 12
        return self._metrics.horizontalAdvance(words) + 4 * (run.look == "marked")

    def _draw(self, painter: QPainter, run: Run, words: str, box: QRectF) -> None:
        colours, look = theme.colours, run.look
        ink = getattr(colours, run.colour if look == "icon" else look, colours.text)
        if look == "label":
            colour = self.colours.get(run.text, NEUTRAL)
            _plate(painter, box, blend(colour, 0.42 if theme.dark else 0.26), colour)
        elif look == "key" and words:
            _plate(painter, box, colours.hover, colours.edge)
        elif look == "marked":
            _plate(painter, box, colours.highlight, colours.highlight)
        elif look == "tick":
            ink, fill = "white", colours.button if words else colours.surface
            _plate(painter, box.adjusted(1, 1, -1, -1), fill, colours.button if words else colours.faint)
        elif look == "dot":
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(run.colour or NEUTRAL))
            painter.drawEllipse(QPointF(box.left() + 4, box.center().y()), 3.5, 3.5)
            ink, box = colours.muted, box.adjusted(12, 0, 0, 0)
        painter.setFont(self._small if look in ("label", "dot", "key", "tick") else self._font)
        painter.setPen(QColor(ink))
        painter.drawText(box, _ONE_LINE, isolated(words))


def _plate(painter: QPainter, box: QRectF, fill: QColor | str, edge: str) -> None:
    painter.setPen(QPen(QColor(edge), 1))
    painter.setBrush(QColor(fill))
    painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
