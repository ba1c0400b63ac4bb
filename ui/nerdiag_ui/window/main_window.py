"""The one window: a sidebar, a header, and the page in view."""

import importlib
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QMessageBox, QStackedWidget, QWidget

from nerdiag import __version__
from nerdiag.core.errors import Cancelled, FileLost
from nerdiag_ui.export.commands import team_commands
from nerdiag_ui.opening.opener import Opener
from nerdiag_ui.pages.page import Page
from nerdiag_ui.pages.registry import HOME, PAGES
from nerdiag_ui.project.commands import project_commands
from nerdiag_ui.project.controller import controller_of
from nerdiag_ui.project.file_watch import FileWatch, follow_file
from nerdiag_ui.shell.context import Context
from nerdiag_ui.shell.failures import explain
from nerdiag_ui.shell.navigation import Navigation, PageState
from nerdiag_ui.shell.session import Session
from nerdiag_ui.shell.settings import forget_recent, project_made_from, settings, stored_bytes
from nerdiag_ui.theme.colours import CHOICES, style_sheet, theme
from nerdiag_ui.widgets.actions import FILE, GO, HELP, VIEW, Command, CommandAction, KeysDialog
from nerdiag_ui.widgets.parts import column, panel, row
from nerdiag_ui.widgets.states import Banner
from nerdiag_ui.window.frame import Header, Sidebar
from nerdiag_ui.window.menus import RECENT, Menus
from nerdiag_ui.worker.client import Worker


class Window(QMainWindow):
    def __init__(self, worker: Worker | None = None) -> None:
        """The window starts a worker and ends it on closing, unless it is lent one."""
        super().__init__()
        self.worker = worker = worker or Worker(self)
        theme.choose(str(settings().value("theme", "system")))
        theme.changed.connect(self._dress)
        self._dress()
        self.session = Session(self)
        self.navigation = Navigation(self._here, self)
        self.opener = Opener(self.session, self.worker, PAGES, self)
        self.context = Context(
            self.session,
            worker,
            self.navigation,
            self.opener.choose_files,
            self.opener.preview,
            self.refresh,
        )
        self.pages: dict[str, Page[Any]] = {}
        self.page: Page[Any] | None = None
        """The page in view, or None while files are being opened."""
        self._name = HOME
        self._awaited: str | None = None
        self.commands = {name: CommandAction(command, self) for name, command in _commands(self).items()}
        self._controller = controller_of(self.context)
        self.file_watch = FileWatch(self._controller)
        self._page_commands: dict[str, list[CommandAction]] = {}
        self._menus = Menus(self.menuBar(), self.opener.reopen)
        self._menus.add(self.commands.values())
        self._lay_out()
        self._connect()
        self._show_title()
        self.navigation.start(PageState(HOME))

    def _dress(self) -> None:
        # On the application, a style sheet makes Qt restyle a widget each time that it or an ancestor is
        # put into a layout, and a page takes four times as long to build.
        self.setStyleSheet(style_sheet(theme.colours))

    def _lay_out(self) -> None:
        self.sidebar = Sidebar(PAGES, self.session)
        self.header = Header(self.worker, *(self.commands[name] for name in ("back", "forward", "export")))
        self.banner, self._stack = Banner(), QStackedWidget()
        self._stack.addWidget(self.opener)
        main = column(self.header, self.banner, (self._stack, 1), gap=8)
        main.setContentsMargins(20, 10, 20, 16)
        self.setCentralWidget(panel(row(self.sidebar, (main, 1), gap=0)))
        self._stack.setFocus()
        self.sidebar.setVisible(bool(settings().value("sidebar", True, bool)))
        self.setAcceptDrops(True)
        if not self.restoreGeometry(stored_bytes("geometry")):
            # The title bar needs room too, and its height is unknown until the window shows.
            room = self.screen().availableSize() - QSize(0, 40)
            self.resize(QSize(1280, 800).boundedTo(room))

    def _connect(self) -> None:
        self.sidebar.chosen.connect(self.visit)
        self.navigation.moved.connect(self._show)
        self.worker.failed.connect(self.show_error)
        self.worker.warned.connect(self._warn)
        self._controller.saved_as.connect(self.banner.hide)
        self.session.failed.connect(self.show_error)
        self.session.opened.connect(self._leave)
        self.session.corpus_changed.connect(self._show_title)
        self.session.project_changed.connect(self.refresh)
        self.session.project_changed.connect(self._show_title)
        self.opener.started.connect(self._show_opener)
        self.opener.pull_wanted.connect(self.commands["pull"].trigger)
        self.opener.finished.connect(self._on_opened)
        self.opener.dismissed.connect(lambda: self.visit(self._name))

    # Commands

    def visit(self, name: str) -> None:
        """Go to a page as the user left it. While the first files are being read, go there afterwards."""
        if self.session.corpus is None and self.opener.is_reading:
            self._awaited = name
            self.sidebar.mark(name)
        else:
            self.navigation.go(PageState(name, self._state_of(name)))

    def can_export(self) -> bool:
        return bool(self.page and self.page.result is not None and self.page.export())

    def export(self) -> None:
        from nerdiag_ui.export.dialog import export_page

        if self.page and self.page.result is not None and (offer := self.page.export()):
            export_page(self, self.context, offer)

    def choose_theme(self, choice: str) -> None:
        settings().setValue("theme", choice)
        theme.choose(choice)
        self.refresh()

    def toggle_sidebar(self) -> None:
        self.sidebar.setVisible(self.sidebar.isHidden())
        settings().setValue("sidebar", not self.sidebar.isHidden())

    def show_keys(self) -> None:
        groups = {
            self._name.capitalize(): self._page_commands.get(self._name, []),
            "Everywhere": self.commands.values(),
        }
        KeysDialog(
            {title: [action.command for action in actions] for title, actions in groups.items()}, self
        ).show()

    def show_error(self, error: BaseException) -> None:
        if isinstance(error, FileLost):
            follow_file(self._controller)
            self.banner.say(
                str(error), look="caution", remedies={"Save as…": self.commands["save as"].trigger}
            )
        elif not isinstance(error, Cancelled):
            self.banner.say(*explain(error))

    def _warn(self, message: str) -> None:
        self.banner.say(message, look="caution")

    def refresh(self) -> None:
        for action in self.commands.values():
            action.refresh()
        for name, actions in self._page_commands.items():
            page = self.pages[name]
            for action in actions:
                action.setVisible(page is self.page)
                action.refresh(page is self.page and page.result is not None)
        self._menus.refresh()

    # Pages

    def _here(self) -> PageState:
        return PageState(self._name, self._state_of(self._name))

    def _state_of(self, name: str) -> Mapping[str, Any]:
        return self.pages[name].current_state() if name in self.pages else {}

    def _leave(self) -> None:
        if self.page:
            self.page.leave()
        self.page = None

    def _show(self, place: PageState) -> None:
        self.opener.abandon()
        self._leave()
        self._name = place.page
        self.sidebar.mark(place.page)
        if place.page == HOME and self.session.corpus is None:
            self._put(self.opener, "")
        else:
            self.page = self.pages.get(place.page) or self._add_page(place.page)
            self._put(self.page, place.page.capitalize())
            self.page.enter(place.state)
        self.refresh()

    def _add_page(self, name: str) -> Page[Any]:
        page: Page[Any] = importlib.import_module(f"nerdiag_ui.pages.{name}").PAGE(self.context)
        self.pages[name] = page
        self._page_commands[name] = actions = [CommandAction(each, page) for each in page.commands()]
        page.addActions(actions)
        self._menus.add(actions)
        return page

    def _put(self, widget: QWidget, title: str) -> None:
        # Qt would hand the focus of a hidden page to the first link of the next one.
        if not self.sidebar.pages.hasFocus():
            self._stack.setFocus()
        if widget.parent() is not self._stack:
            self._stack.addWidget(widget)
        self._stack.setCurrentWidget(widget)
        self.header.title.setText(title)

    def _show_opener(self) -> None:
        self._leave()
        self._awaited = None
        self._put(self.opener, "Open")
        self.sidebar.mark(None)
        self.banner.hide()
        self.refresh()

    def _on_opened(self) -> None:
        first, self._awaited = self._awaited or ("adjudicate" if self.session.project else HOME), None
        self.navigation.start(PageState(first))
        if not self.session.project and (project := project_made_from(self.session.paths)):
            self.banner.say(
                f"These are the files alone. Your decisions on them are in {project.name}.",
                look="info",
                remedies={"Open the project": partial(self.opener.open, [str(project)], {})},
            )

    def _show_title(self) -> None:
        self.setWindowTitle(" – ".join(filter(None, [self.session.name, "nerdiag"])))

    # Events

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped(event):
            event.acceptProposedAction()
            self.opener.welcome.invite(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.opener.welcome.invite(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self.opener.welcome.invite(False)
        paths = _dropped(event)
        event.acceptProposedAction()
        if self._controller.accept_drop(paths):
            return
        if not (self.page and self.page.accept_drop(paths)):
            self.opener.take(paths)

    def take_from_finder(self, paths: Sequence[str]) -> None:
        """Unlike a drop, these can come while a dialog is at work on what is open."""
        if QApplication.activeModalWidget():
            self.worker.warned.emit("Close the dialog first, and then open the files again.")
        elif not self._controller.accept_drop(paths):
            self.opener.take(paths)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.BackButton:
            self.navigation.back()
        elif event.button() == Qt.MouseButton.ForwardButton:
            self.navigation.forward()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.file_watch.look():
            return event.ignore()
        settings().setValue("geometry", self.saveGeometry())
        self.hide()
        self._leave()
        self.worker.drop_all()
        if self.worker.parent() is self:
            self.worker.close()
        self.session.set_project(None)


def _commands(window: Window) -> dict[str, Command]:
    opener, session, navigation = window.opener, window.session, window.navigation
    pulling = partial(controller_of(window.context).launch, "nerdiag_ui.project.pull_dialogs")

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
        "pull": Command("&Pull from Label Studio or doccano…", partial(pulling, "pull"), (), FILE),
        "demo": Command("Open the &demo", opener.open_demo, (), FILE),
        "forget": Command("Clear this list", forget_recent, (), RECENT, starts_group=True),
        "review": Command(
            "&Review the import…", opener.review, ["Ctrl+I"], FILE, has_files, starts_group=True
        ),
        "reload": Command(
            "Read the files a&gain", partial(pulling, "after_pulling", opener.reload), ["F5"], FILE, has_files
        ),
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


def _about(window: Window) -> None:
    text = (
        f"nerdiag {__version__}\n\nMeasures, explains and settles disagreement in NER "
        "datasets. Your text stays on this computer, unless you push it to your own server.\n\n"
        "MIT licence. Built with Qt for Python (LGPL)."
    )
    QMessageBox.about(window, "About nerdiag", text)


def _dropped(event: QDropEvent) -> Sequence[str]:
    return [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
