"""What the tabs of the Agreement page have in common."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import pandas as pd
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from nerdiag.api.views.agreement import AgreementView
from nerdiag.reports import model as reports
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.parts import Item, column, label, scrolling, selectable
from nerdiag_ui.widgets.table import TableWidget


class Tab(QWidget):
    """It opens with its `conclusion`."""

    title: ClassVar[str]
    shown: AgreementView
    replaced = Signal(object)
    """A fuller result, which the page should show."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.conclusion = selectable(label(wrap=True))

    def fill(self, shown: AgreementView) -> None:
        raise NotImplementedError

    def arrange(self, *items: Item) -> None:
        body = column(self.conclusion, *items)
        body.setContentsMargins(0, 12, 0, 0)
        self.setLayout(column(scrolling(body)))

    def linked_table(
        self, title: str, sites: Callable[[pd.Series], Mapping[str, Any]], **options: Any
    ) -> TableWidget:
        """A table whose rows lead to their disagreements. `sites` gives the filter for a row."""
        table = TableWidget(self.context.worker, title, links=True, **options)
        table.activated.connect(
            lambda row: self.context.go("disagreements", **sites(table.model.frame.iloc[row]))
        )
        return table


def show_table(table: TableWidget, report: reports.Report) -> None:
    """Fill a table from the report's table of the same title, or hide it if there is none."""
    found = next((block for block in report.blocks(reports.Table) if block.title == table.title), None)
    table.setHidden(found is None)
    if found:
        table.set_labels(report.labels)
        table.set_frame(found.frame, found.columns)
