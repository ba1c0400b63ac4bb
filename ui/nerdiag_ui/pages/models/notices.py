"""What was assumed, repaired or left out in reading and scoring."""

from __future__ import annotations

from typing import TYPE_CHECKING

from nerdiag_ui.pages.models.tab import ModelTab
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.notices import NoticeTable

if TYPE_CHECKING:
    from nerdiag.analyses.evaluation.spans.result import Evaluation


class NoticesTab(ModelTab):
    title = "Notices"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.table = NoticeTable(context.worker)
        self.arrange((self.table, 1), scroll=False)

    def show_result(self, result: Evaluation) -> None:
        self.table.set_notices(self.models.analysis.notices)
