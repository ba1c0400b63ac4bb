"""The Models page's frame: what is scored, and the tabs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QTabWidget

from nerdiag.base.errors import Cancelled, NerdiagError
from nerdiag.base.progress import Progress
from nerdiag.evaluation.conclusions import headline, size
from nerdiag.evaluation.result import Evaluation
from nerdiag.evaluation.suite import Suite
from nerdiag.loading.options import LoadOptions
from nerdiag.reports.content.evaluation import evaluation_report
from nerdiag.reports.content.evaluation_suite import suite_report
from nerdiag.reports.model import Report
from nerdiag.reports.privacy.aliases import Aliases
from nerdiag.reports.privacy.results import renamed_suite
from nerdiag.reports.provenance import Input, Provenance
from nerdiag_ui.opening.opener import DEMO_TITLE
from nerdiag_ui.pages.models.adding import Adder, with_paths
from nerdiag_ui.pages.models.answers import AnswersTab
from nerdiag_ui.pages.models.blame import BlameTab
from nerdiag_ui.pages.models.buckets import BucketsTab, CompareTab
from nerdiag_ui.pages.models.choices import Choices, Opened, has_gold, score
from nerdiag_ui.pages.models.datasets import DatasetsTab
from nerdiag_ui.pages.models.errors import ErrorsTab
from nerdiag_ui.pages.models.notices import NoticesTab
from nerdiag_ui.pages.models.scores import ScoresTab
from nerdiag_ui.pages.models.tab import ModelTab
from nerdiag_ui.pages.models.tuples import TuplesTab
from nerdiag_ui.pages.page import Export, Page
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.parts import Choice, Elided, column, panel, row
from nerdiag_ui.widgets.states import Need

TABS: list[type[ModelTab]] = [
    DatasetsTab,
    ScoresTab,
    BucketsTab,
    CompareTab,
    ErrorsTab,
    TuplesTab,
    BlameTab,
    AnswersTab,
    NoticesTab,
]
_MEMO = "models"


class ModelsPage(Page[Suite]):
    needs_corpus = False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.choices = self._last_good = self._first_choices()
        self.adder = Adder(self, lambda: self.choices, lambda: self.evaluation.scope.labels, self.choose)
        self.dataset = Choice("Dataset", letters=16)
        self.dataset.activated.connect(lambda: self.restore(self.state()))
        self._inputs = Elided("", "muted")
        self.tabs: dict[str, ModelTab] = {}
        self._bar = QTabWidget()
        for kind in TABS:
            self._bar.addTab(panel(column()), kind.title)
        self._bar.currentChanged.connect(lambda: self._show_tab(None))
        self._filled: dict[str, Evaluation] = {}
        self.content.setSpacing(6)
        menus = self.adder.critical, self.adder.remove, self.adder.add
        self.content.addLayout(row(self.dataset, (self._inputs, 1), *menus))
        self.content.addWidget(self._bar, 1)
        self.session.opened.connect(self._start_afresh)

    @property
    def evaluation(self) -> Evaluation:
        assert self.result is not None
        return self.result.evaluations[self.dataset.value()]

    def choose(self, choices: Choices) -> None:
        self.choices = choices
        self.invalidate()

    def accept_drop(self, paths: Sequence[str]) -> bool:
        """A manifest; or else predictions, once there is gold. Before that, the files open as usual."""
        if len(paths) == 1 and paths[0].lower().endswith(".toml"):
            self.choose(with_paths(self.choices, "manifest", paths))
        elif self._has_gold() and not any(path.lower().endswith(".nerdiag") for path in paths):
            self.choose(with_paths(self.choices, "predictions", paths))
        else:
            return False
        return True

    def _first_choices(self) -> Choices:
        if self.session.title == DEMO_TITLE:
            return Choices.of_demo()
        kept = self.session.project.recall(_MEMO) if self.session.project else None
        known = {key: value for key, value in (kept or {}).items() if key in asdict(Choices())}
        return Choices(**{key: tuple(v) if isinstance(v, list) else v for key, v in known.items()})  # type: ignore[arg-type]

    def _start_afresh(self) -> None:
        self.choices = self._last_good = self._first_choices()

    def _has_gold(self) -> bool:
        corpus = self.session.corpus
        return bool(self.choices.gold or self.session.project or (corpus and has_gold(corpus)))

    def _uses_decisions(self) -> bool:
        corpus = self.session.corpus
        return bool(self.session.project and corpus and not (self.choices.gold or has_gold(corpus)))

    def need(self) -> Need | None:
        choices, corpus, ask = self.choices, self.session.corpus, self.adder.ask
        manifest = {"Open a manifest…": partial(ask, "manifest")}
        if choices.manifest:
            return None
        if not self._has_gold():
            text = (
                "Choose a labelled file to score against, or settle the open annotators' sites in a project."
            )
            remedies = {
                "Add gold…": partial(ask, "gold"),
                "Add a gold folder…": partial(ask, "gold", folder=True),
            }
            return Need("Models are scored against gold", text, {**remedies, **manifest})
        if choices.predictions or choices.llm or (corpus and corpus.names("model")):
            return None
        remedies = {
            "Add predictions…": partial(ask, "predictions"),
            "Add a folder…": partial(ask, "predictions", folder=True),
            "Add LLM answers…": partial(ask, "llm"),
        }
        text = "Drop each system's output here, in any format that nerdiag reads."
        return Need("There is no system to score yet", text, {**remedies, **manifest})

    def enter(self, state: Mapping[str, Any]) -> None:
        project = self.session.project
        if not self._in_view and project and self._uses_decisions() and self.result is not None:
            # Decisions may have been made since the last visit.
            self.invalidate()
        super().enter(state)

    def work(self) -> Callable[[Progress], Suite]:
        session, project = self.session, self.session.project
        options = project.sources.options if project else session.options or LoadOptions()
        bench = project.bench if project and self._uses_decisions() else None
        return partial(score, self.choices, Opened(session.corpus, session.title, options, bench))

    def _on_error(self, error: BaseException) -> None:
        """A file that cannot be used is not kept, or the page could never get past it."""
        if not isinstance(error, NerdiagError) or isinstance(error, Cancelled):
            super()._on_error(error)
            return
        remedies: dict[str, Callable[[], object]] = {"Try again": self.invalidate}
        if self.choices != self._last_good:
            remedies = {"Undo the last change": partial(self.choose, self._last_good), **remedies}
        remedies |= {
            "Other gold…": partial(self.adder.ask, "gold"),
            "Start again": partial(self.choose, Choices()),
        }
        self._show_need(Need("This cannot be scored", str(error), remedies))

    def present(self, result: Suite) -> None:
        self._last_good = self.choices
        self.dataset.set_options((name, name) for name in result.evaluations)
        self.dataset.setVisible(len(result.evaluations) > 1)
        if self.session.project and self.choices != self._first_choices():
            self.session.project.remember(_MEMO, asdict(self.choices))

    def state(self) -> Mapping[str, Any]:
        title = TABS[self._bar.currentIndex()].title
        own = self.tabs[title].state() if title in self._filled else {}
        return {**own, "tab": title, "dataset": self.dataset.value()}

    def restore(self, state: Mapping[str, Any]) -> None:
        self.dataset.set_value(state.get("dataset"))
        result = self.evaluation
        scope = "On spans alone: " if TuplesTab.applies(result.corpus) else ""
        self.conclusion.setText(scope + headline(result))
        self._inputs.setText(self._describe(result))
        offered = [
            bool(self.choices.manifest) if kind is DatasetsTab else kind.applies(result.corpus)
            for kind in TABS
        ]
        wanted = [
            index for index, kind in enumerate(TABS) if kind.title == state.get("tab") and offered[index]
        ]
        with QSignalBlocker(self._bar):
            for index, visible in enumerate(offered):
                self._bar.setTabVisible(index, visible)
            self._bar.setCurrentIndex(wanted[0] if wanted else offered.index(True))
        problems = sum(notice.level != "info" for notice in result.notices)
        self._bar.setTabText(TABS.index(NoticesTab), f"Notices ({problems:,})" if problems else "Notices")
        self._show_tab(state)

    def _describe(self, result: Evaluation) -> str:
        gold = " with no open site" if self._uses_decisions() else ""
        trained = (
            "with training data"
            if "oDen" in result.breakdowns
            else "add training data for five more attributes"
        )
        return f"Gold: {size(result)}{gold}  ·  {trained}"

    def _show_tab(self, state: Mapping[str, Any] | None) -> None:
        """A tab is made on the first look. Without a state, it stays as the user left it."""
        kind, holder = TABS[self._bar.currentIndex()], self._bar.currentWidget().layout()
        if self.result is None or holder is None:
            return
        if kind.title not in self.tabs:
            self.tabs[kind.title] = made = kind(self.context)
            made.chose.connect(lambda changes: self.choose(replace(self.choices, **changes)))
            holder.addWidget(made)
        tab, result = self.tabs[kind.title], self.evaluation
        if self._filled.get(kind.title) is not result:
            tab.suite, tab.result, tab.dataset = self.result, result, self.dataset.value()
            self._filled[kind.title], state = result, state or {}
            tab.show_result(result)
        if state is not None:
            tab.restore(state)

    def export(self) -> Export | None:
        if (suite := self.result) is None:
            return None
        title, state = TABS[self._bar.currentIndex()].title, self.state()
        if isinstance(tab := self.tabs.get(title), TuplesTab):
            return tab.export()

        def build(aliases: Aliases | None, progress: Progress) -> Report:
            shown, names = (renamed_suite(suite, aliases), aliases) if aliases else (suite, Aliases())
            result = shown.evaluations[dataset := names[state["dataset"]]]
            if title == DatasetsTab.title:
                report = suite_report(shown, state["group"])
            else:
                compared = title == CompareTab.title
                comparison = result.compare(names[state["a"]], names[state["b"]]) if compared else None
                report = evaluation_report(result, dataset, comparison)
            inputs = [Input(origin.path, origin.sha256) for origin in dict.fromkeys(suite.origins)]
            return replace(report, provenance=Provenance(inputs, {"critical": list(result.critical)}))

        return Export(
            "Models", partial(build, None), again=lambda aliases: Export("Models", partial(build, aliases))
        )
