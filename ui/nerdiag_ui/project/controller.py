"""The one way by which a step gets from the window into the project file."""

import importlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, QStandardPaths, Signal
from PySide6.QtWidgets import QWidget

from nerdiag.core.answers_mark import is_answers_file
from nerdiag.core.atomic import free_path
from nerdiag.core.errors import Cancelled
from nerdiag.core.project_suffix import PROJECT_SUFFIX
from nerdiag_resources import demo_folder
from nerdiag_ui.shell.context import Context
from nerdiag_ui.shell.session import Session
from nerdiag_ui.shell.settings import remember, remember_project
from nerdiag_ui.widgets.dialog import Wait
from nerdiag_ui.widgets.files import ask_target
from nerdiag_ui.worker.client import Job

if TYPE_CHECKING:
    from nerdiag.analyses.disagreements.analysis import Disagreements
    from nerdiag.api.inputs import Opened
    from nerdiag.corpus.corpus import Corpus
    from nerdiag.project.inputs import IndexedInputs
    from nerdiag.project.project import ProjectFile
    from nerdiag.project.records import Step
    from nerdiag.project.state import AdjudicationState

T = TypeVar("T")
Maker = Callable[["AdjudicationState"], "Step | None"]

PROJECT_FILES = f"nerdiag project (*{PROJECT_SUFFIX})"
# A step on more places takes over a tenth of a second, and is written off the UI thread.
_INSTANT_PLACES = 300


def with_manual_kinds(session: Session, found: "Disagreements") -> "Disagreements":
    kinds = session.project.adjudication.manual_kinds() if session.project else {}
    return found.with_kinds(kinds) if kinds else found


def controller_of(context: Context) -> "ProjectController":
    return context.session.findChild(ProjectController) or ProjectController(context)


class ProjectController(QObject):
    """Writes steps to the project, and creates it at the first one.

    Callers go on only in `then`, which runs once the step is on disk. While `busy`, nothing is taken.
    """

    stepped = Signal(object)
    """The values that a step set. A step that changes the corpus replaces the session's instead."""
    refused = Signal()
    """A write failed, and the window has said why."""
    kinds_changed = Signal()
    questions_changed = Signal()
    """A step changed the agenda or the rules, and so what is left to do."""
    saved_as = Signal()
    creating = Signal()
    created = Signal(bool)
    """Whether the new project is there, with the step that asked for it."""

    def __init__(self, context: Context) -> None:
        super().__init__(context.session)
        self.context, self.session = context, context.session
        self.busy = False
        self.blind = False
        """Whether the adjudicator has asked not to see who said what."""
        self.worker = context.worker

    @property
    def window(self) -> QWidget:
        window = self.session.parent()
        assert isinstance(window, QWidget)
        return window

    @property
    def project(self) -> "ProjectFile":
        assert self.session.project is not None
        return self.session.project

    def launch(self, module: str, function: str, *more: object) -> None:
        """Import a module and call its `function(controller, *more)`, unless a step is being written."""
        if not self.busy:
            getattr(importlib.import_module(module), function)(self, *more)

    def accept_drop(self, paths: Sequence[str]) -> bool:
        """Take second opinions. Returns False if there are none among the files."""
        if not any(map(is_answers_file, paths)):
            return False
        self.launch("nerdiag_ui.project.opinion_dialogs", "take_files", paths)
        return True

    def state_of(self, inputs: "IndexedInputs | None") -> "AdjudicationState":
        """The project's state or, until there is a project, these inputs with nothing decided."""
        from nerdiag.project.state import AdjudicationState

        return self.project.adjudication if self.session.project or not inputs else AdjudicationState(inputs)

    def with_adjudication(self, then: Callable[["AdjudicationState"], object]) -> None:
        """For what only reads the state, and so needs no project."""
        from nerdiag.api.adjudication import find_sites

        if self.session.project:
            then(self.project.adjudication)
        else:
            job = partial(find_sites, self.session.inputs)
            self.wait_for("Finding sites", job, lambda sites: then(self.state_of(sites.inputs)))

    def take(
        self, make: Maker, then: Callable[["Step"], object] | None = None, *, many: bool = False
    ) -> None:
        """`many` says that the step touches so many places that even making it takes a while."""
        self.with_project(partial(self._take, make, then or (lambda effect: None), many))

    def wait_for(self, title: str, work: Job[T], done: Callable[[T], object]) -> None:
        Wait(self.window, self.worker, title, work, done, self.report).open()

    def with_project(self, then: Callable[[], object]) -> None:
        """Ask where to keep the decisions, unless that is known."""
        if self.busy:
            return
        if self.session.project:
            then()
        elif path := ask_target(
            self.window,
            "Where to keep your decisions",
            str(self._usual_path()),
            {PROJECT_SUFFIX: "nerdiag project"},
        ):
            corpus = self.session.corpus
            assert corpus is not None
            self.busy = True
            self.creating.emit()
            self.worker.run_in_window(
                "Creating the project",
                partial(_create, path, self.session.inputs),
                partial(self._on_created, corpus, then),
                self._on_not_created,
            )

    def _usual_path(self) -> Path:
        """Beside the inputs, under a name that is free."""
        from nerdiag.api.adjudication import input_paths

        inputs = input_paths(self.session.inputs)
        if not inputs or inputs[0].is_relative_to(demo_folder()):
            documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
            folder, name = Path(documents), "demo" if inputs else "project"
        else:
            folder = inputs[0].parent
            name = inputs[0].stem if len(inputs) == 1 else folder.name or "project"
        return free_path(folder, name, PROJECT_SUFFIX)

    def _on_created(self, corpus: "Corpus", then: Callable[[], object], project: "ProjectFile") -> None:
        self.busy = False
        remember([str(project.path)])
        still_open = self.session.corpus is corpus
        try:
            if still_open:
                remember_project(self.session.paths, project.path)
                self.session.set_project(project)
                self.context.announce(f"Decisions are saved as you go, in {project.path}")
                then()
            else:
                project.close()
        finally:
            self.created.emit(still_open)

    def _on_not_created(self, error: BaseException) -> None:
        self.busy = False
        self.report(error)
        self.refused.emit()
        self.created.emit(False)

    def _take(self, make: Maker, then: Callable[["Step"], object], many: bool) -> None:
        project, adjudication = self.project, self.project.adjudication

        def commit(step: "Step | None") -> "tuple[Step, bool] | None":
            if step is None:
                return None
            effect = adjudication.ledger.effect_of(step)
            sets_kind = any(
                (remark and remark.kind) != adjudication.remark(at).kind
                for at, remark in effect.remarks.items()
            )
            project.commit(step)
            return effect, sets_kind

        def taken(outcome: "tuple[Step, bool] | None") -> None:
            if outcome and project.adjudication is adjudication:
                self.stepped.emit(outcome[0])
                if outcome[1]:
                    self.kinds_changed.emit()
                if outcome[0].agenda or outcome[0].rules:
                    self.questions_changed.emit()
                then(outcome[0])
            self.context.refresh()

        if many:
            return self.write("Saving", lambda: commit(make(adjudication)), taken)
        try:
            step = make(adjudication)
            if step and (
                project.is_slow(step) or len(adjudication.ledger.effect_of(step).places) > _INSTANT_PLACES
            ):
                return self.write("Saving", partial(commit, step), taken)
            outcome = commit(step)
        except Exception as error:  # Whatever the cause, the keys typed ahead must not land on this site.
            return self._on_refused(adjudication, error)
        taken(outcome)

    def write(self, title: str, write: Callable[[], T], then: Callable[[T], object] = bool) -> None:
        """Change the project off the UI thread, behind a dialog that keeps every other step out."""
        adjudication = self.project.adjudication

        def work() -> T:
            result = write()
            self.project.adjudication.inputs.prepare()  # They are new after a reload or its undo.
            return result

        def done(result: T) -> None:
            self.busy = False
            self._publish(adjudication)
            then(result)

        self.busy = True
        failed = partial(self._on_refused, adjudication)
        Wait(self.window, self.worker, title, work, done, failed, in_window=True).open()

    def _on_refused(self, adjudication: "AdjudicationState", error: BaseException) -> None:
        self.busy = False
        self.report(error)
        self.refused.emit()
        self._publish(adjudication)

    def _publish(self, earlier: "AdjudicationState") -> None:
        if self.project.adjudication is not earlier:
            self.session.replace_corpus(self.project.adjudication.corpus)
            self.context.refresh()

    def report(self, error: BaseException) -> None:
        if not isinstance(error, Cancelled):
            self.context.fail(error)


def _create(path: Path, opened: "Opened") -> "ProjectFile":
    from nerdiag.project.project import ProjectFile, create_project

    create_project(path, opened.corpus, opened.paths, opened.options, opened.plan)
    project = ProjectFile.open(path)
    project.adjudication.inputs.prepare()
    return project
