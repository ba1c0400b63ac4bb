"""Agreement on links and boxes."""

from functools import partial

from nerdiag.analyses.agreement.links import LINK_MEASURES
from nerdiag_ui.pages.agreement.tab import Shown, Tab, show_table
from nerdiag_ui.pages.figures import estimate_tile
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.parts import clear, row


class LinksTab(Tab):
    title = "Links and boxes"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._tiles = row(gap=12)
        self.pairs = self.linked_table("Link agreement by pair", lambda pair: {"tab": "links"}, fit_rows=12)
        self.conclusion.setText(
            "The figures given spans leave out what only follows from disputes about the spans."
        )
        self.arrange(self._tiles, self.pairs, None)

    def fill(self, shown: Shown) -> None:
        clear(self._tiles)
        evidence = partial(self.context.go, "disagreements", tab="links")
        for name, found in shown.agreement.links.measures.items() if shown.agreement.links else ():
            title, meaning = LINK_MEASURES[name]
            self._tiles.addWidget(estimate_tile(title, found, meaning, evidence), 1)
        show_table(self.pairs, shown.report)
