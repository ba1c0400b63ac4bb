"""Scores on relations, events and triplets, or on entities with boxes, and each mistake in its text."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QMenu, QPushButton

from nerdiag.api.views.models import DatasetView, TuplesView, view_tuples
from nerdiag.core.errors import Cancelled, NerdiagError
from nerdiag.reports.content.tuples import (
    MISTAKE_COLUMNS,
    SUBTASK,
    SYSTEM,
)
from nerdiag.reports.model import Column
from nerdiag_ui.pages.models.errors import DOCUMENT, show_place
from nerdiag_ui.pages.models.tab import ModelTab
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.flags import in_window_words
from nerdiag_ui.widgets.parts import Choice, column, label, panel, row, selectable, split
from nerdiag_ui.widgets.table import TableWidget
from nerdiag_ui.widgets.text_view.view import TextView
from nerdiag_ui.worker.client import Latest

if TYPE_CHECKING:
    from nerdiag.analyses.evaluation.spans.result import Evaluation
    from nerdiag.analyses.evaluation.tuples.result import Task


# For each option of `evaluate_task`: its name, the tasks that take it, and its values.
_OPTIONS: dict[str, tuple[str, tuple[Task, ...], list[tuple[str, Any]]]] = {
    "mode": (
        "Compare",
        ("ie", "gmner"),
        [("By what is given", None), ("By offsets", "offsets"), ("By strings", "strings")],
    ),
    "duplicates": ("Repeats", ("ie",), [("Repeats count", None), ("Repeats count once", "set")]),
    "iou_inclusive": ("Threshold", ("gmner",), [("IoU above 0.5", False), ("IoU from 0.5", True)]),
    "types": ("Types", ("gmner",), [("Fine types", None), ("Coarse types", "coarse")]),
}
_NOTICES_SHOWN = 4


class TuplesTab(ModelTab):
    title = "Links and boxes"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.scored: TuplesView | None = None
        self._job, self._unseen = Latest(context.worker), set[str]()
        self._wanted: str | None = None
        self.shown = Choice("Table", letters=26)
        self.shown.activated.connect(lambda: self._show_table())
        self.options = {key: Choice(name, values, letters=15) for key, (name, _, values) in _OPTIONS.items()}
        for choice in self.options.values():
            choice.activated.connect(lambda: self._score())
        self.unseen = QPushButton("Unseen types")
        self.unseen.setToolTip("Types that the systems were not trained on are scored apart.")
        self.unseen.setMenu(menu := QMenu(self.unseen))
        menu.aboutToShow.connect(partial(self._fill_unseen, menu))
        self.scores = TableWidget(context.worker, "Tuple scores", tools=False)
        self._note = selectable(label("", "caption", wrap=True))
        self.mistakes = TableWidget(context.worker, "Mistakes", titled=True, widest=170)
        self.mistakes.view.empty_text = "There is no mistake."
        self.mistakes.current_changed.connect(self._on_current)
        self.text = TextView()
        below = split("models/tuples/mistakes", (self.mistakes, 1), (self.text, 1))
        above = panel(column((self.scores, 1), self._note, gap=4))
        sides = split("models/tuples", (above, 1), (below, 1), vertical=True)
        self.arrange(row(self.shown, None, *self.options.values(), self.unseen), (sides, 1), scroll=False)

    @staticmethod
    def applies(view: DatasetView) -> bool:
        return view.task is not None

    @property
    def task(self) -> Task:
        return self.view.task or "ie"

    def show_result(self, result: Evaluation) -> None:
        self._unseen.clear()
        for key, (_, tasks, _) in _OPTIONS.items():
            self.options[key].setVisible(self.task in tasks)
        self.unseen.setVisible(self.task == "ie")
        self.text.set_labels(result.scope.labels)
        self._score()

    def state(self) -> Mapping[str, Any]:
        return {"table": self.shown.value()}

    def restore(self, state: Mapping[str, Any]) -> None:
        self._wanted = state.get("table")
        if self.scored:
            self.shown.set_value(self._wanted)
            self._show_table()

    def _fill_unseen(self, menu: QMenu) -> None:
        menu.clear()
        labels = self.scored.result.labels if self.scored else None
        types = (
            []
            if labels is None
            else labels["label"][(labels["gold"] > 0) & (labels["subtask"] != "argument")]
        )
        for name in dict.fromkeys(types):
            action = menu.addAction(name.replace("&", "&&"), partial(self._toggle_unseen, name))
            action.setCheckable(True)
            action.setChecked(name in self._unseen)

    def _toggle_unseen(self, name: str) -> None:
        self._unseen ^= {name}
        self._score()
        self._wanted = "Seen and unseen types"

    def _score(self) -> None:
        task = self.task
        choices = {key: self.options[key].value() for key, (_, tasks, _) in _OPTIONS.items() if task in tasks}
        if task == "ie":
            choices |= {"unseen": sorted(self._unseen)}
        self._wanted, self.scored = self.shown.value(), None
        self._clear("Scoring…")
        self._job.run(
            "Scoring", partial(view_tuples, self.models, self.dataset, choices), self._present, self._fail
        )

    def _clear(self, message: str) -> None:
        self.scores.view.empty_text = message
        self._note.setText("")
        self.scores.clear()
        self.mistakes.setEnabled(False)

    def _fail(self, error: BaseException) -> None:
        self._clear(
            "Cancelled. Choose an option above to score again."
            if isinstance(error, Cancelled)
            else str(error)
        )
        if not isinstance(error, NerdiagError):
            self.context.fail(error)

    def _present(self, scored: TuplesView) -> None:
        self.scored, result = scored, scored.result.analysis
        self.options["types"].setVisible(bool(result.settings.get("types")))
        self.shown.set_options((title, title) for title in scored.tables)
        self.shown.set_value(self._wanted)
        self._show_table()
        columns = [Column("kind", "Mistake"), *MISTAKE_COLUMNS]
        columns += [SUBTASK] * (result.task == "ie") + [SYSTEM] * (len(result.systems) > 1)
        self.mistakes.setEnabled(True)
        self.mistakes.set_frame(scored.mistakes, [*columns, DOCUMENT])
        if not self.mistakes.select_row(0):
            self._on_current(-1)

    def _show_table(self) -> None:
        if self.scored:
            table = self.scored.tables[self.shown.value()]
            self.scores.set_frame(table.frame, table.columns)
            result = self.scored.result
            notices = [
                in_window_words(notice.message) for notice in result.notices[len(result.corpus.notices) :]
            ]
            self._note.setText("\n".join(filter(None, [table.note, " ".join(notices[:_NOTICES_SHOWN])])))

    def _on_current(self, at: int) -> None:
        if self.scored is None or not 0 <= at < len(self.scored.mistakes):
            self.text.show_text("")
            return
        corpus, error = self.scored.result.corpus, self.scored.mistakes.iloc[at]
        show_place(self.text, corpus, error, [corpus.layers[0].name, error["system"]])
