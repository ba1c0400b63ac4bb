"""Making a leak-free split, and saving it."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QSpinBox, QWidget

from nerdiag.analyses.audit.result import Audit
from nerdiag.analyses.audit.split import Split, propose_split, save_split
from nerdiag.core.notices import Notice
from nerdiag.formats.registry import all_formats
from nerdiag.reports.content.split import split_table
from nerdiag_ui.shell.context import Context
from nerdiag_ui.shell.tasks import Latest
from nerdiag_ui.widgets.files import ask_folder
from nerdiag_ui.widgets.parts import Choice, button, column, label, row
from nerdiag_ui.widgets.table import TableWidget

_BASES = [
    ("Whole documents", "document"),
    ("Whole sources", "source"),
    ("Time: the latest are test", "time"),
    ("Test entities unseen in train", "entity"),
]


class SplitTab(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._job = context, Latest(context.tasks)
        self._audit: Audit | None = None
        self.split: Split | None = None
        self.by, self.field = Choice("Split by", _BASES, letters=24), Choice("Metadata field")
        self.by.activated.connect(self._offer_fields)
        self.dev, self.test = (QSpinBox(minimum=0, maximum=45, value=10, suffix="%") for _ in range(2))
        self.dev.setAccessibleName("Share of dev")
        self.test.setAccessibleName("Share of test")
        self.notes, self.table = (
            label("", "muted", wrap=True),
            TableWidget(context.tasks, "Split", tools=False, fit_rows=3),
        )
        self.table.view.empty_text = "No split yet."
        self.format = Choice("Format of the split", letters=18)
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

    def present(self, audit: Audit) -> None:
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
        if self._audit is not None:
            dev, test = self.dev.value(), self.test.value()
            work = partial(
                propose_split,
                self._audit.main,
                by=self.by.value(),
                shares=(100 - dev - test, dev, test),
                field=self.field.value(),
            )
            self._job.run("Splitting", lambda progress: work(), self._show, self._context.fail)

    def _show(self, split: Split | None) -> None:
        self.split = split
        for widget in (self.table, self.format, self.save):
            widget.setVisible(split is not None)
        self.notes.setText(" ".join(split.notes) if split else "")
        if split is not None:
            table = split_table(split)
            self.table.set_frame(table.frame, table.columns)
            if not self.format.count():
                self.format.set_options((known.title, known.name) for known in all_formats() if known.write)

    def _save(self) -> None:
        split, name = self.split, self.format.value()
        if split and (folder := "".join(ask_folder(self, "Save train, dev and test into"))):
            self._context.tasks.run(
                "Saving", lambda progress: save_split(split, Path(folder), name), partial(self._saved, folder)
            )

    def _saved(self, folder: str, losses: list[Notice]) -> None:
        self._context.announce(f"Saved the split into {folder}")
        self.notes.setText(
            " ".join(
                [*(self.split.notes if self.split else ()), *dict.fromkeys(loss.message for loss in losses)]
            )
        )
