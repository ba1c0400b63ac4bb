"""The labels of the document in view, with who gave which."""

from PySide6.QtCore import Qt, Signal

from nerdiag.corpus.attributes import compared, shown
from nerdiag.project.records import Place
from nerdiag.project.state import AdjudicationState
from nerdiag.project.value_inputs import differ
from nerdiag.project.values.choices import value_options
from nerdiag.project.values.queue import places_around
from nerdiag_ui.pages.adjudicate.queue_list import ICONS
from nerdiag_ui.widgets.names import names_or_count, short_names
from nerdiag_ui.widgets.rows import Row, Rows, Run, value_runs

_ROWS_SHOWN = 6


class DocumentLabels(Rows):
    """A row for each label, and under one that is in dispute a row for each version. Hidden without any."""

    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__("Document labels")
        self._entries: list[tuple[Place, Row]] = []
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setToolTip("This document's labels. Click one to set it (V).")
        self.clicked_row.connect(lambda number: self.picked.emit(self._entries[number][0]))

    def show_document(self, adjudication: AdjudicationState, document: str, *, blind: bool) -> None:
        self._entries = [
            (place, row)
            for place in places_around(adjudication, document, ())
            for row in _rows(adjudication, place, blind)
        ]
        self.fill(len(self._entries), lambda number: self._entries[number][1], -1)
        self.fit(min(len(self._entries), _ROWS_SHOWN))
        self.setVisible(bool(self._entries))


def _rows(adjudication: AdjudicationState, place: Place, blind: bool) -> list[Row]:
    values, made = adjudication.inputs.values.values(place), adjudication.decision(place)
    icon = ICONS[adjudication.status_of(place)]
    if made:
        return [Row([icon, *value_runs(place.attribute, made.value)])]
    if not differ(values):
        return [
            Row([Run("=", "icon", "faint"), *value_runs(place.attribute, next(iter(values.values()), None))])
        ]
    short, rows = short_names(tuple(adjudication.corpus.names())), [Row([icon, Run(place.attribute)])]
    for option in value_options(adjudication, place):
        if option.names:
            who = names_or_count([short.get(name, name) for name in option.names], len(values), hidden=blind)
            value = Run(shown(option.value), "words" if compared(option.value) else "muted")
            rows.append(Row([Run("", "icon", "faint"), value], [Run(who, "muted")]))
    return rows
