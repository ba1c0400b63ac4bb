"""Save As, and noticing that another program has replaced, moved or deleted the project's file."""

from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from nerdiag.base.atomic import free_path
from nerdiag.base.errors import FileLost
from nerdiag.base.project_suffix import PROJECT_SUFFIX
from nerdiag_ui.project.desk import Desk
from nerdiag_ui.shell.settings import remember
from nerdiag_ui.widgets.files import ask_target

_LOOK_EVERY_MS = 2000


class FileWatch(QObject):
    """Someone who decides nothing more must also hear that the file no longer holds their work."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._desk = desk
        self._reported = ""
        timer = QTimer(self, interval=_LOOK_EVERY_MS)
        timer.timeout.connect(self.look)
        timer.start()

    def look(self) -> bool:
        """Whether there is a loss that the user has only now been told of."""
        project = self._desk.session.project
        if project is None or self._desk.busy:
            return False
        try:
            project.check_file()
        except FileLost as lost:
            if str(lost) != self._reported:
                self._reported = str(lost)
                self._desk.context.fail(lost)
                return True
        return False


def save_as(desk: Desk) -> None:
    project = desk.project
    usual = free_path(project.path.absolute().parent, project.path.stem, PROJECT_SUFFIX)
    if path := ask_target(
        desk.window, "Save the project as", str(usual), {PROJECT_SUFFIX: "nerdiag project"}
    ):
        desk.write("Saving", lambda: project.save_as(path), lambda _: _on_saved(desk, path))


def follow_file(desk: Desk) -> None:
    """Show and remember the file in which the project now is."""
    if project := desk.session.project:
        remember([str(project.path)])
        desk.session.project_changed.emit()


def _on_saved(desk: Desk, path: Path) -> None:
    follow_file(desk)
    desk.saved_as.emit()
    desk.context.announce(f"Decisions are saved as you go, in {path}")
