"""What a chosen subword tokenizer does to the words and labels."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from nerdiag.api import subwords
from nerdiag.api.views.audit import AuditView
from nerdiag.reports.content.subwords import PIECE_COLUMNS
from nerdiag_ui.pages.audit.locations import Locations
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.files import ask_files
from nerdiag_ui.widgets.parts import button, column, label, panel, row, split
from nerdiag_ui.widgets.table import TableWidget
from nerdiag_ui.worker.client import Latest

if TYPE_CHECKING:
    from nerdiag.analyses.audit.subwords import Subwords


_ADVICE = (
    "See the pieces and labels that a transformer would get. A model's name is downloaded from the "
    "Hugging Face hub; your text is not sent."
)


class SubwordsTab(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._job = context, Latest(context.worker)
        self._audit: AuditView
        self.result: Subwords | None = None
        self.name = QLineEdit(placeholderText="A tokenizer.json, or a name such as bert-base-cased")
        self.name.setAccessibleName("Tokenizer")
        self.name.returnPressed.connect(self._run)
        self.length, self.sentence = QSpinBox(minimum=8, maximum=100_000, value=512), QSpinBox(minimum=1)
        self.length.setAccessibleName("Longest input, in pieces")
        self.sentence.setAccessibleName("Sentence")
        self.sentence.valueChanged.connect(self._show_sentence)
        self.summary = label(_ADVICE, "muted", wrap=True)
        self.pieces, self.broken = (
            TableWidget(context.worker, "Pieces", tools=False),
            Locations(context.worker, "Broken entities"),
        )
        self.broken.table.view.empty_text = "No entity is broken."
        left = panel(column(row(label("Sentence"), self.sentence, None), (self.pieces, 1)))
        self._outcome = split("audit/subwords", (left, 3), (self.broken, 2))
        controls = row(
            (self.name, 1),
            button("Choose a file…", self._choose),
            label("Longest input"),
            self.length,
            button("Cut into pieces", self._run, "primary"),
        )
        self.setLayout(column(controls, self.summary, (self._outcome, 100), None))
        self.setContentsMargins(0, 12, 0, 0)

    def present(self, audit: AuditView) -> None:
        self._audit, self.result = audit, None
        self._job.drop()
        self._outcome.hide()
        self.summary.setText(_ADVICE)
        self.sentence.setMaximum(max(len(audit.main.corpus.sentences), 1))

    def _choose(self) -> None:
        if paths := ask_files(self, "Choose a tokenizer", "Tokenizer (*.json)"):
            self.name.setText(paths[0])
            self._run()

    def _run(self) -> None:
        if not (name := self.name.text().strip()):
            return self.name.setFocus()
        options = subwords.SubwordsOptions(
            adjudicated=self._audit.adjudicated, tokenizer=name, max_length=self.length.value()
        )
        self._job.run(
            "Loading the tokenizer", partial(subwords.run, self._context.session.inputs, options), self._show
        )

    def _show(self, found: subwords.SubwordsResult) -> None:
        self.result = result = found.analysis
        self.summary.setText(result.conclusion)
        self.broken.show_locations(result.data.corpus, result.truncated + result.split)
        self._show_sentence()
        self._outcome.show()

    def _show_sentence(self) -> None:
        if self.result and len(self.result.data.corpus.sentences):
            self.pieces.set_frame(self.result.table(self.sentence.value() - 1), PIECE_COLUMNS)
