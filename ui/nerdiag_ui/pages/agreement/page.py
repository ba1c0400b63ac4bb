"""The Agreement page's frame: one tab for each way of breaking the figure down."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from nerdiag.core.progress import Progress
from nerdiag.reports.content.agreement import agreement_report
from nerdiag_ui.pages.agreement.breakdowns import LabelsTab, PairsTab
from nerdiag_ui.pages.agreement.links import LinksTab
from nerdiag_ui.pages.agreement.measures import MeasuresTab
from nerdiag_ui.pages.agreement.people import AnnotatorsTab, CoverageTab, DocumentsTab
from nerdiag_ui.pages.agreement.rounds import RoundsTab
from nerdiag_ui.pages.agreement.tab import Shown, Tab
from nerdiag_ui.pages.agreement.what_if import WhatIfTab
from nerdiag_ui.pages.analyses import explained, explained_with_gamma
from nerdiag_ui.pages.full_report import agreement_export
from nerdiag_ui.pages.needs import lack_of_annotators
from nerdiag_ui.pages.page import Export, Page
from nerdiag_ui.pages.tabs import LazyTabs
from nerdiag_ui.shell.context import Context
from nerdiag_ui.shell.session import Results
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


def _shown(results: Results, progress: Progress) -> Shown:
    overview = results.peek(explained_with_gamma) or results.get(explained, progress)
    return Shown(overview, agreement_report(overview))


class AgreementPage(Page[Shown]):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.tabs = LazyTabs({kind.title: partial(self._make, kind) for kind in _TABS.values()}, self._fill)
        self.content.setSpacing(6)
        self.content.addWidget(self.tabs, 1)
        self.tabs.prepare(PairsTab.title)

    def need(self) -> Need | None:
        return lack_of_annotators(self, self.context)

    def work(self) -> Callable[[Progress], Shown]:
        return partial(_shown, self.results)

    def present(self, result: Shown) -> None:
        self.conclusion.setText(f"{result.overview.findings[0].title}.")
        self.tabs.outdate()

    def state(self) -> Mapping[str, Any]:
        return {"tab": list(_TABS)[self.tabs.currentIndex()]}

    def restore(self, state: Mapping[str, Any]) -> None:
        has_links = self.result and self.result.agreement.links is not None
        self.tabs.open(_TABS[state.get("tab", "pairs")].title, hidden=() if has_links else [LinksTab.title])

    def export(self) -> Export | None:
        tab = self.tabs.filled(WhatIfTab.title)
        tried = list(tab.tried) if isinstance(tab, WhatIfTab) else []
        results = self.session.results
        return agreement_export("Agreement", self.session, results, tried) if results else None

    def _make(self, kind: type[Tab]) -> Tab:
        tab = kind(self.context)
        tab.outdated.connect(self.invalidate)
        return tab

    def _fill(self, tab: Tab) -> None:
        assert self.result is not None
        tab.shown = self.result
        tab.fill(self.result)
