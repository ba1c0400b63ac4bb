"""Exporting gold. What is open, what only one annotator read and what the format loses are said first."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from PySide6.QtWidgets import QCheckBox

from nerdiag.core.atomic import free_path
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, portion
from nerdiag.core.wording import count, listing
from nerdiag.corpus.tag_options import OutputScheme
from nerdiag.formats.contract import Output
from nerdiag.formats.options import WriteOptions
from nerdiag.loading.output import render, writable_formats, write_output
from nerdiag.project.outcomes.changes import list_changes
from nerdiag.project.outcomes.gold import OPEN_SITES, Gold, OpenSites, derive_gold, export_status
from nerdiag.project.state import AdjudicationState
from nerdiag.project.suggestions import training_decisions
from nerdiag.reports.content.gold_trace import trace_report
from nerdiag.reports.model import Column, Report, Section, Table
from nerdiag_ui.project.consensus import Model
from nerdiag_ui.project.controller import ProjectController
from nerdiag_ui.shell.settings import settings
from nerdiag_ui.shell.table_export import confirm
from nerdiag_ui.shell.writing import write_in_task
from nerdiag_ui.widgets.dialog import ActionDialog
from nerdiag_ui.widgets.files import ask_folder, ask_target
from nerdiag_ui.widgets.flags import in_window_words
from nerdiag_ui.widgets.parts import Choice, clear, column, label, panel, row, scrolling, selectable

_FORMATS = {candidate.name: candidate for candidate in writable_formats()}
_TAGGED_FORMATS = ("conll", "huggingface")
_MID_TOKEN = {
    "Split a token at an edge": "split",
    "Widen spans to tokens": "widen",
    "Drop spans inside tokens": "drop",
}
_ORIGINS = {
    "unanimous": "unanimous",
    "attributes-differ": "unanimous but for attributes",
    "single": "from one annotator",
    "decided": "decided",
    "rule": "by rule or in bulk",
    "model": "by model",
}


@dataclass(frozen=True)
class Prepared:
    gold: Gold
    output: Output


def export_gold(controller: ProjectController) -> None:
    controller.with_adjudication(lambda adjudication: GoldDialog(controller, adjudication).open())


class GoldDialog(ActionDialog):
    def __init__(self, controller: ProjectController, adjudication: AdjudicationState) -> None:
        super().__init__(controller.window, controller.context.tasks, "Export gold", "Export…")
        self._controller, self._adjudication, self._status = (
            controller,
            adjudication,
            export_status(adjudication),
        )
        self._prepared: Prepared | None = None
        self.format = Choice("Format", [(chosen.title, chosen) for chosen in _FORMATS.values()], letters=22)
        # Gold most often goes back to the tool that the annotations came from.
        read = {origin.format for origin in adjudication.corpus.origins}
        self.format.set_value(
            _FORMATS.get(str(settings().value("gold format", read.pop() if len(read) == 1 else "")))
        )
        self.scheme = Choice("Tags", [(name.upper(), name) for name in get_args(OutputScheme)], letters=6)
        self.scheme.set_value(WriteOptions().scheme)
        self.mid_token, self.flat = (
            Choice("Edges inside tokens", _MID_TOKEN.items(), letters=18),
            QCheckBox("Flat"),
        )
        self.comments = QCheckBox("Comments")
        self.comments.setToolTip("Keep the documents' ids in comment lines.")
        self.flat.setToolTip("One column of tags. Nested spans are left out.")
        policies = [
            ("Choose what happens to them…", "stop"),
            *((text, name) for name, text in OPEN_SITES.items()),
        ]
        self.open_sites = Choice("Open sites", policies, letters=42)
        state = self._status
        alone = f"{count(state.single_spans, 'span')}, {count(state.single_documents, 'whole document')}"
        self.single = QCheckBox(f"&Include text that only one annotator covers ({alone})")
        self.single.setChecked(True)
        self.trace = QCheckBox("Also write where each span comes from, as NAME-&trace.csv")
        self.changes = QCheckBox("Also write the list of changes, as NAME-&changes.csv")
        self.summary = column(gap=5)
        self._lay_out()
        for choice in (self.format, self.scheme, self.mid_token, self.open_sites):
            choice.activated.connect(self._prepare)
        for box in (self.single, self.flat, self.comments):
            box.toggled.connect(self._prepare)
        self._prepare()

    def _lay_out(self) -> None:
        state = self._status
        stop = label(f"{count(state.open, 'site')} of {state.sites:,} still open", "strong")
        open_sites = panel(row(stop, (self.open_sites, 1), gap=12, margin=10), "caution")
        formats = row(
            label("Format"), self.format, self.scheme, self.mid_token, self.flat, self.comments, None
        )
        box = panel(column(scrolling(column(self.summary, None, gap=0)), margin=12), "card")
        self.lay_out(open_sites, formats, self.single, (box, 1), self.trace, self.changes, size=(840, 540))
        open_sites.setVisible(bool(state.open))
        alone = len(self._adjudication.inputs.sites.corpus.names()) < 2
        self.single.setVisible(bool(state.single_spans or state.single_documents) and not alone)
        self.changes.setChecked(alone)

    def _prepare(self) -> None:
        name, policy = self.format.value().name, self.open_sites.value()
        for part in (self.scheme, self.mid_token, self.flat):
            part.setVisible(name in _TAGGED_FORMATS)
        self.comments.setVisible(name == "conll")
        clear(self.summary)
        if self._status.open and policy == "stop":
            self._say("Settle the open sites first, or choose above what happens to them.")
            self.withhold()
            return
        options = WriteOptions()
        if name in _TAGGED_FORMATS:
            options = WriteOptions(
                scheme=self.scheme.value(),
                mid_token=self.mid_token.value(),
                flat=self.flat.isChecked(),
                comments=self.comments.isChecked(),
            )
        work = partial(
            _prepare,
            self._adjudication,
            self._controller.model(self._adjudication),
            policy,
            self.single.isChecked(),
            name,
            options,
        )
        self.work_out("Deriving gold", work, self._show)

    def _show(self, prepared: Prepared) -> None:
        self._prepared, gold = prepared, prepared.gold
        origins = gold.trace["origin"].value_counts()
        titles = _ORIGINS | ({"model": "by vote or model"} if self.open_sites.value() == "vote" else {})
        parts = [f"{origins[origin]:,} {words}" for origin, words in titles.items() if origin in origins]
        size = f"{count(len(gold.corpus.spans), 'span')} in {count(len(gold.corpus.documents), 'document')}"
        self._say(f"{size}{': ' * bool(parts)}{listing(parts)}.", "strong")
        for notice in gold.notices:
            self._say(notice.message, "muted" if notice.level == "info" else "warning")
        losses = prepared.output.losses
        self.summary.addSpacing(8)
        self._say("What this format cannot hold" if losses else "This format loses nothing.", "strong")
        for loss in losses:
            self._say(loss.message, "muted" if loss.level == "info" else "warning")
        self.action.setEnabled(bool(gold.corpus.documents))

    def _say(self, sentence: str, look: str = "") -> None:
        self.summary.addWidget(selectable(label(in_window_words(sentence), look, wrap=True)))

    def act(self) -> None:
        prepared, controller = self._prepared, self._controller
        assert prepared is not None
        if not (target := self._ask_where(prepared.output)):
            return
        settings().setValue("gold format", self.format.value().name)
        tables: dict[str, Callable[[], Report]] = {}
        if self.trace.isChecked():
            tables["trace"] = partial(trace_report, prepared.gold)
        if self.changes.isChecked():
            tables["changes"] = partial(_changes_report, self._adjudication)
        self.accept()
        write = partial(_write, prepared, target, tables)
        controller.wait_for("Writing gold", write, partial(confirm, controller.context.tasks, target))

    def _ask_where(self, output: Output) -> Path | None:
        chosen = self.format.value()
        if "" in output.files:
            return ask_target(
                self, "Export gold", f"gold{chosen.suffixes[0]}", {chosen.suffixes[0]: chosen.title}
            )
        for folder in ask_folder(self, "Choose where to make the folder of gold files"):
            return free_path(Path(folder), "gold", "")
        return None


def _prepare(
    adjudication: AdjudicationState,
    model: Model,
    policy: OpenSites,
    single: bool,
    name: str,
    options: WriteOptions,
    progress: Progress,
) -> Prepared:
    suggested = None
    if policy == "consensus":
        settled = training_decisions(adjudication.inputs, adjudication.ledger.decisions)
        suggested = model.advise(settled, portion(progress, 0, 0.7)).spans
    gold = derive_gold(
        adjudication,
        open_sites=policy,
        single=single,
        suggested=suggested,
        with_origins=name == "jsonl",
        progress=portion(progress, 0.7, 0.9),
    )
    progress("Trying the format", 0.9)
    return Prepared(gold, render(gold.corpus, name, options))


def _changes_report(adjudication: AdjudicationState) -> Report:
    changes = list_changes(adjudication)
    table = Table("Changes", changes, [Column(key, key) for key in changes.columns], csv=True)
    return Report("Changes", [Section("changes", "Changes", [table])])


def _write(
    prepared: Prepared, target: Path, tables: dict[str, Callable[[], Report]], progress: Progress
) -> list[Notice]:
    beside: dict[Path, bytes | None] = {}
    with TemporaryDirectory() as folder:
        for name in ("trace", "changes"):
            path, draft = target.with_name(f"{target.stem}-{name}.csv"), Path(folder, f"{name}.csv")
            if name in tables:
                write_in_task(tables[name](), draft, progress=progress)
            beside[path] = draft.read_bytes() if name in tables else None
    return write_output(prepared.output, target, prepared.gold.corpus, beside)
