"""The Audit page's frame: which data is audited, and the tabs."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from nerdiag.api.views.audit import AuditView, view_audit
from nerdiag.core.wording import count
from nerdiag.reports.model import Report
from nerdiag_ui.export.dialog import export_page
from nerdiag_ui.export.offer import Export
from nerdiag_ui.pages.audit.findings import FindingsTab
from nerdiag_ui.pages.audit.metrics import MetricsTab
from nerdiag_ui.pages.audit.review import ReviewTab, kept_verdicts
from nerdiag_ui.pages.audit.split import SplitTab
from nerdiag_ui.pages.audit.statistics import StatisticsTab
from nerdiag_ui.pages.audit.subwords import SubwordsTab
from nerdiag_ui.pages.audit.suspects import SuspectsTab
from nerdiag_ui.pages.page import Page
from nerdiag_ui.pages.tabs import LazyTabs
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.parts import Choice, button, label, panel, row
from nerdiag_ui.worker import jobs
from nerdiag_ui.worker.client import Job


class AuditPage(Page[AuditView]):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.subject = Choice(
            "What to audit", [("The files as opened", False), ("The gold so far", True)], letters=17
        )
        self.subject.activated.connect(self._on_subject)
        self._subject_chosen = False
        self.session.opened.connect(self._forget_subject)
        self.tabs: LazyTabs[Any] = LazyTabs(
            {
                "Findings": partial(FindingsTab, context),
                "Suspects": partial(SuspectsTab, context),
                "Statistics": partial(StatisticsTab, context),
                "Metrics": partial(MetricsTab, context),
                "Accuracy": partial(ReviewTab, context, lambda: self.tabs.outdate("Metrics")),
                "Split": partial(SplitTab, context),
                "Subwords": partial(SubwordsTab, context),
            },
            lambda tab: tab.present(self.result),
        )
        card = button(
            "Dataset card…", self._save_card, "link", tip="A Markdown card with the statistics filled in."
        )
        self.tabs.setCornerWidget(panel(row(self.subject, card)))
        self._gaps = label("", "warning", wrap=True)
        self.content.setSpacing(6)
        self.content.addWidget(self._gaps)
        self.content.addWidget(self.tabs, 1)

    def enter(self, state: Mapping[str, Any]) -> None:
        project = self.session.project
        if project and not self._subject_chosen and not len(project.adjudication.open_sites):
            # With nothing left open, the gold is what goes on to training.
            self.subject.set_value(bool(project.adjudication.ledger.decisions) or self.subject.value())
        if self.subject.value():
            # Decisions may have been made since the last visit.
            self.invalidate()
        super().enter(state)

    def work(self) -> Job[AuditView]:
        project = self.session.project
        self.subject.setVisible(project is not None)
        if project is None:
            self.subject.set_value(False)
        return partial(view_audit, self.session.inputs, self.subject.value())

    def present(self, result: AuditView) -> None:
        self.conclusion.setText(result.conclusion)
        project = self.session.project
        waiting = len(project.adjudication.open_sites) if project and self.subject.value() else 0
        self._gaps.setText(
            f"This gold has no span at {count(waiting, 'open site')}, which may show here as missed entities."
        )
        self._gaps.setVisible(bool(waiting))
        self.tabs.outdate()

    def state(self) -> Mapping[str, Any]:
        findings = self.tabs.filled("Findings")
        return {"tab": self.tabs.title, **(findings.state() if findings else {})}

    def restore(self, state: Mapping[str, Any]) -> None:
        self.subject.setVisible(self.session.project is not None)
        self.tabs.open(state.get("tab"))
        self.tabs["Findings"].restore(state)

    def export(self) -> Export | None:
        tab = self.tabs.filled(self.tabs.title)
        if isinstance(tab, SuspectsTab) and tab.result:
            return Export("Suspects", partial(jobs.report_of, tab.result))
        return Export("Audit", self._report(card=False))

    def _report(self, *, card: bool) -> Job[Report]:
        assert self.result is not None
        return partial(jobs.audit_report, self.result, kept_verdicts(self.session, self.result), card)

    def _on_subject(self) -> None:
        self._subject_chosen = True
        self.invalidate()

    def _forget_subject(self) -> None:
        self._subject_chosen = False
        self.subject.set_value(False)

    def _save_card(self) -> None:
        offer = Export("Dataset card", self._report(card=True), suffix=".md", target_flag="--card")
        export_page(self, self.context, offer)
