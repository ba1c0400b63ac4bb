"""The left side of the spans: the queue or the list of documents, under the chips that switch."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from nerdiag_ui.widgets.key_names import native
from nerdiag_ui.widgets.parts import button, column, row

_TIPS = {
    "Queue": native("Site after site, in any order (Ctrl+D switches)"),
    "Documents": native("One whole document at a time (Ctrl+D switches)"),
}


class ViewSwitch(QWidget):
    def __init__(
        self, queue: QWidget, documents: QWidget, foot: QWidget, switch: Callable[[], object]
    ) -> None:
        super().__init__()
        self._lists, self._switch = QStackedWidget(), switch
        self._chips = [
            button(title, partial(self._on_click, number), "chip", tip=tip)
            for number, (title, tip) in enumerate(_TIPS.items())
        ]
        for chip, widget in zip(self._chips, (queue, documents), strict=True):
            chip.setCheckable(True)
            self._lists.addWidget(widget)
        self.setLayout(
            column(row(*((chip, 1) for chip in self._chips), gap=4), (self._lists, 1), foot, gap=6)
        )

    def show_side(self, *, documents: bool) -> None:
        self._lists.setCurrentIndex(documents)
        for number, chip in enumerate(self._chips):
            chip.setChecked(number == documents)

    def _on_click(self, number: int) -> None:
        if number != self._lists.currentIndex():
            self._switch()
        self.show_side(documents=bool(self._lists.currentIndex()))
