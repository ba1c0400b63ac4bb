"""Where the user is, and the way back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QObject, Signal


@dataclass(frozen=True)
class PageState:
    """A page, and what it shows: a tab, a filter, a selection."""

    page: str
    state: Mapping[str, Any] = field(default_factory=dict)


class Navigation(QObject):
    """`here` gives the current place as it is now, so that Back returns to the same filter and row."""

    moved = Signal(object)

    def __init__(self, here: Callable[[], PageState], parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._here = here
        self.behind: list[PageState] = []
        self.ahead: list[PageState] = []

    def go(self, place: PageState) -> None:
        if place != (here := self._here()):
            self.behind.append(here)
            self.ahead.clear()
        self.moved.emit(place)

    def start(self, place: PageState) -> None:
        self.behind.clear()
        self.ahead.clear()
        self.moved.emit(place)

    def back(self) -> None:
        self._step(self.behind, self.ahead)

    def forward(self) -> None:
        self._step(self.ahead, self.behind)

    def _step(self, source: list[PageState], other: list[PageState]) -> None:
        if source:
            other.append(self._here())
            self.moved.emit(source.pop())
