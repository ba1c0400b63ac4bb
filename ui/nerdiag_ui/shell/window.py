"""The one window: a sidebar, a header, and the page in view."""

from collections.abc import Mapping, Sequence
from functools import partial
from types import ModuleType
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent, QMouseEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from nerdiag.core.errors import Cancelled, FileLost
from nerdiag_ui.opening.opener import Opener
from nerdiag_ui.pages.page import Page
from nerdiag_ui.pages.registry import HOME, PAGES
from nerdiag_ui.project.controller import controller_of
from nerdiag_ui.project.file_watch import FileWatch, follow_file
from nerdiag_ui.shell.commands import CommandAction, KeysDialog
from nerdiag_ui.shell.context import Context
from nerdiag_ui.shell.failures import explain
from nerdiag_ui.shell.frame import Header, Sidebar
from nerdiag_ui.shell.menus import Menus, window_commands
from nerdiag_ui.shell.navigation import Navigation, PageState
from nerdiag_ui.shell.session import Session
from nerdiag_ui.shell.settings import project_made_from, settings, stored_bytes
from nerdiag_ui.shell.tasks import Latest, Tasks
from nerdiag_ui.theme.colours import style_sheet, theme
from nerdiag_ui.widgets.parts import column, panel, row
from nerdiag_ui.widgets.states import Banner
from nerdiag_ui.worker.client import Worker


class Window(QMainWindow):
    def __init__(self, worker: Worker | None = None) -> None:
        """The window starts a worker and ends it on closing, unless it is lent one."""
        super().__init__()
        self.worker = worker = worker or Worker(self)
        theme.choose(str(settings().value("theme", "system")))
        theme.changed.connect(self._dress)
        self._dress()
        self.session, self.tasks = Session(self), Tasks(worker, self)
        self._loading = Latest(self.tasks)
        self.navigation = Navigation(self._here, self)
        self.opener = Opener(self.session, self.tasks, self)
        self.context = Context(
            self.session,
            self.tasks,
            worker,
            self.navigation,
            self.opener.choose_files,
            self.opener.preview,
            self.opener.reload,
            self.refresh,
        )
        self.pages: dict[str, Page[Any]] = {}
        self.page: Page[Any] | None = None
        """The page in view, or None while files are being opened or the page is being made."""
        self._name = HOME
        self.commands = {
            name: CommandAction(command, self) for name, command in window_commands(self).items()
        }
        self._controller = controller_of(self.context)
        self.file_watch = FileWatch(self._controller)
        self._page_commands: dict[str, list[CommandAction]] = {}
        self._menus = Menus(self.menuBar(), self)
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
        self.header = Header(self.tasks, *(self.commands[name] for name in ("back", "forward", "export")))
        self.banner, self._stack, self._blank = Banner(), QStackedWidget(), QWidget()
        self._stack.addWidget(self.opener)
        main = column(self.header, self.banner, (self._stack, 1), gap=8)
        main.setContentsMargins(20, 10, 20, 16)
        self.setCentralWidget(panel(row(self.sidebar, (main, 1), gap=0)))
        self._stack.setFocus()
        self.sidebar.setVisible(bool(settings().value("sidebar", True, bool)))
        self.setAcceptDrops(True)
        if not self.restoreGeometry(stored_bytes("geometry")):
            self.resize(1280, 800)

    def _connect(self) -> None:
        self.sidebar.chosen.connect(self.visit)
        self.navigation.moved.connect(self._show)
        self.tasks.failed.connect(self.show_error)
        self.tasks.warned.connect(lambda message: self.banner.say(message, look="caution"))
        self._controller.saved_as.connect(self.banner.hide)
        self.session.failed.connect(self.show_error)
        self.session.opened.connect(self._leave)
        self.session.corpus_changed.connect(self._show_title)
        self.session.project_changed.connect(self.refresh)
        self.session.project_changed.connect(self._show_title)
        self.opener.started.connect(self._show_opener)
        self.opener.finished.connect(self._on_opened)
        self.opener.dismissed.connect(lambda: self.visit(self._name))

    # Commands

    def visit(self, name: str) -> None:
        """Go to a page as the user left it."""
        self.navigation.go(PageState(name, self._state_of(name)))

    def can_export(self) -> bool:
        return bool(self.page and self.page.result is not None and self.page.export())

    def export(self) -> None:
        def show(module: ModuleType) -> None:
            if self.page and self.page.result is not None and (offer := self.page.export()):
                module.ExportDialog(self, self.context, offer).open()

        self._loading.load("nerdiag_ui.export.dialog", show)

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
        self._loading.drop()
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
        elif place.page in self.pages:
            self.page = self.pages[place.page]
            self._put(self.page, place.page.capitalize())
            self.page.enter(place.state)
        else:
            self._put(self._blank, place.page.capitalize())
            self._loading.load(f"nerdiag_ui.pages.{place.page}", partial(self._add_page, place))
        self.refresh()

    def _add_page(self, place: PageState, module: ModuleType) -> None:
        self.pages[place.page] = page = module.PAGE(self.context)
        self._page_commands[place.page] = actions = [CommandAction(each, page) for each in page.commands()]
        page.addActions(actions)
        self._menus.add(actions)
        self._loading.later(partial(self._show, place))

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
        self._put(self.opener, "Open")
        self.sidebar.mark(None)
        self.banner.hide()
        self.refresh()

    def _on_opened(self) -> None:
        self.navigation.start(PageState("adjudicate" if self.session.project else HOME))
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
        if not (self.page and self.page.accept_drop(paths)):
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
        self.tasks.close()
        self.worker.drop_all()
        if self.worker.parent() is self:
            self.worker.close()
        self.session.set_project(None)


def _dropped(event: QDropEvent) -> Sequence[str]:
    return [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
