"""The dialogs that write a report for each annotator into a folder."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from nerdiag.core.atomic import free_path
from nerdiag.core.progress import Progress
from nerdiag.loading.output import writable_formats
from nerdiag.project.outcomes.feedback import FeedbackReference, feedback
from nerdiag.project.outcomes.rework import ReworkItem, rework, tasks_by_annotator
from nerdiag.project.state import AdjudicationState
from nerdiag.reports.content.feedback import feedback_report
from nerdiag.reports.content.rework import rework_notes
from nerdiag.reports.handouts import Written, write_feedback, write_rework
from nerdiag.reports.output import FORMATS, ExportOptions, prepared
from nerdiag.reports.privacy import Privacy
from nerdiag_ui.export.dialog import NOTES_BOX, explained_box, text_box
from nerdiag_ui.export.preview import ReportPreview, Sketch, sketch
from nerdiag_ui.export.provenance import cite
from nerdiag_ui.project.controller import ProjectController
from nerdiag_ui.shell.table_export import confirm
from nerdiag_ui.theme.colours import theme
from nerdiag_ui.widgets.dialog import ActionDialog, Wait
from nerdiag_ui.widgets.files import ask_folder
from nerdiag_ui.widgets.parts import Choice, column, label, panel, row


class _HandoutDialog(ActionDialog):
    """One report for each annotator, previewed one at a time, and written into a new folder."""

    folder_name = ""

    def __init__(
        self,
        controller: ProjectController,
        adjudication: AdjudicationState,
        title: str,
        names: Sequence[str],
        formats: Choice,
    ) -> None:
        super().__init__(controller.window, controller.context.tasks, title, "Save to a folder…")
        self._controller, self._adjudication, self.format = controller, adjudication, formats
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

    def drawer(self, name: str, dark: bool) -> Callable[[Progress], Sketch]:
        raise NotImplementedError

    def writer(self, folder: Path) -> tuple[list[str], Callable[..., Written]]:
        """The command, and what writes the files given `provenance` and `progress`."""
        raise NotImplementedError

    def _prepare(self) -> None:
        self.preview.show_sketch(Sketch(theme.dark))
        self.work_out("Drawing the preview", self.drawer(self.annotator.value(), theme.dark), self._on_drawn)

    def _on_drawn(self, made: Sketch) -> None:
        self.preview.show_sketch(made)
        self.action.setEnabled(True)

    def act(self) -> None:
        for parent in ask_folder(self, f"Choose where to make the folder of {self.folder_name}"):
            self._save(free_path(Path(parent), self.folder_name, ""))

    def _save(self, folder: Path) -> None:
        (command, write), session, tasks = (
            self.writer(folder),
            self._controller.session,
            self._controller.context.tasks,
        )

        def work(progress: Progress) -> Written:
            return write(provenance=cite(session, [*command, "-o", str(folder)]), progress=progress)

        def saved(written: Written) -> None:
            confirm(tasks, folder, written[1])
            self.accept()

        Wait(self, tasks, f"Writing {self.folder_name}", work, saved, self._on_error).open()


class FeedbackDialog(_HandoutDialog):
    folder_name = "feedback"

    def __init__(self, controller: ProjectController, adjudication: AdjudicationState) -> None:
        formats = [(FORMATS[suffix], suffix) for suffix in (".html", ".md", ".xlsx", ".json")]
        names = adjudication.corpus.names("annotator")
        super().__init__(
            controller, adjudication, "Feedback sheets", names, Choice("Format", formats, letters=22)
        )
        self._standard: FeedbackReference | None = None
        self.no_text = text_box()
        self.no_text.toggled.connect(self._prepare)
        self.arrange(
            "A sheet for each annotator: scores against gold, and their three most costly habits. "
            "It names no colleague.",
            explained_box(self.no_text, "Offsets, labels and figures only."),
        )

    def drawer(self, name: str, dark: bool) -> Callable[[Progress], Sketch]:
        suffix, corpus = self.format.value(), self._adjudication.corpus
        options = ExportOptions(privacy=Privacy(no_text=self.no_text.isChecked()))

        def draw(progress: Progress) -> Sketch:
            self._standard = self._standard or FeedbackReference.of(self._adjudication)
            return sketch(
                prepared(feedback_report(feedback(self._standard, name)).drawn_from(corpus), options),
                suffix,
                dark,
                progress,
            )

        return draw

    def writer(self, folder: Path) -> tuple[list[str], Callable[..., Written]]:
        suffix, no_text = self.format.value(), self.no_text.isChecked()
        write = partial(write_feedback, self._adjudication, folder, suffix=suffix, leave_out_text=no_text)
        return ["feedback", "--to", suffix[1:], *["--no-text"] * no_text], write


class ReworkDialog(_HandoutDialog):
    folder_name = "rework"

    def __init__(
        self,
        controller: ProjectController,
        adjudication: AdjudicationState,
        tasks: Mapping[str, Sequence[ReworkItem]],
    ) -> None:
        formats = [("Each annotator's own", None), *((each.title, each.name) for each in writable_formats())]
        super().__init__(
            controller, adjudication, "Rework packages", list(tasks), Choice("Format", formats, letters=22)
        )
        self._to_redo = {False: tasks}
        self.notes = QCheckBox(NOTES_BOX)
        self.notes.toggled.connect(self._prepare)
        self.arrange(
            "A folder for each annotator: the documents that a rule or a flag touches, with the settled "
            "spans filled in, and a page of notes like this one.",
            explained_box(self.notes, "Every annotator who read a flagged place will see your note on it."),
        )

    def drawer(self, name: str, dark: bool) -> Callable[[Progress], Sketch]:
        adjudication, notes = self._adjudication, self.notes.isChecked()

        def draw(progress: Progress) -> Sketch:
            if notes not in self._to_redo:
                self._to_redo[notes] = tasks_by_annotator(adjudication, progress, notes=notes)
            package = rework(adjudication, name, self._to_redo[notes][name])
            return sketch(rework_notes(adjudication, package), ".html", dark, progress)

        return draw

    def writer(self, folder: Path) -> tuple[list[str], Callable[..., Written]]:
        to, notes = self.format.value(), self.notes.isChecked()
        write = partial(write_rework, self._adjudication, folder, to=to, notes=notes)
        return ["rework", *(["--to", to] if to else []), *["--notes"] * notes], write
