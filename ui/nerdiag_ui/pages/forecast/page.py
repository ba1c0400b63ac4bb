"""The Forecast page's frame. Each tab starts its own work, since each needs a choice from the user."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from nerdiag.api.views.forecast import is_table
from nerdiag_ui.export.offer import Export
from nerdiag_ui.pages.forecast.curve import CurveTab
from nerdiag_ui.pages.forecast.scores import ForecastTab
from nerdiag_ui.pages.page import Page
from nerdiag_ui.pages.tabs import LazyTabs
from nerdiag_ui.shell.context import Context

_SCORES, _CURVE = "Scores", "More annotation"


class ForecastPage(Page[bool]):
    """`go("forecast", table=frame)` forecasts from a table made elsewhere in the app."""

    needs_corpus = False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.tabs: LazyTabs[Any] = LazyTabs(
            {_SCORES: partial(self._make, ForecastTab), _CURVE: partial(self._make, CurveTab)}, self._fill
        )
        self.tabs.currentChanged.connect(self._conclude)
        self.content.addWidget(self.tabs, 1)

    def _run(self) -> None:
        self._on_done(True)

    def present(self, result: bool) -> None:
        self.tabs.outdate(_CURVE)

    def state(self) -> Mapping[str, Any]:
        return {"tab": self.tabs.title}

    def restore(self, state: Mapping[str, Any]) -> None:
        self.tabs.open(state.get("tab"))
        self._conclude()
        if "table" in state:
            self.tabs[_SCORES].take_frame(state["table"], "From the Models page")

    def export(self) -> Export | None:
        tab: ForecastTab | CurveTab | None = self.tabs.filled(self.tabs.title)
        return tab.export() if tab else None

    def accept_drop(self, paths: Sequence[str]) -> bool:
        taken = self.tabs.title == _SCORES and all(map(is_table, paths))
        if taken:
            self.tabs[_SCORES].open(paths)
        return taken

    def _make(self, kind: type[ForecastTab | CurveTab]) -> ForecastTab | CurveTab:
        tab = kind(self.context)
        tab.changed.connect(self._conclude)
        return tab

    def _fill(self, tab: ForecastTab | CurveTab) -> None:
        """A table of results has nothing to do with the open files, and outlasts them."""
        if isinstance(tab, CurveTab):
            tab.use(self.session.corpus)

    def _conclude(self) -> None:
        tab = self.tabs.filled(self.tabs.title)
        result = tab and tab.result
        self.conclusion.setText(result.conclusion if result else "")
        self.conclusion.setVisible(result is not None)
        self.context.refresh()
