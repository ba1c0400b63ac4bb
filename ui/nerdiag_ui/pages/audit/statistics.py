"""Sizes, labels, lengths, nesting and label consistency of each layer."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from nerdiag.api.views.audit import AuditView
from nerdiag.core.wording import count, quote, score
from nerdiag.corpus.stand_ins import NO_TEXT
from nerdiag.reports.content import audit_parts as content
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.chart import ChartView
from nerdiag_ui.widgets.parts import card, column, label, row, scrolling
from nerdiag_ui.widgets.table import TableWidget

if TYPE_CHECKING:
    from nerdiag.analyses.audit.result import Audit


class StatisticsTab(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        worker = context.worker
        self._audit: Audit | None = None
        self.layers = TableWidget(worker, "Layers", tools=False, fit_rows=6)
        self.layers.current_changed.connect(self._show_layer)
        self.sentence, self.consistency = label("", "strong", wrap=True), label("", "muted", wrap=True)
        self.label_chart, self.length_chart, self.nesting = (
            ChartView(worker, clickable=False) for _ in range(3)
        )
        self.labels = TableWidget(worker, "Labels", tools=False, fit_rows=12)
        self.lengths = TableWidget(worker, "Lengths", tools=False, fit_rows=8)
        self.strings = TableWidget(worker, "Strings with several labels", links=True, fit_rows=10)
        self.strings.activated.connect(lambda at: self._show_string(context, at))
        self.split_sizes = TableWidget(worker, "Size by split", tools=False, fit_rows=6)
        self.split_labels = TableWidget(worker, "Labels by split", tools=False, fit_rows=12)
        self._splits_card = card("Splits", self.split_sizes, self.split_labels)
        self._nesting_card = card(
            "Which label nests in which", self.nesting, note="Arrows lead from the inner label to the outer."
        )
        body = column(
            self._splits_card,
            card("Layers", self.layers, note="Select a layer to see its figures below."),
            self.sentence,
            row(
                (card("Spans by label", self.label_chart, None), 1),
                (card("Spans by length", self.length_chart, None), 1),
                gap=12,
            ),
            card("Label consistency", self.consistency, self.strings),
            card("Structure by label", self.labels),
            self._nesting_card,
            card("What a span model would cover", self.lengths),
            None,
        )
        self.setLayout(column(scrolling(body)))
        self.setContentsMargins(0, 12, 0, 0)

    def present(self, view: AuditView) -> None:
        self._audit = audit = view.analysis
        self.labels.set_labels(audit.corpus.labels)
        self.layers.set_frame(
            audit.summary,
            [
                *content.SUMMARY_COLUMNS,
                *(
                    c
                    for c in content.SHAPE_COLUMNS
                    if c.key in ("nested", "crossing", "stacked", "discontinuous")
                ),
            ],
        )
        tables = content.split_tables(audit)
        self._splits_card.setVisible(bool(tables))
        self.split_labels.set_labels(audit.corpus.labels)
        for widget, table in zip((self.split_sizes, self.split_labels), tables, strict=False):
            widget.set_frame(table.frame, table.columns)
        names = list(audit.splits)
        position = names.index(audit.main.name) if audit.main.name in names else 0
        self.layers.select_row(position)

    def _show_string(self, context: Context, position: int) -> None:
        """Go to a string's likely slips or, if it has none, to its other rare labels."""
        string, findings = (
            self.strings.model.frame["text"].iloc[position],
            self._audit and self._audit.findings,
        )
        likely = (at for one in findings or () if one.check.name == "several-labels" for at in one.locations)
        slipped = any(at.note.startswith(quote(string)) for at in likely)
        context.go("audit", check="several-labels" if slipped else "ambiguous-strings", search=string)

    def _show_layer(self, position: int) -> None:
        if self._audit is None or position < 0:
            return
        (name, statistics), labels = list(self._audit.splits.items())[position], self._audit.corpus.labels
        self.sentence.setText(f"{name}: {content.structure_sentence(statistics)}")
        self.consistency.setText(
            f"Consistency {NO_TEXT}."
            if statistics.distinct_strings is None
            else f"Consistency is {score(statistics.label_consistency)}: {len(statistics.inconsistent):,} of "
            f"{count(statistics.distinct_strings, 'distinct string')} have more than one label."
        )
        self.strings.view.empty_text = (
            "" if statistics.distinct_strings is None else "Every string has one label."
        )
        self.lengths.view.empty_text = f"This {NO_TEXT}." if statistics.tokens is None else ""
        self.label_chart.set_chart(content.label_chart(statistics, labels))
        self.length_chart.set_chart(content.length_chart(statistics))
        self.labels.set_frame(statistics.labels, content.LABEL_COLUMNS)
        self.lengths.set_frame(statistics.lengths, content.LENGTH_COLUMNS)
        self.strings.set_frame(statistics.inconsistent, content.STRING_COLUMNS)
        self._nesting_card.setVisible(bool(len(statistics.nesting)))
        if len(statistics.nesting):
            self.nesting.set_chart(content.nesting_graph(statistics, labels))
