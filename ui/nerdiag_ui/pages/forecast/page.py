"""The Forecast page's frame. Each tab starts its own work, since each needs a choice from the user."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QTabWidget

from nerdiag.base.progress import Progress
from nerdiag.formats.sheets import WORKBOOK_SUFFIXES
from nerdiag_ui.pages.forecast.curve import CurveTab
from nerdiag_ui.pages.forecast.scores import ScoresTab
from nerdiag_ui.pages.page import Export, Page
from nerdiag_ui.shell.context import Context

_TABLES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)


class ForecastPage(Page[bool]):
    """`go("forecast", table=frame)` forecasts from a table made elsewhere in the app."""

    needs_corpus = False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.scores, self.curve = ScoresTab(context), CurveTab(context)
        self._tabs: dict[str, ScoresTab | CurveTab] = {"Scores": self.scores, "More annotation": self.curve}
        self.tabs = QTabWidget()
        for title, tab in self._tabs.items():
            self.tabs.addTab(tab, title)
            tab.changed.connect(self._conclude)
        self.tabs.currentChanged.connect(self._conclude)
        self.content.addWidget(self.tabs, 1)

    def work(self) -> Callable[[Progress], bool]:
        return lambda progress: True

    def present(self, result: bool) -> None:
        self.curve.use(self.session.corpus)

    def state(self) -> Mapping[str, Any]:
        return {"tab": self.tabs.tabText(self.tabs.currentIndex())}

    def restore(self, state: Mapping[str, Any]) -> None:
        self.tabs.setCurrentWidget(self._tabs[state.get("tab", "Scores")])
        if "table" in state:
            self.scores.take_frame(state["table"], "From the Models page")

    def export(self) -> Export | None:
        return self._tab().export()

    def accept_drop(self, paths: Sequence[str]) -> bool:
        taken = self._tab() is self.scores and all(Path(path).suffix.lower() in _TABLES for path in paths)
        if taken:
            self.scores.open(paths)
        return taken

    def _tab(self) -> ScoresTab | CurveTab:
        return list(self._tabs.values())[self.tabs.currentIndex()]

    def _conclude(self) -> None:
        result = self._tab().result
        self.conclusion.setText(result.conclusion if result else "")
        self.conclusion.setVisible(result is not None)
        self.context.refresh()
