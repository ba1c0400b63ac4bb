"""Making a leak-free split, and saving it."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QSpinBox, QWidget

from nerdiag.api import split
from nerdiag.api.adjudication import gold_formats
from nerdiag.api.views.audit import AuditView
from nerdiag.reports.content.split import split_table
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.files import ask_folder
from nerdiag_ui.widgets.parts import Choice, button, column, label, row
from nerdiag_ui.widgets.table import TableWidget
from nerdiag_ui.worker.client import Latest

_BASES = [
    ("Whole documents", "document"),
    ("Whole sources", "source"),
    ("Time: the latest are test", "time"),
    ("Test entities unseen in train", "entity"),
]


class SplitTab(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._job = context, Latest(context.worker)
        self._audit: AuditView
        self._options = split.SplitOptions()
        self.split: split.SplitResult | None = None
        self.by, self.field = Choice("Split by", _BASES, letters=24), Choice("Metadata field")
        self.by.activated.connect(self._offer_fields)
        self.dev, self.test = (QSpinBox(minimum=0, maximum=45, value=10, suffix="%") for _ in range(2))
        self.dev.setAccessibleName("Share of dev")
        self.test.setAccessibleName("Share of test")
        self.notes, self.table = (
            label("", "muted", wrap=True),
            TableWidget(context.worker, "Split", tools=False, fit_rows=3),
        )
        self.table.view.empty_text = "No split yet."
        self.format = Choice(
            "Format of the split", [(title, name) for name, title in gold_formats().items()], letters=18
        )
        self.save = button("Save into a folder…", self._save)
        advice = (
            "Documents that repeat or nearly repeat each other's sentences stay together, and each label "
            "is spread in the same shares."
        )
        choices = row(
            self.by,
            self.field,
            label("Dev"),
            self.dev,
            label("Test"),
            self.test,
            button("Make the split", self._make, "primary"),
            None,
        )
        self.setLayout(
            column(
                label(advice, "muted", wrap=True),
                choices,
                self.table,
                self.notes,
                row(self.format, self.save, None),
                None,
            )
        )
        self.setContentsMargins(0, 12, 0, 0)

    def present(self, audit: AuditView) -> None:
        self._audit = audit
        self._job.drop()
        self.field.set_options(
            (str(key), key) for key in next((d.meta for d in audit.main.corpus.documents), {})
        )
        self._offer_fields()
        self._show(None)

    def _offer_fields(self) -> None:
        self.field.setVisible(self.by.value() in ("source", "time") and self.field.count() > 0)
        self.field.set_value("source" if self.by.value() == "source" else "date")

    def _make(self) -> None:
        dev, test = self.dev.value(), self.test.value()
        self._options = split.SplitOptions(
            adjudicated=self._audit.adjudicated,
            by=self.by.value(),
            shares=(100 - dev - test, dev, test),
            field=self.field.value(),
        )
        self._show(None)
        self._job.run(
            "Splitting", partial(split.run, self._context.session.inputs, self._options), self._show
        )

    def _show(self, result: split.SplitResult | None) -> None:
        self.split = result
        for widget in (self.table, self.format, self.save):
            widget.setVisible(result is not None)
        notes = [*result.notes, *(loss.message for loss in result.losses)] if result else []
        self.notes.setText(" ".join(dict.fromkeys(notes)))
        if result is not None:
            table = split_table(result.analysis)
            self.table.set_frame(table.frame, table.columns)

    def _save(self) -> None:
        if folder := "".join(ask_folder(self, "Save train, dev and test into")):
            options = replace(self._options, output=folder, to=self.format.value())
            self._job.run(
                "Saving",
                partial(split.run, self._context.session.inputs, options),
                partial(self._saved, folder),
            )

    def _saved(self, folder: str, result: split.SplitResult) -> None:
        self._context.announce(f"Saved the split into {folder}")
        self._show(result)
