"""The controls that choose what is in the queue, and in which order."""

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from nerdiag.core.wording import listing
from nerdiag.project.checks.sample import NOUNS
from nerdiag.project.cursor import SITE_FILTERS, View
from nerdiag.reports.palette import KIND_COLORS
from nerdiag_ui.widgets.parts import Choice, button, column, label, row, set_look, tooltip

if TYPE_CHECKING:
    from nerdiag.analyses.disagreements.analysis import Disagreements

_STATUSES = {
    "All sites": None,
    "Open": "open",
    "Deferred": "deferred",
    "Flagged": "flagged",
    "Answered": "answered",
    "Inputs changed": "changed",
    "Settled": "settled",
    "Check sample": "sites",
    "Unanimous sample": "unanimous",
}
_ORDERS = {
    "By document": None,
    "Most useful first": "most-useful",
    "Least certain first": "least-certain",
    "Settles most first": "settles-most",
}
_TIPS = {
    "status": "The samples are random sites, and random spans that everyone gave. They judge gold.",
    "annotator": "Sites where this annotator is outvoted.",
    "order": "Most useful asks what mends and teaches most, and is sorted again as the model learns. "
    "Least certain goes by confidence alone. Settles most starts with the largest pattern.",
}
_POPUP_WIDTH, _NARROWEST = 560, 90


class Filters(QWidget):
    changed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._view: View = {}
        names = ("status", "order", "kind", "label", "annotator", "pattern")
        self.choices = {name: Choice(name.capitalize()) for name in names}
        self.choices["status"].set_options(_STATUSES.items())
        self.choices["order"].set_options(_ORDERS.items())
        self._title = label("", "strong", wrap=True)
        self._all = button("Show all sites", lambda: self.changed.emit({"order": "document"}), "link")
        grid = self._grid = QGridLayout()
        grid.setSpacing(4)
        self.setLayout(column(grid, self._title, row(self._all, None), gap=4))
        for number, (name, choice) in enumerate(self.choices.items()):
            grid.addWidget(choice, *divmod(number, 2))
            choice.setMinimumWidth(_NARROWEST)
            choice.view().setMinimumWidth(_POPUP_WIDTH if name == "pattern" else 2 * _NARROWEST)
            choice.setToolTip(tooltip(_TIPS.get(name, "")))
            choice.activated.connect(lambda _, name=name: self._on_chosen(name))

    def offer(self, found: "Disagreements | None") -> None:
        corpus = found.grouping.corpus if found else None
        patterns = [(f"{p.description} ({len(p.sites):,})", p.id) for p in (found.ranked if found else ())]
        options: dict[str, list[tuple[str, Any]]] = {
            "kind": [(kind.capitalize(), kind) for kind in KIND_COLORS if found],
            "label": [(name, name) for name in (corpus.labels if corpus else ())],
            "annotator": [(name, name) for name in (corpus.names() if corpus else ())],
            "pattern": patterns,
        }
        for name, listed in options.items():
            self.choices[name].set_options([(f"All {name}s", None), *listed])

    def show_view(self, view: View, *, blind: bool) -> None:
        self._view, proposed = view, "proposals" in view
        for name, choice in self.choices.items():
            choice.set_value(view.get("sample", view.get(name)) if name == "status" else view.get(name))
            set_look(choice, "set" if name != "order" and choice.currentIndex() else "")
            hidden = proposed or choice.count() < 2 or (blind and name == "annotator")
            choice.setVisible(not hidden and (name == "status" or "sample" not in view))
        # The orders have long names, and a sample's box stands alone.
        for side, share in enumerate((1, 0) if "sample" in view else (13, 15)):
            self._grid.setColumnStretch(side, share)
        others = [name for name in SITE_FILTERS if name in view and name not in self.choices]
        described = listing([_describe(view[name]) for name in others])
        self._title.setText(view.get("title", "") if proposed else described and f"Only {described}")
        self._title.setVisible(proposed or bool(others))
        self._all.setVisible(proposed or bool(others))

    def _on_chosen(self, name: str) -> None:
        value = self.choices[name].value()
        view = {key: kept for key, kept in self._view.items() if key not in (name, "sample")}
        if name == "status" and value in NOUNS:
            view = {"check": value}
        elif value is not None:
            view[name] = value
        self.changed.emit(view)


def _describe(value: Any) -> str:
    return value if isinstance(value, str) else " against ".join(part or "no entity" for part in value)
