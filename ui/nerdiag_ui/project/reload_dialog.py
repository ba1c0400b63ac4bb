"""Reading a project's files again, or more of them. What would change is shown first."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from nerdiag.api.adjudication import RevisionPreview, plan_reload
from nerdiag.core.errors import InputError
from nerdiag.core.wording import count, listing
from nerdiag.project.file.sources import Sources
from nerdiag.project.reload.revisions import Missing
from nerdiag_ui.opening.offers import Offer, offers, texts_offer
from nerdiag_ui.opening.questions import QuestionList, questions_in
from nerdiag_ui.project.controller import ProjectController
from nerdiag_ui.project.pull_dialogs import after_pulling
from nerdiag_ui.project.revision_dialogs import RevisionDialog
from nerdiag_ui.widgets.files import ask_files, ask_folder
from nerdiag_ui.widgets.parts import Choice, button, clear, column, label, row, selectable

_MISSING: list[tuple[str, Missing | None]] = [
    ("What should become of the missing work?", None),
    ("Keep the missing work from the last import", "keep"),
    ("Drop the missing work: it was withdrawn or renamed", "drop"),
]


def reload_files(controller: ProjectController) -> None:
    title = "Reload the annotators' files"
    after_pulling(controller, lambda: ReloadDialog(controller, title, controller.project.sources).open())


def add_files(controller: ProjectController) -> None:
    _add(controller, ask_files(controller.window, "Add files to the project"), "file")


def add_folder(controller: ProjectController) -> None:
    _add(controller, ask_folder(controller.window, "Add a folder to the project"), "folder")


def _add(controller: ProjectController, added: Sequence[str], noun: str) -> None:
    if added:
        sources = controller.project.sources
        paths = list(dict.fromkeys([*sources.paths, *added]))
        ReloadDialog(controller, f"Add {count(len(added), noun)}", replace(sources, paths=paths)).open()


class ReloadDialog(RevisionDialog):
    def __init__(self, controller: ProjectController, title: str, sources: Sources) -> None:
        super().__init__(controller, title, "Take them in")
        self._from, self._offers = selectable(label("", "muted", wrap=True)), column(gap=4)
        files = button(
            "Other files…", lambda: self._replace(ask_files(self, "Read these files instead")), "link"
        )
        folder = button(
            "Other folder…", lambda: self._replace(ask_folder(self, "Read this folder instead")), "link"
        )
        self.missing = Choice("Missing work", _MISSING, letters=44)
        self.missing.activated.connect(lambda: self._change_options({}))
        self.missing.hide()
        self.questions = QuestionList(lambda: self._sources.options)
        self.questions.changed.connect(lambda options: self._read(replace(self._sources, options=options)))
        self.arrange(
            row((self._from, 1), files, folder),
            self.questions,
            self._offers,
            row(self.missing, None),
            size=(760, 480),
        )
        self._read(sources)
        self.setFocus()

    def _replace(self, paths: Sequence[str]) -> None:
        if paths:
            self.missing.set_value(None)
            self._read(replace(self._sources, paths=paths))

    def _change_options(self, changes: Mapping[str, Any]) -> None:
        if changes.get("empty_unannotated") and self.missing.isHidden():
            # The empty documents are all that will be missing, and they are meant to go.
            self.missing.set_value("drop")
        self._read(replace(self._sources, options=replace(self._sources.options, **changes)))

    def _read(self, sources: Sources) -> None:
        self._sources, controller = sources, self._controller
        self._from.setText(f"From {listing(sources.paths, 3) or 'no files'}")
        clear(self._offers)
        self.questions.ask(())
        self.effect.clear()
        job = partial(plan_reload, controller.session.inputs, sources, self.missing.value(), controller.blind)
        self.work_out("Reading the files", job, self._on_read)

    def _on_read(self, preview: RevisionPreview) -> None:
        if preview.missing and not self.missing.value():
            self.missing.set_value("keep")
        self.missing.setVisible(bool(self.missing.value()))
        for offer in offers(preview.notices, self._sources.options):
            # Documents that are cut differently would leave every decision without its place.
            if offer.changes.keys() <= {"drafts", "empty_unannotated"}:
                self._offers.addWidget(offer.widget(self._change_options))
        if not self._sources.options.trim and (padded := preview.padded):
            fact = f"This project does not trim, and has {count(padded, 'span')} with whitespace at an edge."
            self._offers.addWidget(Offer(fact, "Trim the spans", {"trim": True}).widget(self._change_options))
        if preview.textless:
            self._offers.addWidget(texts_offer(self, preview.textless, self._change_options))
        self.show_effect(preview)

    def _on_error(self, error: BaseException) -> None:
        super()._on_error(error)
        if asked := questions_in(error):
            self.problem.hide()
            self.questions.ask(asked)
            self.effect.setText("What would change shows here once the new files can be read.")
        elif isinstance(error, InputError) and error.code == "missing-or-renamed":
            self.missing.show()
