"""The first screen."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QWidget

from nerdiag_resources import icon_path
from nerdiag_ui.shell.session import title_of
from nerdiag_ui.shell.settings import Recent, recent
from nerdiag_ui.widgets.parts import Clickable, Elided, button, clear, column, label, panel, row, set_look

_RECENT_SHOWN = 5
_FORMATS = "Label Studio · doccano · Prodigy · INCEpTION · brat · CoNLL · spaCy · Hugging Face · and more"


class Welcome(QWidget):
    def __init__(
        self,
        choose_files: Callable[[], None],
        choose_folder: Callable[[], None],
        pull: Callable[[], None],
        open_demo: Callable[[], None],
        reopen: Callable[[Recent], None],
    ) -> None:
        super().__init__()
        self._reopen = reopen
        logo = label()
        logo.setPixmap(QIcon(str(icon_path())).pixmap(64, 64))
        lines = (
            logo,
            label("Drop your annotators' files here", "figure"),
            label("See how well they agree, find out why they differ, and settle it.", "muted"),
        )
        notes = (
            label(_FORMATS, "caption"),
            label("Files, folders or a zip, as exported. Your text stays on this computer.", "caption"),
        )
        for line in (*lines, *notes):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = row(
            None,
            button("Open files…", choose_files, "primary"),
            button("Open a folder…", choose_folder),
            button("Pull from a server…", pull, tip="A project in a running Label Studio or doccano."),
            button("Try the demo", open_demo, tip="A small synthetic corpus with three annotators."),
            None,
            margin=14,
        )
        self._target = panel(column(*lines, buttons, column(*notes, gap=3), gap=8, margin=36), "drop")
        self._recent = column(gap=0)
        self.setLayout(row(None, (column(None, self._target, self._recent, None, gap=18), 4), None))

    def invite(self, dragging: bool) -> None:
        set_look(self._target, "dropping" if dragging else "drop")

    def showEvent(self, event: QShowEvent) -> None:
        clear(self._recent)
        if entries := recent()[:_RECENT_SHOWN]:
            self._recent.addLayout(row(label("Recent", "caption"), margin=6))
        for entry in entries:
            name, folder = title_of(entry.paths), str(Path(entry.paths[0]).parent)
            line = row((Elided(name, "strong"), 1), (Elided(folder, "muted"), 2), margin=5)
            self._recent.addWidget(Clickable(name, line, partial(self._reopen, entry), "row"))
