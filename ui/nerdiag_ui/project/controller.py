"""The one way by which a step gets from the window into the project file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, QStandardPaths, Signal
from PySide6.QtWidgets import QWidget

from nerdiag.core.atomic import free_path
from nerdiag.core.errors import Cancelled
from nerdiag.core.progress import Progress
from nerdiag.core.project_suffix import PROJECT_SUFFIX
from nerdiag_resources import demo_folder
from nerdiag_ui.pages.analyses import compared
from nerdiag_ui.shell.context import Context
from nerdiag_ui.shell.session import Results, Session
from nerdiag_ui.shell.settings import remember, remember_project
from nerdiag_ui.shell.tasks import Latest
from nerdiag_ui.widgets.dialog import Wait
from nerdiag_ui.widgets.files import ask_target

if TYPE_CHECKING:
    from nerdiag.analyses.disagreements.analysis import Disagreements
    from nerdiag.corpus.corpus import Corpus
    from nerdiag.loading.options import LoadOptions
    from nerdiag.project.file.sources import Sources
    from nerdiag.project.project import ProjectFile
    from nerdiag.project.records import Step
    from nerdiag.project.reload.revisions import Revision
    from nerdiag.project.state import AdjudicationState
    from nerdiag_ui.project.consensus import Model

T = TypeVar("T")
Maker = Callable[["AdjudicationState"], "Step | None"]

PROJECT_FILES = f"nerdiag project (*{PROJECT_SUFFIX})"
_INSTANT_PLACES = 300


def blank_state(results: Results, progress: Progress) -> "AdjudicationState":
    """Where the work stands before there is a project."""
    from nerdiag.project.state import AdjudicationState

    progress("Finding sites", 0.0)
    return AdjudicationState.of(results.get(compared, progress))


def warm(adjudication: "AdjudicationState") -> None:
    """Work out in a task what the first key would otherwise wait for."""
    for cached in ("undisputed_labels", "is_flat", "link_sites"):
        getattr(adjudication.inputs, cached)
    for cached in ("bounds", "covering_bounds"):
        getattr(adjudication.inputs.sites, cached)


def with_manual_kinds(session: Session, found: "Disagreements") -> "Disagreements":
    kinds = session.project.adjudication.manual_kinds() if session.project else {}
    return found.with_kinds(kinds) if kinds else found


def controller_of(context: Context) -> "ProjectController":
    return context.session.findChild(ProjectController) or ProjectController(context)


class ProjectController(QObject):
    """Callers go on only in `then`, which runs once the step is on disk. While `busy`, nothing is taken."""

    stepped = Signal(object)
    """The values that a step set. A step that changes the corpus replaces the session's instead."""
    refused = Signal()
    """A write failed, and the window has said why."""
    kinds_changed = Signal()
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
        self._model: Model | None = None
        self._loading = Latest(context.tasks)
        self.session.corpus_changed.connect(self._loading.drop)
        self.session.corpus_changed.connect(self._forget_model)

    def model(self, adjudication: "AdjudicationState") -> "Model":
        """One for the open corpus, so that an export takes the suggestions that the page shows."""
        from nerdiag_ui.project.consensus import Model

        self._model = self._model or Model(adjudication.inputs.sites)
        return self._model

    def _forget_model(self) -> None:
        self._model = None

    @property
    def window(self) -> QWidget:
        window = self.session.parent()
        assert isinstance(window, QWidget)
        return window

    @property
    def project(self) -> "ProjectFile":
        assert self.session.project is not None
        return self.session.project

    def launch(self, module: str, function: str) -> None:
        """Import a module and call its `function(controller)`, unless a step is being written."""
        self._loading.load(module, lambda loaded: self.busy or getattr(loaded, function)(self))

    def adjudication_source(self) -> Callable[[Progress], "AdjudicationState"]:
        """For background work that only reads, and so needs no project."""
        project, results = self.session.project, self.session.results
        assert results is not None
        return partial(results.get, blank_state) if project is None else lambda progress: project.adjudication

    def with_adjudication(self, then: Callable[["AdjudicationState"], object]) -> None:
        assert self.session.results is not None
        if (
            adjudication := self.project.adjudication
            if self.session.project
            else self.session.results.peek(blank_state)
        ):
            then(adjudication)
        else:
            self.wait_for("Finding sites", self.adjudication_source(), then)

    def take(
        self, make: Maker, then: Callable[["Step"], object] | None = None, *, many: bool = False
    ) -> None:
        """`many` says that the step touches so many places that even making it takes a while."""
        self.with_project(partial(self._take, make, then or (lambda effect: None), many))

    def revise(self, revision: "Revision", sources: "Sources | None" = None) -> None:
        project = self.project
        self.write("Saving", lambda: project.revise(revision, sources), lambda _: None)

    def wait_for(self, title: str, work: Callable[[Progress], T], done: Callable[[T], object]) -> None:
        Wait(self.window, self.context.tasks, title, work, done, self._report).open()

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
            session, corpus = self.session, self.session.corpus
            assert corpus is not None
            self.busy = True
            self.creating.emit()
            self.context.tasks.run(
                "Creating the project",
                partial(_create, path, corpus, session.paths, session.options),
                partial(self._on_created, corpus, then),
                self._on_not_created,
            )

    def _usual_path(self) -> Path:
        """Beside the inputs, under a name that is free."""
        from nerdiag.loading.paths import parse_input

        inputs = [parse_input(given).path.absolute() for given in self.session.paths]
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
        self._report(error)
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

    def write(self, title: str, write: Callable[[], T], then: Callable[[T], object]) -> None:
        adjudication = self.project.adjudication

        def done(result: T) -> None:
            self.busy = False
            self._publish(adjudication)
            then(result)

        self.busy = True
        failed = partial(self._on_refused, adjudication)
        Wait(self.window, self.context.tasks, title, lambda progress: write(), done, failed).open()

    def _on_refused(self, adjudication: "AdjudicationState", error: BaseException) -> None:
        self.busy = False
        self._report(error)
        self.refused.emit()
        self._publish(adjudication)

    def _publish(self, earlier: "AdjudicationState") -> None:
        if self.project.adjudication is not earlier:
            self.session.replace_corpus(self.project.adjudication.corpus)
            self.context.refresh()

    def _report(self, error: BaseException) -> None:
        if not isinstance(error, Cancelled):
            self.context.fail(error)


def _create(
    path: Path, corpus: "Corpus", paths: tuple[str, ...], options: "LoadOptions | None", progress: Progress
) -> "ProjectFile":
    from nerdiag.loading.options import LoadOptions
    from nerdiag.project.project import ProjectFile, create_project

    create_project(path, corpus, paths, options or LoadOptions())
    project = ProjectFile.open(path)
    warm(project.adjudication)
    return project
