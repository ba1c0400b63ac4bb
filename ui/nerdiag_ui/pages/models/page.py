"""The Models page's frame: what is scored, and the tabs."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from nerdiag.api.options import InputOptions
from nerdiag.api.views.models import (
    ABOUT_TRAINING,
    DatasetView,
    ModelFiles,
    ModelsView,
    datasets_report,
    has_gold,
    spans_report,
    view_models,
)
from nerdiag.core.project_suffix import is_project
from nerdiag_resources import demo_folder
from nerdiag_ui.export.offer import Export
from nerdiag_ui.opening.opener import DEMO_TITLE, is_plan
from nerdiag_ui.opening.questions import QuestionList, questions_in
from nerdiag_ui.pages.models.answers import AnswersTab
from nerdiag_ui.pages.models.blame import BlameTab
from nerdiag_ui.pages.models.buckets import BucketsTab, CompareTab
from nerdiag_ui.pages.models.datasets import DatasetsTab
from nerdiag_ui.pages.models.errors import ErrorsTab
from nerdiag_ui.pages.models.file_menus import Adder
from nerdiag_ui.pages.models.notices import NoticesTab
from nerdiag_ui.pages.models.scores import ScoresTab
from nerdiag_ui.pages.models.tab import ModelTab
from nerdiag_ui.pages.models.thresholds import ThresholdsTab
from nerdiag_ui.pages.models.tuples import TuplesTab
from nerdiag_ui.pages.models.values import ValuesTab
from nerdiag_ui.pages.page import Page
from nerdiag_ui.pages.tabs import LazyTabs
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.parts import Choice, Elided, button, column, label, panel, row
from nerdiag_ui.widgets.states import Need
from nerdiag_ui.worker import jobs
from nerdiag_ui.worker.client import Job

if TYPE_CHECKING:
    from nerdiag.analyses.evaluation.spans.result import Evaluation


TABS: list[type[ModelTab]] = [
    DatasetsTab,
    ScoresTab,
    BucketsTab,
    CompareTab,
    ErrorsTab,
    ThresholdsTab,
    ValuesTab,
    TuplesTab,
    BlameTab,
    AnswersTab,
    NoticesTab,
]
_MEMO = "models"


class ModelsPage(Page[ModelsView]):
    needs_corpus = False
    failure_title = "This cannot be scored"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.choices = self._last_good = self._first_choices()
        self.adder = Adder(self, lambda: self.choices, lambda: self.evaluation.scope.labels, self.choose)
        self.dataset = Choice("Dataset", letters=16)
        self.dataset.activated.connect(lambda: self.restore(self.state()))
        self._inputs = Elided("", "muted")
        self.tabs = LazyTabs({kind.title: partial(self._make, kind) for kind in TABS}, self._fill)
        self._in_tabs: Evaluation | None = None
        self.content.setSpacing(6)
        menus = self.adder.critical, self.adder.remove, self.adder.add
        self.content.addLayout(row(self.dataset, (self._inputs, 1), *menus))
        self.content.addWidget(self.tabs, 1)
        self.session.opened.connect(self._start_afresh)
        self._asked_about = "answers"
        self.questions = QuestionList(
            lambda: InputOptions.from_json(getattr(self.choices, self._asked_about))
        )
        self.questions.changed.connect(
            lambda new: self.choose(replace(self.choices, **{self._asked_about: new.to_json()}))
        )
        undo = button("Undo the last change", lambda: self.choose(self._last_good))
        again = button("Start again", lambda: self.choose(ModelFiles()))
        heading = label("How should these files be read?", "lead")
        self._asking = panel(column(heading, self.questions, row(undo, again, None), None))
        self.addWidget(self._asking)

    @property
    def evaluation(self) -> Evaluation:
        assert self.result is not None
        return self.result.analysis.evaluations[self.dataset.value()]

    def choose(self, choices: ModelFiles) -> None:
        if not getattr(choices, self._asked_about):
            self.questions.forget()
        self.choices = choices
        self.invalidate()

    def accept_drop(self, paths: Sequence[str]) -> bool:
        """A manifest; or else predictions, once there is gold. Before that, the files open as usual."""
        if is_plan(paths):
            return False
        if len(paths) == 1 and paths[0].lower().endswith(".toml"):
            self.choose(self.choices.with_paths("manifest", paths))
        elif self._has_gold() and not any(map(is_project, paths)):
            self.choose(self.choices.with_paths("predictions", paths))
        else:
            return False
        return True

    def _first_choices(self) -> ModelFiles:
        if self.session.title == DEMO_TITLE:
            models = sorted((demo_folder() / "models").glob("*.jsonl"))
            return ModelFiles(str(demo_folder() / "reference" / "gold.jsonl"), tuple(map(str, models)))
        kept = self.session.project.recall(_MEMO) if self.session.project else None
        known = {key: value for key, value in (kept or {}).items() if key in asdict(ModelFiles())}
        return ModelFiles(**{key: tuple(v) if isinstance(v, list) else v for key, v in known.items()})  # type: ignore[arg-type]

    def _start_afresh(self) -> None:
        self.choices = self._last_good = self._first_choices()
        self.questions.forget()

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

    def work(self) -> Job[ModelsView]:
        return partial(view_models, self.choices, self.session.inputs if self.session.corpus else None)

    def remedies(self) -> Mapping[str, Callable[[], object]]:
        """A file that cannot be used must be easy to take back, or the page could never get past it."""
        undo = {"Undo the last change": partial(self.choose, self._last_good)}
        return {
            **(undo if self.choices != self._last_good else {}),
            **super().remedies(),
            "Other gold…": partial(self.adder.ask, "gold"),
            "Start again": partial(self.choose, ModelFiles()),
        }

    def _on_error(self, error: BaseException) -> None:
        super()._on_error(error)
        if asked := questions_in(error):
            about = "train_answers" if getattr(error, "code", "") == ABOUT_TRAINING else "answers"
            if about != self._asked_about:
                self._asked_about = about
                self.questions.forget()
            self.questions.ask(asked)
            self.setCurrentWidget(self._asking)

    def present(self, result: ModelsView) -> None:
        self._last_good = self.choices
        self.dataset.set_options((name, name) for name in result.evaluations)
        self.dataset.setVisible(len(result.evaluations) > 1)
        if self.session.project and self.choices != self._first_choices():
            self.session.project.remember(_MEMO, asdict(self.choices))

    def state(self) -> Mapping[str, Any]:
        tab = self.tabs.filled(self.tabs.title)
        return {**(tab.state() if tab else {}), "tab": self.tabs.title, "dataset": self.dataset.value()}

    def restore(self, state: Mapping[str, Any]) -> None:
        self.dataset.set_value(state.get("dataset"))
        assert self.result is not None
        view, result = self.result.datasets[self.dataset.value()], self.evaluation
        self.conclusion.setText(("On spans alone: " if view.task else "") + view.headline)
        self._inputs.setText(self._describe(view))
        if result is not self._in_tabs:
            self._in_tabs = result
            self.tabs.outdate()
        hidden = [kind.title for kind in TABS if not kind.applies(view)]
        hidden += [] if self.choices.manifest else [DatasetsTab.title]
        problems = sum(notice.level != "info" for notice in result.notices)
        self.tabs.annotate(NoticesTab.title, f" ({problems:,})" if problems else "")
        self.tabs.open(state.get("tab"), hidden=hidden).restore(state)

    def _describe(self, view: DatasetView) -> str:
        gold = " with no open site" if self._uses_decisions() else ""
        trained = (
            "with training data"
            if "oDen" in view.result.breakdowns
            else "add training data for five more attributes"
        )
        return f"Gold: {view.size}{gold}  ·  {trained}"

    def _make(self, kind: type[ModelTab]) -> ModelTab:
        tab = kind(self.context)
        tab.chose.connect(lambda changes: self.choose(replace(self.choices, **changes)))
        return tab

    def _fill(self, tab: ModelTab) -> None:
        assert self.result is not None
        tab.models, tab.dataset = self.result, self.dataset.value()
        tab.view = self.result.datasets[tab.dataset]
        tab.show_result(self.evaluation)
        tab.restore({})

    def export(self) -> Export | None:
        assert self.result is not None
        tab = self.tabs.filled(self.tabs.title)
        if isinstance(tab, TuplesTab):
            return (
                Export("Links and boxes", partial(jobs.report_of, tab.scored.result)) if tab.scored else None
            )
        if isinstance(tab, DatasetsTab):
            return Export("Models", partial(datasets_report, self.result, tab.group.value()))
        pair = tuple(tab.state().values()) if isinstance(tab, CompareTab) else ()
        return Export("Models", partial(spans_report, self.result, self.dataset.value(), pair))
