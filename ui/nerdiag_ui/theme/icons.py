"""Line icons on a 20 × 20 grid, drawn in the theme's colours."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from nerdiag_ui.theme.colours import theme

_PATHS = {
    "overview": "M3 3h6v8H3zM3 14h6v3H3zM12 3h5v3h-5zM12 9h5v8h-5z",
    "agreement": "M4 17v-6M10 17V3M16 17V7",
    "disagreements": "M3 4v2h14V4M3 9v2h8V9M8 14v2h9v-2",
    "adjudicate": "M10 2.5a7.5 7.5 0 1 0 .01 0zM6.5 10.2l2.5 2.5 4.5-5",
    "audit": "M8.5 3a5.5 5.5 0 1 0 .01 0zM12.6 12.6L17 17",
    "models": "M10 2.5l6.5 3.5v8L10 17.5 3.5 14V6zM3.5 6L10 9.6 16.5 6M10 9.6v7.9",
    "forecast": "M2.5 15l5-5.5 3.5 3L17 5M12.5 5H17v4.5",
    "changes": "M10 3v9M5.5 7.5h9M5.5 16.5h9",
    "back": "M12 4.5L6.5 10l5.5 5.5",
    "forward": "M8 4.5l5.5 5.5L8 15.5",
}
_SIZE = 60


@cache
def swatch(colour: str) -> QIcon:
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawEllipse(10, 10, 28, 28)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


def icon(name: str) -> QIcon:
    """An icon keeps the colour it was made with: make it again on `theme.changed`."""
    made = QIcon()
    colours = theme.colours
    modes = {
        QIcon.Mode.Normal: colours.muted,
        QIcon.Mode.Selected: colours.accent,
        QIcon.Mode.Disabled: colours.edge,
    }
    for mode, stroke in modes.items():
        drawing = (
            f'<svg viewBox="0 0 20 20"><path d="{_PATHS[name]}" fill="none" stroke="{stroke}" '
            'stroke-width="1.7" stroke-linecap="round" stroke-linejoin="round"/></svg>'
        )
        pixmap = QPixmap(_SIZE, _SIZE)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            QSvgRenderer(drawing.encode()).render(painter)
        made.addPixmap(pixmap, mode)
    return made
