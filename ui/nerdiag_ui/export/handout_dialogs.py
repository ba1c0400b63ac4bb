"""The dialogs that write a report for each annotator into a folder."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from nerdiag.api import feedback, rework
from nerdiag.api.adjudication import gold_formats
from nerdiag.api.result import Written
from nerdiag.api.views.handouts import feedback_sheet, rework_page
from nerdiag.core.atomic import free_path
from nerdiag.reports.output import FORMATS
from nerdiag.reports.privacy import Privacy
from nerdiag_ui.export.dialog import NOTES_BOX, explained_box, text_box
from nerdiag_ui.export.preview import ReportPreview
from nerdiag_ui.project.controller import ProjectController
from nerdiag_ui.theme.colours import theme
from nerdiag_ui.widgets.dialog import ActionDialog, Wait
from nerdiag_ui.widgets.files import ask_folder
from nerdiag_ui.widgets.parts import Choice, column, label, panel, row
from nerdiag_ui.widgets.saving import confirm
from nerdiag_ui.worker.client import Job
from nerdiag_ui.worker.jobs import LazyReport, Preview
from nerdiag_ui.worker.report_preview import Sketch


class _HandoutDialog(ActionDialog):
    """One report for each annotator, previewed one at a time, and written into a new folder."""

    folder_name = ""

    def __init__(
        self, controller: ProjectController, title: str, names: Sequence[str], formats: Choice
    ) -> None:
        super().__init__(controller.window, controller.context.worker, title, "Save to a folder…")
        self._worker, self._inputs, self.format = (
            controller.context.worker,
            controller.session.inputs,
            formats,
        )
        self.annotator = Choice("Preview for", [(name, name) for name in names], letters=22)
        self.preview = ReportPreview()
        for choice in (self.annotator, self.format):
            choice.activated.connect(self._prepare)

    def arrange(self, note: str, *more: QWidget) -> None:
        side = panel(
            column(
                label(note, "muted", wrap=True),
                column(label("Format", "heading"), self.format, gap=4),
                column(label("Preview for", "heading"), self.annotator, gap=4),
                *more,
                None,
            )
        )
        side.setFixedWidth(270)
        self.lay_out((row(side, (self.preview, 1), gap=20), 1), size=(1000, 660))
        self._prepare()

    def previewer(self, name: str) -> Job[Preview]:
        raise NotImplementedError

    def writer(self, folder: str) -> Job[Written]:
        raise NotImplementedError

    def _prepare(self) -> None:
        self.preview.show_sketch(Sketch(theme.dark))
        self.work_out("Drawing the preview", self.previewer(self.annotator.value()), self._on_drawn)

    def _on_drawn(self, preview: Preview) -> None:
        if not isinstance(preview.sketch, Sketch):
            return self._on_error(preview.sketch)
        self.preview.show_sketch(preview.sketch)
        self.action.setEnabled(True)

    def act(self) -> None:
        for parent in ask_folder(self, f"Choose where to make the folder of {self.folder_name}"):
            self._save(free_path(Path(parent), self.folder_name, ""))

    def _save(self, folder: Path) -> None:
        def saved(written: Written) -> None:
            # The box for the notes was in plain view.
            confirm(self._worker, folder, [each for each in written.notices if each.code != "notes-left-out"])
            self.accept()

        job = self.writer(str(folder))
        Wait(self, self._worker, f"Writing {self.folder_name}", job, saved, self._on_error).open()


class FeedbackDialog(_HandoutDialog):
    folder_name = "feedback"

    def __init__(self, controller: ProjectController) -> None:
        formats = [(FORMATS[suffix], suffix) for suffix in (".html", ".md", ".xlsx", ".json")]
        names = controller.session.inputs.corpus.names("annotator")
        super().__init__(controller, "Feedback sheets", names, Choice("Format", formats, letters=22))
        self.no_text = text_box()
        self.no_text.toggled.connect(self._prepare)
        self.arrange(
            "A sheet for each annotator: scores against gold, and their three most costly habits. "
            "It names no colleague.",
            explained_box(self.no_text, "Offsets, labels and figures only."),
        )

    def previewer(self, name: str) -> Job[Preview]:
        sheet = LazyReport(partial(feedback_sheet, self._inputs, name), self._inputs.corpus)
        privacy = Privacy(no_text=self.no_text.isChecked())
        return partial(sheet.preview, (), privacy, self.format.value(), theme.dark)

    def writer(self, folder: str) -> Job[Written]:
        to, no_text = self.format.value().removeprefix("."), self.no_text.isChecked()
        return partial(
            feedback.run, self._inputs, feedback.FeedbackOptions(output=folder, to=to, no_text=no_text)
        )


class ReworkDialog(_HandoutDialog):
    folder_name = "rework"

    def __init__(self, controller: ProjectController, names: Sequence[str]) -> None:
        formats = [("Each annotator's own", None), *((title, name) for name, title in gold_formats().items())]
        super().__init__(controller, "Rework packages", names, Choice("Format", formats, letters=22))
        self.notes = QCheckBox(NOTES_BOX)
        self.notes.toggled.connect(self._prepare)
        self.arrange(
            "A folder for each annotator: the documents that a rule or a flag touches, with the settled "
            "spans filled in, and a page of notes like this one.",
            explained_box(self.notes, "Every annotator who read a flagged place will see your note on it."),
        )

    def previewer(self, name: str) -> Job[Preview]:
        page = LazyReport(partial(rework_page, self._inputs, name, self.notes.isChecked()), None)
        return partial(page.preview, (), Privacy(), ".html", theme.dark)

    def writer(self, folder: str) -> Job[Written]:
        options = rework.ReworkOptions(output=folder, to=self.format.value(), notes=self.notes.isChecked())
        return partial(rework.run, self._inputs, options)
