"""The preview: what was found in the files, and every choice about how to read them."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeyEvent, Qt
from PySide6.QtWidgets import QApplication, QStackedWidget, QTabWidget, QWidget

from nerdiag.core.errors import Cancelled, InputError, NerdiagError
from nerdiag.core.progress import Progress
from nerdiag.core.wording import count, listing
from nerdiag.corpus.corpus import Corpus
from nerdiag.formats.registry import get_format
from nerdiag.loading.labels import label_counts, proposed_merges
from nerdiag.loading.load import load_with
from nerdiag.loading.options import LoadOptions
from nerdiag_ui.opening.editors import EDITED_OPTIONS, LabelEditor, LayerEditor
from nerdiag_ui.opening.offers import offers
from nerdiag_ui.opening.option_form import OptionForm
from nerdiag_ui.opening.schema_editor import SchemaEditor
from nerdiag_ui.shell.failures import explain
from nerdiag_ui.shell.session import title_of
from nerdiag_ui.shell.tasks import Latest, Tasks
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


class ImportPreview(QWidget):
    """The lists show the files as found, so that names and merges can be edited without reading again."""

    accepted = Signal(object, object, object)
    """The paths, the corpus and the options that gave it."""
    dismissed = Signal()

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._tasks, self._job = tasks, Latest(tasks)
        self._paths: list[str] = []
        self._options = LoadOptions()
        self._found: Corpus | None = None
        self.layers, self.labels = LayerEditor(), LabelEditor()
        self.form, self.schema, self.notices = OptionForm(), SchemaEditor(), NoticeTable(tasks)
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

    def start(self, paths: Sequence[str], options: LoadOptions) -> None:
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

    def options(self) -> LoadOptions:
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
        elif options == _as_found(options):
            self.accepted.emit(self._paths, self._found, options)
        else:
            self._wait()
            done = partial(self._on_accepted, options)
            self._job.run("Opening", partial(load_with, list(self._paths), options), done, self._on_refused)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismissed.emit()
        elif is_enter(event) and self.open_button.hasFocus():
            self.accept()
        else:
            super().keyPressEvent(event)

    def _on_accepted(self, options: LoadOptions, corpus: Corpus) -> None:
        self.accepted.emit(self._paths, corpus, options)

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
            "Reading",
            partial(_survey, list(self._paths), _as_found(self._options)),
            self._show,
            self._on_error,
        )

    def _show(self, survey: tuple[Corpus, Mapping[str, str], str]) -> None:
        corpus, proposals, formats = survey
        self.layers.fill(corpus, self._options)
        self.labels.fill(corpus, self._options, proposals)
        if not self.schema.edited:
            self.schema.fill(corpus.schema, self._options.schema)
        self.notices.set_notices(corpus.notices)
        self._tabs.setTabText(3, f"Notices: {tally(corpus.notices)}" if corpus.notices else "Notices")
        self._source.setText(
            f"{formats}, {count(len(corpus.origins), 'file')}, from {listing(self._paths, 3)}"
        )
        for offer in offers(corpus.notices, self._options):
            self._offers.addWidget(offer.widget(self._change))
        self._job.later(partial(self._reveal, corpus))

    def _reveal(self, corpus: Corpus) -> None:
        self._found = corpus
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
        if self._options != LoadOptions():
            remedies["Reset all choices"] = partial(self.start, self._paths, LoadOptions())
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
        sizes = [count(len(self._found.documents), "document"), count(len(labels), "label")]
        nothing = not people or (bool(self._found.labels) and not labels)
        self.conclusion.setText(
            "Keep at least one layer and one label." if nothing else f"{listing([*people, *sizes])}."
        )
        self.open_button.setEnabled(not nothing)

    def _copy_command(self) -> None:
        QApplication.clipboard().setText(
            shlex.join(["nerdiag", "agree", *self._paths, *self.options().to_flags()])
        )
        self._tasks.announced.emit("Copied the command")


def _as_found(options: LoadOptions) -> LoadOptions:
    return LoadOptions.from_json({k: v for k, v in options.to_json().items() if k not in EDITED_OPTIONS})


def _survey(
    paths: Sequence[str], options: LoadOptions, progress: Progress
) -> tuple[Corpus, Mapping[str, str], str]:
    """The corpus, the merges to propose, and the names of its formats."""
    corpus = load_with(paths, options, progress)
    formats = [get_format(name).title for name in dict.fromkeys(origin.format for origin in corpus.origins)]
    return corpus, proposed_merges(label_counts(corpus), corpus.schema), listing(formats)
