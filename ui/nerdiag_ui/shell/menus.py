"""The table of the window's commands, and the menu bar that is made from it."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu, QMenuBar, QMessageBox

from nerdiag import __version__
from nerdiag_ui.export.commands import team_commands
from nerdiag_ui.pages.registry import PAGES
from nerdiag_ui.project.commands import project_commands
from nerdiag_ui.shell.commands import Command, CommandAction
from nerdiag_ui.shell.session import title_of
from nerdiag_ui.shell.settings import forget_recent, recent
from nerdiag_ui.theme.colours import CHOICES, theme

if TYPE_CHECKING:
    from nerdiag_ui.shell.window import Window

FILE, EDIT, VIEW, GO, HELP = "&File", "&Edit", "&View", "&Go", "&Help"
RECENT = f"{FILE}/Open &recent"


def window_commands(window: "Window") -> dict[str, Command]:
    opener, session, navigation = window.opener, window.session, window.navigation

    def has_files() -> bool:
        return bool(session.paths) and session.project is None

    pages = {
        name: Command(name.capitalize(), partial(window.visit, name), [f"Ctrl+{n}"], GO, starts_group=n == 1)
        for n, name in enumerate(PAGES, 1)
    }
    themes = {
        name: Command(
            name.capitalize(),
            partial(window.choose_theme, name),
            (),
            f"{VIEW}/&Theme",
            checked=partial(_is_theme, name),
        )
        for name in CHOICES
    }
    return {
        "open": Command("&Open files…", opener.choose_files, ["Ctrl+O"], FILE),
        "folder": Command("Open &folder…", opener.choose_folder, ["Ctrl+Shift+O"], FILE),
        "demo": Command("Open the &demo", opener.open_demo, (), FILE),
        "forget": Command("Clear this list", forget_recent, (), RECENT, starts_group=True),
        "review": Command(
            "&Review the import…", opener.review, ["Ctrl+I"], FILE, has_files, starts_group=True
        ),
        "reload": Command("Read the files a&gain", opener.reload, ["F5"], FILE, has_files),
        "export": Command(
            "&Export this page…", window.export, ["Ctrl+E"], FILE, window.can_export, starts_group=True
        ),
        **team_commands(window.context, f"{FILE}/Reports for the &team"),
        "close": Command(
            "&Close", opener.close_corpus, ["Ctrl+W"], FILE, lambda: bool(session.corpus), starts_group=True
        ),
        "quit": Command("&Quit", window.close, ["Ctrl+Q"], FILE),
        "sidebar": Command(
            "&Sidebar", window.toggle_sidebar, ["Ctrl+B"], VIEW, checked=lambda: not window.sidebar.isHidden()
        ),
        **themes,
        "back": Command(
            "&Back", navigation.back, ["Alt+Left", "Ctrl+["], GO, lambda: bool(navigation.behind)
        ),
        "forward": Command(
            "&Forward", navigation.forward, ["Alt+Right", "Ctrl+]"], GO, lambda: bool(navigation.ahead)
        ),
        **pages,
        **project_commands(window.context, window),
        "keys": Command("&Keyboard shortcuts", window.show_keys, ["F1", "?"], HELP),
        "about": Command("&About nerdiag", partial(_about, window), (), HELP),
    }


def _is_theme(name: str) -> bool:
    return theme.choice == name


def _about(window: "Window") -> None:
    text = (
        f"nerdiag {__version__}\n\nMeasures, explains and settles disagreement in NER "
        "datasets. Your text stays on this computer.\n\nMIT licence. Built with Qt for Python (LGPL)."
    )
    QMessageBox.about(window, "About nerdiag", text)


class Menus:
    """A menu is shown only while it has something in it."""

    def __init__(self, bar: QMenuBar, window: "Window") -> None:
        self._bar, self._window = bar, window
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
            command = Command(
                title_of(entry.paths).replace("&", "&&"), partial(self._window.opener.reopen, entry)
            )
            menu.insertAction(separator, CommandAction(command, menu))
