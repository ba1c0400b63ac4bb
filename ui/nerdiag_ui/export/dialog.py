"""The export dialog: a format, what goes in, and a preview of what will be written."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QWidget

from nerdiag.core.notices import Notice
from nerdiag.reports.model import Report
from nerdiag.reports.output import FORMATS
from nerdiag.reports.privacy import Privacy
from nerdiag_ui.export.offer import Export
from nerdiag_ui.export.preview import ReportPreview
from nerdiag_ui.shell.context import Context
from nerdiag_ui.shell.settings import settings
from nerdiag_ui.theme.colours import theme
from nerdiag_ui.widgets.dialog import ActionDialog, Wait
from nerdiag_ui.widgets.files import ask_target
from nerdiag_ui.widgets.parts import Choice, button, column, label, panel, row
from nerdiag_ui.widgets.saving import confirm, file_name
from nerdiag_ui.widgets.ticks import TickList, check_state, is_ticked
from nerdiag_ui.worker.client import Job
from nerdiag_ui.worker.jobs import LazyReport, Preview
from nerdiag_ui.worker.protocol import shared
from nerdiag_ui.worker.report_preview import Sketch

_HOLDS = {
    ".html": "Everything, in one file that works offline and prints to PDF.",
    ".xlsx": "A sheet for each table, with filters. No charts.",
    ".csv": "One table, for Excel. It has no room for the inputs and the command.",
    ".json": "Every figure at full precision, for scripts. Sections do not narrow it.",
    ".md": "Everything but charts, up to 500 rows of each table.",
    ".tex": "One table for a paper, with booktabs.",
    ".svg": "The first chart of the ticked sections.",
    ".png": "The first chart of the ticked sections, sharp enough for print.",
}
NOTES_BOX = "Include my notes on flagged places"
_WITHOUT_TEXT = "export without text"


def text_box() -> QCheckBox:
    """It is remembered: whoever needed it once must not leak the text by forgetting it."""
    box = QCheckBox("Leave out all text")
    box.setChecked(bool(settings().value(_WITHOUT_TEXT, False, bool)))
    box.toggled.connect(lambda ticked: settings().setValue(_WITHOUT_TEXT, ticked))
    return box


def explained_box(box: QCheckBox, note: str) -> QWidget:
    caption = label(note, "caption", wrap=True)
    caption.setContentsMargins(24, 0, 0, 0)
    return panel(column(box, caption, gap=0))


def export_page(parent: QWidget, context: Context, offer: Export) -> None:
    ExportDialog(parent.window(), context, offer).open()


class ExportDialog(ActionDialog):
    def __init__(self, parent: QWidget, context: Context, offer: Export) -> None:
        super().__init__(parent, context.worker, f"Export: {offer.name}", "Save…")
        self._context, self._offer = context, offer
        self._reports: dict[Job[Report], LazyReport] = {}
        self._keys: list[str] = []
        self._unticked = set(offer.unticked)
        self.format = Choice(
            "Format", [(f"{kind} ({end})", end) for end, kind in FORMATS.items()], letters=22
        )
        self.format.set_value(offer.suffix or settings().value("report format"))
        self.holds = label("", "caption", wrap=True)
        self.sections, self.preview = TickList("Sections"), ReportPreview()
        self.filtered = QCheckBox("Only what is filtered now")
        self.filtered.setChecked(bool(offer.filter))
        self.anonymise, self.no_text = QCheckBox("Anonymise annotators"), text_box()
        self.notes = QCheckBox(NOTES_BOX)
        self._lay_out()
        self.format.activated.connect(self._prepare)
        self.sections.changed.connect(self._on_ticked)
        for box in (self.filtered, self.anonymise, self.no_text, self.notes):
            box.toggled.connect(self._prepare)
        self._prepare()

    def _lay_out(self) -> None:
        self._all = button("None", self._tick_all, "link")
        narrowing = explained_box(self.filtered, self._offer.filter)
        notes = explained_box(self.notes, "Everyone who gets this report will see them.")
        self.filtered.setEnabled(self._offer.build_all is not None)
        side = panel(
            column(
                column(label("Format", "heading"), self.format, self.holds, gap=4),
                (column(row(label("Sections", "heading"), None, self._all), (self.sections, 1), gap=0), 1),
                narrowing,
                explained_box(self.anonymise, "Annotator 1, 2 and so on, and no paths."),
                explained_box(self.no_text, "Offsets, labels and figures only."),
                notes,
                gap=10,
            )
        )
        side.setFixedWidth(270)
        self.lay_out((row(side, (self.preview, 1), gap=20), 1), size=(1000, 660))
        narrowing.setVisible(bool(self._offer.filter))
        notes.setVisible(self._offer.with_notes is not None)

    def _report(self) -> LazyReport:
        offer = self._offer
        build = offer.build if self.filtered.isChecked() else offer.build_all or offer.build
        if self.notes.isChecked() and offer.with_notes:
            build = offer.with_notes
        return self._reports.setdefault(build, shared(LazyReport(build, self._context.session.corpus)))

    def _privacy(self) -> Privacy:
        return Privacy(self.anonymise.isChecked(), self.no_text.isChecked())

    def _on_ticked(self) -> None:
        ticks = (is_ticked(self.sections.item(number)) for number in range(len(self._keys)))
        self._unticked = {key for key, ticked in zip(self._keys, ticks, strict=True) if not ticked}
        self._prepare()

    def _tick_all(self) -> None:
        self._unticked = set() if self._unticked else set(self._keys)
        self._prepare()

    def _prepare(self) -> None:
        suffix = self.format.value()
        self.holds.setText(_HOLDS[suffix])
        self._all.setText("All" if self._unticked else "None")
        for part in (self.sections, self._all):
            part.setEnabled(suffix != ".json")
        # What was shown may hold names or text that are now to be left out.
        self.preview.show_sketch(Sketch(theme.dark))
        job = partial(self._report().preview, self._unticked, self._privacy(), suffix, theme.dark)
        self.work_out("Preparing the report", job, self._show)

    def _show(self, preview: Preview) -> None:
        keys = list(preview.sections)
        with QSignalBlocker(self.sections):
            if keys != self._keys:
                self.sections.set_names(preview.sections.values())
            for number, key in enumerate(keys):
                self.sections.item(number).setCheckState(check_state(key not in self._unticked))
        self._keys = keys
        if not isinstance(preview.sketch, Sketch):
            return self.problem.say(str(preview.sketch), look="caution")
        self.preview.show_sketch(preview.sketch)
        if preview.notices:
            self.problem.say(" ".join(notice.message for notice in preview.notices), look="caution")
        self.action.setEnabled(True)

    def act(self) -> None:
        suffix, worker = self.format.value(), self._context.worker
        name = file_name(self._offer.name) + suffix
        if not (path := ask_target(self, "Save", name, {suffix: FORMATS[suffix]})):
            return
        if not self._offer.suffix:
            settings().setValue("report format", suffix)
        write = partial(self._report().write, self._unticked, self._privacy(), path, self._offer.target_flag)
        saved = partial(self._on_saved, path)
        Wait(self, worker, f"Writing {path.name}", write, saved, self._on_error).open()

    def _on_saved(self, path: Path, notices: list[Notice]) -> None:
        confirm(self._context.worker, path, notices)
        self.accept()
