"""The text around a place, with its lanes. A long document is cut, so that a key press costs the same."""

import random
import re

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from nerdiag.corpus.span import Fragment
from nerdiag.project.records import Place
from nerdiag.project.state import AdjudicationState
from nerdiag_ui.project.place_lanes import PlaceLanes, shifted
from nerdiag_ui.widgets.parts import column
from nerdiag_ui.widgets.text_view.lanes import Lane
from nerdiag_ui.widgets.text_view.view import TextView

# About two strides of characters are shown: more than a screenful, and quick to lay out.
_STRIDE = 3000
# How far a cut may move to reach a space. Text without spaces is cut anywhere.
_LONGEST_WORD = 60
# A paragraph of more characters is broken at its next sentence.
_PARAGRAPH = 300
_BREAK = re.compile(r"\n|(?<=\w{3}[.!?]) (?![a-z])")


class Excerpt(QWidget):
    """A text view on part of a document. The offsets that it takes and gives are the whole document's."""

    span_clicked = Signal(object)
    text_selected = Signal(int, int)
    text_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.view = TextView()
        self.setLayout(column(self.view))
        self.whole: str | None = None
        """The document that the user asked to see in full."""
        self.reading = self.gold_alone = False
        """For the document view: any document is whole, and a settled site shows only what was decided."""
        self.is_cut = False
        self._start = 0
        self._shown: object = None
        self._marked: object = None
        self._random = random.Random()
        self._shuffled_for: Place | None = None
        self._seed = 0.0
        self.view.span_clicked.connect(lambda span: self.span_clicked.emit(shifted(span, self._start)))
        self.view.text_selected.connect(
            lambda a, b: self.text_selected.emit(a + self._start, b + self._start)
        )
        self.view.text_clicked.connect(lambda at: self.text_clicked.emit(at + self._start))

    def show_place(
        self,
        adjudication: AdjudicationState,
        place: Place,
        *,
        blind: bool,
        extra: Lane | None = None,
        at: Fragment | None = None,
    ) -> None:
        """`extra` is a lane for a draft or a proposal, and `at` what to highlight in place of the whole.

        A place without spans stands for its document.
        """
        text, (first, last) = adjudication.inputs.text(place.document), at or (place.start, place.end)
        is_whole = self.reading or self.whole == place.document
        start, end = (0, len(text)) if is_whole else _cut(text, first, last)
        self._start, self.is_cut = start, end - start < len(text)
        if place != self._shuffled_for:
            self._shuffled_for, self._seed = place, self._random.random()
        lanes = PlaceLanes(
            adjudication,
            place,
            (start, end),
            extra=extra,
            shuffle=self._seed if blind else None,
            showing=("gold" if self.gold_alone else "open") if self.reading else "all",
        )
        shown, meta = (
            text[start:end],
            adjudication.corpus.documents[adjudication.inputs.doc(place.document)].meta,
        )
        is_shown, marked = (
            self._shown == (place.document, shown, meta.get("image")),
            (first, last, bool(extra)),
        )
        # A reader who has scrolled on is not pulled back by a late suggestion, or by a switch to gold.
        stays, self._marked = is_shown and self.reading and marked == self._marked, marked
        if is_shown:
            if not stays:
                self.view.highlight(first - start, last - start, scroll=False)
            self.view.clear_selection()
            self.view.set_lanes(lanes)
        else:
            self._shown = place.document, shown, meta.get("image")
            self.view.show_text(_in_short_paragraphs(shown), lanes, meta)
        if not stays:
            self.view.highlight(first - start, last - start, scroll=first < last or not self.reading)


def _cut(text: str, first: int, last: int) -> Fragment:
    """The stretch to show. Neighbouring places get the same one, so the text stays still between them."""
    start, end = (first // _STRIDE * 2 - 1) * _STRIDE // 2, (last // _STRIDE * 2 + 3) * _STRIDE // 2
    if start <= 0:
        start = 0
    elif (space := text.find(" ", start, start + _LONGEST_WORD)) >= 0:
        start = space + 1
    return start, min(len(text), max(end, text.find(" ", end, end + _LONGEST_WORD)))


def _in_short_paragraphs(text: str) -> str:
    """The text with some spaces turned into line breaks. Each key lays out the paragraphs in view again."""
    parts, start = [], 0
    for found in _BREAK.finditer(text):
        if found[0] == "\n" or found.start() - start > _PARAGRAPH:
            parts.append(text[start : found.start()])
            start = found.end()
    return "\n".join([*parts, text[start:]])
