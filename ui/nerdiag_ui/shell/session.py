"""What is open: the corpus, where it came from, and the results worked out from it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, Signal

from nerdiag.core.errors import FileLost, OutputError
from nerdiag.core.progress import Progress
from nerdiag_ui.shell.tasks import holding

if TYPE_CHECKING:
    from nerdiag.corpus.corpus import Corpus
    from nerdiag.loading.options import LoadOptions
    from nerdiag.project.project import ProjectFile

T = TypeVar("T")
Analysis = Callable[["Results", Progress], T]
"""A module-level function. It reads `results.corpus`, and may `get` other analyses."""


class Results:
    """The analyses of one corpus, each worked out once. Safe on any thread."""

    def __init__(self, corpus: "Corpus") -> None:
        self.corpus = corpus
        self._values: dict[Analysis[Any], Any] = {}
        self._locks: dict[Analysis[Any], Lock] = {}

    def get(self, analysis: Analysis[T], progress: Progress) -> T:
        """Blocks until the result is there, so call it inside a task."""
        with holding(self._locks.setdefault(analysis, Lock()), progress, "Analysing"):
            if analysis not in self._values:
                self._values[analysis] = analysis(self, progress)
            value: T = self._values[analysis]
            return value

    def peek(self, analysis: Analysis[T]) -> T | None:
        """The result if it is ready."""
        return self._values.get(analysis)


class Session(QObject):
    """`results` is None until something is open. A new corpus gets new, empty results.

    `project` is the open project file, if any. The session closes it when other files are opened and
    when the window closes.
    """

    opened = Signal()
    """Other files were opened. `corpus_changed` follows."""
    corpus_changed = Signal()
    project_changed = Signal()
    failed = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.results: Results | None = None
        self.paths: tuple[str, ...] = ()
        self.options: LoadOptions | None = None
        self.project: ProjectFile | None = None
        self.title = ""

    @property
    def corpus(self) -> "Corpus | None":
        return self.results.corpus if self.results else None

    @property
    def name(self) -> str:
        """Of the project once there is one, since that is the file to come back to."""
        return self.project.path.name if self.project else self.title

    def open(
        self,
        corpus: "Corpus | None",
        paths: Sequence[str] = (),
        options: "LoadOptions | None" = None,
        *,
        project: "ProjectFile | None" = None,
        title: str | None = None,
    ) -> None:
        """Start afresh on other files, or with None on nothing."""
        self.paths, self.options = tuple(paths), options
        self.title = title or title_of(paths)
        self.results = None if corpus is None else Results(corpus)
        self.set_project(project)
        self.opened.emit()
        self.corpus_changed.emit()

    def replace_corpus(self, corpus: "Corpus") -> None:
        """The same work, changed: after a relabelling, a reload or an added model. Pages recompute."""
        self.results = Results(corpus)
        self.corpus_changed.emit()

    def set_project(self, project: "ProjectFile | None") -> None:
        if project is self.project:
            return
        previous, self.project = self.project, project
        self.project_changed.emit()
        if previous is not None:
            try:
                previous.close()
            except FileLost as lost:
                # Save As would now be about another project.
                self.failed.emit(OutputError(str(lost)))


def title_of(paths: Sequence[str]) -> str:
    """A short name for a set of inputs."""
    if not paths:
        return ""
    name = Path(paths[0]).absolute().name
    return name if len(paths) == 1 else f"{name} and {len(paths) - 1} more"
