"""One place in view: its text, the versions to choose from or the draft being edited, and the briefing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QLineEdit, QWidget

from nerdiag.core.wording import count, listing
from nerdiag.project.choices import LAST_DIGIT, SiteChoices
from nerdiag.project.draft import Draft
from nerdiag.project.records import Place
from nerdiag.project.state import AdjudicationState
from nerdiag_ui.pages.adjudicate.alike_list import AlikeList
from nerdiag_ui.pages.adjudicate.opinion_tags import adviser_tags
from nerdiag_ui.pages.adjudicate.side_notes import Line, briefing
from nerdiag_ui.project.excerpt import Excerpt
from nerdiag_ui.widgets.key_names import native
from nerdiag_ui.widgets.names import names_or_count, short_names
from nerdiag_ui.widgets.parts import Elided, button, column, label, panel, row, scrolling, set_look, split
from nerdiag_ui.widgets.rows import Row, Rows, Run, span_runs
from nerdiag_ui.widgets.text_view.lanes import Lane

if TYPE_CHECKING:
    from nerdiag.analyses.disagreements.patterns.pattern import Pattern

T = TypeVar("T")

# The list takes room from the text for up to this many rows.
_ROWS_SHOWN = 7
_BRIEFING_LINES = 2, 7
_ANY_HEIGHT = 2**24 - 1
_MOUSE = native(
    "Click a word to reach it, or drag. With Ctrl a drag splits words; with Shift it adds a fragment."
)


@dataclass(frozen=True)
class Prompt(Generic[T]):
    """A question asked in place of the versions. `answers` lists those that fit what has been typed."""

    placeholder: str
    answer: Callable[[T], object]
    answers: Callable[[str], Sequence[tuple[T, Row]]] | None = None
    text: str = ""


class SiteView(QWidget):
    """One place. It shows `prompt` if there is one, else `draft`, else `choices`."""

    picked = Signal()
    """A double click on an option."""
    redrawn = Signal()

    def __init__(self, adjudication: Callable[[], AdjudicationState]) -> None:
        super().__init__()
        self._adjudication = adjudication
        self.choices: SiteChoices | None = None
        self.document: str | None = None
        """The one in view, which the document view also shows without a place."""
        self.draft: Draft | None = None
        self.prompt: Prompt[str] | None = None
        self.blind = False
        self._pattern: Pattern | None = None
        self._short_names: Mapping[str, str] = {}
        self._answers: Sequence[tuple[str, Row]] = ()
        self._filling = self._numbered = False
        self.caption, self.excerpt, self.options = Elided("", "muted"), Excerpt(), Rows("Versions")
        self.entry, self.alike = QLineEdit(), AlikeList(adjudication)
        self.entry.setAccessibleName("Answer")
        self._whole = button("Show the whole document", self._show_whole, "link")
        self.tools = row(gap=6)
        """For buttons beside the caption."""
        self._lines, self._labels = column(gap=4), list[QLabel]()
        self._lines.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._lay_out()
        self.options.moved.connect(self._on_moved)
        self.options.clicked_row.connect(lambda number: self.prompt and self.answer(number))
        self.options.doubleClicked.connect(lambda: None if self.draft else self.picked.emit())
        self.alike.left.connect(self.options.setFocus)
        self.entry.textEdited.connect(self._on_typed)

    def _lay_out(self) -> None:
        self.caption.setMinimumHeight(self._whole.sizeHint().height())
        self.entry.hide()
        above = panel(column(row((self.caption, 1), self._whole, self.tools), self.excerpt, gap=2))
        below, self._briefing = QGridLayout(), scrolling(self._lines)
        self._below = below
        below.setContentsMargins(0, 0, 0, 0)
        below.setHorizontalSpacing(12)
        below.setVerticalSpacing(4)
        below.addLayout(column(self.entry, self.options, gap=4), 0, 0)
        below.addWidget(self.alike, 0, 1, 2, 1)
        self._arrange(with_alike=False)
        self.setLayout(column(split("adjudicate-text", (above, 7), (panel(below), 2), vertical=True)))
        self.setTabOrder(self.options, self.alike.rows)

    def _arrange(self, *, with_alike: bool) -> None:
        """The places that are alike stand beside the versions, and the briefing then moves under those."""
        below = self._below
        below.removeWidget(self._briefing)
        below.addWidget(self._briefing, *((1, 0) if with_alike else (0, 1)))
        for number, share in enumerate((10, 12) if with_alike else (13, 8)):
            below.setColumnStretch(number, share)
        below.setRowStretch(0, not with_alike)
        below.setRowStretch(1, with_alike)
        self.alike.setVisible(with_alike)

    def put(self, choices: SiteChoices, caption: str, pattern: "Pattern | None") -> None:
        self.choices, self._pattern, self.draft = choices, pattern, None
        self.document = choices.place.document
        self._short_names = short_names(tuple(self._adjudication().corpus.names()))
        self.caption.setText(caption)
        self.options.empty_text = ""
        self._close_prompt()
        self.alike.list_for(choices)
        if (with_alike := len(self.alike.sites) > 0) == self.alike.isHidden():
            self._arrange(with_alike=with_alike)
        self.redraw()

    def clear(self) -> None:
        self._close_prompt()
        self.choices = self.draft = self.document = None
        self.redrawn.emit()

    def show_document(self, document: str, caption: str, sentence: str, lines: Sequence[Line]) -> None:
        """With no place: `sentence` stands where the versions would."""
        self.document, self.options.empty_text = document, sentence
        self.caption.setText(caption)
        self.options.fill(0, self._option_row)
        self.options.setMaximumHeight(_ANY_HEIGHT)
        self._arrange(with_alike=False)
        self._whole.hide()
        self._write(lines)
        self.redraw()

    def redraw(self) -> None:
        choices, draft = self.choices, self.draft
        if choices is None:
            if self.document is not None:
                self.excerpt.show_place(self._adjudication(), Place(self.document, ()), blind=self.blind)
            return
        extra = Lane("yours", draft.spans) if draft else None
        if not draft and (proposal := choices.options[0].proposal):
            extra = Lane("proposed", proposal.add)
        at = draft.edges if draft else None
        self.excerpt.show_place(self._adjudication(), choices.place, blind=self.blind, extra=extra, at=at)
        self._whole.setVisible(self.excerpt.is_cut)
        self._fill()
        self._brief()
        self.redrawn.emit()

    # Prompts

    def ask(self, prompt: Prompt[str]) -> None:
        self.prompt = prompt
        self.entry.setPlaceholderText(prompt.placeholder)
        self.entry.setText(prompt.text)
        self.entry.show()
        self.entry.setFocus()
        self._fill()
        self.redrawn.emit()

    def answer(self, number: int) -> None:
        prompt, typed = self.prompt, self.entry.text().strip()
        if prompt and (not prompt.answers or 0 <= number < len(self._answers)):
            self._close_prompt()
            prompt.answer(self._answers[number][0] if prompt.answers else typed)
            self.redraw()

    def cancel(self) -> None:
        if self.prompt:
            self._close_prompt()
        else:
            self.draft = None
        self.redraw()

    def _close_prompt(self) -> None:
        if self.prompt:
            self.prompt = None
            self.options.setFocus()
            self.entry.hide()

    def _on_typed(self, typed: str) -> None:
        if typed in map(str, range(1, min(len(self._answers), LAST_DIGIT) + 1)) and self._numbered:
            self.answer(int(typed) - 1)
        else:
            self._fill()

    # Rows

    def _fill(self) -> None:
        assert self.choices is not None
        self._filling, self._numbered = True, False
        if self.prompt and self.prompt.answers:
            self._numbered = not self.entry.text()
            self._answers = self.prompt.answers(self.entry.text().strip())
            self.options.fill(len(self._answers), self._answer_row)
        elif self.draft:
            self.options.fill(len(self.draft.pieces), self._piece_row, self.draft.cursor)
        else:
            cursor = self.choices.cursor if self.choices.has_picked else -1
            self.options.fill(len(self.choices.options), self._option_row, cursor)
        self._filling = False
        height = min(len(self.options), _ROWS_SHOWN) * self.options.verticalHeader().defaultSectionSize()
        height += 2 * self.options.frameWidth()
        self.options.setMinimumHeight(height)
        self.options.setMaximumHeight(_ANY_HEIGHT if self.alike.isHidden() else height)

    def _on_moved(self, number: int) -> None:
        if self._filling or self.prompt or self.choices is None or number < 0:
            return
        if self.draft:
            self.draft.cursor = number
            self.redraw()
        else:
            self.choices.cursor, self.choices.has_picked = number, True
            self._brief()

    def _answer_row(self, number: int) -> Row:
        listed, key = self._answers[number][1], str(number + 1) * (self._numbered and number < LAST_DIGIT)
        return Row([Run(key, "key"), *listed.left], listed.right)

    def _piece_row(self, number: int) -> Row:
        assert self.draft is not None
        index, part = self.draft.pieces[number]
        span = self.draft.spans[index]
        start, end = span.fragments[part]
        which = f"fragment {part + 1}, " * (len(span.fragments) > 1)
        return Row(
            [Run("✎", "icon", "accent"), *span_runs([span], self.draft.text)],
            [Run(f"{which}{start}–{end}", "muted")],
        )

    def _option_row(self, number: int) -> Row:
        choices = self.choices
        assert choices is not None
        option, tags = choices.options[number], []
        if choices.decision and choices.decision.spans == option.spans:
            tags.append(Run("decided", "good"))
        if option.proposal or option.keeps:
            tags.append(Run("proposed", "accent") if option.proposal else Run("as it is", "muted"))
        if option.confidence is not None:
            tags.append(Run(f"suggested {option.confidence:.2f}", "accent"))
        tags += adviser_tags(option.advisers, blind=self.blind)
        if option.names and (len(choices.versions) > 1 or not choices.proposals):
            names = [self._short_names.get(name, name) for name in option.names]
            who = names_or_count(names, len(choices.versions), hidden=self.blind)
            tags.append(Run(who, "muted"))
        return Row([Run(choices.key_of(number), "key"), *span_runs(option.spans, choices.text)], tags)

    # The briefing

    def _brief(self) -> None:
        adjudication, choices, draft = self._adjudication(), self.choices, self.draft
        assert choices is not None
        spans, replacing = (draft.result, draft.replacing) if draft else (choices.chosen.spans, [])
        lines: list[Line] = [
            (f"⚠ {text}", "warning")
            for text in choices.warnings(adjudication, spans, replacing)
            if draft or choices.has_picked
        ]
        if draft:
            lines.append((_MOUSE, "muted"))
        if replacing:
            labels = listing([span.label for span in replacing])
            lines.append((f"This replaces {count(len(replacing), 'neighbouring span')} ({labels}).", ""))
        self._write(lines + briefing(adjudication, choices, self._pattern, blind=self.blind))

    def _write(self, lines: Sequence[Line]) -> None:
        """Labels are kept and used again: making and styling them is slow."""
        while len(self._labels) < len(lines):
            self._labels.append(label(wrap=True))
            self._lines.addWidget(self._labels[-1])
        for number, shown in enumerate(self._labels):
            text, look = lines[number] if number < len(lines) else ("", shown.property("look"))
            shown.setText(text)
            shown.setVisible(bool(text))
            if shown.property("look") != look:
                set_look(shown, look)
        self._make_room(len(self.choices.remark.opinions) if self.choices else 0)

    def _make_room(self, opinions: int) -> None:
        """Second opinions were asked for, so they may take room from the text."""
        fewest, most = (lines * self.fontMetrics().lineSpacing() for lines in _BRIEFING_LINES)
        self._briefing.setMinimumHeight(min(fewest * (1 + opinions), most))

    def _show_whole(self) -> None:
        self.excerpt.whole = self.choices.place.document if self.choices else None
        self.redraw()
