"""The Agreement page: one tab for each way of breaking the figure down."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QTabWidget

from nerdiag.base.progress import Progress
from nerdiag.diagnosis.overview import Overview
from nerdiag.reports.model import Report
from nerdiag_ui.export.offers import agreement_export
from nerdiag_ui.pages.agreement.breakdowns import LabelsTab, PairsTab
from nerdiag_ui.pages.agreement.changes import RoundsTab, WhatIfTab
from nerdiag_ui.pages.agreement.links import LinksTab
from nerdiag_ui.pages.agreement.measures import MeasuresTab
from nerdiag_ui.pages.agreement.people import AnnotatorsTab, CoverageTab, DocumentsTab
from nerdiag_ui.pages.agreement.tab import Shown, Tab
from nerdiag_ui.pages.analyses import explained, explained_with_gamma, lack_of_annotators
from nerdiag_ui.pages.page import Export, Page
from nerdiag_ui.shell.context import Context
from nerdiag_ui.shell.session import Results
from nerdiag_ui.widgets.parts import column, panel
from nerdiag_ui.widgets.states import Need

_TABS: dict[str, type[Tab]] = {
    "pairs": PairsTab,
    "labels": LabelsTab,
    "measures": MeasuresTab,
    "annotators": AnnotatorsTab,
    "documents": DocumentsTab,
    "coverage": CoverageTab,
    "what-if": WhatIfTab,
    "rounds": RoundsTab,
    "links": LinksTab,
}


def _report(overview: Overview) -> Report:
    from nerdiag.reports.content.agreement import agreement_report

    return agreement_report(overview)


def _shown(results: Results, progress: Progress) -> Shown:
    overview = results.peek(explained_with_gamma) or results.get(explained, progress)
    return Shown(overview, _report(overview))


class AgreementPage(Page[Shown]):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.tabs: dict[str, Tab] = {}
        self._bar = QTabWidget()
        for kind in _TABS.values():
            self._bar.addTab(panel(column()), kind.title)
        self._bar.currentChanged.connect(self._make_tab)
        self.content.setSpacing(6)
        self.content.addWidget(self._bar, 1)

    def need(self) -> Need | None:
        return lack_of_annotators(self, self.context)

    def work(self) -> Callable[[Progress], Shown]:
        return partial(_shown, self.results)

    def present(self, result: Shown) -> None:
        self.conclusion.setText(f"{result.overview.findings[0].title}.")
        self._bar.setTabVisible(list(_TABS).index("links"), result.agreement.links is not None)
        for tab in self.tabs.values():
            tab.offer(result)

    def state(self) -> Mapping[str, Any]:
        return {"tab": list(_TABS)[self._bar.currentIndex()]}

    def restore(self, state: Mapping[str, Any]) -> None:
        self._bar.setCurrentIndex(list(_TABS).index(state.get("tab", "pairs")))
        self._make_tab()

    def _make_tab(self) -> None:
        """On the first look, since making all eight at once would stall the window."""
        name, holder = self.state()["tab"], self._bar.currentWidget().layout()
        if name not in self.tabs and holder is not None and self.result is not None:
            self.tabs[name] = tab = _TABS[name](self.context)
            tab.outdated.connect(self.invalidate)
            tab.offer(self.result)
            holder.addWidget(tab)

    def export(self) -> Export:
        tab = self.tabs.get("what-if")
        tried = list(tab.tried) if isinstance(tab, WhatIfTab) else []
        return agreement_export("Agreement", self.session, self.results, tried)


PAGE = AgreementPage
