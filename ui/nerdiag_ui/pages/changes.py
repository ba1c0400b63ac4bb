"""The Changes page: what differs between the open dataset and another version of it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QMenu, QWidget

from nerdiag.api.diff import DiffOptions
from nerdiag.api.options import Source
from nerdiag.api.views.changes import GROUPS, ChangesView, view_changes
from nerdiag.core.wording import count
from nerdiag.reports.model import Column
from nerdiag_ui.export.offer import Export
from nerdiag_ui.opening.questions import AnswerDialog, questions_in
from nerdiag_ui.pages.page import Page
from nerdiag_ui.shell.context import Context
from nerdiag_ui.shell.session import title_of
from nerdiag_ui.widgets.files import ask_files, ask_folder
from nerdiag_ui.widgets.parts import (
    Choice,
    Elided,
    button,
    clear,
    column,
    label,
    panel,
    row,
    selectable,
    split,
    tile,
    tooltip,
)
from nerdiag_ui.widgets.states import Need
from nerdiag_ui.widgets.table import TableWidget
from nerdiag_ui.widgets.text_view.lanes import Lane
from nerdiag_ui.widgets.text_view.view import TextView
from nerdiag_ui.worker import jobs
from nerdiag_ui.worker.client import Job

_PATTERNS = (
    Column("count", "Places", "count"),
    Column("such_as", "Such as", holds="text"),
)
_CASES = (
    Column("old", "Old", holds="text"),
    Column("new", "New", holds="text"),
    Column("document", "Document", holds="document"),
)
_LAYER = Column("layer", "Layer", holds="annotator")
_ALL = "All changes"


class ChangesPage(Page[ChangesView]):
    failure_title = "These versions cannot be compared"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._forget()
        self.session.opened.connect(self._forget)
        self._group: str = _ALL
        self.versions = Elided("", "muted")
        self.subject = Choice("What to compare")
        self.subject.activated.connect(lambda: self._set_subject(self.subject.value()))
        self._scoring = button(
            "", self._toggle_predictions, "link", tip="Score models against both versions."
        )
        swap = button("Swap", self._swap, "link", tip="Take the old version for the new one.")
        other = button("Other version…", lambda: self._offer(self._ways_to_choose()), "link")
        self.details = selectable(label("", "muted", wrap=True))
        self._warnings, self._tiles = label("", "warning", wrap=True), row()
        self.patterns = TableWidget(context.worker, "Patterns", stretch="such_as", tools=False, widest=220)
        self.patterns.current_changed.connect(self._show_pattern)
        self.cases = TableWidget(context.worker, "Changes", stretch="document", widest=170)
        self.cases.current_changed.connect(self._show_case)
        self.text = TextView()
        lists = split("changes/lists", (self.patterns, 1), (self.cases, 1))
        self._evidence = split("changes/text", (lists, 1), (self.text, 1), vertical=True)
        self.content.setSpacing(8)
        self.content.addWidget(self.details)
        self.content.addWidget(self._warnings)
        self.content.addLayout(row((self.versions, 1), self.subject, swap, other, self._scoring, gap=12))
        self.content.addLayout(self._tiles)
        self.content.addWidget(panel(column(self._evidence)), 1)

    def need(self) -> Need | None:
        if self._other:
            return None
        text = (
            f"Choose an earlier or a later version of {self.session.name}, or drop it here, to see which "
            "spans and documents were added, removed, relabelled or resized. Its order and format may differ."
        )
        return Need("What changed since another version?", text, self._ways_to_choose())

    def remedies(self) -> Mapping[str, Callable[[], object]]:
        subjects = {title: partial(self._set_subject, value) for title, value in self._subjects()}
        return {
            **self._ways_to_choose(),
            **({"Choose a layer…": partial(self._offer, subjects)} if len(subjects) > 1 else {}),
            **({"Remove the predictions": self._toggle_predictions} if self._predictions else {}),
            **super().remedies(),
        }

    def enter(self, state: Mapping[str, Any]) -> None:
        if self._subject.get("adjudicated"):
            # Decisions may have been made since the last visit.
            self.invalidate()
        super().enter(state)

    def work(self) -> Job[ChangesView]:
        options = DiffOptions(predictions=self._predictions, **self._subject)
        return partial(view_changes, self.session.inputs, self._other, self._swapped, options)

    def present(self, result: ChangesView) -> None:
        found, (conclusion, *details) = result.analysis, result.sentences
        self.conclusion.setText(conclusion)
        self.details.setText(" ".join(filter(None, details)))
        self.details.setVisible(any(details))
        # The open files' own warnings were shown when they were opened.
        known = self.session.inputs.corpus.notices
        warnings = [n.message for n in result.notices if n.level != "info" and n not in known]
        more = f" And {count(len(warnings) - 1, 'more warning')}." if warnings[1:] else ""
        self._warnings.setText("".join(warnings[:1]) + more)
        self._warnings.setToolTip(tooltip("\n\n".join(warnings[:10])))
        self._warnings.setVisible(bool(warnings))
        old, new = (title_of(self._paths), self.session.name)[:: -1 if self._swapped else 1]
        self.versions.setText(f"Old: {old}   →   New: {new}")
        self.subject.set_options(self._subjects())
        self.subject.set_value(self._subject)
        self.subject.setVisible(self.subject.count() > 1)
        self._scoring.setText("Remove predictions" if self._predictions else "Add predictions…")
        self._fill_tiles(result)
        self.text.set_labels(sorted({*found.old.labels, *found.new.labels}))
        self.cases.set_frame(result.table, [_LAYER, *_CASES] if len(found.layers) > 1 else _CASES)
        self._evidence.setVisible(bool(found.items))

    def _fill_tiles(self, result: ChangesView) -> None:
        clear(self._tiles)
        kinds, same = result.table["kind"].value_counts(), sum(pair.unchanged for pair in result.layers)
        figures = {_ALL: (len(result.table), f"{count(same, 'span')} unchanged", "Every difference.")}
        for title, (own, meaning) in GROUPS.items():
            patterns = int(result.pattern_rows["kind"].isin(own).sum())
            number = sum(kinds.get(kind, 0) for kind in own)
            figures[title] = number, count(patterns, "pattern") if patterns else "none", meaning
        for title, (number, detail, tip) in figures.items() if len(result.table) else ():
            go = partial(self.context.go, "changes", group=title)
            self._tiles.addWidget(tile(title, f"{number:,}", detail, go, tip=tip), 4 if title == _ALL else 3)

    def state(self) -> Mapping[str, Any]:
        return {"group": self._group, "pattern": self.patterns.current_row(), "row": self.cases.current_row()}

    def restore(self, state: Mapping[str, Any]) -> None:
        assert self.result is not None
        self._group, kinds = state.get("group", _ALL), self.result.pattern_rows["kind"]
        shown = np.flatnonzero(kinds.isin(GROUPS[self._group][0]) if self._group in GROUPS else kinds.notna())
        self.patterns.set_frame(self.result.pattern_rows, [Column("title", self._group), *_PATTERNS])
        self.patterns.set_rows(shown, current=state.get("pattern", -1))
        self._show_pattern(self.patterns.current_row(), state.get("row", -1))

    def export(self) -> Export | None:
        assert self.result is not None
        return Export("Changes", partial(jobs.report_of, self.result))

    def accept_drop(self, paths: Sequence[str]) -> bool:
        if self.session.corpus is not None:
            self._compare_with(paths)
        return self.session.corpus is not None

    def _show_pattern(self, pattern: int, case: int = -1) -> None:
        if self.result is not None:
            self.cases.set_rows(np.flatnonzero(self.result.pattern_at == pattern), current=case)
            self._show_case(self.cases.current_row())

    def _show_case(self, case: int) -> None:
        if self.result is None or not 0 <= case < len(self.result.table):
            self.text.show_text("")
            return
        document, said, extent = self.result.in_context(case)
        lanes = [Lane(name, work.spans, links=work.links) for name, work in said.items()]
        self.text.show_text(document.text, lanes, document.meta)
        self.text.highlight(*extent)

    def _on_error(self, error: BaseException) -> None:
        super()._on_error(error)
        if (asked := questions_in(error)) and not self._predictions:
            AnswerDialog(
                self, self.context, self._paths, asked, partial(self._compare_with, self._paths)
            ).open()

    def _forget(self) -> None:
        self._other: Source = None
        self._paths: Sequence[str] = ()
        self._predictions: tuple[str, ...] = ()
        self._subject: dict[str, Any] = {}
        self._swapped = False

    def _subjects(self) -> list[tuple[str, dict[str, Any]]]:
        """What of the open corpus can be compared, with the options that say so."""
        names = self.session.inputs.corpus.names()
        return [
            ("All layers", {}),
            *([("The gold so far", {"adjudicated": True})] if self.session.project else []),
            *((name, {"layer": (name,)}) for name in names if len(names) > 1),
        ]

    def _ways_to_choose(self) -> dict[str, Callable[[], object]]:
        def choose(ask: Callable[[QWidget, str], list[str]]) -> None:
            if paths := ask(self, "Choose the other version"):
                self._compare_with(paths)

        return {"Choose files…": partial(choose, ask_files), "Choose a folder…": partial(choose, ask_folder)}

    def _offer(self, entries: Mapping[str, Callable[[], object]]) -> None:
        menu = QMenu(self)
        for title, run in entries.items():
            menu.addAction(title.replace("&", "&&"), run)
        menu.aboutToHide.connect(menu.deleteLater)
        focus = self.focusWidget()
        is_keyed = focus is not None and focus.inherits("QPushButton")
        menu.popup(focus.mapToGlobal(focus.rect().bottomLeft()) if focus and is_keyed else QCursor.pos())

    def _compare_with(self, paths: Sequence[str], opened: Source = None) -> None:
        self._paths, self._other = paths, opened or (paths[0] if len(paths) == 1 else tuple(paths))
        self._start_over()

    def _set_subject(self, subject: dict[str, Any]) -> None:
        self._subject = subject
        self._start_over()

    def _swap(self) -> None:
        self._swapped = not self._swapped
        self._start_over()

    def _toggle_predictions(self) -> None:
        chosen = () if self._predictions else tuple(ask_files(self, "Choose the models' predictions"))
        if chosen != self._predictions:
            self._predictions = chosen
            self.invalidate()

    def _start_over(self) -> None:
        """The selection was among other changes."""
        self.result = self._wanted = None
        self.invalidate()


PAGE = ChangesPage
