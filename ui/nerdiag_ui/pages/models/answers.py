"""How language models' answers fail, and the way for them to join the dataset."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from nerdiag.api.views.models import DatasetView, save_answers
from nerdiag.reports.content import evaluation_parts as parts
from nerdiag.reports.content.evaluation import grounding_note
from nerdiag.reports.model import Column
from nerdiag_ui.pages.models.errors import DOCUMENT, show_place
from nerdiag_ui.pages.models.tab import ModelTab
from nerdiag_ui.project.controller import controller_of
from nerdiag_ui.project.reload_dialog import ReloadDialog
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.files import ask_target
from nerdiag_ui.widgets.parts import Choice, button, label, row, selectable
from nerdiag_ui.widgets.table import TableWidget
from nerdiag_ui.widgets.text_view.view import TextView

if TYPE_CHECKING:
    from nerdiag.analyses.evaluation.spans.result import Evaluation


_POLICIES = [("A string marks one occurrence", "first"), ("A string marks all its occurrences", "all")]
_JOIN = (
    "Save the grounded answers as JSONL and add that file. Count a model as an annotator to measure "
    "agreement."
)


class AnswersTab(ModelTab):
    title = "LLM answers"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.policy = Choice("Grounding", _POLICIES, letters=30)
        self.policy.activated.connect(lambda: self.chose.emit({"grounding": self.policy.value()}))
        self._note = selectable(label("", "caption", wrap=True))
        self.rates, self.strings = (
            TableWidget(context.worker, title, titled=True, fit_rows=12)
            for title in ("Failure rates", "Scores on strings")
        )
        self.problems = TableWidget(
            context.worker, "Answers that failed", titled=True, fit_rows=6, stretch="what"
        )
        self.problems.view.empty_text = "Every answer was read and placed as it stood."
        self.problems.current_changed.connect(self._on_current)
        self.text = TextView()
        self.text.setMinimumHeight(150)
        join = button("Add to the dataset…", self._join, tip=_JOIN)
        self.arrange(
            row(self.policy, None, join), self._note, self.rates, self.strings, self.problems, (self.text, 1)
        )

    @staticmethod
    def applies(view: DatasetView) -> bool:
        return view.answer_problems is not None

    def show_result(self, result: Evaluation) -> None:
        self.policy.set_value(
            next(filter(None, (each.get("grounding") for each in reversed(result.scores))), None)
        )
        self._note.setText(grounding_note(result))
        self.rates.set_frame(parts.failure_rates(result), parts.FAILURE_COLUMNS)
        self.strings.set_frame(parts.string_scores(result), parts.STRING_COLUMNS)
        self.text.set_labels(result.scope.labels)
        columns = [parts.SYSTEM, DOCUMENT, Column("what", "What went wrong")]
        self.problems.set_frame(self.view.answer_problems, columns)
        self.problems.select_row(0)

    def _on_current(self, at: int) -> None:
        found = self.problems.model.frame.iloc[at] if at >= 0 else None
        place = None if found is None else {"document": found["document"], "start": 0, "end": 0}
        layers = None if found is None else [self.result.dataset["gold"], found["system"]]
        show_place(self.text, self.result.corpus, place, layers)

    def _join(self) -> None:
        if path := ask_target(
            self, "Save the grounded answers", "grounded.jsonl", {".jsonl": "Native JSONL"}
        ):
            work = partial(save_answers, self.models, self.dataset, path)
            self.context.worker.run("Saving", work, lambda _: self._add(str(path)))

    def _add(self, path: str) -> None:
        session = self.context.session
        if project := session.project:
            sources = replace(project.sources, paths=list(dict.fromkeys([*project.sources.paths, path])))
            ReloadDialog(controller_of(self.context), "Add the grounded answers", sources).open()
        else:
            self.context.preview([*session.paths, path])
