"""The menu bar, which is made from the commands of the window and its pages."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtWidgets import QMenu, QMenuBar

from nerdiag_ui.shell.session import title_of
from nerdiag_ui.shell.settings import Recent, recent
from nerdiag_ui.widgets.actions import EDIT, FILE, GO, HELP, VIEW, Command, CommandAction

RECENT = f"{FILE}/Open &recent"


class Menus:
    """A menu is shown only while it has something in it."""

    def __init__(self, bar: QMenuBar, reopen: Callable[[Recent], None]) -> None:
        self._bar, self._reopen = bar, reopen
        self._menus = {title: bar.addMenu(title) for title in (FILE, EDIT, VIEW, GO, HELP)}

    def add(self, actions: Iterable[CommandAction]) -> None:
        for action in actions:
            if action.command.menu:
                menu = self.menu(action.command.menu)
                if action.command.starts_group:
                    menu.addSeparator()
                menu.addAction(action)

    def menu(self, path: str) -> QMenu:
        if path not in self._menus:
            parent, _, title = path.rpartition("/")
            self._menus[path] = made = QMenu(title, self._bar)
            if parent:
                self.menu(parent).addMenu(made)
            else:
                self._bar.insertMenu(self._menus[HELP].menuAction(), made)
            if path == RECENT:
                made.aboutToShow.connect(self._list_recent)
        return self._menus[path]

    def refresh(self) -> None:
        for menu in reversed(self._menus.values()):
            menu.menuAction().setVisible(any(a.isVisible() and not a.isSeparator() for a in menu.actions()))

    def _list_recent(self) -> None:
        menu = self._menus[RECENT]
        *listed, separator, _ = menu.actions()
        for action in listed:
            menu.removeAction(action)
            action.deleteLater()
        for entry in recent():
            command = Command(title_of(entry.paths).replace("&", "&&"), partial(self._reopen, entry))
            menu.insertAction(separator, CommandAction(command, menu))
