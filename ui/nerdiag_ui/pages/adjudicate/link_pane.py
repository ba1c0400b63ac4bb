"""One link or box in view: its text, and the versions to choose from, a draft, or a question."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from nerdiag.corpus.descriptions import describe_link
from nerdiag.corpus.span import Span
from nerdiag.project.choices import LAST_DIGIT
from nerdiag.project.document_links import DocumentLinks
from nerdiag.project.link_choices import LinkOption, link_options
from nerdiag.project.link_draft import LinkDraft
from nerdiag.project.records import Place
from nerdiag.project.state import AdjudicationState
from nerdiag_ui.pages.adjudicate.opinion_tags import adviser_tags, opinion_lines
from nerdiag_ui.pages.adjudicate.site_view import Prompt
from nerdiag_ui.widgets.names import names_or_count, short_names
from nerdiag_ui.widgets.parts import Elided, column, label, scrolling
from nerdiag_ui.widgets.rows import Row, Rows, Run, span_runs
from nerdiag_ui.widgets.text_view.lanes import Lane, SparseLane, lanes_of
from nerdiag_ui.widgets.text_view.view import TextView

_ROWS_SHOWN = 5

Answers = Sequence[tuple[Any, Row]]


class LinkPane(QWidget):
    """It shows `question` if there is one, else `draft`, else `versions`.

    A `place` with the subject links but no links is where a new one is being added.
    """

    redrawn = Signal()

    def __init__(self, adjudication: Callable[[], AdjudicationState], blind: Callable[[], bool]) -> None:
        super().__init__()
        self._adjudication, self._blind = adjudication, blind
        self.place = Place("", ())
        self.versions: list[LinkOption] = []
        self.draft: LinkDraft | None = None
        self.question: Prompt[Any] | None = None
        self._answers: Answers = ()
        self._lanes: list[Lane] = []
        self._highlighted, self._filling = 0, False
        self.caption, self.text, self.options = Elided("", "muted"), TextView(), Rows("Link versions")
        self.entry = QLineEdit()
        self.entry.setAccessibleName("Answer")
        self.entry.hide()
        self.options.fit(_ROWS_SHOWN)
        self.opinions = label(wrap=True)
        self._said = scrolling(column(self.opinions, None))
        self._said.setFixedHeight(3 * self.fontMetrics().lineSpacing())
        self.setLayout(column(self.caption, (self.text, 1), self._said, self.entry, self.options, gap=8))
        self.options.moved.connect(self._on_moved)
        self.options.clicked_row.connect(lambda number: self.question and self.answer(number))
        self.entry.textEdited.connect(self._on_typed)
        self.text.span_clicked.connect(self._on_span_clicked)

    @property
    def is_new(self) -> bool:
        return self.place.subject == "links" and not self.place.links

    @property
    def chosen(self) -> LinkOption:
        return self.versions[self._highlighted]

    def put(self, place: Place, caption: str) -> None:
        adjudication = self._adjudication()
        self._close_question()
        self.place, self.draft, self.versions = place, None, link_options(adjudication, place)
        self._highlighted = max(
            range(len(self.versions)),
            key=lambda n: (self.versions[n].is_decided, len(self.versions[n].names)),
        )
        self.caption.setText(caption)
        self.opinions.setText("\n".join(opinion_lines(adjudication, place, blind=self._blind())))
        self._said.setVisible(bool(self.opinions.text()))
        corpus, doc = adjudication.inputs.sites.corpus, adjudication.inputs.doc(place.document)
        here, made = DocumentLinks(adjudication, place.document), adjudication.decision(place)
        # Only this place's links, which would be lost among the others.
        given = here.given.get(place, {})
        lanes = [replace(lane, links=given.get(lane.name, ())) for lane in lanes_of(corpus, doc)]
        if self._blind():
            random.shuffle(lanes)
            lanes = [
                replace(lane, name=f"hidden {number}", short="", hidden=True)
                for number, lane in enumerate(lanes, 1)
            ]
        document = corpus.documents[doc]
        decided = adjudication.decided_near(place.document, 0, len(document.text))
        spans = [*(made.spans if made else ()), *(span for _, other in decided for span in other.spans)]
        links = here.all_in_gold(made.links) if made else ()
        lanes += [SparseLane("decided", spans, (), apart=True, links=links)] if spans or links else []
        self._lanes = lanes
        self.text.show_text(document.text, lanes, document.meta)
        self.redraw()

    def redraw(self) -> None:
        draft = self.draft
        yours = [SparseLane("yours", (), (), apart=True, links=draft.links)] if draft else []
        if yours or len(self.text.lanes) > len(self._lanes):
            self.text.set_lanes([*self._lanes, *yours])
        self._fill()
        self.redrawn.emit()

    # Questions

    def ask(self, question: Prompt[Any]) -> None:
        self.question = question
        self.entry.setPlaceholderText(question.placeholder)
        self.entry.setText(question.text)
        self.entry.show()
        self.entry.setFocus()
        self.redraw()

    def answer(self, number: int) -> None:
        question, typed = self.question, self.entry.text().strip()
        if question and (not question.answers or 0 <= number < len(self._answers)):
            self._give(self._answers[number][0] if question.answers else typed)

    def cancel(self) -> bool:
        """Drop the question, or else the draft. Returns whether there was either."""
        found = bool(self.question or self.draft)
        self.draft = self.draft if self.question else None
        self._close_question()
        self.redraw()
        return found

    def _give(self, value: object) -> None:
        question = self.question
        assert question is not None
        self._close_question()
        question.answer(value)
        self.redraw()

    def _close_question(self) -> None:
        if self.question:
            self.question, self._answers = None, ()
            self.options.setFocus()
            self.entry.hide()

    def _on_typed(self, typed: str) -> None:
        if typed in map(str, range(1, min(len(self._answers), LAST_DIGIT) + 1)):
            self.answer(int(typed) - 1)
        else:
            self._fill()

    def _on_span_clicked(self, span: Span) -> None:
        if any(value == span for value, _ in self._answers):
            self._give(span)

    # Rows

    def _fill(self) -> None:
        self._filling = True
        if self.question and self.question.answers:
            self._answers = self.question.answers(self.entry.text().strip())
            self.options.fill(len(self._answers), self._answer_row)
        elif self.draft:
            self.options.fill(len(self.draft.rows), self._draft_row, self.draft.cursor)
        else:
            self.options.fill(len(self.versions), self._version_row, self._highlighted)
        self._filling = False
        self._point_out()

    def _on_moved(self, number: int) -> None:
        if self._filling or number < 0:
            return
        if self.draft and not self.question:
            self.draft.cursor = number
        elif not self.question:
            self._highlighted = number
        self._point_out()

    def _point_out(self) -> None:
        """Stress the link of the highlighted row in the text, and mark the span that the row is about."""
        draft, row = self.draft, self.options.current
        links = [draft.link] if draft else self.chosen.links or self.place.links
        self.text.stressed = links[0].in_order() if links and (draft or self.chosen.links) else None
        span = (draft and draft.argument and draft.argument.span) or (
            min(a.span for a in links[0].arguments) if links else self.place.spans[0]
        )
        if 0 <= row < len(self._answers) and isinstance(self._answers[row][0], Span):
            span = self._answers[row][0]
        self.text.highlight(span.start, span.end)

    def _answer_row(self, number: int) -> Row:
        listed, numbered = self._answers[number][1], not self.entry.text() and number < LAST_DIGIT
        return Row([Run(str(number + 1) * numbered, "key"), *listed.left], listed.right)

    def _draft_row(self, number: int) -> Row:
        assert self.draft is not None
        index, part = self.draft.rows[number]
        link = self.draft.links[index]
        if part is None:
            return Row([Run("✎", "icon", "accent"), Run(describe_link(link, self.text.text), "words")])
        role, span = link.arguments[part].role, link.arguments[part].span
        left = [Run("", "icon", "faint"), Run(role, "muted"), *span_runs([span], self.text.text)]
        return Row(left, [Run(f"{span.start}–{span.end}", "muted")])

    def _version_row(self, number: int) -> Row:
        option, everyone = self.versions[number], sum(len(other.names) for other in self.versions)
        short = short_names(tuple(self._adjudication().corpus.names()))
        who = names_or_count([short.get(name, name) for name in option.names], everyone, hidden=self._blind())
        words = Run(option.words, "muted" if option.key in ("A", "0") else "words")
        return Row(
            [Run(option.key, "key"), words],
            [
                *[Run("decided", "good")] * option.is_decided,
                *adviser_tags(option.advisers, blind=self._blind()),
                Run(who, "muted"),
            ],
        )
