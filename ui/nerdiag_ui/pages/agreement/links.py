"""Agreement on links and boxes."""

from functools import partial

from nerdiag.api.views.agreement import AgreementView, link_measure_term
from nerdiag_ui.pages.agreement.tab import Tab, show_table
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

    def fill(self, shown: AgreementView) -> None:
        clear(self._tiles)
        evidence = partial(self.context.go, "disagreements", tab="links")
        for name, found in shown.analysis.links.measures.items() if shown.analysis.links else ():
            title, meaning = link_measure_term(name)
            self._tiles.addWidget(estimate_tile(title, found, meaning, evidence), 1)
        show_table(self.pairs, shown.tables)
