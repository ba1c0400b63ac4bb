"""The preview: a picture of the plan, its open questions, and every choice about how to read the files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QKeyEvent, Qt
from PySide6.QtWidgets import QApplication, QStackedWidget, QTabWidget, QWidget

from nerdiag.api.inputs import Opened
from nerdiag.api.jobs import command_line
from nerdiag.api.options import InputOptions
from nerdiag.api.views.opening import FileRow, Found, Preview, plan_choices, preview, save_plan
from nerdiag.core.errors import Cancelled, InputError, NerdiagError
from nerdiag.core.shell import shell_line
from nerdiag.core.wording import count, listing
from nerdiag_ui.opening.editors import LabelEditor, LayerEditor
from nerdiag_ui.opening.field_picker import FieldPicker
from nerdiag_ui.opening.file_list import FileList
from nerdiag_ui.opening.offers import offer_line, offers, texts_offer
from nerdiag_ui.opening.option_form import OptionForm
from nerdiag_ui.opening.questions import QuestionList
from nerdiag_ui.opening.sample import Sample
from nerdiag_ui.opening.schema_editor import SchemaEditor
from nerdiag_ui.shell.failures import explain
from nerdiag_ui.shell.session import title_of
from nerdiag_ui.widgets.files import ask_files, ask_folder, ask_target
from nerdiag_ui.widgets.flags import in_window_words
from nerdiag_ui.widgets.notices import NoticeTable, short_path, tally
from nerdiag_ui.widgets.parts import (
    Elided,
    button,
    clear,
    column,
    is_enter,
    label,
    panel,
    row,
    scrolling,
    set_look,
    split,
    tooltip,
)
from nerdiag_ui.widgets.states import Banner, Busy, EmptyState, Need
from nerdiag_ui.worker.client import Latest, Worker

_SUMMARY, _FILES, _FIELDS, _OPTIONS, _SCHEMA, _NOTICES = range(6)
_UNKNOWN_SHAPE = ("unknown-format", "no-files")
_POINT = "Under Fields, say what each field holds. A document will show here as soon as the spans are found."


class ImportPreview(QWidget):
    """The lists show the files as found, so that names and merges can be edited without reading again.

    A plan file is shown as it stands, since it is read exactly.
    """

    accepted = Signal(object)
    """The `Opened`."""
    dismissed = Signal()

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker, self._job = worker, Latest(worker)
        self._paths: list[str] = []
        self._options = InputOptions()
        self._found: Found | None = None
        self._opened: Opened | None = None
        self._is_edited = False
        """Whether the lists hold choices that `_options` and `_opened` lack."""
        self.questions, self.sample = QuestionList(self.options), Sample()
        self.layers, self.labels = LayerEditor(), LabelEditor()
        self.files, self.fields, self.form = FileList(), FieldPicker(), OptionForm()
        self.schema, self.notices = SchemaEditor(), NoticeTable(worker)
        self.conclusion, self._source = label("", "lead", wrap=True), Elided("", "muted")
        self._problem, self._offers = Banner(), column(gap=4)
        self.open_button = button("Open", self.accept, "primary")
        self._save = button(
            "Save the plan…", self._save_plan, "link", tip="To read the files exactly so again."
        )
        self._lay_out()
        self.questions.changed.connect(self._choose)
        for editor in (self.layers, self.labels):
            editor.changed.connect(self._on_edit)
        for form in (self.files, self.fields, self.form):
            form.changed.connect(self._change)
        self.schema.chosen.connect(lambda path: self._change({"schema": path}))
        for part in (self.files, self.form, self.schema):
            part.refused.connect(self._refuse)

    def _lay_out(self) -> None:
        self._omissions, self._tabs = Elided("", "muted"), QTabWidget()
        self._see = button("See the files", partial(self._tabs.setCurrentIndex, _FILES), "link")
        self._hint = label("Double-click a name to edit it.", "caption")
        self._lists = column(
            self.layers, self.labels, row((self._omissions, 1), self._see, self._hint), gap=6
        )
        tabs = {
            "Annotators and labels": panel(self._lists),
            "Files": self.files,
            "Fields": self.fields,
            "Options": scrolling(column(self.form)),
            "Schema": self.schema,
            "Notices": self.notices,
        }
        for title, content in tabs.items():
            inset = column(content)
            inset.setContentsMargins(0, 8, 0, 0)
            self._tabs.addTab(panel(inset), title)
        self._failure, self._busy, self._outcome = (
            EmptyState(),
            Busy(lambda: self._job.task),
            QStackedWidget(),
        )
        for widget in (self._busy, self.sample, self._failure):
            self._outcome.addWidget(widget)
        actions = row(
            button("Add files…", lambda: self.add_paths(ask_files(self, "Add files"))),
            button("Add a folder…", lambda: self.add_paths(ask_folder(self, "Add a folder"))),
            self._save,
            button("Copy as a command", self._copy_command, "link", tip="The same choices, as flags."),
            None,
            button("Discard", self.dismissed.emit),
            self.open_button,
        )
        head = column(self.conclusion, self._source, gap=2)
        body = split("preview", (self._tabs, 11), (self._outcome, 9))
        self.setLayout(column(head, self.questions, self._problem, self._offers, (body, 1), actions, gap=8))

    def start(self, paths: Sequence[str], options: InputOptions) -> None:
        self._paths = list(paths)
        self.schema.edited = False
        self.questions.forget()
        self._fill(None)
        self.files.fill(())
        self._tabs.setTabVisible(_FIELDS, False)
        self._tabs.setCurrentIndex(_SUMMARY)
        self._choose(options)

    def stop(self) -> None:
        self._job.drop()
        self._options, self._opened, self._is_edited = self.options(), None, False
        self._fill(None)

    def add_paths(self, paths: Sequence[str]) -> None:
        if paths and self._options.plan:
            self._leave_plan(paths)
        elif paths:
            self._paths = list(dict.fromkeys([*self._paths, *paths]))
            self._change({})

    def options(self) -> InputOptions:
        if not self._is_edited:
            return self._options
        return replace(self._options, **self.layers.choices(), **self.labels.choices())

    def accept(self) -> None:
        if not self.open_button.isEnabled():
            return
        if self.schema.edited:
            self._tabs.setCurrentIndex(_SCHEMA)
            self._refuse(
                InputError("The schema was edited. Save it first, or press Open again to leave it as it was.")
            )
            self.schema.edited = False
        else:
            self._with_opened(self.accepted.emit)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismissed.emit()
        elif is_enter(event) and self.open_button.hasFocus():
            self.accept()
        else:
            super().keyPressEvent(event)

    # Reading

    def _with_opened(self, use: Callable[[Opened], object]) -> None:
        """Edits in the lists are carried out first. If that raises a question, it is shown instead."""
        if self._opened and not self._is_edited:
            use(self._opened)
        else:
            self._choose(self.options(), use)

    def _change(self, changes: Mapping[str, Any]) -> None:
        try:
            self._choose(replace(self.options(), **changes))
        except NerdiagError as error:
            self._refuse(error)

    def _choose(self, options: InputOptions, then: Callable[[Opened], object] | None = None) -> None:
        self._options, self._opened, self._is_edited = options, None, False
        self._problem.hide()
        self._outcome.setCurrentWidget(self._busy)
        for part in (self.open_button, self._save, self.questions, self.layers, self.labels):
            part.setEnabled(False)
        self.conclusion.setText(f"Reading {title_of(self._inputs)}…")
        self._source.setText(listing(self._inputs, 3))
        for form in (self.files, self.form):
            form.show_options(options)
        is_free = not options.plan
        for control in (self.files.controls, self.fields, self.form, self.schema):
            control.setEnabled(is_free)
        for grid in (self.layers, self.labels, self.files.grid):
            grid.is_editable = is_free
        job = partial(preview, list(self._paths), options)
        self._job.run("Reading", job, partial(self._show, then), self._on_failure)

    @property
    def _inputs(self) -> list[str]:
        return [self._options.plan] if self._options.plan else self._paths

    def _leave_plan(self, added: Sequence[str] = ()) -> None:
        self._job.run(
            "Reading",
            partial(plan_choices, str(self._options.plan)),
            lambda chosen: self.start(list(dict.fromkeys([*chosen[0], *added])), chosen[1]),
            self._refuse,
        )

    # Showing

    def _show(self, then: Callable[[Opened], object] | None, result: Preview) -> None:
        self._options, self._opened = result.options, result.opened
        if then and result.opened and not result.questions:
            then(result.opened)
            if not self.isVisible():
                return
        self.questions.ask(result.questions)
        if result.record:
            self.fields.fill(result.record, result.options.fields)
        self._tabs.setTabVisible(_FIELDS, bool(result.record))
        if result.found is None:
            assert result.problem is not None
            return self._on_failure(result.problem)
        self._fill(result.found)
        self._outcome.setCurrentWidget(self.sample)
        self._conclude()
        if result.problem and not result.questions:
            self._refuse(result.problem)
        if self._tabs.currentIndex() == _SUMMARY:
            self.open_button.setFocus()

    def _fill(self, found: Found | None) -> None:
        self._found, notices = found, found.corpus.notices if found else ()
        self.questions.setEnabled(True)
        self.sample.fill(found)
        self.notices.set_notices(notices)
        self._tabs.setTabText(_NOTICES, f"Notices ({len(notices):,})" if notices else "Notices")
        self._tabs.setTabToolTip(_NOTICES, tally(notices))
        clear(self._offers)
        if found is None:
            self._omissions.clear()
            for grid in (self.layers, self.labels):
                grid.setRowCount(0)
            return
        corpus, chosen = found.corpus, InputOptions() if self._options.plan else self._options
        self.layers.fill(corpus, chosen, found.files)
        self.labels.fill(corpus, chosen, found.merges)
        self.files.fill(found.files)
        for grid in (self.layers, self.labels):
            grid.setEnabled(True)
            self._lists.setStretchFactor(grid, min(grid.rowCount(), 8) + 1)
        if not self.schema.edited:
            self.schema.fill(corpus.schema, self._options.schema)
        omitted = [file for file in found.files if file.reason]
        read = count(len(found.files) - len(omitted), "file")
        self._source.setText(f"{found.formats}, {read}, from {listing(self._inputs, 3)}")
        self._omissions.setText(_omissions(omitted))
        self._see.setVisible(bool(omitted))
        self._hint.setVisible(not omitted and not self._options.plan)
        self._omissions.setToolTip(tooltip(self._omissions.text()))
        set_look(self._omissions, "warning" if any(not file.is_skipped for file in omitted) else "muted")
        self._show_offers(found)

    def _show_offers(self, found: Found) -> None:
        if self._options.plan:
            fact = f"The files are read exactly as {Path(self._options.plan).name} says."
            change = button("Survey them afresh, to change that", self._leave_plan, "link")
            return self._offers.addWidget(offer_line(fact, change))
        if self.questions.open:
            return
        if found.corpus.textless.any():
            self._offers.addWidget(texts_offer(self, int(found.corpus.textless.sum()), self._change))
        for offer in offers(found.corpus.notices, self._options):
            self._offers.addWidget(offer.widget(self._change))

    def _on_failure(self, error: BaseException) -> None:
        self._fill(None)
        self.conclusion.setText("These files have not been read.")
        message, details = explain(error)
        needs_fields = self._tabs.isTabVisible(_FIELDS) and getattr(error, "code", "") in _UNKNOWN_SHAPE
        if self._tabs.currentIndex() == _SUMMARY:
            self._tabs.setCurrentIndex(_FIELDS if needs_fields else _OPTIONS)
        remedies: dict[str, Callable[[], object]] = {"Try again": partial(self._change, {})}
        if self._options.plan:
            remedies["Survey its files afresh"] = self._leave_plan
        elif self._options != InputOptions():
            remedies["Reset all choices"] = partial(self.start, self._paths, InputOptions())
        if isinstance(error, InputError) and error.questions:
            need = Need("An answer is needed", "A document will show here once the files can be read.")
        elif isinstance(error, Cancelled):
            need = Need("Cancelled", message, remedies)
        elif needs_fields:
            need = Need("No reader knows this shape", _POINT)
        else:
            need = Need("What went wrong", message, remedies)
        self._failure.show_need(need)
        self._outcome.setCurrentWidget(self._failure)
        if details:
            self._problem.say(message, details)

    def _refuse(self, error: BaseException) -> None:
        self._problem.say(*explain(error))

    def _on_edit(self) -> None:
        self._is_edited = True
        self._conclude()
        if self.questions.open:
            # The edit may be the answer. The list must first finish with it.
            QTimer.singleShot(0, self, partial(self._change, {}))

    def _conclude(self) -> None:
        if self._found is None:
            return
        layers, labels, corpus = self.layers.outcome(), self.labels.kept(), self._found.corpus
        roles = list({layer.name: layer.role for layer in layers.values()}.values())
        nouns = {"annotator": "annotator", "gold": "gold layer", "model": "model"}
        people = [count(roles.count(role), noun) for role, noun in nouns.items() if role in roles]
        summary = listing([*people, count(len(corpus.documents), "document"), count(len(labels), "label")])
        nothing, asking = not people or (bool(corpus.labels) and not labels), bool(self.questions.open)
        summary = f"The likeliest reading: {summary}" if asking else summary
        self.conclusion.setText("Keep at least one layer and one label." if nothing else f"{summary}.")
        for action in (self.open_button, self._save):
            action.setEnabled(not nothing and not asking)
        self.open_button.setToolTip("Answer the question first." if asking else "")
        self.sample.follow(layers, self.labels.outcome())

    # Taking the choices elsewhere

    def _save_plan(self) -> None:
        if target := ask_target(self, "Save the plan", "plan.toml", {".toml": "Import plan"}):

            def write(opened: Opened) -> None:
                said = f"Saved {target.name}"
                job = partial(save_plan, opened, target)
                self._worker.run("Saving", job, lambda _: self._worker.announced.emit(said), self._refuse)

            self._with_opened(write)

    def _copy_command(self) -> None:
        QApplication.clipboard().setText(
            shell_line(command_line("agree", tuple(self._paths), self.options()))
        )
        self._worker.announced.emit("Copied the command")


def _omissions(files: Sequence[FileRow]) -> str:
    if not files:
        return "No file is left out."
    more = f" and {len(files) - 1:,} more" if len(files) > 1 else ""
    return f"Left out: {short_path(files[0].path)}{more}. {in_window_words(files[0].reason)}"
