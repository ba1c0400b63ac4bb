import csv

import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint
from PySide6.QtGui import QTextLayout
from PySide6.QtWidgets import QApplication

from nerdiag.core.wording import quote
from nerdiag.reports.charts.specs import Bar, BarChart
from nerdiag.reports.model import Column
from nerdiag_ui.widgets.chart import ChartView
from nerdiag_ui.widgets.dialog import Wait
from nerdiag_ui.widgets.flags import in_window_words
from nerdiag_ui.widgets.matrix import Matrix
from nerdiag_ui.widgets.parts import isolated
from nerdiag_ui.widgets.table import TableWidget

COLUMNS = [Column("word", "Word"), Column("f1", "F1", "score")]


def shown(user, widget):
    user.window.centralWidget().layout().addWidget(widget, 9)
    user.settle()
    return widget


def test_a_quotation_in_arabic_does_not_turn_its_sentence_around(qapp):
    layout = QTextLayout(drawn := isolated(f"{quote('شركة Google')} ORG"))
    layout.beginLayout()
    line = layout.createLine()
    layout.endLayout()
    latin, arabic, label = (line.cursorToX(drawn.index(letter) + 1)[0] for letter in "GشO")
    assert latin < arabic < label


def click_heading(user, table, number):
    header = table.view.horizontalHeader()
    user.click(header.viewport(), QPoint(header.sectionViewportPosition(number) + 20, 8))


def test_a_table_sorts_filters_copies_and_exports_what_it_shows(user, choose, tmp_path):
    table = shown(user, TableWidget(user.window.worker, "Words"))
    table.set_frame(
        pd.DataFrame({"word": ["Oslo", "=ULM()", "oslo fjord", "Bergen"], "f1": [0.9, np.nan, 0.1, 0.5]}),
        COLUMNS,
    )
    click_heading(user, table, 1)
    assert table.shown_rows().tolist() == [2, 3, 0, 1]
    user.click(table.search)
    user.type("OSLO")
    assert table.shown_rows().tolist() == [2, 0]
    user.click_cell(table.view, 1)
    assert table.current_row() == 0
    user.press("Ctrl+C")
    assert QApplication.clipboard().text() == "Word\tF1\nOslo\t0.900"
    choose(tmp_path / "words")
    user.click("Export table…")
    with (tmp_path / "words.csv").open(encoding="utf-8-sig") as file:
        assert [line[0] for line in csv.reader(file)][1:] == ["oslo fjord", "Oslo"]


def test_a_large_table_sorts_in_the_background_and_keeps_its_row(user):
    table, size = shown(user, TableWidget(user.window.worker, "Words")), 500_000
    table.set_frame(pd.DataFrame({"word": "a", "f1": np.arange(size)[::-1] / size}), COLUMNS)
    user.click_cell(table.view, 3)
    click_heading(user, table, 1)
    assert (table.shown_rows()[0], table.current_row()) == (size - 1, 3)


def test_a_matrix_cell_is_activated_by_mouse_or_keys_unless_it_is_empty(user):
    matrix, seen = shown(user, Matrix("Pairs")), []
    matrix.cell_activated.connect(lambda *cell: seen.append(cell))
    matrix.set_values("ab", "ab", [[np.nan, 0.5], [0.25, np.nan]])
    user.click_cell(matrix, 0, 1)
    user.click_cell(matrix, 0, 0)
    user.press("Down", "Return", "Ctrl+C")
    assert seen == [(0, 1), (1, 0)]
    assert QApplication.clipboard().text() == "\ta\tb\na\t\t0.500\nb\t0.250\t"


def test_a_chart_reports_its_marks_and_saves(user, choose, tmp_path):
    chart, seen = shown(user, ChartView(user.window.worker)), []
    chart.mark_activated.connect(seen.append)
    chart.set_chart(BarChart("F1", [Bar("PER", 0.9), Bar("ORG", 0.4)]))
    user.settle()
    user.click(chart, dict(chart.marks)["ORG"].center().toPoint())
    chart.setFocus()
    user.press("Down", "Return")
    assert seen == ["ORG", "PER"]
    for name, start in (("f1.svg", b"<svg"), ("f1.png", b"\x89PNG")):
        choose(tmp_path / name)
        chart.save()
        user.settle()
        assert (tmp_path / name).read_bytes().startswith(start)


def test_messages_name_controls_in_place_of_flags_but_leave_quoted_words():
    message = f"{quote('a --trim b')} in x--trim. --include-drafts counts them; see --json or --gold NAME."
    assert in_window_words(message) == (
        f"{quote('a --trim b')} in x--trim. The import option ‘Include drafts’ counts them; "
        "see --json or the import's ‘Counts as’."
    )


def test_a_wait_that_never_got_the_focus_hands_it_back(user, monkeypatch):
    calls = []
    monkeypatch.setattr(user.window, "activateWindow", lambda: calls.append("activated"))
    Wait(user.window, user.window.worker, "Saving", lambda: "saved", calls.append, print, in_window=True)
    user.settle()
    QApplication.processEvents()
    assert calls == ["saved", "activated"]
