"""The preview: what was found in the files, and every choice about how to read them."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeyEvent, Qt
from PySide6.QtWidgets import QApplication, QStackedWidget, QTabWidget, QWidget

from nerdiag.api.inputs import Opened, open_inputs
from nerdiag.api.jobs import command_line
from nerdiag.api.options import InputOptions
from nerdiag.api.views.opening import Survey, as_found, survey
from nerdiag.core.errors import Cancelled, InputError, NerdiagError
from nerdiag.core.wording import count, listing
from nerdiag_ui.opening.editors import LabelEditor, LayerEditor
from nerdiag_ui.opening.offers import offers
from nerdiag_ui.opening.option_form import OptionForm
from nerdiag_ui.opening.schema_editor import SchemaEditor
from nerdiag_ui.shell.failures import explain
from nerdiag_ui.shell.session import title_of
from nerdiag_ui.widgets.files import ask_files, ask_folder
from nerdiag_ui.widgets.notices import NoticeTable, tally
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
)
from nerdiag_ui.widgets.states import Banner, Busy, EmptyState, Need
from nerdiag_ui.worker.client import Latest, Worker


class ImportPreview(QWidget):
    """The lists show the files as found, so that names and merges can be edited without reading again."""

    accepted = Signal(object)
    """The `Opened`."""
    dismissed = Signal()

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker, self._job = worker, Latest(worker)
        self._paths: list[str] = []
        self._options = InputOptions()
        self._found: Opened | None = None
        self.layers, self.labels = LayerEditor(), LabelEditor()
        self.form, self.schema, self.notices = OptionForm(), SchemaEditor(), NoticeTable(worker)
        self.conclusion, self._source = label("", "lead", wrap=True), Elided("", "muted")
        self._problem, self._offers = Banner(), column(gap=4)
        self.open_button = button("Open", self.accept, "primary")
        self._lay_out()
        for editor in (self.layers, self.labels):
            editor.changed.connect(self._conclude)
        self.form.changed.connect(self._change)
        self.schema.chosen.connect(lambda path: self._change({"schema": path}))
        self.form.refused.connect(self._refuse)
        self.schema.refused.connect(self._refuse)

    def _lay_out(self) -> None:
        hint = "Double-click a name, or a cell under Merge into, to edit it."
        self._lists = panel(
            column((row((self.layers, 6), (self.labels, 5), gap=12), 1), label(hint, "caption"), gap=6)
        )
        self._failure, self._busy, self._contents = (
            EmptyState(),
            Busy(lambda: self._job.task),
            QStackedWidget(),
        )
        for widget in (self._busy, self._lists, self._failure):
            self._contents.addWidget(widget)
        self._tabs = QTabWidget()
        tabs = {
            "Annotators and labels": self._contents,
            "Options": scrolling(column(self.form)),
            "Schema": self.schema,
            "Notices": self.notices,
        }
        for title, content in tabs.items():
            inset = column(content)
            inset.setContentsMargins(0, 12, 0, 0)
            self._tabs.addTab(panel(inset), title)
        actions = row(
            button("Add files…", lambda: self.add_paths(ask_files(self, "Add files"))),
            button("Add a folder…", lambda: self.add_paths(ask_folder(self, "Add a folder"))),
            button("Copy as a command", self._copy_command, "link", tip="The same choices, as flags."),
            None,
            button("Discard", self.dismissed.emit),
            self.open_button,
        )
        head = column(self.conclusion, self._source, gap=2)
        self.setLayout(column(head, self._problem, self._offers, (self._tabs, 1), actions, gap=8))

    def start(self, paths: Sequence[str], options: InputOptions) -> None:
        self._paths, self._options, self._found = list(paths), options, None
        self.schema.edited = False
        self._tabs.setCurrentIndex(0)
        self._read()

    def stop(self) -> None:
        self._job.drop()
        self._found = None

    def add_paths(self, paths: Sequence[str]) -> None:
        if paths:
            self._paths = list(dict.fromkeys([*self._paths, *paths]))
            self._change({})

    def options(self) -> InputOptions:
        if self._found is None:
            return self._options
        return replace(self._options, **self.layers.choices(), **self.labels.choices())

    def accept(self) -> None:
        if self._found is None or not self.open_button.isEnabled():
            return
        options = self.options()
        if self.schema.edited:
            self._tabs.setCurrentIndex(2)
            self._refuse(
                InputError("The schema was edited. Save it first, or press Open again to leave it as it was.")
            )
            self.schema.edited = False
        elif options == as_found(options):
            self.accepted.emit(self._found)
        else:
            self._wait()
            job = partial(open_inputs, tuple(self._paths), options)
            self._job.run("Opening", job, self.accepted.emit, self._on_refused)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismissed.emit()
        elif is_enter(event) and self.open_button.hasFocus():
            self.accept()
        else:
            super().keyPressEvent(event)

    def _on_refused(self, error: BaseException) -> None:
        self._contents.setCurrentWidget(self._lists)
        self._conclude()
        if not isinstance(error, Cancelled):
            self._refuse(error)

    def _refuse(self, error: BaseException) -> None:
        self._problem.say(*explain(error))

    def _change(self, changes: Mapping[str, Any]) -> None:
        try:
            self._options = replace(self.options(), **changes)
        except NerdiagError as error:
            self._refuse(error)
        else:
            self._read()

    def _wait(self) -> None:
        self._problem.hide()
        self.open_button.setEnabled(False)
        self._contents.setCurrentWidget(self._busy)

    def _read(self) -> None:
        self._found = None
        self._wait()
        clear(self._offers)
        self.conclusion.setText(f"Reading {title_of(self._paths)}…")
        self._source.setText(listing(self._paths, 3))
        self.form.show_options(self._options)
        self._job.run(
            "Reading", partial(survey, list(self._paths), self._options), self._show, self._on_error
        )

    def _show(self, found: Survey) -> None:
        corpus = found.opened.corpus
        self.layers.fill(corpus, self._options)
        self.labels.fill(corpus, self._options, found.merges)
        if not self.schema.edited:
            self.schema.fill(corpus.schema, self._options.schema)
        self.notices.set_notices(corpus.notices)
        self._tabs.setTabText(3, f"Notices: {tally(corpus.notices)}" if corpus.notices else "Notices")
        self._source.setText(
            f"{found.formats}, {count(len(corpus.origins), 'file')}, from {listing(self._paths, 3)}"
        )
        for offer in offers(corpus.notices, self._options):
            self._offers.addWidget(offer.widget(self._change))
        self._found = found.opened
        self._contents.setCurrentWidget(self._lists)
        self._conclude()
        if self._tabs.currentIndex() == 0:
            self.open_button.setFocus()

    def _on_error(self, error: BaseException) -> None:
        self.conclusion.setText(f"{title_of(self._paths)} was not read.")
        self.notices.set_notices(())
        self._tabs.setTabText(3, "Notices")
        remedies: dict[str, Callable[[], object]] = {
            "Try again": self._read,
            "Change the options": partial(self._tabs.setCurrentIndex, 1),
        }
        if self._options != InputOptions():
            remedies["Reset all choices"] = partial(self.start, self._paths, InputOptions())
        message, details = explain(error)
        self._failure.show_need(
            Need("Cancelled" if isinstance(error, Cancelled) else "What went wrong", message, remedies)
        )
        self._contents.setCurrentWidget(self._failure)
        if details or self._tabs.currentIndex():
            self._problem.say(message, details)

    def _conclude(self) -> None:
        if self._found is None:
            return
        roles, labels = self.layers.roles, self.labels.kept()
        nouns = {"annotator": "annotator", "gold": "gold layer", "model": "model"}
        people = [count(roles.count(role), noun) for role, noun in nouns.items() if role in roles]
        sizes = [count(len(self._found.corpus.documents), "document"), count(len(labels), "label")]
        nothing = not people or (bool(self._found.corpus.labels) and not labels)
        self.conclusion.setText(
            "Keep at least one layer and one label." if nothing else f"{listing([*people, *sizes])}."
        )
        self.open_button.setEnabled(not nothing)

    def _copy_command(self) -> None:
        QApplication.clipboard().setText(
            shlex.join(command_line("agree", tuple(self._paths), self.options()))
        )
        self._worker.announced.emit("Copied the command")
