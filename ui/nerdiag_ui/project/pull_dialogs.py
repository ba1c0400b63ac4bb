"""Pulling a project from Label Studio or doccano, and pulling it again before its files are read."""

from collections.abc import Callable, Sequence
from functools import partial

from nerdiag.api import pull as jobs
from nerdiag.core.errors import OutputError
from nerdiag.core.wording import listing
from nerdiag_ui.project.controller import ProjectController
from nerdiag_ui.project.server_dialog import ServerDialog, field
from nerdiag_ui.shell.settings import settings
from nerdiag_ui.widgets.files import ask_target
from nerdiag_ui.widgets.parts import button, label

_WIDTH = 620


def pull(controller: ProjectController) -> None:
    PullDialog(controller).open()


def after_pulling(controller: ProjectController, then: Callable[[], object]) -> None:
    """Go on once the open files that came from a server have been pulled again."""
    session = controller.session
    paths = session.project.sources.paths if session.project else session.paths
    if files := jobs.pulled_among(paths, session.corpus.origins if session.corpus else ()):
        PullAgainDialog(controller, files, then).open()
    else:
        then()


class PullDialog(ServerDialog):
    def __init__(self, controller: ProjectController) -> None:
        super().__init__(controller, "Pull from Label Studio or doccano", "Pull…")
        self.address = field("Address", jobs.EXAMPLE)
        self.address.setText(str(settings().value("pulled address", "")))
        self.address.textChanged.connect(self._on_address)
        what = label("Open the project in your browser, and paste its address here.", wrap=True)
        note = "Everyone's work is saved as a file on this computer. Nothing changes on the server."
        self.lay_out(
            what, self.address, label(note, "caption", wrap=True), self.access, None, size=(_WIDTH, 220)
        )
        self._on_address()
        self.address.setFocus()
        self.address.selectAll()

    def _on_address(self) -> None:
        self.start_over()
        self.action.setEnabled(bool(self.address.text().strip()))

    def go(self) -> None:
        self.work_out("Connecting", partial(jobs.recognise, self.address.text()), self._ask_where)

    def _ask_where(self, found: tuple[jobs.Tool, jobs.Address]) -> None:
        tool, address = found
        self._on_address()
        settings().setValue("pulled address", str(address))
        name = f"project-{address.project}{tool.suffix}"
        if target := ask_target(self, "Where to keep what is pulled", name, {tool.suffix: tool.title}):
            self.ask_server("Pulling", partial(jobs.pull, str(address), target), self._open)

    def _on_error(self, error: BaseException) -> None:
        if isinstance(error, OutputError):
            # The next try asks for another name.
            self.start_over()
        super()._on_error(error)

    def _open(self, fetched: jobs.Fetched) -> None:
        self.accept()
        self._controller.context.preview([str(fetched.files[0])])
        _announce(self._controller, [fetched])


class PullAgainDialog(ServerDialog):
    def __init__(
        self, controller: ProjectController, files: Sequence[jobs.Pulled], then: Callable[[], object]
    ) -> None:
        super().__init__(controller, f"Pull again from {files[0].tool.title}", "Pull")
        self._then = then
        where = label(
            listing([f"{file.address} into {file.path.name}" for file in files], 3), "muted", wrap=True
        )
        offline = button("Go on without pulling", partial(self._go_on, []), "link")
        self.lay_out(where, self.access, None, size=(_WIDTH, 170), extra=(offline,))
        self.ask_server("Pulling", partial(jobs.pull_again, files), self._go_on)
        self.setFocus()

    def _go_on(self, fetched: list[jobs.Fetched]) -> None:
        self.accept()
        self._then()
        _announce(self._controller, fetched)


def _announce(controller: ProjectController, fetched: Sequence[jobs.Fetched]) -> None:
    for one in fetched:
        controller.context.announce(one.summary)
        for warning in one.warnings:
            controller.worker.warned.emit(warning)
