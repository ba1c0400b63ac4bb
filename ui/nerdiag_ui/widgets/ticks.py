"""A list of names to tick."""

from collections.abc import Iterable, Mapping

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from nerdiag_ui.theme.icons import swatch
from nerdiag_ui.widgets.parts import set_look


def check_state(ticked: bool) -> Qt.CheckState:
    return Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked


def is_ticked(item: QListWidgetItem) -> bool:
    return item.checkState() == Qt.CheckState.Checked


class TickList(QListWidget):
    """A click anywhere on a line ticks it."""

    changed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        set_look(self, "bare").setAccessibleName(name)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemChanged.connect(self.changed)

    def set_names(self, names: Iterable[str], colours: Mapping[str, str] | None = None) -> None:
        with QSignalBlocker(self):
            self.clear()
            for name in names:
                item = QListWidgetItem(name, self)
                item.setCheckState(check_state(False))
                if colours:
                    item.setIcon(swatch(colours[name]))

    def ticked(self) -> list[str]:
        return [item.text() for item in map(self.item, range(self.count())) if is_ticked(item)]

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (item := self.itemAt(event.position().toPoint())):
            item.setCheckState(check_state(not is_ticked(item)))
