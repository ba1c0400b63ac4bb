import csv
import io
import json
import zipfile
from dataclasses import replace

import openpyxl
import pytest
from rich.console import Console

from nerdiag.core.errors import OutputError
from nerdiag.reports.output import FORMATS, ExportOptions, write_report
from nerdiag.reports.privacy import Privacy
from nerdiag.reports.writers import xlsx
from nerdiag.reports.writers.terminal import print_report
from tests.reports.sample import SITES, WORDS, sample_report


def written(path, options=None):
    write_report(sample_report(), path, options)
    if path.suffix != ".xlsx":
        return path.read_text(encoding="utf-8")
    with zipfile.ZipFile(path) as book:
        return "".join(book.read(name).decode() for name in book.namelist())


@pytest.mark.parametrize("extension", sorted(set(FORMATS) - {".png"}))
def test_private_reports_hold_no_planted_word(tmp_path, extension):
    path = tmp_path / f"report{extension}"
    assert any(word in written(path) for word in WORDS)
    bare = written(path, ExportOptions(privacy=Privacy(no_text=True))).lower()
    assert [word for word in WORDS if word.lower() in bare] == []


def test_workbook_keeps_figures_formulas_and_bold_words(tmp_path):
    notices = write_report(sample_report(), tmp_path / "r.xlsx")
    book = openpyxl.load_workbook(tmp_path / "r.xlsx", rich_text=True)
    pairs = book["Pairs"]
    assert (pairs["B2"].value, pairs["B2"].data_type) == ("=Zelkova()", "s")
    assert str(pairs["B3"].value) == "<r>a|b_c & 5%</r>"
    assert pairs["C2"].value == json.loads(written(tmp_path / "r.json"))["f1"] == 0.87341
    assert (pairs.freeze_panes, pairs.auto_filter.ref) == ("A2", "A1:C3")
    assert [run.text for run in book["Sites"]["G2"].value if hasattr(run, "font") and run.font.b] == [
        "Quorvan"
    ]
    assert [notice.code for notice in notices] == ["control-characters"]


def test_long_cells_are_cut_and_long_tables_continue(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "SHEET_ROWS", 3)
    sites = [site._replace(note="😀" * 20_000) for site in SITES]
    codes = {notice.code for notice in write_report(sample_report(sites), tmp_path / "r.xlsx")}
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    assert {"cells-cut", "rows-continued"} <= codes
    assert (book["Sites"].max_row, book["Sites 2"].max_row) == (4, 2)
    assert book["Sites"]["I2"].value == "😀" * 16_383 + "…"


def test_text_stays_text(tmp_path):
    lines = list(csv.reader(io.StringIO(written(tmp_path / "r.csv"))))
    assert lines[:2] == [["\ufeffAnnotator", "Text", "F1"], ["Ingrid", "'=Zelkova()", "0.87341"]]
    assert r"a\textbar{}b\_c \& 5\%" in written(tmp_path / "r.tex")
    assert r"| \<r\>a\|b\_c \& 5%\</r\> |" in written(tmp_path / "r.md")
    console = Console(record=True, width=80, file=io.StringIO())
    print_report(sample_report(), console)
    assert "[bold]1 time[/bold]" in console.export_text()


def test_a_failed_export_leaves_the_file_whole(tmp_path):
    path = tmp_path / "r.csv"
    path.write_text("earlier")
    with pytest.raises(OutputError, match="no table"):
        write_report(replace(sample_report(), sections=[]), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
