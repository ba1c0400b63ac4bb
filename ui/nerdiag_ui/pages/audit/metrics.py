"""The nine dataset metrics, and how the eight attributes are distributed in each split."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from nerdiag.api.views.audit import AuditView
from nerdiag.reports.content.audit_parts import attribute_charts, metrics_table
from nerdiag.reports.model import Column
from nerdiag_ui.pages.audit.review import kept_verdicts
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.chart import ChartView
from nerdiag_ui.widgets.parts import GAP, button, card, clear, column, label, scrolling
from nerdiag_ui.widgets.table import TableWidget


class MetricsTab(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._worker, self._session = context.worker, context.session
        self.table = TableWidget(
            context.worker, "Dataset metrics", stretch="definition", tools=False, fit_rows=9
        )
        self._note = label("", "caption", wrap=True)
        self._charts = QGridLayout()
        self._charts.setSpacing(GAP)
        review = partial(context.go, "audit", tab="Accuracy")
        metrics = card(
            "Dataset metrics", self._note, self.table, corner=button("Review a sample", review, "link")
        )
        self.setLayout(column(scrolling(column(metrics, self._charts, None))))
        self.setContentsMargins(0, 12, 0, 0)

    def present(self, result: AuditView) -> None:
        audit = result.analysis.with_verdicts(kept_verdicts(self._session, result))
        table = metrics_table(audit)
        self._note.setText(f"Measured on {audit.main.name}. {table.note}")
        self.table.set_frame(table.frame, [*table.columns, Column("definition", "Definition")])
        clear(self._charts)
        for number, chart in enumerate(attribute_charts(audit)):
            view = ChartView(self._worker, clickable=False)
            view.set_chart(chart)
            name, _, meaning = chart.title.partition(": ")
            self._charts.addWidget(card(name, view, None, note=meaning), *divmod(number, 2))
