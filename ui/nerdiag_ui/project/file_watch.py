"""Save As, and noticing that another program has replaced, moved or deleted the project's file."""

from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from nerdiag.core.atomic import free_path
from nerdiag.core.errors import FileLost
from nerdiag.core.project_suffix import PROJECT_SUFFIX
from nerdiag_ui.project.controller import ProjectController
from nerdiag_ui.shell.settings import remember
from nerdiag_ui.widgets.files import ask_target

_LOOK_EVERY_MS = 2000


class FileWatch(QObject):
    """Checks the project's file on a timer, so that its loss is reported even if no step follows."""

    def __init__(self, controller: ProjectController) -> None:
        super().__init__(controller)
        self._controller = controller
        self._reported = ""
        timer = QTimer(self, interval=_LOOK_EVERY_MS)
        timer.timeout.connect(self.look)
        timer.start()

    def look(self) -> bool:
        """Check the file now. Returns whether a new loss was reported."""
        project = self._controller.session.project
        if project is None or self._controller.busy:
            return False
        try:
            project.check_file()
        except FileLost as lost:
            if str(lost) != self._reported:
                self._reported = str(lost)
                self._controller.context.fail(lost)
                return True
        return False


def save_as(controller: ProjectController) -> None:
    project = controller.project
    usual = free_path(project.path.absolute().parent, project.path.stem, PROJECT_SUFFIX)
    if path := ask_target(
        controller.window, "Save the project as", str(usual), {PROJECT_SUFFIX: "nerdiag project"}
    ):
        controller.write("Saving", lambda: project.save_as(path), lambda _: _on_saved(controller, path))


def follow_file(controller: ProjectController) -> None:
    """Show and remember the file in which the project now is."""
    if project := controller.session.project:
        remember([str(project.path)])
        controller.session.project_changed.emit()


def _on_saved(controller: ProjectController, path: Path) -> None:
    follow_file(controller)
    controller.saved_as.emit()
    controller.context.announce(f"Decisions are saved as you go, in {path}")
