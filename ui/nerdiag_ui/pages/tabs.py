"""Tabs that are made and filled on the first look, since doing them all at once would stall the window."""

from collections.abc import Callable, Collection, Mapping
from typing import Generic, TypeVar

from PySide6.QtCore import QSignalBlocker, QTimer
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
        for title in makers:
            self.addTab(panel(column()), title)
        self.currentChanged.connect(self._on_chosen)

    @property
    def title(self) -> str:
        return self._titles[self.currentIndex()]

    def __getitem__(self, title: str) -> W:
        self.prepare(title)
        if title not in self._filled:
            self._filled.add(title)
            self._fill(self.made[title])
        return self.made[title]

    def prepare(self, title: str) -> None:
        """Make a tab without filling it. For the one that shows first, this shortens the page's arrival."""
        if self._make(title).parent() is None:
            holder = self.widget(self._titles.index(title))
            layout = holder.layout() if holder else None
            assert layout is not None
            layout.addWidget(self.made[title])

    def _make(self, title: str) -> W:
        if title not in self.made:
            self.made[title] = self._makers[title]()
        return self.made[title]

    def _on_chosen(self) -> None:
        """Making, filling and painting each get a turn of their own."""
        if self.title not in self._filled:
            self._make(self.title)
            QTimer.singleShot(1, self, self._fill_in_view)

    def _fill_in_view(self) -> None:
        if self.isVisible():
            self[self.title]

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
