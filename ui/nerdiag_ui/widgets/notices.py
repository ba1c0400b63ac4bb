"""The notices from loading, with file and line."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from nerdiag.core.notices import LEVELS, Notice
from nerdiag.core.wording import count, listing
from nerdiag.reports.model import Column
from nerdiag_ui.widgets.flags import in_window_words
from nerdiag_ui.widgets.parts import Choice, label, selectable
from nerdiag_ui.widgets.table import TableWidget
from nerdiag_ui.worker.client import Worker

_NOUNS = {"error": "error", "warning": "warning", "info": "note"}
_COLUMNS = (
    Column(
        "level", "Level", holds="severity", explanation="Error: left out. Warning: repaired. Info: assumed."
    ),
    Column("message", "What happened"),
    Column("name", "File"),
    Column("line", "Line", "integer"),
)


def tally(notices: Sequence[Notice]) -> str:
    """`2 errors and 1 note`."""
    levels = Counter(notice.level for notice in notices)
    return listing([count(levels[level], _NOUNS[level]) for level in reversed(LEVELS) if levels[level]])


def short_path(path: str) -> str:
    """With its folder, which often names the annotator."""
    return "/".join(PurePath(path).parts[-2:])


class NoticeTable(TableWidget):
    """The gravest come first, and the chosen one is spelt out below."""

    def __init__(self, worker: Worker, *, fit_rows: int = 0) -> None:
        super().__init__(worker, "Notices", stretch="message", fit_rows=fit_rows)
        self._notices: list[Notice] = []
        self._whole = selectable(label("", "muted", wrap=True))
        self.kinds = Choice("Kind of notice", letters=30)
        self.kinds.activated.connect(self._narrow)
        self.tools.insertWidget(0, self.kinds)
        self.content.addWidget(self._whole)
        self.view.empty_text = "Nothing was assumed, repaired or left out."
        self.current_changed.connect(
            lambda row: self._whole.setText(str(self._notices[row]) if row >= 0 else "")
        )

    def set_notices(self, notices: Sequence[Notice]) -> None:
        reworded = (
            replace(n, message=in_window_words(n.message)) if "--" in n.message else n for n in notices
        )
        self._notices = sorted(reworded, key=lambda notice: -LEVELS.index(notice.level))
        rows = [(n.level, n.message, short_path(n.file or ""), n.line) for n in self._notices]
        self.set_frame(pd.DataFrame(rows, columns=[column.key for column in _COLUMNS]), _COLUMNS)
        self.select_row(0)
        kinds = Counter((notice.level, notice.code) for notice in self._notices)
        listed = [
            (f"{code.replace('-', ' ').capitalize()}: {count(n, _NOUNS[level])}", (level, code))
            for (level, code), n in kinds.items()
        ]
        self.kinds.set_options([(f"All {count(len(kinds), 'kind')}", None), *listed])
        self.kinds.setVisible(1 < len(kinds) < len(notices))

    def _narrow(self) -> None:
        kind = self.kinds.value()
        self.set_rows(np.flatnonzero([kind in (None, (n.level, n.code)) for n in self._notices]))
