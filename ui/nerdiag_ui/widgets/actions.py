"""Commands as records, so that one table feeds the menus, the keys and the list of keys."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from nerdiag_ui.widgets.parts import button, column, label, row, scrolling

FILE, EDIT, VIEW, GO, HELP = "&File", "&Edit", "&View", "&Go", "&Help"


@dataclass(frozen=True)
class Command:
    """`keys` are in Qt's portable form, such as "Ctrl+Z". A menu path may name a submenu: "&View/&Theme".

    `starts_group` draws a line above the entry. `enabled` is asked again on `Context.refresh`.
    """

    title: str
    run: Callable[[], object]
    keys: Sequence[str] = ()
    menu: str = ""
    enabled: Callable[[], bool] = lambda: True
    checked: Callable[[], bool] | None = None
    starts_group: bool = False

    @property
    def plain_title(self) -> str:
        return self.title.replace("&", "").rstrip("…")

    @property
    def key_text(self) -> str:
        return "  or  ".join(
            QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText) for key in self.keys
        )


class CommandAction(QAction):
    def __init__(self, command: Command, parent: QWidget) -> None:
        super().__init__(command.title, parent)
        self.command = command
        self.setShortcuts([QKeySequence(key) for key in command.keys])
        self.setCheckable(command.checked is not None)
        self.setToolTip(f"{command.plain_title} ({command.key_text})" if command.keys else "")
        self.triggered.connect(self._run)

    def _run(self) -> None:
        self.command.run()

    def refresh(self, allowed: bool = True) -> None:
        self.setEnabled(allowed and self.command.enabled())
        if self.command.checked:
            self.setChecked(self.command.checked())


class KeysDialog(QDialog):
    def __init__(self, groups: Mapping[str, Iterable[Command]], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keyboard shortcuts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        grid = QGridLayout()
        grid.setHorizontalSpacing(32)
        for title, commands in groups.items():
            if keyed := [command for command in commands if command.keys]:
                heading = label(title, "heading")
                heading.setContentsMargins(0, 8, 0, 0)
                grid.addWidget(heading, grid.rowCount(), 0)
            for command in keyed:
                grid.addWidget(label(command.plain_title), grid.rowCount(), 0)
                grid.addWidget(label(command.key_text, "muted"), grid.rowCount() - 1, 1)
        self.setLayout(
            column(scrolling(column(grid, None)), row(None, button("Close", self.accept)), margin=16)
        )
        self.resize(460, 580)
