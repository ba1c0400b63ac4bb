"""Feedback sheets, the guideline addendum, rework packages and the decision log."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from nerdiag.adjudication.outcomes.feedback import Standard, feedback
from nerdiag.adjudication.outcomes.rework import rework
from nerdiag.adjudication.workbench import Workbench
from nerdiag.base.progress import Progress, tracked
from nerdiag.loading.saving import writable_formats
from nerdiag.reports.content.decision_log import decision_log
from nerdiag.reports.content.feedback import feedback_report
from nerdiag.reports.content.guideline import guideline_report
from nerdiag.reports.content.rework import rework_notes
from nerdiag.reports.handouts import Written, write_feedback, write_rework
from nerdiag.reports.model import Report
from nerdiag.reports.privacy.aliases import Aliases
from nerdiag.reports.writing import FORMATS, ExportOptions, prepared
from nerdiag_ui.export.citing import cite
from nerdiag_ui.export.dialog import explained_box, text_box
from nerdiag_ui.export.preview import Preview, Sketch, sketch
from nerdiag_ui.pages.analyses import disputes
from nerdiag_ui.pages.page import Export
from nerdiag_ui.project.desk import Desk, free_path
from nerdiag_ui.project.dialog import Sheet, Wait
from nerdiag_ui.shell.exporting import confirm, export_page
from nerdiag_ui.theme.colours import theme
from nerdiag_ui.widgets.files import ask_folder
from nerdiag_ui.widgets.parts import Choice, button, column, label, panel, row

_NO_PROJECT = "Nothing has been decided yet. "


def export_feedback(desk: Desk) -> None:
    def ask(bench: Workbench) -> None:
        if not bench.corpus.names("annotator"):
            _lack(desk, "Feedback needs an annotator", "The open files hold only gold or models.", None)
        elif bench.ledger.decisions or bench.corpus.names("gold"):
            FeedbackDialog(desk, bench).open()
        else:
            text = "Each annotator is scored against gold. Settle some sites, or give a layer the gold role."
            _lack(desk, "Feedback needs gold", text)

    desk.with_bench(ask)


def export_guideline(desk: Desk) -> None:
    results, project = desk.session.results, desk.session.project
    if project is None or results is None:
        text = "The addendum lists your rules, with examples. Answer a question on Adjudicate to make one."
        return _lack(desk, "The addendum needs a project", _NO_PROJECT + text)

    def build(progress: Progress) -> Report:
        return guideline_report(project.bench, results.get(disputes, progress))

    export_page(desk.window, desk.context, Export("Guideline addendum", build, command=["guideline"]))


def export_rework(desk: Desk) -> None:
    text = "A package holds the documents that a rule or a flag touches. Make either on Adjudicate."
    if desk.session.project is None:
        return _lack(desk, "Rework needs a project", _NO_PROJECT + text)
    bench = desk.project.bench

    def who(progress: Progress) -> list[str]:
        names = tracked(bench.corpus.names("annotator"), progress, "Finding what to redo")
        return [name for name in names if rework(bench, name).tasks]

    def ask(names: list[str]) -> None:
        if names:
            ReworkDialog(desk, bench, names).open()
        else:
            _lack(desk, "Nobody has anything to redo", text)

    desk.wait_for("Finding what to redo", who, ask)


def export_log(desk: Desk) -> None:
    if (project := desk.session.project) is None:
        text = "The log starts with your first decision on Adjudicate."
        return _lack(desk, "The log needs a project", _NO_PROJECT + text)

    def offer(aliases: Aliases | None) -> Export:
        return Export("Decision log", lambda _: decision_log(project, aliases), command=["log"], again=offer)

    export_page(desk.window, desk.context, offer(None))


def _lack(desk: Desk, title: str, text: str, page: str | None = "adjudicate") -> None:
    sheet = Sheet(desk.window, desk.context.tasks, title)

    def go(page: str) -> None:
        sheet.accept()
        desk.context.go(page)

    remedy = (button(f"Go to {page.capitalize()}", partial(go, page), "primary"),) if page else ()
    sheet.lay_out(label(text, wrap=True), None, size=(460, 180), extra=remedy)
    sheet.open()


class _HandoutDialog(Sheet):
    """One report for each annotator, previewed one at a time, and written into a new folder."""

    folder_name = ""

    def __init__(
        self, desk: Desk, bench: Workbench, title: str, names: Sequence[str], formats: Choice
    ) -> None:
        super().__init__(desk.window, desk.context.tasks, title, "Save to a folder…")
        self._desk, self._bench, self.format = desk, bench, formats
        self.annotator = Choice("Preview for", [(name, name) for name in names], letters=22)
        self.preview = Preview()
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
        (command, write), session, tasks = self.writer(folder), self._desk.session, self._desk.context.tasks

        def work(progress: Progress) -> Written:
            return write(provenance=cite(session, [*command, "-o", str(folder)]), progress=progress)

        def saved(written: Written) -> None:
            confirm(tasks, folder, written[1])
            self.accept()

        Wait(self, tasks, f"Writing {self.folder_name}", work, saved, self._on_error).open()


class FeedbackDialog(_HandoutDialog):
    folder_name = "feedback"

    def __init__(self, desk: Desk, bench: Workbench) -> None:
        formats = [(FORMATS[suffix], suffix) for suffix in (".html", ".md", ".xlsx", ".json")]
        names = bench.corpus.names("annotator")
        super().__init__(desk, bench, "Feedback sheets", names, Choice("Format", formats, letters=22))
        self._standard: Standard | None = None
        self.no_text = text_box()
        self.no_text.toggled.connect(self._prepare)
        self.arrange(
            "A sheet for each annotator: scores against gold, and their three most costly habits. "
            "It names no colleague.",
            explained_box(self.no_text, "Offsets, labels and figures only."),
        )

    def drawer(self, name: str, dark: bool) -> Callable[[Progress], Sketch]:
        suffix, documents = self.format.value(), [document.id for document in self._bench.corpus.documents]
        options = ExportOptions(leave_out_text=self.no_text.isChecked(), documents=documents)

        def draw(progress: Progress) -> Sketch:
            self._standard = self._standard or Standard.of(self._bench)
            return sketch(
                prepared(feedback_report(feedback(self._standard, name)), options), suffix, dark, progress
            )

        return draw

    def writer(self, folder: Path) -> tuple[list[str], Callable[..., Written]]:
        suffix, no_text = self.format.value(), self.no_text.isChecked()
        write = partial(write_feedback, self._bench, folder, suffix=suffix, leave_out_text=no_text)
        return ["feedback", "--to", suffix[1:], *["--no-text"] * no_text], write


class ReworkDialog(_HandoutDialog):
    folder_name = "rework"

    def __init__(self, desk: Desk, bench: Workbench, names: Sequence[str]) -> None:
        formats = [("Each annotator's own", None), *((each.title, each.name) for each in writable_formats())]
        super().__init__(desk, bench, "Rework packages", names, Choice("Format", formats, letters=22))
        self.arrange(
            "A folder for each annotator: the documents that a rule or a flag touches, with the settled "
            "spans filled in, and a page of notes like this one."
        )

    def drawer(self, name: str, dark: bool) -> Callable[[Progress], Sketch]:
        bench = self._bench
        return lambda progress: sketch(rework_notes(bench, rework(bench, name)), ".html", dark, progress)

    def writer(self, folder: Path) -> tuple[list[str], Callable[..., Written]]:
        to = self.format.value()
        return ["rework", *(["--to", to] if to else [])], partial(write_rework, self._bench, folder, to=to)
