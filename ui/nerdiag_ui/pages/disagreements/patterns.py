"""The questions for the guideline, each with its evidence."""

from __future__ import annotations

import html
import re
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QFrame,
    QGridLayout,
    QListWidget,
    QListWidgetItem,
    QSizePolicy,
    QStackedWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from nerdiag.core.wording import count, quote, score
from nerdiag.reports.display import one_line
from nerdiag.reports.model import passage_in
from nerdiag.reports.palette import SERIES
from nerdiag_ui.shell.context import Context
from nerdiag_ui.theme.colours import theme
from nerdiag_ui.widgets.bars import ShareBar
from nerdiag_ui.widgets.frame_model import Index
from nerdiag_ui.widgets.parts import (
    Clickable,
    Elided,
    button,
    card,
    clear,
    column,
    dot,
    label,
    row,
    scrolling,
    selectable,
    split,
)
from nerdiag_ui.widgets.states import EmptyState, Need

if TYPE_CHECKING:
    from nerdiag.analyses.disagreements.analysis import Disagreements
    from nerdiag.analyses.disagreements.patterns.pattern import Example, Pattern


_SIDE_COLOURS = (SERIES[6], SERIES[9])
# Bold alone hardly shows in Chinese. Being translucent, this suits both themes.
_MARKER = "rgba(232, 184, 90, 0.3)"
_STANCES_SHOWN = 6
_PADDING = 10


class _Question(QStyledItemDelegate):
    """The question, wrapped, above a line of figures."""

    def __init__(self, view: QListWidget) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        width, metrics = self._view.viewport().width(), self._view.fontMetrics()
        words = metrics.boundingRect(
            QRect(0, 0, width - 2 * _PADDING, 0), Qt.TextFlag.TextWordWrap, index.data()
        )
        return QSize(width, words.height() + metrics.height() + 2 * _PADDING)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, box = theme.colours, option.rect
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, QColor(colours.selected))
        painter.setPen(QColor(colours.line))
        painter.drawLine(box.bottomLeft(), box.bottomRight())
        box = box.adjusted(_PADDING, _PADDING - 1, -_PADDING, 1 - _PADDING)
        painter.setPen(QColor(colours.text))
        painter.drawText(box, Qt.TextFlag.TextWordWrap, index.data())
        painter.setPen(QColor(colours.muted))
        painter.drawText(box, Qt.AlignmentFlag.AlignBottom, index.data(Qt.ItemDataRole.UserRole))
        painter.restore()


class PatternsTab(QStackedWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._result: Disagreements
        self.questions = QListWidget()
        self.questions.setAccessibleName("Questions")
        self.questions.setItemDelegate(_Question(self.questions))
        self.questions.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.questions.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.questions.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # A bar that came and went would change the width that the rows were measured for.
        self.questions.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.questions.currentRowChanged.connect(self._show_pattern)
        self.questions.itemActivated.connect(lambda: self._show_sites())
        self._detail = column(gap=10)
        self.addWidget(split("patterns", (self.questions, 32), (scrolling(column(self._detail, None)), 68)))
        text = "No dispute recurs often enough to point at the guideline. The sites look like separate slips."
        self.addWidget(EmptyState(Need("No recurring question", text)))
        self.setContentsMargins(0, 10, 0, 0)

    def fill(self, result: Disagreements) -> None:
        self.questions.setCurrentRow(-1)
        self.questions.clear()
        self._result = result
        for pattern in result.ranked:
            gain = pattern.f1_if_settled - (result.f1_exact or 0)
            item = QListWidgetItem(pattern.description, self.questions)
            item.setData(
                Qt.ItemDataRole.UserRole, f"{count(len(pattern.sites), 'site')}  ·  F1 {gain:+.3f} if settled"
            )
        self.setCurrentIndex(0 if result.ranked else 1)

    def current_id(self) -> str | None:
        number = self.questions.currentRow()
        return self._result.ranked[number].id if number >= 0 else None

    def select(self, id: str | None) -> None:
        ids = [pattern.id for pattern in self._result.ranked]
        self.questions.setCurrentRow(ids.index(id) if id in ids else 0)

    def step(self, by: int) -> None:
        self.questions.setCurrentRow(
            min(max(self.questions.currentRow() + by, 0), self.questions.count() - 1)
        )

    def _show_sites(self, site: int = -1) -> None:
        self._context.go("disagreements", pattern=self.current_id(), question=self.current_id(), site=site)

    def _show_pattern(self, number: int) -> None:
        clear(self._detail)
        if number < 0:
            return
        pattern = self._result.ranked[number]
        before, after = score(self._result.f1_exact), score(pattern.f1_if_settled)
        gain = f"Settling it takes exact F1 from {before} to {after}."
        show = button(f"Show the {count(len(pattern.sites), 'site')}", self._show_sites)
        answer = button("Answer it…", partial(self._context.go, "adjudicate", pattern=pattern.id), "primary")
        head = card(
            pattern.description,
            selectable(label(pattern.evidence, "muted", wrap=True)),
            row((label(gain, wrap=True), 1), show, answer),
        )
        self._detail.addWidget(head)
        self._detail.addWidget(_stances(pattern))
        self._detail.addLayout(row(*((self._side(pattern, side), 1) for side in (0, 1)), gap=10))

    def _side(self, pattern: Pattern, side: int) -> QFrame:
        examples = [self._example(example) for example in pattern.examples[side]]
        made = card(pattern.sides[side], column(*examples, gap=0), None, colour=_SIDE_COLOURS[side])
        made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        return made

    def _example(self, example: Example) -> QWidget:
        sites, spans = self._result.grouping, example.spans
        start = min((span.start for span in spans), default=int(sites.start[example.site]))
        end = max((span.end for span in spans), default=int(sites.end[example.site]))
        text = sites.text_of(example.site)
        before, words, after = (
            html.escape(one_line(part)) for part in passage_in(text, "", start, end, margin=36).parts
        )
        if spans:
            words = re.sub(r"^\s|\s$", "␣", words)
        passage = label(wrap=True)
        passage.setTextFormat(Qt.TextFormat.RichText)
        passage.setText(f"{before}<b style='background: {_MARKER}'>{words}</b>{after}")
        given = " + ".join(
            f"{span.label} {quote(span.text_in(text), 24)}" if len(spans) > 1 else span.label
            for span in spans
        )
        lines = column(
            passage, Elided(f"{example.annotator}: {given or 'no entity'}", "caption"), gap=0, margin=4
        )
        return Clickable(
            f"Example by {example.annotator}", lines, partial(self._show_sites, example.site), "row"
        )


def _stances(pattern: Pattern) -> QFrame:
    busiest = sorted(pattern.stances, key=lambda stance: -stance.first - stance.second)[:_STANCES_SHOWN]
    grid = QGridLayout()
    grid.setColumnStretch(2, 1)
    grid.setHorizontalSpacing(12)
    for number, stance in enumerate(filter(busiest.__contains__, pattern.stances)):
        bar = ShareBar(list(zip((stance.first, stance.second), _SIDE_COLOURS, strict=True)))
        cells = (
            label(stance.annotator[:40]),
            label(f"{stance.first:,}", "muted"),
            bar,
            label(f"{stance.second:,}", "muted"),
        )
        for place, cell in enumerate(cells):
            grid.addWidget(
                cell, number, place, Qt.AlignmentFlag.AlignRight if place == 1 else Qt.AlignmentFlag(0)
            )
    right = Elided(pattern.sides[1], "muted")
    right.setAlignment(Qt.AlignmentFlag.AlignRight)
    legend = row(
        dot(_SIDE_COLOURS[0]),
        (Elided(pattern.sides[0], "muted"), 1),
        (right, 1),
        dot(_SIDE_COLOURS[1]),
        gap=4,
    )
    hidden = len(pattern.stances) > len(busiest)
    note = f"The {len(busiest)} of {len(pattern.stances):,} annotators who met it most." if hidden else ""
    return card("Who does what", legend, grid, note=note)
