"""Bars small enough to paint directly: shares of a whole, a score with its interval, and coverage."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from nerdiag_ui.theme.colours import blend, theme
from nerdiag_ui.widgets.parts import tooltip

_WIDEST_NAME = 150
_MANY_ROWS = 12


class ShareBar(QWidget):
    """Parts as (amount, colour), against `total`, which by default is their sum."""

    def __init__(self, parts: Sequence[tuple[float, str]], total: float | None = None) -> None:
        super().__init__()
        self._parts, self._total = parts, total or sum(amount for amount, _ in parts) or 1
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(8)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.colours.hover))
            painter.drawRoundedRect(self.rect(), 3, 3)
            left = 0.0
            for amount, colour in self._parts:
                if width := self.width() * amount / self._total:
                    painter.setBrush(QColor(colour))
                    painter.drawRoundedRect(QRectF(left, 0, max(width - 1, 2), self.height()), 3, 3)
                    left += width


class IntervalBar(QWidget):
    """A dot and its interval on a scale from 0 to 1."""

    def __init__(self, value: float, low: float | None, high: float | None) -> None:
        super().__init__()
        self._points = (value, value if low is None else low, value if high is None else high)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setMinimumSize(60, 12)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, y = theme.colours, self.height() / 2
        value, low, high = (5 + max(point, 0) * (self.width() - 10) for point in self._points)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.line))
            painter.drawLine(QLineF(5, y, self.width() - 5, y))
            for x in np.linspace(5, self.width() - 5, 5).tolist():
                painter.drawLine(QLineF(x, y - 3, x, y + 3))
            painter.setPen(QPen(blend(colours.accent, 0.35), 6, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(QLineF(low, y, high, y))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.accent))
            painter.drawEllipse(QPointF(value, y), 4, 4)


class CoverageStrips(QWidget):
    """A strip for each row of a frame of shares: who read which documents."""

    row_clicked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._shares = pd.DataFrame()
        self._step = self._left = 1
        self.setAccessibleName("Who read which document")
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def set_shares(self, shares: pd.DataFrame) -> None:
        metrics = self.fontMetrics()
        self._shares = shares
        self._step = metrics.height() + (-2 if len(shares) > _MANY_ROWS else 3)
        self._left = min(max(map(metrics.horizontalAdvance, shares.index), default=0), _WIDEST_NAME) + 12
        self.setFixedHeight(self._step * len(shares))
        self.update()

    def _cell_width(self) -> float:
        return (self.width() - self._left) / max(len(self._shares.columns), 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, step, width = theme.colours, self._step, self._cell_width()
        gap = 1 if width >= 5 else 0
        first, stop = event.rect().top() // step, event.rect().bottom() // step + 1
        shade = cache(lambda percent: blend(colours.button, 0.25 + 0.006 * percent))
        with QPainter(self) as painter:
            painter.setPen(QColor(colours.muted))
            for number, (name, shares) in enumerate(self._shares.iloc[first:stop].iterrows(), first):
                top = number * step
                shown = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, self._left - 10)
                align = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                painter.drawText(QRectF(0, top, self._left - 10, step), align, shown)
                painter.fillRect(QRectF(self._left, top + 2, self.width(), step - 4), QColor(colours.hover))
                for place, share in enumerate(shares.tolist()):
                    if share:
                        left, right = (round(self._left + edge * width) for edge in (place, place + 1))
                        painter.fillRect(
                            left, top + 2, right - left - gap, step - 4, shade(round(100 * share))
                        )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if 0 <= (number := int(event.position().y()) // self._step) < len(self._shares):
            self.row_clicked.emit(self._shares.index[number])

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and not self._shares.empty:
            shares = self._shares.iloc[event.y() // self._step]
            place = min(int((event.x() - self._left) // self._cell_width()), len(shares) - 1)
            read = f" read {shares.iloc[place]:.0%} of {shares.index[place]}" if place >= 0 else ""
            QToolTip.showText(event.globalPos(), tooltip(f"{shares.name}{read}"), self)
            return True
        return super().event(event)
