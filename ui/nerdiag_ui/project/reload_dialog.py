"""Reading a project's files again, or more of them. What would change is shown first."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress
from nerdiag.core.wording import count, listing
from nerdiag.project.file.sources import Sources
from nerdiag.project.reload.resubmissions import resubmissions
from nerdiag.project.reload.revisions import Missing, Revision
from nerdiag_ui.opening.offers import Offer, offers
from nerdiag_ui.project.controller import ProjectController
from nerdiag_ui.project.revision_dialogs import RevisionDialog
from nerdiag_ui.widgets.files import ask_files, ask_folder
from nerdiag_ui.widgets.notices import short_path
from nerdiag_ui.widgets.parts import Choice, button, clear, column, label, row, selectable

_MISSING: list[tuple[str, Missing | None]] = [
    ("What should become of the missing work?", None),
    ("Keep the missing work from the last import", "keep"),
    ("Drop the missing work: it was withdrawn or renamed", "drop"),
]


def reload_files(controller: ProjectController) -> None:
    ReloadDialog(controller, "Reload the annotators' files", controller.project.sources).open()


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
        self._changed: Mapping[str, int] = {}
        files = button(
            "Other files…", lambda: self._replace(ask_files(self, "Read these files instead")), "link"
        )
        folder = button(
            "Other folder…", lambda: self._replace(ask_folder(self, "Read this folder instead")), "link"
        )
        self.missing = Choice("Missing work", _MISSING, letters=44)
        self.missing.activated.connect(lambda: self._change_options({}))
        self.missing.hide()
        self.arrange(
            row((self._from, 1), files, folder), self._offers, row(self.missing, None), size=(760, 480)
        )
        self._read(sources)
        self.setFocus()

    def _replace(self, paths: Sequence[str]) -> None:
        if paths and self._sources:
            self.missing.set_value(None)
            self._read(replace(self._sources, paths=paths))

    def _change_options(self, changes: Mapping[str, Any]) -> None:
        assert self._sources is not None
        if changes.get("empty_unannotated") and self.missing.isHidden():
            # The empty documents are all that will be missing, and they are meant to go.
            self.missing.set_value("drop")
        self._read(replace(self._sources, options=replace(self._sources.options, **changes)))

    def _read(self, sources: Sources) -> None:
        self._sources, project, missing = sources, self._project, self.missing.value()
        self._from.setText(f"From {listing(sources.paths, 3) or 'no files'}")
        clear(self._offers)

        def work(progress: Progress) -> tuple[Revision, Mapping[str, int]]:
            revision = project.plan_reload(sources, missing=missing, progress=progress)
            return revision, resubmissions(project.snapshot, revision.snapshot)

        self.effect.clear()
        self.work_out("Reading the files", work, self._on_read)

    def _on_read(self, read: tuple[Revision, Mapping[str, int]]) -> None:
        assert self._sources is not None
        revision, self._changed = read
        if revision.missing and not self.missing.value():
            self.missing.set_value("keep")
        self.missing.setVisible(bool(self.missing.value()))
        for offer in offers(revision.snapshot, self._sources.options):
            # Documents that are cut differently would leave every decision without its place.
            if offer.changes.keys() <= {"drafts", "empty_unannotated"}:
                self._offers.addWidget(offer.widget(self._change_options))
        if not self._sources.options.trim and (padded := len(revision.snapshot.padded)):
            fact = f"This project does not trim, and has {count(padded, 'span')} with whitespace at an edge."
            self._offers.addWidget(
                Offer("info", fact, "Trim the spans", {"trim": True}).widget(self._change_options)
            )
        self.show_effect(revision)

    def _on_error(self, error: BaseException) -> None:
        super()._on_error(error)
        if isinstance(error, InputError) and error.code == "missing-or-renamed":
            self.missing.show()

    def describe(self, revision: Revision) -> Sequence[str]:
        before, after = self._project.snapshot, revision.snapshot
        people = [f"{name} in {count(n, 'document')}" for name, n in self._changed.items()]
        if people and self._controller.blind:
            people = [f"the work of {count(len(people), 'annotator')}"]
        lines = [f"Changed: {listing(people, 8)}." if people else "Nobody has changed a span."]
        for title, some, others in (("New", after, before), ("Gone", before, after)):
            if names := [name for name in some.names() if name not in others.names()]:
                lines.append(f"{title}: {listing(names)}.")
        if revision.missing and self.missing.value() == "drop":
            lines.append(f"⚠ This drops the work of {revision.missing}. Disputes with it will end.")
        lines.append(
            f"{count(len(after.documents), 'document')} and {count(len(after.spans), 'span')}, "
            f"against {len(before.documents):,} and {len(before.spans):,} now."
        )
        return [*lines, *revision.effect, *self._new_problems(revision)]

    def _new_problems(self, revision: Revision) -> Sequence[str]:
        before, after = self._project.snapshot, revision.snapshot
        known = {(notice.message, notice.file) for notice in before.notices if notice.code != "work-kept"}
        by_kind: dict[str, list[Notice]] = {}
        for n in after.notices:
            if n.level != "info" and (n.message, n.file) not in known:
                by_kind.setdefault(n.code, []).append(n)
        return [
            f"⚠ {replace(first, file=first.file and short_path(first.file))}"
            + f" ({len(rest):,} more like it)" * bool(rest)
            for first, *rest in by_kind.values()
        ]
