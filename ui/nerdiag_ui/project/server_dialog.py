"""A dialog that talks to a server. If it must, it asks for a token, or about a server that is unknown."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QLineEdit

from nerdiag.api.pull import Login, Logins, make_known
from nerdiag.core.errors import LoginNeeded, UnknownServer
from nerdiag.core.progress import Progress
from nerdiag_ui.project.controller import ProjectController
from nerdiag_ui.widgets.dialog import ActionDialog
from nerdiag_ui.widgets.parts import column, label, panel

T = TypeVar("T")

_typed: dict[str, Login] = {}
"""By server, until the application ends."""


def field(name: str, placeholder: str = "") -> QLineEdit:
    made = QLineEdit(placeholderText=placeholder or name)
    made.setAccessibleName(name)
    return made


class ServerDialog(ActionDialog):
    """Lay out `access`. While that shows, or after a failure, the button tries again; else it calls `go`."""

    def __init__(self, controller: ProjectController, title: str, action: str) -> None:
        super().__init__(controller.window, controller.worker, title, action)
        self._controller, self._action_text = controller, action
        self._again: Callable[[], None] | None = None
        self._wanted: LoginNeeded | UnknownServer | None = None
        self._fact, self._hint = label("", "strong", wrap=True), label("", "muted", wrap=True)
        self.user, self.secret = field("User name"), field("Token")
        self.secret.setEchoMode(QLineEdit.EchoMode.Password)
        self.keep = QCheckBox("&Keep the token in this computer's keyring")
        self.trust = QCheckBox("This is my team's &server")
        parts = self._fact, self._hint, self.user, self.secret, self.keep, self.trust
        self.access = panel(column(*parts, gap=8, margin=12), "card")
        self.access.hide()
        self.secret.textChanged.connect(lambda text: self.action.setEnabled(bool(text)))
        self.trust.toggled.connect(self.action.setEnabled)

    def go(self) -> None:
        raise NotImplementedError

    def ask_server(
        self, title: str, work: Callable[[Logins, Progress], T], show: Callable[[T], object]
    ) -> None:
        def done(result: T) -> None:
            self._again = None
            _typed.update({server: replace(login, keep=False) for server, login in _typed.items()})
            show(result)

        self.start_over()
        self._again = partial(self.ask_server, title, work, show)
        self.work_out(title, partial(work, dict(_typed)), done)

    def start_over(self) -> None:
        self._again = self._wanted = None
        self.secret.clear()
        self.trust.setChecked(False)
        self.access.hide()
        self.action.setText(self._action_text)
        self.withhold()

    def act(self) -> None:
        if isinstance(self._wanted, LoginNeeded):
            user = self.user.text().strip() if self._wanted.by_password else ""
            _typed[self._wanted.server] = Login(self.secret.text(), user, self.keep.isChecked())
        elif self._wanted:
            make_known(self._wanted.server)
        (self._again or self.go)()

    def _on_error(self, error: BaseException) -> None:
        QTimer.singleShot(0, self, self._fit)
        if not isinstance(error, LoginNeeded | UnknownServer):
            super()._on_error(error)
            self.action.setText("Try again")
            return self.action.setEnabled(True)
        self.withhold()
        self._wanted, signs_in = error, isinstance(error, LoginNeeded)
        by_password = isinstance(error, LoginNeeded) and error.by_password
        for part, shown in ((self.user, by_password), (self.secret, signs_in), (self.keep, signs_in)):
            part.setVisible(shown)
        self.trust.setVisible(not signs_in)
        self.access.show()
        if isinstance(error, LoginNeeded):
            _typed.pop(error.server, None)
            self._say(error.fact, error.hint, "Sign in")
            self.secret.setPlaceholderText("Password" if by_password else "Token")
            self.secret.setAccessibleName(self.secret.placeholderText())
            (self.user if by_password else self.secret).setFocus()
        else:
            hint = "You have not given that address on this computer. Going on sends it your token."
            self._say(f"The file says that it came from {error.server}", hint, "Connect")
        return None

    def _fit(self) -> None:
        """A window does not grow by itself for text that wraps."""
        self.access.updateGeometry()
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))

    def _say(self, fact: str, hint: str, action: str) -> None:
        self._fact.setText(fact)
        self._hint.setText(hint)
        self.action.setText(action)
