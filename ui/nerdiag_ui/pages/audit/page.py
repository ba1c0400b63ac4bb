"""The Audit page's frame: which data is audited, and the tabs."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from nerdiag.analyses.audit.analysis import audit
from nerdiag.analyses.audit.result import Audit
from nerdiag.core.progress import Progress, portion
from nerdiag.core.wording import count
from nerdiag.project.outcomes.gold import derive_gold
from nerdiag.project.state import AdjudicationState
from nerdiag_ui.pages.audit.export import audit_export, card_export, suspects_export
from nerdiag_ui.pages.audit.findings import FindingsTab
from nerdiag_ui.pages.audit.metrics import MetricsTab
from nerdiag_ui.pages.audit.review import ReviewTab, with_kept_verdicts
from nerdiag_ui.pages.audit.split import SplitTab
from nerdiag_ui.pages.audit.statistics import StatisticsTab
from nerdiag_ui.pages.audit.subwords import SubwordsTab
from nerdiag_ui.pages.audit.suspects import SuspectsTab
from nerdiag_ui.pages.page import Export, Page
from nerdiag_ui.pages.tabs import LazyTabs
from nerdiag_ui.shell.context import Context
from nerdiag_ui.shell.session import Results
from nerdiag_ui.shell.table_export import export_page
from nerdiag_ui.widgets.parts import Choice, button, label, panel, row


def audited(results: Results, progress: Progress) -> Audit:
    return audit(results.corpus, progress=progress)


def _audited_gold(adjudication: AdjudicationState, progress: Progress) -> Audit:
    gold = derive_gold(adjudication, open_sites="omit", progress=portion(progress, 0, 0.2))
    return audit(gold.corpus, progress=portion(progress, 0.2, 1))


class AuditPage(Page[Audit]):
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
                "Accuracy": partial(ReviewTab, self._on_judged),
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
        self.tabs.prepare("Findings")

    def enter(self, state: Mapping[str, Any]) -> None:
        project = self.session.project
        if project and not self._subject_chosen and not len(project.adjudication.open_sites):
            # With nothing left open, the gold is what goes on to training.
            self.subject.set_value(bool(project.adjudication.ledger.decisions) or self.subject.value())
        if self.subject.value():
            # Decisions may have been made since the last visit.
            self.invalidate()
        super().enter(state)

    def work(self) -> Callable[[Progress], Audit]:
        project = self.session.project
        self.subject.setVisible(project is not None)
        if project is None or not self.subject.value():
            self.subject.set_value(False)
            find = partial(self.results.get, audited)
        else:
            find = partial(_audited_gold, project.adjudication)
        return lambda progress: with_kept_verdicts(find(progress))

    def present(self, result: Audit) -> None:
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
        result, tab = self.result, self.tabs.filled(self.tabs.title)
        if isinstance(tab, SuspectsTab) and tab.result:
            return suspects_export(tab.result, tab.flags, of_files=not self.subject.value())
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
            self.tabs.outdate("Metrics")

    def _save_card(self) -> None:
        if result := self.result:
            export_page(self, self.context, card_export(result, of_files=not self.subject.value()))
