"""Agreement by annotator and by document, and who read what."""

from nerdiag.base.wording import count, listing
from nerdiag_ui.pages.agreement.tab import Shown, Tab, show_table
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.bars import CoverageStrips
from nerdiag_ui.widgets.parts import card, label

_FLAGS_SHOWN = 4
_GRID_COLUMNS = 160


class AnnotatorsTab(Tab):
    title = "Annotators"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._table = self.linked_table(
            "Annotators", lambda row: {"annotator": row["annotator"]}, fit_rows=10
        )
        self._confusions = self.linked_table(
            "Typical confusions",
            lambda row: {
                "annotator": row["annotator"],
                "label_pair": (row["label"], row["colleagues_label"]),
            },
            fit_rows=10,
        )
        self._heading = label("Typical confusions", "heading")
        self.arrange(self._table, self._heading, self._confusions, None)

    def fill(self, shown: Shown) -> None:
        profiles = shown.overview.profiles
        lines = [flag.message for flag in profiles.flags[:_FLAGS_SHOWN]]
        if (more := len(profiles.flags) - _FLAGS_SHOWN) > 0:
            lines.append(f"The Flags column has {more:,} more.")
        self.conclusion.setText(
            "\n".join(lines) or "Nobody stands apart, copies a colleague or drifts over time."
        )
        show_table(self._table, shown.report)
        show_table(self._confusions, shown.report)
        self._heading.setHidden(self._confusions.isHidden())


class DocumentsTab(Tab):
    title = "Documents"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._table = self.linked_table("Documents", lambda row: {"document": row["document"]})
        self.arrange((self._table, 1))

    def fill(self, shown: Shown) -> None:
        scores = shown.agreement.documents["f1_exact"]
        self.conclusion.setText(
            f"Of {count(len(scores), 'shared document')}, {int((scores == 1).sum()):,} have full agreement. "
            "Those with the most differences come first; click one to read it."
        )
        show_table(self._table, shown.report)


class CoverageTab(Tab):
    title = "Coverage"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._strips = CoverageStrips()
        self._strips.row_clicked.connect(lambda name: context.go("disagreements", annotator=name))
        note = "Documents run from left to right. Text that someone never saw does not count against them."
        self.arrange(card("Who read what", self._strips, note=note), None)

    def fill(self, shown: Shown) -> None:
        coverage = shown.overview.coverage
        depths = [f"{documents:,} by {people or 'nobody'}" for people, documents in coverage.depth.items()]
        read = f"Documents by the number of annotators who read them: {listing(depths, 12)}."
        connected = "Everyone can be compared with everyone, if only through colleagues."
        self.conclusion.setText(f"{coverage.warning or connected} {read}")
        self._strips.set_shares(coverage.matrix(_GRID_COLUMNS))
