"""Changing the inputs of a project: a label, a role or the schema. The effect is shown first."""

from functools import partial

from PySide6.QtWidgets import QLineEdit

from nerdiag.api import adjudication as jobs
from nerdiag.corpus.document import ROLES
from nerdiag.corpus.schema import Schema
from nerdiag_ui.opening.schema_editor import SchemaForm
from nerdiag_ui.project.controller import ProjectController
from nerdiag_ui.widgets.dialog import ActionDialog
from nerdiag_ui.widgets.files import ask_files
from nerdiag_ui.widgets.flags import in_window_words
from nerdiag_ui.widgets.key_names import native
from nerdiag_ui.widgets.parts import Choice, Item, button, column, label, panel, row, scrolling, selectable
from nerdiag_ui.worker.client import Job

_RENAME, _DROP = ("rename",), ("drop",)
_ROLE_TITLES = {"annotator": "an annotator", "gold": "gold", "model": "a model", "excluded": "excluded"}


def edit_labels(controller: ProjectController) -> None:
    controller.with_project(lambda: LabelDialog(controller).open())


def edit_roles(controller: ProjectController) -> None:
    controller.with_project(lambda: RoleDialog(controller).open())


def edit_schema(controller: ProjectController) -> None:
    controller.with_project(lambda: SchemaDialog(controller).open())


class RevisionDialog(ActionDialog):
    """A form above the effect of the change that it describes."""

    def __init__(self, controller: ProjectController, title: str, action: str) -> None:
        super().__init__(controller.window, controller.worker, title, action)
        self._controller = controller
        self._preview: jobs.RevisionPreview | None = None
        self.effect = selectable(label(wrap=True))

    def arrange(self, *items: Item, size: tuple[int, int] = (680, 380)) -> None:
        box = panel(column(scrolling(column(self.effect, None)), margin=12), "card")
        note = label(native("This is one step, which Ctrl+Z on the Adjudicate page undoes."), "caption")
        self.lay_out(*items, (box, 1), note, size=size)

    def plan(self, work: Job[jobs.RevisionPreview] | None, otherwise: str = "") -> None:
        self.effect.setText(otherwise)
        if work is None:
            self.withhold()
        else:
            self.work_out("Working out the effect", work, self.show_effect)

    def show_effect(self, preview: jobs.RevisionPreview) -> None:
        self._preview = preview
        self.effect.setText("\n".join(map(in_window_words, preview.lines)))
        self.action.setEnabled(True)

    def act(self) -> None:
        assert self._preview is not None
        self.accept()
        self._controller.write("Saving", partial(self._preview.take, self._controller.project))


class LabelDialog(RevisionDialog):
    def __init__(self, controller: ProjectController) -> None:
        super().__init__(controller, "Rename, merge or drop a label", "Apply")
        adjudication = controller.project.adjudication
        decided = {span.label for made in adjudication.ledger.decisions.values() for span in made.spans}
        self._labels = sorted({*adjudication.corpus.labels, *decided})
        uses = jobs.label_uses(controller.session.inputs)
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
        old, change = self.old.value(), self.change.value()
        self.name.setVisible(change == _RENAME)
        new = {_RENAME: self.name.text().strip(), _DROP: None}.get(change, change)
        if old is None or new in ("", old):
            self.plan(None, "Choose a change, and its effect on the scores will show here.")
        else:
            self.plan(partial(jobs.plan_label, self._controller.session.inputs, old, new))


class RoleDialog(RevisionDialog):
    def __init__(self, controller: ProjectController) -> None:
        super().__init__(controller, "Change a layer's role", "Apply")
        layers = controller.project.adjudication.corpus.layers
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
        layer, role = self.layer.value(), self.role.value()
        if role == layer.role:
            self.plan(
                None, "Only annotators count in agreement and in sites. Choose a role to see its effect."
            )
        else:
            self.plan(partial(jobs.plan_role, self._controller.session.inputs, layer.name, role))


class SchemaDialog(RevisionDialog):
    def __init__(self, controller: ProjectController) -> None:
        super().__init__(controller, "Change the schema", "Apply")
        self.form = SchemaForm()
        # In a project, another spelling is dealt with by merging it into its label.
        self.form.grid.setColumnHidden(2, True)
        self.form.buttons.addWidget(button("Load a file…", self._load))
        self.form.fill(controller.project.adjudication.corpus.schema)
        self.arrange((self.form, 3), size=(760, 600))
        self.form.changed.connect(self._try)
        self._try()

    def _load(self) -> None:
        for path in ask_files(self, "Load a schema", "Schema (*.toml)")[:1]:
            self.work_out("Reading the schema", partial(jobs.load_schema, path), self._fill)

    def _fill(self, schema: Schema) -> None:
        self.form.fill(schema)
        self._try()

    def _try(self) -> None:
        schema, project = self.form.schema(), self._controller.project
        if not schema.labels:
            self.plan(None, "A schema needs at least one label.")
        elif schema == project.adjudication.corpus.schema:
            self.plan(None, "This is the project's schema. A decision that breaks it gets a warning.")
        else:
            self.plan(partial(jobs.plan_schema, self._controller.session.inputs, schema))
