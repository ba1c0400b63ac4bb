"""Opening files: the welcome screen, the wait, and the preview. It imports nothing heavy until it must."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from nerdiag.core.errors import Cancelled, InputError, NerdiagError
from nerdiag.core.progress import Progress
from nerdiag.core.project_suffix import is_project
from nerdiag_resources import demo_folder
from nerdiag_ui.opening.welcome import Welcome
from nerdiag_ui.shell.session import Session
from nerdiag_ui.shell.settings import Recent, remember
from nerdiag_ui.shell.tasks import Latest, Tasks
from nerdiag_ui.widgets.files import ask_files, ask_folder
from nerdiag_ui.widgets.states import Busy

if TYPE_CHECKING:
    from nerdiag.corpus.corpus import Corpus
    from nerdiag.loading.options import LoadOptions
    from nerdiag.project.project import ProjectFile
    from nerdiag_ui.opening.preview import ImportPreview

T = TypeVar("T")
Choices = Mapping[str, Any]
"""Load options as `LoadOptions.to_json()` gives them."""

DEMO_TITLE = "Demo (synthetic)"


class Opener(QStackedWidget):
    """What is open stays open until something else has been read and accepted."""

    started = Signal()
    finished = Signal()
    dismissed = Signal()

    def __init__(self, session: Session, tasks: Tasks, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._tasks, self._job = session, tasks, Latest(tasks)
        self.welcome = Welcome(self.choose_files, self.choose_folder, self.open_demo, self.reopen)
        self._busy = Busy(lambda: self._job.task)
        self.previewer: ImportPreview | None = None
        self.addWidget(self.welcome)
        self.addWidget(self._busy)

    def choose_files(self) -> None:
        self._preview(ask_files(self, "Open annotations or a project"), {})

    def choose_folder(self) -> None:
        self._preview(ask_folder(self, "Open a folder of annotations"), {})

    def take(self, paths: Sequence[str]) -> None:
        """Dropped files join those in the preview, if it is showing."""
        if self.previewer and self.previewer.isVisible() and not any(map(is_project, paths)):
            self.previewer.add_paths(paths)
        else:
            self._preview(paths, {})

    def preview(self, paths: Sequence[str]) -> None:
        self._preview(paths, self._choices())

    def review(self) -> None:
        self.preview(self._session.paths)

    def reload(self, changes: Choices | None = None) -> None:
        self.open(self._session.paths, {**self._choices(), **(changes or {})})

    def reopen(self, entry: Recent) -> None:
        self.open(entry.paths, entry.options or {})

    def open_demo(self) -> None:
        self.open(_demo_paths(), {"schema": str(demo_folder() / "schema.toml")})

    def open(self, paths: Sequence[str], choices: Choices) -> None:
        """Open with no preview, unless the files cannot be read this way."""
        if any(map(is_project, paths)):
            self._open_project(paths)
            if choices:
                self._tasks.warned.emit("A project keeps its own load options, so the flags were not used.")
        else:
            done = partial(self._on_read, paths)
            self._wait(partial(_read, paths, choices), done, partial(self._on_unreadable, paths, choices))

    def close_corpus(self) -> None:
        self._session.open(None)
        self.finished.emit()

    def abandon(self) -> None:
        self._job.drop()
        if self.previewer:
            self.previewer.stop()
        self.setCurrentWidget(self.welcome)

    def _choices(self) -> Choices:
        return self._session.options.to_json() if self._session.options else {}

    def _wait(
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], None],
        failed: Callable[[BaseException], None],
    ) -> None:
        self.abandon()
        self._job.run("Opening", partial(_after_imports, work), done, failed)
        self.setCurrentWidget(self._busy)
        self.started.emit()

    def _preview(self, paths: Sequence[str], choices: Choices) -> None:
        if any(map(is_project, paths)):
            self._open_project(paths)
        elif paths:
            self._wait(lambda progress: None, lambda _: self._show_preview(paths, choices), self._give_up)

    def _show_preview(self, paths: Sequence[str], choices: Choices) -> None:
        from nerdiag.loading.options import LoadOptions
        from nerdiag_ui.opening.preview import ImportPreview

        if self.previewer is None:
            self.previewer = ImportPreview(self._tasks)
            self.previewer.accepted.connect(self._accept)
            self.previewer.dismissed.connect(self.dismissed)
            self._job.later(partial(self._show_preview, paths, choices))
            return
        if self.previewer.parent() is not self:
            self.addWidget(self.previewer)
        self.setCurrentWidget(self.previewer)
        self.previewer.start(paths, LoadOptions.from_json(choices))

    def _on_read(self, paths: Sequence[str], read: tuple["Corpus", "LoadOptions"]) -> None:
        self._accept(paths, *read)

    def _accept(self, paths: Sequence[str], corpus: "Corpus", options: "LoadOptions") -> None:
        is_demo = list(paths) == _demo_paths()
        if not is_demo:
            remember(paths, options.to_json())
        self._session.open(corpus, paths, options, title=DEMO_TITLE if is_demo else None)
        self.finished.emit()

    def _on_unreadable(self, paths: Sequence[str], choices: Choices, error: BaseException) -> None:
        if isinstance(error, NerdiagError) and not isinstance(error, Cancelled):
            self._show_preview(paths, choices)
        else:
            self._give_up(error)

    def _give_up(self, error: BaseException) -> None:
        self.dismissed.emit()
        self._tasks.failed.emit(error)

    def _open_project(self, paths: Sequence[str]) -> None:
        if len(paths) > 1:
            self._tasks.failed.emit(InputError("A project holds its own data. Open it by itself."))
        elif self._session.project and self._session.project.path.resolve() == Path(paths[0]).resolve():
            self.finished.emit()
        else:
            self._wait(
                partial(_read_project, Path(paths[0])), partial(self._on_project, paths), self._give_up
            )

    def _on_project(self, paths: Sequence[str], project: "ProjectFile") -> None:
        remember(paths)
        self._session.open(project.adjudication.corpus, paths, project=project)
        self.finished.emit()


def _demo_paths() -> list[str]:
    return [str(demo_folder() / "annotators")]


def _after_imports(work: Callable[[Progress], T], progress: Progress) -> T:
    # The preview may be shown next, and its imports would stall the window.
    importlib.import_module("nerdiag_ui.opening.preview")
    return work(progress)


def _read(paths: Sequence[str], choices: Choices, progress: Progress) -> tuple["Corpus", "LoadOptions"]:
    from nerdiag.loading.load import load_with
    from nerdiag.loading.options import LoadOptions

    options = LoadOptions.from_json(choices)
    return load_with(paths, options, progress), options


def _read_project(path: Path, progress: Progress) -> "ProjectFile":
    from nerdiag.project.project import ProjectFile

    return ProjectFile.open(path, progress=progress)
