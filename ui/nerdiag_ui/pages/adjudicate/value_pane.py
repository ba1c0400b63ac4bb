"""One attribute in view: its text, the values to choose from, and what to know before choosing."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from nerdiag.corpus.attributes import compared, shown
from nerdiag.project.records import Place
from nerdiag.project.state import AdjudicationState
from nerdiag.project.values.actions import describe_owner
from nerdiag.project.values.choices import ValueOption, value_options, value_warnings
from nerdiag.project.values.owners import Owners
from nerdiag_ui.pages.adjudicate.opinion_tags import adviser_tags
from nerdiag_ui.pages.adjudicate.value_notes import value_briefing
from nerdiag_ui.project.excerpt import Excerpt
from nerdiag_ui.widgets.names import names_or_count, short_names
from nerdiag_ui.widgets.parts import Elided, button, column, label, panel, row, scrolling, split
from nerdiag_ui.widgets.rows import Row, Rows, Run, tick

# Longer sets would be cut off in their rows, which therefore leave out what all of them share.
_VALUE_LETTERS = 40


class ValuePane(QWidget):
    """`ticked` is the set being put together for an attribute that takes several values.

    `answer` waits for what is typed, while the entry is open.
    """

    redrawn = Signal()

    def __init__(self, adjudication: Callable[[], AdjudicationState], blind: Callable[[], bool]) -> None:
        super().__init__()
        self._adjudication, self._blind = adjudication, blind
        self.place: Place | None = None
        self._shared: set[str] = set()
        self._briefing: list[str] = []
        self.offered: list[ValueOption] = []
        self.ticked: set[str] | None = None
        self.answer: Callable[[str], object] | None = None
        self.caption, self.question = Elided("", "muted"), Elided("", "strong")
        self.excerpt, self.options, self.entry = Excerpt(), Rows("Values"), QLineEdit()
        self.warnings, self.notes = label("", "warning", wrap=True), label("", "muted", wrap=True)
        self._whole = button("Show the whole document", self._show_whole, "link")
        self.caption.setMinimumHeight(self._whole.sizeHint().height())
        self.entry.setAccessibleName("Value or note")
        self.entry.hide()
        above = panel(column(row((self.caption, 1), self._whole), self.excerpt, gap=2))
        beside = scrolling(column(self.warnings, self.notes, None, gap=4))
        below = row((column(self.question, self.entry, self.options, gap=4), 13), (beside, 8), gap=12)
        self.setLayout(column(split("adjudicate-values-text", (above, 2), (panel(below), 1), vertical=True)))
        self.options.moved.connect(self._brief)
        self.options.toggled.connect(self._toggle)

    @property
    def takes_several(self) -> bool:
        return bool(
            self.place and self._adjudication().inputs.values.attribute(self.place).kind == "multiple"
        )

    @property
    def chosen(self) -> Any:
        """The ticked values, or else the highlighted one."""
        return self.offered[self.options.current].value if self.ticked is None else sorted(self.ticked)

    def put(self, place: Place | None, way_back: str = "") -> None:
        self.place, self.ticked = place, None
        self.close_entry()
        if place is None:
            return
        adjudication = self._adjudication()
        made, remark = adjudication.decision(place), adjudication.remark(place)
        self.offered = offered = value_options(adjudication, place)
        given = [set(compared(one.value)) for one in offered if one.names]
        is_long = len(given) > 1 and any(len(shown(one.value)) > _VALUE_LETTERS for one in offered)
        self._shared = set.intersection(*given) if is_long else set()
        self._briefing = value_briefing(adjudication, place, blind=self._blind())
        decided = [n for n, one in enumerate(offered) if made and compared(one.value) == compared(made.value)]
        most_given = max(range(len(offered)), key=lambda number: len(offered[number].names))
        self.options.fill(len(offered), self._option_row, [*decided, most_given][0])
        owners = Owners(adjudication).of(place)
        labels = " or ".join(sorted({owner.label for owner in owners})) * (not place.links)
        text = adjudication.inputs.text(place.document)
        self.question.setText(f"{place.attribute} of {describe_owner(place, text, owners)} {labels}".strip())
        marks = ["flagged" * remark.flagged, "deferred" * (remark.deferred and not made), way_back]
        disputed = "in dispute" if place in adjudication.inputs.values.sites else "not in dispute"
        self.caption.setText("  ·  ".join(filter(None, [place.document, disputed, *marks])))
        self._show_text()

    def ask(self, placeholder: str, answer: Callable[[str], object], text: str = "") -> None:
        self.answer = answer
        self.entry.setPlaceholderText(placeholder)
        self.entry.setText(text)
        self.entry.selectAll()
        self.entry.show()
        self.entry.setFocus()
        self.redrawn.emit()

    def close_entry(self) -> None:
        if self.answer:
            self.answer = None
            self.options.setFocus()
            self.entry.hide()
        self.redrawn.emit()

    def _show_text(self) -> None:
        assert self.place is not None
        self.excerpt.show_place(self._adjudication(), self.place, blind=self._blind())
        self._whole.setVisible(self.excerpt.is_cut)

    def _show_whole(self) -> None:
        if self.place:
            self.excerpt.whole = self.place.document
            self._show_text()

    def _toggle(self, number: int) -> None:
        if self.takes_several:
            items, ticked = set(compared(self.offered[number].value)), self.ticked or set()
            self.ticked = (ticked - items if items <= ticked else ticked | items) or None
            self.options.viewport().update()
            self._brief()

    def _brief(self) -> None:
        if self.place and self.options.current >= 0:
            said = value_warnings(self._adjudication(), self.place, self.chosen)
            self.warnings.setText("\n".join(f"⚠ {sentence}" for sentence in said))
            self.warnings.setVisible(bool(said))
            value, shared = shown(self.chosen), ", ".join(sorted(self._shared))
            whole = f"{'Ticked' if self.ticked else 'In full'}: {value}" * bool(
                self.ticked or len(value) > _VALUE_LETTERS
            )
            lines = [*self._briefing, f"Shared by all: {shared}" * bool(shared), whole]
            self.notes.setText("\n\n".join(filter(None, lines)))

    def _option_row(self, number: int) -> Row:
        short = short_names(tuple(self._adjudication().corpus.names()))
        option, made = self.offered[number], self.place and self._adjudication().decision(self.place)
        value, everyone = compared(option.value), sum(len(other.names) for other in self.offered)
        names = names_or_count(
            [short.get(name, name) for name in option.names], everyone, hidden=self._blind()
        )
        box = [tick(bool(value) and set(value) <= (self.ticked or set()))] * self.takes_several
        tags = [Run("decided", "good")] * bool(made and compared(made.value) == value)
        tags += adviser_tags(option.advisers, blind=self._blind())
        words = [Run(shown(option.value), "words" if value else "muted")]
        if self._shared and self._shared <= set(value):
            more = ", ".join(item for item in value if item not in self._shared)
            words = (
                [Run("shared +", "accent"), Run(more, "words")]
                if more
                else [Run("only the shared", "accent")]
            )
        return Row([*box, Run(option.key, "key"), *words], [*tags, Run(names or option.remark, "muted")])
