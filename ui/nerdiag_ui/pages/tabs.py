"""Tabs that are made and filled on the first look."""

from collections.abc import Callable, Collection, Mapping
from typing import Generic, TypeVar

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QTabWidget, QWidget

from nerdiag_ui.widgets.parts import column, panel

W = TypeVar("W", bound=QWidget)


def offer_tab(tabs: QTabWidget, index: int, visible: bool) -> None:
    # A call that changes nothing makes Qt forget that the titles still have to be measured.
    if tabs.isTabVisible(index) != visible:
        tabs.setTabVisible(index, visible)


class LazyTabs(QTabWidget, Generic[W]):
    """Tabs go by their titles. `fill` puts the page's present result into one."""

    def __init__(self, makers: Mapping[str, Callable[[], W]], fill: Callable[[W], object]) -> None:
        super().__init__()
        self._makers, self._titles, self._fill = makers, list(makers), fill
        self.made: dict[str, W] = {}
        self._filled: set[str] = set()
        self._holders = {title: column() for title in makers}
        for title, holder in self._holders.items():
            self.addTab(panel(holder), title)
        self.currentChanged.connect(lambda: self[self.title])

    @property
    def title(self) -> str:
        return self._titles[self.currentIndex()]

    def __getitem__(self, title: str) -> W:
        if title not in self.made:
            self.made[title] = self._makers[title]()
            self._holders[title].addWidget(self.made[title])
        if title not in self._filled:
            self._filled.add(title)
            self._fill(self.made[title])
        return self.made[title]

    def filled(self, title: str) -> W | None:
        """The tab, if it shows the present result."""
        return self.made[title] if title in self._filled else None

    def outdate(self, *titles: str) -> None:
        """Fill these tabs, or all, again on the next look."""
        self._filled -= set(titles or self._titles)

    def open(self, title: str | None, *, hidden: Collection[str] = ()) -> W:
        """Show this tab, or else the first that is not hidden."""
        offered = [name for name in self._titles if name not in hidden]
        with QSignalBlocker(self):
            for index, name in enumerate(self._titles):
                offer_tab(self, index, name in offered)
            self.setCurrentIndex(self._titles.index(title if title in offered else offered[0]))
        return self[self.title]

    def annotate(self, title: str, remark: str) -> None:
        self.setTabText(self._titles.index(title), title + remark)
