"""Exporting gold. What is open, what only one annotator read and what the format loses are said first."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

from PySide6.QtWidgets import QApplication, QCheckBox

from nerdiag.api import adjudication as jobs
from nerdiag.api.convert import SOURCE
from nerdiag.api.merge import MergeOptions
from nerdiag.core.atomic import free_path
from nerdiag.core.wording import count, listing
from nerdiag.corpus.repeats import spans_in_words
from nerdiag.corpus.tag_options import OutputScheme
from nerdiag.project.outcomes.gold import OPEN_SITES, ExportStatus, export_status
from nerdiag.project.state import AdjudicationState
from nerdiag.reports.content.gold_quality import methods, summary
from nerdiag_ui.project.controller import ProjectController
from nerdiag_ui.shell.settings import settings
from nerdiag_ui.widgets.dialog import ActionDialog
from nerdiag_ui.widgets.files import ask_folder, ask_target
from nerdiag_ui.widgets.flags import in_window_words
from nerdiag_ui.widgets.parts import Choice, button, clear, column, label, panel, row, scrolling, selectable
from nerdiag_ui.widgets.saving import confirm

_TAGGED_FORMATS = ("conll", "huggingface")
_PLACES_SHOWN = 30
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
_VALUE_ORIGINS = {
    **_ORIGINS,
    "majority": "by majority",
    "tie": "left unset by a tie",
    "open": "open and left unset",
}


def export_gold(controller: ProjectController) -> None:
    controller.with_adjudication(lambda adjudication: GoldDialog(controller, adjudication).open())


class GoldDialog(ActionDialog):
    def __init__(self, controller: ProjectController, adjudication: AdjudicationState) -> None:
        super().__init__(controller.window, controller.worker, "Export gold", "Export…")
        self._controller, self._adjudication, self._status = (
            controller,
            adjudication,
            export_status(adjudication),
        )
        self._preview: jobs.GoldPreview | None = None
        formats = [(title, name) for name, title in jobs.gold_formats().items()]
        read = {origin.format for origin in adjudication.corpus.origins} - {"project"}
        self.format = Choice("Format", [("A copy of your files", SOURCE)] * bool(read) + formats, letters=22)
        self.format.set_value(settings().value("gold format", ""))
        # Failing the files themselves, gold most often goes back to the tool that they came from.
        self._fallback = min(read) if len(read) == 1 and read <= jobs.gold_formats().keys() else "jsonl"
        self._refusal = ""
        self.scheme = Choice("Tags", [(name.upper(), name) for name in get_args(OutputScheme)], letters=6)
        self.scheme.set_value(MergeOptions().output_scheme)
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
        finished, documents = len(adjudication.ledger.finished), len(adjudication.corpus.documents)
        self.only_finished = QCheckBox(f"Only the &finished documents ({finished:,} of {documents:,})")
        self.trace = QCheckBox("Also write where each span and value comes from, as NAME-&trace.csv")
        self.changes = QCheckBox("Also write the list of changes, as NAME-&changes.csv")
        self.summary = column(gap=5)
        self._lay_out()
        for choice in (self.format, self.scheme, self.mid_token, self.open_sites):
            choice.activated.connect(self._prepare)
        for box in (self.single, self.only_finished, self.flat, self.comments):
            box.toggled.connect(self._prepare)
        self._prepare()

    def _lay_out(self) -> None:
        state = self._status
        self._stop = label("", "strong")
        self._open = panel(column(self._stop, self.open_sites, gap=6, margin=10), "caution")
        formats = row(
            label("Format"), self.format, self.scheme, self.mid_token, self.flat, self.comments, None
        )
        box = panel(column(scrolling(column(self.summary, None, gap=0)), margin=12), "card")
        self.lay_out(
            self._open,
            formats,
            self.only_finished,
            self.single,
            (box, 1),
            self.trace,
            self.changes,
            size=(840, 620),
        )
        self.only_finished.setVisible(bool(self._adjudication.ledger.finished))
        alone = len(self._adjudication.inputs.sites.corpus.names()) < 2
        self.single.setVisible(bool(state.single_spans or state.single_documents) and not alone)
        self.changes.setChecked(alone)

    def _prepare(self) -> None:
        name, policy = self.format.value(), self.open_sites.value()
        for part in (self.scheme, self.mid_token, self.flat):
            part.setVisible(name in _TAGGED_FORMATS)
        self.comments.setVisible(name == "conll")
        clear(self.summary)
        self._status = state = export_status(self._adjudication, finished=self.only_finished.isChecked())
        self._stop.setText(f"{count(state.open, 'site')} of {state.sites:,} still open{_subjects(state)}")
        self._open.setVisible(bool(state.open))
        if self._status.open and policy == "stop":
            self._say("Settle the open sites first, or choose above what happens to them.")
            self._say_attributes()
            self.withhold()
            return
        self._options = MergeOptions(
            to=name,
            open_sites=policy,
            no_single=not self.single.isChecked(),
            finished=self.only_finished.isChecked(),
        )
        if name in _TAGGED_FORMATS:
            self._options = replace(
                self._options,
                output_scheme=self.scheme.value(),
                mid_token=self.mid_token.value(),
                flat=self.flat.isChecked(),
                comments=self.comments.isChecked(),
            )
        self.work_out(
            "Deriving gold",
            partial(jobs.preview_gold, self._controller.session.inputs, self._options),
            self._show,
        )

    def _show(self, gold: jobs.GoldPreview) -> None:
        if gold.refusal:
            self._refusal = gold.refusal
            self.format.set_value(self._fallback)
            self._prepare()
            return
        if self._refusal and self._options.to != SOURCE:
            self._say(f"A copy of your files is not possible. {self._refusal}", "warning")
            self.summary.addSpacing(8)
        self._preview, origins, losses = gold, gold.origins, gold.losses
        titles = _ORIGINS | ({"model": "by vote or model"} if self.open_sites.value() == "vote" else {})
        parts = [f"{origins[origin]:,} {words}" for origin, words in titles.items() if origin in origins]
        size = f"{spans_in_words(sum(origins.values()), gold.repeats)} in {count(gold.documents, 'document')}"
        self._say(f"{size}{': ' * bool(parts)}{listing(parts)}.", "strong")
        if gold.written_back:
            self._say(" ".join(["In the copy, only the changed annotations differ.", *gold.written_back]))
        for sentence in summary(gold.account.estimates) if gold.account else ():
            self._say(sentence)
        if values := gold.value_origins:
            parts = [
                f"{values[origin]:,} {words}" for origin, words in _VALUE_ORIGINS.items() if origin in values
            ]
            self._say(f"Values of attributes and document labels: {listing(parts, len(parts))}.")
        self._say_attributes()
        for notice in gold.notices:
            self._say(notice.message, "muted" if notice.level == "info" else "warning")
        if losses or not gold.written_back:
            lacking = "What cannot be put back" if gold.written_back else "What this format cannot hold"
            self.summary.addSpacing(8)
            self._say(lacking if losses else "This format loses nothing.", "strong")
        shown = losses[:_PLACES_SHOWN] if gold.written_back else losses
        for loss in shown:
            self._say(
                str(loss) if gold.written_back else loss.message,
                "muted" if loss.level == "info" else "warning",
            )
        if more := len(losses) - len(shown):
            self._say(f"And {more:,} more.", "warning")
        if gold.account:
            self._say_methods(methods(gold.account))
        self.action.setEnabled(bool(gold.documents))

    def _say_methods(self, paragraph: str) -> None:
        copy = button("Copy", lambda: QApplication.clipboard().setText(paragraph), "link")
        self.summary.addSpacing(8)
        self.summary.addWidget(panel(row(label("Methods paragraph", "strong"), copy, None)))
        self._say(paragraph, "muted")

    def _say_attributes(self) -> None:
        for sentence in self._status.attributes_in_words:
            self._say(sentence)

    def _say(self, sentence: str, look: str = "") -> None:
        self.summary.addWidget(selectable(label(in_window_words(sentence), look, wrap=True)))

    def act(self) -> None:
        assert self._preview is not None
        if target := self._ask_where(self._preview.suffix):
            if not self._refusal:
                settings().setValue("gold format", self.format.value())
            controller, tables = self._controller, (self.trace.isChecked(), self.changes.isChecked())
            self.accept()
            write = partial(jobs.write_gold, controller.session.inputs, self._options, target, *tables)
            controller.wait_for("Writing gold", write, partial(confirm, controller.context.worker, target))

    def _ask_where(self, suffix: str | None) -> Path | None:
        if suffix is not None:
            return ask_target(self, "Export gold", f"gold{suffix}", {suffix: self.format.currentText()})
        for folder in ask_folder(self, "Choose where to make the folder of gold files"):
            return free_path(Path(folder), "gold", "")
        return None


def _subjects(state: ExportStatus) -> str:
    """What the open sites are about, unless that is spans alone."""
    links, values = state.open_links, len(state.open_values)
    numbers = {"spans": state.open - links - values, "links or boxes": links, "attribute values": values}
    parts = [f"{number:,} about {what}" for what, number in numbers.items() if number or what == "spans"]
    return f": {listing(parts)}" if links or values else ""
