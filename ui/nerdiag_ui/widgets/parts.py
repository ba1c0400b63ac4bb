"""Small pieces that pages are put together from. Text given to any of them stays plain text.

Looks are defined in theme/style.qss. Labels: muted, caption, strong, heading, lead, figure, accent, good,
gain, warning, error. Buttons: primary, link, chip. Frames: card, info, caution, failure.
"""

import html
import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar
from unicodedata import bidirectional

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from nerdiag.reports.display import one_line
from nerdiag_ui.shell.settings import remember_sizes
from nerdiag_ui.theme.icons import swatch

W = TypeVar("W", bound=QWidget)
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""A widget or layout, one paired with its stretch, or None for stretching space."""

GAP = 12
_QUOTED = re.compile("(?<=“)[^”]+")


def set_look(widget: W, look: str) -> W:
    widget.setProperty("look", look)
    if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
        widget.style().unpolish(widget)
        widget.style().polish(widget)
    return widget


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is HTML, so make it HTML that says exactly `text`. It also wraps."""
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def isolated(text: str) -> str:
    """For drawing: the words run in the direction of their first letter, as in their document.

    So does each quotation, whose direction must not turn the sentence around it.
    """
    # Only where needed: Qt 6.8 under Wine now and then crashes on drawing these marks.
    if text.isascii() or {"R", "AL", "AN", "RLE", "RLO", "RLI"}.isdisjoint(map(bidirectional, text)):
        return text
    return "\u2068" + _QUOTED.sub("\u2068\\g<0>\u2069", text) + "\u2069"


def label(text: str = "", look: str = "", *, wrap: bool = False, tip: str = "") -> QLabel:
    made = set_look(QLabel(), look)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    made.setToolTip(tooltip(tip))
    if wrap:
        # A long unbroken path must not widen the window.
        made.setMinimumWidth(40)
    return made


def selectable(made: QLabel) -> QLabel:
    made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


def button(text: str, run: Callable[[], object], look: str = "", *, tip: str = "") -> QPushButton:
    made = set_look(QPushButton(text.replace("&", "&&")), look)
    made.clicked.connect(lambda: run())
    made.setToolTip(tooltip(tip))
    made.setAutoDefault(False)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if look == "link":
        made.setCursor(Qt.CursorShape.PointingHandCursor)
    return made


def row(*items: Item, gap: int = 8, margin: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, gap, margin)


def column(*items: Item, gap: int = GAP, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, gap, margin)


def _filled(layout: QBoxLayout, items: Iterable[Item], gap: int, margin: int) -> QBoxLayout:
    layout.setSpacing(gap)
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, stretch)
        else:
            layout.addWidget(part, stretch)
    return layout


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


def panel(layout: QLayout, look: str = "") -> QFrame:
    made = set_look(QFrame(), look)
    made.setLayout(layout)
    return made


def card(title: str, *items: Item, note: str = "", corner: QWidget | None = None, colour: str = "") -> QFrame:
    """A titled box. `note` says how to read it, and `corner` sits opposite the title."""
    head = row(*([dot(colour)] if colour else []), (label(title, "heading", wrap=True), 1), gap=6)
    if corner:
        head.addWidget(corner)
    notes = [label(note, "caption", wrap=True)] if note else []
    return panel(column(column(head, *notes, gap=2), *items, gap=8, margin=14), "card")


def folded(title: str, *items: Item) -> QFrame:
    """Detail that a click on its title shows and hides."""
    body = panel(column(*items))
    body.hide()

    def toggle() -> None:
        body.setVisible(body.isHidden())
        link.setText(f"{title} {'▸' if body.isHidden() else '▾'}")

    link = button(f"{title} ▸", toggle, "link")
    link.setAccessibleName(title)
    return panel(column(row(link, None), body, gap=4))


def dot(colour: str) -> QLabel:
    """The swatch that goes beside a name."""
    made = QLabel()
    made.setPixmap(swatch(colour).pixmap(16, 16))
    made.setFixedSize(16, made.fontMetrics().height())
    return made


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(panel(layout))
    return area


def split(name: str, *sides: tuple[QWidget, int], vertical: bool = False) -> QSplitter:
    """Widgets with their shares of the room. The user's sizes are remembered under `name`."""
    splitter = QSplitter(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
    for widget, _ in sides:
        splitter.addWidget(widget)
    splitter.setChildrenCollapsible(False)
    splitter.setHandleWidth(GAP)
    splitter.setSizes([share * 1000 for _, share in sides])
    remember_sizes(splitter, name)
    return splitter


class Choice(QComboBox):
    """A drop-down of (title, value). Only the user's choice emits `activated`."""

    def __init__(self, name: str, options: Iterable[tuple[str, Any]] = (), *, letters: int = 12) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(letters)
        self.setMaxVisibleItems(16)
        self.set_options(options)

    def set_options(self, options: Iterable[tuple[str, Any]]) -> None:
        listed = list(options)
        # Qt would turn a stored tuple into a list.
        self._values = [value for _, value in listed]
        with QSignalBlocker(self):
            self.clear()
            self.addItems([title for title, _ in listed])

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling past a drop-down must not change it.
        event.ignore()

    def value(self) -> Any:
        return self._values[self.currentIndex()] if self._values else None

    def set_value(self, value: Any) -> None:
        self.setCurrentIndex(self._values.index(value) if value in self._values else 0)


class Elided(QLabel):
    """One line that shortens itself to fit."""

    def __init__(self, text: str = "", look: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        set_look(self, look)

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(
            one_line(self.text()), Qt.TextElideMode.ElideMiddle, self.width()
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), isolated(shown))


class Clickable(QFrame):
    """A frame that acts as one button, for a figure or a finding that leads to its evidence."""

    def __init__(self, name: str, layout: QLayout, run: Callable[[], object], look: str = "tile") -> None:
        super().__init__()
        self._run = run
        set_look(self, look)
        self.setLayout(layout)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.rect().contains(event.position().toPoint()):
            self._run()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_enter(event) or event.key() == Qt.Key.Key_Space:
            self._run()
        else:
            super().keyPressEvent(event)


def is_enter(event: QKeyEvent) -> bool:
    return event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)


def tile(title: str, figure: str, detail: str, run: Callable[[], object], *, tip: str = "") -> Clickable:
    """A headline number. `run` shows its evidence."""
    lines = column(Elided(title, "muted"), label(figure, "figure"), Elided(detail, "caption"), gap=0)
    lines.setContentsMargins(14, 9, 10, 9)
    made = Clickable(f"{title}: {figure}", lines, run)
    made.setToolTip(tooltip(tip))
    return made
