"""The Audit page's frame: which data is audited, and the tabs."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QTabWidget

from nerdiag.adjudication.outcomes.gold import derive_gold
from nerdiag.base.progress import Progress, portion
from nerdiag.checks.analysis import audit
from nerdiag.checks.result import Audit
from nerdiag_ui.export.offers import audit_export, card_export, suspects_export
from nerdiag_ui.pages.audit.findings import FindingsTab
from nerdiag_ui.pages.audit.metrics import MetricsTab
from nerdiag_ui.pages.audit.review import ReviewTab
from nerdiag_ui.pages.audit.splitting import SplitTab
from nerdiag_ui.pages.audit.statistics import StatisticsTab
from nerdiag_ui.pages.audit.subwords import SubwordsTab
from nerdiag_ui.pages.audit.suspects import SuspectsTab
from nerdiag_ui.pages.page import Export, Page
from nerdiag_ui.shell.context import Context
from nerdiag_ui.shell.exporting import export_page
from nerdiag_ui.shell.session import Results
from nerdiag_ui.widgets.parts import Choice, button, panel, row


def audited(results: Results, progress: Progress) -> Audit:
    return audit(results.corpus, progress=progress)


class AuditPage(Page[Audit]):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.subject = Choice(
            "What to audit", [("The files as opened", False), ("The gold so far", True)], letters=17
        )
        self.subject.activated.connect(self._on_subject)
        self._subject_chosen = False
        self.session.opened.connect(self._forget_subject)
        self.findings = FindingsTab(context)
        self.statistics = StatisticsTab(context, partial(context.go, "audit", tab="Findings"))
        self.metrics = MetricsTab(context, partial(context.go, "audit", tab="Accuracy"))
        self.suspects = SuspectsTab(context)
        self.review = ReviewTab(context)
        self.review.judged.connect(self._on_judged)
        self.splitting, self.subwords = SplitTab(context), SubwordsTab(context)
        self._tabs: dict[str, Any] = {
            "Findings": self.findings,
            "Suspects": self.suspects,
            "Statistics": self.statistics,
            "Metrics": self.metrics,
            "Accuracy": self.review,
            "Split": self.splitting,
            "Subwords": self.subwords,
        }
        self.tabs = QTabWidget()
        for title, tab in self._tabs.items():
            self.tabs.addTab(tab, title)
        card = button(
            "Dataset card…", self._save_card, "link", tip="A Markdown card with the statistics filled in."
        )
        self.tabs.setCornerWidget(panel(row(self.subject, card)))
        self.content.addWidget(self.tabs, 1)

    def enter(self, state: Mapping[str, Any]) -> None:
        project = self.session.project
        if project and not self._subject_chosen and not len(project.bench.open_sites):
            # With nothing left open, the gold is what goes on to training.
            self.subject.set_value(bool(project.bench.ledger.decisions) or self.subject.value())
        if self.subject.value():
            # Decisions may have been made since the last visit.
            self.invalidate()
        super().enter(state)

    def work(self) -> Callable[[Progress], Audit]:
        project = self.session.project
        self.subject.setVisible(project is not None)
        if project is None or not self.subject.value():
            self.subject.set_value(False)
            return partial(self.results.get, audited)
        bench = project.bench
        return lambda progress: audit(
            derive_gold(bench, open_sites="omit", progress=portion(progress, 0, 0.2)).corpus,
            progress=portion(progress, 0.2, 1),
        )

    def present(self, result: Audit) -> None:
        self.conclusion.setText(result.conclusion)
        for tab in self._tabs.values():
            tab.present(result)

    def state(self) -> Mapping[str, Any]:
        return {"tab": self.tabs.tabText(self.tabs.currentIndex()), **self.findings.state()}

    def restore(self, state: Mapping[str, Any]) -> None:
        self.subject.setVisible(self.session.project is not None)
        self.tabs.setCurrentWidget(self._tabs[state.get("tab", "Findings")])
        self.findings.restore(state)

    def export(self) -> Export | None:
        result, suspected = self.result, self.suspects.result
        if suspected and self.tabs.currentWidget() is self.suspects:
            return suspects_export(suspected, self.suspects.flags, of_files=not self.subject.value())
        return audit_export(result, of_files=not self.subject.value()) if result else None

    def _on_subject(self) -> None:
        self._subject_chosen = True
        self.invalidate()

    def _forget_subject(self) -> None:
        self._subject_chosen = False
        self.subject.set_value(False)

    def _on_judged(self, verdicts: list[bool]) -> None:
        if self.result is not None:
            self.result = self.result.with_verdicts(verdicts)
            self.metrics.show_metrics(self.result)

    def _save_card(self) -> None:
        if result := self.result:
            export_page(self, self.context, card_export(result, of_files=not self.subject.value()))
