"""Opening files: the welcome screen, the wait, and the preview. It imports nothing heavy until it must."""

import importlib
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractScrollArea, QStackedWidget, QWidget

from nerdiag.core.errors import Cancelled, InputError, NerdiagError
from nerdiag.core.file_systems import is_same
from nerdiag.core.progress import Progress
from nerdiag.core.project_suffix import is_project
from nerdiag_resources import demo_folder
from nerdiag_ui.opening.welcome import Welcome
from nerdiag_ui.shell.session import Session
from nerdiag_ui.shell.settings import Recent, remember
from nerdiag_ui.widgets.files import ask_files, ask_folder
from nerdiag_ui.widgets.states import Busy
from nerdiag_ui.worker.client import Latest, Worker

if TYPE_CHECKING:
    from nerdiag.api.inputs import Opened
    from nerdiag.api.options import InputOptions
    from nerdiag.loading.options import LoadOptions
    from nerdiag.project.project import ProjectFile
    from nerdiag_ui.opening.preview import ImportPreview

Choices = Mapping[str, Any]
"""Load options as `LoadOptions.to_json()` gives them."""

DEMO_TITLE = "Demo (synthetic)"


class Opener(QStackedWidget):
    """What is open stays open until something else has been read and accepted."""

    started = Signal()
    finished = Signal()
    dismissed = Signal()
    pull_wanted = Signal()

    def __init__(self, session: Session, worker: Worker, pages: Sequence[str], parent: QWidget) -> None:
        super().__init__(parent)
        self._pages = pages
        self._session, self._worker, self._job = session, worker, Latest(worker)
        self.welcome = Welcome(
            self.choose_files, self.choose_folder, self.pull_wanted.emit, self.open_demo, self.reopen
        )
        self._busy = Busy(lambda: self._job.task)
        self.previewer: ImportPreview | None = None
        self.addWidget(self.welcome)
        self.addWidget(self._busy)

    @property
    def is_reading(self) -> bool:
        return self.currentWidget() is self._busy

    def choose_files(self) -> None:
        self._preview(ask_files(self, "Open annotations or a project"), {})

    def choose_folder(self) -> None:
        self._preview(ask_folder(self, "Open a folder of annotations"), {})

    def take(self, paths: Sequence[str]) -> None:
        """Dropped files join those in the preview, if it is showing."""
        if (
            self.previewer
            and self.previewer.isVisible()
            and not (any(map(is_project, paths)) or is_plan(paths))
        ):
            self.previewer.add_paths(paths)
        else:
            self._preview(paths, {})

    def preview(self, paths: Sequence[str]) -> None:
        choices = self._choices()
        if "plan" in choices and tuple(paths) != self._session.paths:
            choices = {name: value for name, value in choices.items() if name != "plan"}
        self._preview(paths, choices)

    def review(self) -> None:
        self.preview(self._session.paths)

    def reload(self) -> None:
        self.open(self._session.paths, self._choices())

    def reopen(self, entry: Recent) -> None:
        self.open(entry.paths, entry.options or {})

    def open_demo(self) -> None:
        self.open(_demo_paths(), {"schema": str(demo_folder() / "schema.toml")})

    def open(self, paths: Sequence[str], choices: Choices) -> None:
        """Open with no preview, unless the files cannot be read this way."""
        if any(map(is_project, paths)):
            self._open_project(paths)
            if choices:
                self._worker.warned.emit("A project keeps its own load options, so the flags were not used.")
        elif is_plan(paths):
            self._wait(partial(self._read, (), {**choices, "plan": paths[0]}))
        else:
            self._wait(partial(self._read, paths, choices))

    def close_corpus(self) -> None:
        self._session.open(None)
        self.finished.emit()

    def abandon(self) -> None:
        self._job.drop()
        if self.previewer:
            self.previewer.stop()
        self.setCurrentWidget(self.welcome)

    def _choices(self) -> Choices:
        return _to_reopen(self._session.options) if self._session.options else {}

    def _wait(self, then: Callable[[], None]) -> None:
        """Show progress, and go on once the pages are imported, which at first takes a second or two."""
        self.abandon()
        # PySide makes all its widget classes at the first such call, which would add 0.1 s to the first page.
        (area := QAbstractScrollArea(self)).viewport()
        area.deleteLater()
        self._job.task = self._worker.run_in_window(
            "Opening", partial(_import_pages, self._pages), lambda _: then(), self._give_up
        )
        self.setCurrentWidget(self._busy)
        self.started.emit()

    def _preview(self, paths: Sequence[str], choices: Choices) -> None:
        if any(map(is_project, paths)):
            self._open_project(paths)
        elif is_plan(paths):
            self._wait(partial(self._show_preview, (), {"plan": paths[0]}))
        elif paths:
            self._wait(partial(self._show_preview, paths, choices))

    def _show_preview(self, paths: Sequence[str], choices: Choices) -> None:
        from nerdiag_ui.opening.preview import ImportPreview

        if self.previewer is None:
            self.previewer = ImportPreview(self._worker)
            self.previewer.accepted.connect(self._accept)
            self.previewer.dismissed.connect(self.dismissed)
            self.addWidget(self.previewer)
        self.setCurrentWidget(self.previewer)
        self.previewer.start(paths, _options(choices))

    def _read(self, paths: Sequence[str], choices: Choices) -> None:
        from nerdiag.api.inputs import open_inputs

        try:
            job = partial(open_inputs, tuple(paths), _options(choices))
        except NerdiagError as error:
            return self._give_up(error)
        self._job.run("Opening", job, self._accept, partial(self._on_unreadable, paths, choices))

    def _accept(self, opened: "Opened") -> None:
        is_demo = list(opened.paths) == _demo_paths()
        if not is_demo:
            remember(opened.paths, _to_reopen(opened.options))
        self._session.open(opened, title=DEMO_TITLE if is_demo else None)
        self.finished.emit()

    def _on_unreadable(self, paths: Sequence[str], choices: Choices, error: BaseException) -> None:
        if isinstance(error, NerdiagError) and not isinstance(error, Cancelled):
            self._show_preview(paths, choices)
        else:
            self._give_up(error)

    def _give_up(self, error: BaseException) -> None:
        self.abandon()
        self.dismissed.emit()
        self._worker.failed.emit(error)

    def _open_project(self, paths: Sequence[str]) -> None:
        if len(paths) > 1:
            self._worker.failed.emit(InputError("A project holds its own data. Open it by itself."))
        elif self._session.project and is_same(self._session.project.path, paths[0]):
            self.finished.emit()
        else:
            self._wait(partial(self._read_project, paths[0]))

    def _read_project(self, path: str) -> None:
        """Here and not in the worker, since this process writes the decisions."""
        from nerdiag.project.project import ProjectFile

        def job(progress: Progress) -> ProjectFile:
            project = ProjectFile.open(Path(path), progress=progress)
            project.adjudication.inputs.prepare()
            return project

        self._job.task = self._worker.run_in_window(
            "Opening", job, self._on_project, self._give_up, reports=True
        )

    def _on_project(self, project: "ProjectFile") -> None:
        """The worker gets the corpus first: sending it and building the first page are each a long step."""
        from nerdiag.api.inputs import Opened, open_inputs

        job = partial(open_inputs, Opened.of_project(project))
        self._job.run("Opening", job, partial(self._accept_project, project), self._give_up)

    def _accept_project(self, project: "ProjectFile", opened: "Opened") -> None:
        remember([str(project.path)])
        self._session.open(opened, project=project)
        self.finished.emit()


def is_plan(paths: Sequence[str]) -> bool:
    """Schemas and manifests are TOML too, but lack the key `plan`."""
    if len(paths) == 1 and Path(paths[0]).suffix.lower() == ".toml":
        with suppress(OSError):
            return bool(re.search(rb"(?m)^\s*plan\s*=", Path(paths[0]).read_bytes()))
    return False


def _to_reopen(options: "LoadOptions") -> dict[str, Any]:
    """A plan holds its own options. Given again, they would merge labels a second time."""
    return {"plan": options.plan} if options.plan else options.to_json()


def _demo_paths() -> list[str]:
    return [str(demo_folder() / "annotators")]


def _import_pages(pages: Sequence[str]) -> None:
    from nerdiag.api.adjudication import gold_formats

    for module in ("opening.preview", "export.dialog", *(f"pages.{name}" for name in pages)):
        importlib.import_module(f"nerdiag_ui.{module}")
    # Unpickling a result would otherwise import its classes on the UI thread.
    for module in ("views.agreement", "views.audit", "views.models"):
        importlib.import_module(f"nerdiag.api.{module}")
    # Listing the formats imports them all.
    gold_formats()


def _options(choices: Choices) -> "InputOptions":
    from nerdiag.api.options import InputOptions

    return InputOptions().with_loading(InputOptions.from_json(choices))
