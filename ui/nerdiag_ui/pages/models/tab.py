"""What the tabs of the Models page have in common."""

from collections.abc import Mapping
from typing import Any, ClassVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QScrollArea, QWidget

from nerdiag.analyses.evaluation.spans.result import Evaluation
from nerdiag.analyses.evaluation.suite import Suite
from nerdiag.corpus.corpus import Corpus
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.parts import Choice, Item, column, scrolling


class ModelTab(QWidget):
    """It is made and filled on the first look. `suite` has all the datasets, and `result` the one shown."""

    title: ClassVar[str]
    chose = Signal(dict)
    """Fields of the page's `Choices` to change."""

    suite: Suite
    result: Evaluation

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.dataset = ""

    @staticmethod
    def applies(corpus: Corpus) -> bool:
        """Whether to offer the tab. The corpus holds gold, and then the systems."""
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
