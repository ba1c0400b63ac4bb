"""What the tabs of the Models page have in common."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QScrollArea, QWidget

from nerdiag.api.views.models import DatasetView, ModelsView
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.parts import Choice, Item, column, scrolling

if TYPE_CHECKING:
    from nerdiag.analyses.evaluation.spans.result import Evaluation


class ModelTab(QWidget):
    """It is made and filled on the first look. `models` has all the datasets, and `view` the one shown."""

    title: ClassVar[str]
    chose = Signal(dict)
    """Fields of the page's `ModelFiles` to change."""

    models: ModelsView
    view: DatasetView

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.dataset = ""

    @property
    def result(self) -> Evaluation:
        return self.view.result.analysis

    @staticmethod
    def applies(view: DatasetView) -> bool:
        """Whether to offer the tab."""
        return True

    def show_result(self, result: Evaluation) -> None:
        raise NotImplementedError

    def state(self) -> Mapping[str, Any]:
        return {}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take the filters in a state of the page. It follows `show_result`."""

    def arrange(self, *items: Item, scroll: bool = True) -> None:
        body = column(*items)
        body.setContentsMargins(0, 12, 0, 0)
        self.setLayout(column(scrolling(body)) if scroll else body)

    def go(self, tab: str, **state: Any) -> None:
        """Show another tab of the same dataset. Back returns."""
        self.context.go("models", **{"tab": tab, "dataset": self.dataset, **state})

    def offer_systems(self, choice: Choice) -> None:
        choice.set_options((name, name) for name in self.result.ranking)

    def reveal(self, widget: QWidget) -> None:
        if area := self.findChild(QScrollArea):
            area.ensureWidgetVisible(widget)
