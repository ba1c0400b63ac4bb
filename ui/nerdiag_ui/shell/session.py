"""What is open: the corpus, where it came from, and the project if there is one."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from nerdiag.core.errors import FileLost, OutputError

if TYPE_CHECKING:
    from nerdiag.api.inputs import Opened
    from nerdiag.corpus.corpus import Corpus
    from nerdiag.loading.options import LoadOptions
    from nerdiag.project.project import ProjectFile


class Session(QObject):
    """`paths` and `options` are those that the user opened.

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
        self._inputs: Opened | None = None
        self.paths: tuple[str, ...] = ()
        self.options: LoadOptions | None = None
        self.project: ProjectFile | None = None
        self.title = ""

    @property
    def corpus(self) -> "Corpus | None":
        return self._inputs.corpus if self._inputs else None

    @property
    def inputs(self) -> "Opened":
        """What jobs work on. The worker keeps its analyses for as long as this stays the same object."""
        assert self._inputs is not None
        if self.project and self._inputs.project != self.project.path:
            self._inputs = self._inputs.saved_in(self.project)
        return self._inputs

    @property
    def name(self) -> str:
        """Of the project once there is one, since that is the file to come back to."""
        return self.project.path.name if self.project else self.title

    def open(
        self, inputs: "Opened | None", *, project: "ProjectFile | None" = None, title: str | None = None
    ) -> None:
        """Start afresh on other files, or with None on nothing."""
        self._inputs, self.paths = inputs, inputs.paths if inputs else ()
        self.options = inputs.options if inputs and not project else None
        self.title = title or title_of(self.paths)
        self.set_project(project)
        self.opened.emit()
        self.corpus_changed.emit()

    def replace_corpus(self, corpus: "Corpus") -> None:
        """The same work, changed: after a relabelling, a reload or an added model. Pages recompute."""
        inputs = self.inputs
        self._inputs = inputs.of_project(self.project) if self.project else replace(inputs, corpus=corpus)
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
