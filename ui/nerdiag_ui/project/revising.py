"""Changing the inputs of a project: a reload, more files, a label or a role. The effect is shown first."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QLineEdit

from nerdiag.adjudication.revisions import Revision, change_label, change_role
from nerdiag.base.progress import Progress
from nerdiag.base.wording import count, listing
from nerdiag.corpus.document import ROLES
from nerdiag.project.sources import Sources
from nerdiag_ui.project.desk import Desk
from nerdiag_ui.project.dialog import Sheet
from nerdiag_ui.widgets.files import ask_files, ask_folder
from nerdiag_ui.widgets.parts import Choice, Item, button, column, label, panel, row, scrolling, selectable

_NOTICES_SHOWN = 5
_RENAME, _DROP = ("rename",), ("drop",)
_ROLE_TITLES = {"annotator": "an annotator", "gold": "gold", "model": "a model", "excluded": "excluded"}


def reload_files(desk: Desk) -> None:
    ReloadDialog(desk, "Reload the annotators' files", desk.project.sources).open()


def add_files(desk: Desk) -> None:
    if added := ask_files(desk.window, "Add files to the project"):
        sources = desk.project.sources
        paths = list(dict.fromkeys([*sources.paths, *added]))
        ReloadDialog(desk, f"Add {count(len(added), 'file')}", replace(sources, paths=paths)).open()


def edit_labels(desk: Desk) -> None:
    desk.with_project(lambda: LabelDialog(desk).open())


def edit_roles(desk: Desk) -> None:
    desk.with_project(lambda: RoleDialog(desk).open())


class RevisionDialog(Sheet):
    def __init__(self, desk: Desk, title: str, action: str) -> None:
        super().__init__(desk.window, desk.context.tasks, title, action)
        self._desk, self._project = desk, desk.project
        self._revision: Revision | None = None
        self._sources: Sources | None = None
        self.effect = selectable(label(wrap=True))

    def arrange(self, *items: Item) -> None:
        box = panel(column(scrolling(column(self.effect, None)), margin=12), "card")
        note = label("This is one step, which Ctrl+Z on the Adjudicate page undoes.", "caption")
        self.lay_out(*items, (box, 1), note, size=(680, 380))

    def plan(self, work: Callable[[Progress], Revision] | None, otherwise: str = "") -> None:
        self.effect.setText(otherwise)
        if work is None:
            self.withhold()
        else:
            self.work_out("Working out the effect", work, self._show)

    def details(self, revision: Revision) -> Sequence[str]:
        return [f"{revision.step.summary}."]

    def _show(self, revision: Revision) -> None:
        self._revision = revision
        self.effect.setText("\n".join([*self.details(revision), "", *revision.effect]))
        self.action.setEnabled(True)

    def act(self) -> None:
        assert self._revision is not None
        self.accept()
        self._desk.revise(self._revision, self._sources)


class ReloadDialog(RevisionDialog):
    def __init__(self, desk: Desk, title: str, sources: Sources) -> None:
        super().__init__(desk, title, "Take them in")
        self._from = selectable(label("", "muted", wrap=True))
        files = button(
            "Other files…", lambda: self._replace(ask_files(self, "Read these files instead")), "link"
        )
        folder = button(
            "Other folder…", lambda: self._replace(ask_folder(self, "Read this folder instead")), "link"
        )
        self.arrange(row((self._from, 1), files, folder))
        self._read(sources)
        self.setFocus()

    def _replace(self, paths: Sequence[str]) -> None:
        if paths:
            self._read(replace(self._project.sources, paths=paths))

    def _read(self, sources: Sources) -> None:
        self._sources, project = sources, self._project
        self._from.setText(f"From {listing(sources.paths, 3) or 'no files'}")
        self.plan(lambda progress: project.plan_reload(sources, progress=progress))

    def details(self, revision: Revision) -> Sequence[str]:
        before, after = self._project.snapshot, revision.snapshot
        lines = [f"{count(len(after.documents), 'document')} and {count(len(after.spans), 'span')}"]
        lines[0] += f", against {len(before.documents):,} and {len(before.spans):,} now."
        for title, some, others in (("New", after, before), ("Gone", before, after)):
            if names := [name for name in some.names() if name not in others.names()]:
                lines.append(f"{title}: {listing(names)}.")
        known = {notice.message for notice in before.notices}
        problems = [str(n) for n in after.notices if n.level != "info" and n.message not in known]
        lines += [f"⚠ {problem}" for problem in problems[:_NOTICES_SHOWN]]
        if len(problems) > _NOTICES_SHOWN:
            lines.append(f"⚠ And {count(len(problems) - _NOTICES_SHOWN, 'more problem')} in reading them.")
        return lines


class LabelDialog(RevisionDialog):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "Rename, merge or drop a label", "Apply")
        bench = desk.project.bench
        decided = {span.label for made in bench.ledger.decisions.values() for span in made.spans}
        self._labels = sorted({*bench.corpus.labels, *decided})
        uses = dict(zip(bench.corpus.labels, np.bincount(bench.corpus.spans.label).tolist(), strict=False))
        self.old = Choice("Label", [(f"{name} ({uses.get(name, 0):,})", name) for name in self._labels])
        self.change = Choice("Change", letters=18)
        self.name = QLineEdit(placeholderText="New name")
        self.name.setAccessibleName("New name")
        self.arrange(row(self.old, self.change, (self.name, 1), None))
        self.old.activated.connect(self._offer)
        self.change.activated.connect(self._try)
        self.name.textEdited.connect(self._try)
        self._offer()

    def _offer(self) -> None:
        chosen = self.change.value()
        merges = [(f"Merge into {name}", name) for name in self._labels if name != self.old.value()]
        self.change.set_options([("Rename to", _RENAME), *merges, ("Drop, with its spans", _DROP)])
        self.change.set_value(chosen)
        self._try()

    def _try(self) -> None:
        old, change, project = self.old.value(), self.change.value(), self._project
        self.name.setVisible(change == _RENAME)
        new = {_RENAME: self.name.text().strip(), _DROP: None}.get(change, change)
        if old is None or new in ("", old):
            self.plan(None, "Choose a change, and its effect on the scores will show here.")
        else:
            revise = partial(change_label, project.bench, project.snapshot, old, new)
            self.plan(lambda progress: revise(progress=progress))


class RoleDialog(RevisionDialog):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "Change a layer's role", "Apply")
        layers = desk.project.bench.corpus.layers
        self.layer = Choice(
            "Layer", [(f"{layer.name} ({layer.role})", layer) for layer in layers], letters=22
        )
        self.role = Choice("Role", [(_ROLE_TITLES[role], role) for role in ROLES])
        self.arrange(row(self.layer, label("counts as"), self.role, None))
        self.layer.activated.connect(self._offer)
        self.role.activated.connect(self._try)
        self._offer()

    def _offer(self) -> None:
        self.role.set_value(self.layer.value().role)
        self._try()

    def _try(self) -> None:
        layer, role, project = self.layer.value(), self.role.value(), self._project
        if role == layer.role:
            self.plan(
                None, "Only annotators count in agreement and in sites. Choose a role to see its effect."
            )
        else:
            revise = partial(change_role, project.bench, project.snapshot, layer.name, role)
            self.plan(lambda progress: revise(progress=progress))
