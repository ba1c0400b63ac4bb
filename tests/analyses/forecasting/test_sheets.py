"""A table as people keep it gives the results of the plain one, or names the row that is wrong."""

import io
import json
import re
import zipfile

import openpyxl
import pandas as pd
import pytest

from nerdiag import InputError, forecast
from nerdiag.analyses.forecasting.scores.cleanup import cleaned
from nerdiag.analyses.forecasting.scores.table import read_tables, typed
from tests.analyses.forecasting.tables import grid
from tests.support import run

SIZES = {"news": 14000, "wiki": 5200, "tweets": 1300, "law": 23000}
ROWS = [
    [system, dataset, size, round(0.913 - 0.037 * s - 0.071 * d + 0.003 * s * d, 3)]
    for s, system in enumerate(["bert", "crf", "lstm"])
    for d, (dataset, size) in enumerate(SIZES.items())
]
HEADER = "system,dataset,size,f1\n"


def csv(row="{},{},{},{}\n".format, header=HEADER):
    return header + "".join(row(*cells) for cells in ROWS)


PLAIN = csv()
GERMAN = csv("{};{};{:,};{}\n".format, "system;dataset;size;f1\n").translate(str.maketrans(",.", ".,"))


def table_of(tmp_path, text):
    (tmp_path / "t.csv").write_text(text, "utf-8")
    return read_tables([tmp_path / "t.csv"]).frame


def rows_of(table):
    return cleaned(table).frame().to_numpy().tolist()


SPELLINGS = {
    "total": PLAIN + "Total,,174000,11.198\n",
    "average": PLAIN + "Average,all,10875,0.77\n",
    "unnamed total": PLAIN + ",,174000,11.198\n",
    "micro and macro": PLAIN + "bert,micro avg,43500,0.8\nbert,Macro-F1,43500,0.81\n",
    "subtotal": PLAIN.replace("crf,news", "bert Total,,43500,3.2\ncrf,news"),
    "all with a sum": PLAIN + "bert,all,43500,0.8\n",
    "titles": "Results, March\nExported by,Kim\n\n" + PLAIN,
    "title above semicolons": "Results, March, final\n" + GERMAN,
    "footnotes": PLAIN + "* Mean of five runs, on dev\nExported on Monday\n",
    "heading": PLAIN.replace("crf,news", "Baselines,,,\ncrf,news"),
    "header again": PLAIN.replace("crf,news", "System,Dataset,Size,F1\ncrf,news"),
    "points for thousands": GERMAN,
    "spaces for thousands": GERMAN.replace(".", "\u202f"),
    "spread": csv("{},{},{},{} ± 0.004\n".format),
    "spread in brackets": csv("{},{},{},{} (0.004)\n".format),
    "marks": PLAIN.replace("0.913", "**0.913**").replace("0.842", "0.842†"),
    "wide digits": PLAIN.replace("0.913", "０．９１３"),
    "one percent sign": PLAIN.replace("0.913", "91.3 %"),
    "names": PLAIN.replace("bert,wiki", "BERT , Wiki").replace("crf,law", "crf*,law"),
    "merged cells": re.sub(r"(?m)^\w+,(?=wiki|tweets|law)", ",", PLAIN),
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_a_sheet_gives_the_plain_results(tmp_path, text):
    assert rows_of(table_of(tmp_path, text)) == ROWS


def test_the_command_and_python_give_the_plain_forecast(tmp_path):
    def found(text, *flags):
        table_of(tmp_path, text)
        return json.loads(run("forecast", tmp_path / "t.csv", "--json", *flags).stdout)

    plain, total = found(PLAIN), found(SPELLINGS["total"], "--target", "F1")
    assert total["methods"] == plain["methods"]
    assert ("summary-rows", 14) in [(one["code"], one["line"]) for one in total["notices"]]
    assert forecast(pd.read_csv(io.StringIO(SPELLINGS["total"]))).to_json()["methods"] == plain["methods"]


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        (PLAIN.replace("0.842", "84.2"), "mixed-scales", 3),
        (csv(lambda s, d, n, f: f"{s},{d},{n},{f if s == 'crf' else 100 * f}\n"), "mixed-scales", 6),
        (PLAIN + "Yhteensä,kaikki,174000,9.198\n", "mixed-scales", 14),
        (PLAIN.replace("0.842", "-1"), "target-out-of-range", 3),
        (PLAIN.replace("0.842", "#DIV/0!"), "target-not-numeric", 3),
        (PLAIN.replace("bert,wiki,5200", "bert,wiki,5.2k"), "mixed-column", 3),
    ],
    ids=range(6),
)
def test_a_doubtful_cell_is_named(tmp_path, text, code, line):
    with pytest.raises(InputError, match=rf"t\.csv, line {line}: .*data row {line - 2} ") as caught:
        forecast(table_of(tmp_path, text))
    assert caught.value.code == code


@pytest.mark.parametrize("low", [["0"], ["0.5%"], ["0.5", "3", "8"]])
def test_low_percentages_are_no_other_scale(low):
    scores = [*low, *map(str, range(60, 72 - len(low)))]
    table = pd.DataFrame([row[:2] for row in ROWS], columns=["system", "dataset"]).assign(f1=scores)
    assert forecast(table).table["f1"].tolist() == [float(score.rstrip("%")) for score in scores]


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("pooling", ["mean", "max", "cls"]),
        ("system", ["bert-mean", "bert-max", "crf"]),
        ("system", ["A", "a", "b"]),
        ("train", ["all", "half", "tenth"]),
        ("bucket", ["TOTAL", "overall", "DATE"]),
    ],
)
def test_a_setting_that_sounds_like_a_summary_is_a_result(column, values):
    table = pd.DataFrame(ROWS, columns=[column, "dataset", "size", "f1"])
    table[column] = [value for value in values for _ in SIZES]
    table["f1"] **= 3
    assert rows_of(table) == table.to_numpy().tolist()


def test_means_of_any_column_are_known_by_their_values():
    table = pd.DataFrame(ROWS, columns=["encoder", "task", "size", "f1"])
    means = table.groupby("task", as_index=False)[["size", "f1"]].mean().assign(encoder="Mean")
    assert rows_of(pd.concat([table, means])) == ROWS


@pytest.mark.parametrize("undefined", [None, 0.0])
def test_buckets_with_no_spans_are_left_out_and_rows_keep_their_numbers(undefined):
    table = grid(3, 2, 4).assign(support=lambda t: 50 * t["bucket"])
    table.loc[table["support"] == 0, "f1"] = undefined
    table.loc[7, "f1"] = None
    result = forecast(table, new={"system": "ours"})
    assert result.predictions["row"].tolist() == [7, *range(24, 30)]
    assert result.to_json()["predictions"][0]["features"]["bucket"] == 3
    assert [one.message[:15] for one in result.notices if one.code == "empty-buckets"] == ["Left out 6 rows"]
    alone = forecast(table[table["support"] > 0], new={"system": "ours"})
    assert result.predictions["value"].tolist() == alone.predictions["value"].tolist()


def test_a_support_set_of_no_examples_is_a_result():
    table = grid(3, 2, 4).assign(support=lambda t: 5 * t["bucket"])
    assert len(forecast(table).table) == 24


def test_files_match_their_columns_in_any_case(tmp_path):
    for name, text in (("a.csv", PLAIN), ("b.csv", HEADER.upper() + "new,law,23000,0.5\n")):
        (tmp_path / name).write_text(text)
    table = read_tables([tmp_path / "a.csv", tmp_path / "b.csv"]).frame
    assert typed(table).to_numpy().tolist() == [*ROWS, ["new", "law", 23000, 0.5]]


def test_a_workbook_with_a_sheet_for_each_system_and_formulas(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes", "see the other sheets"])
    for system in ("bert", "crf", "lstm"):
        sheet = book.create_sheet(system)
        own = [row[1:] for row in ROWS if row[0] == system]
        for row in (["Results", "March"], [], ["dataset", "size", "f1"], *own, ["Total", "=SUM(B4:B7)"]):
            sheet.append(row)
    book["bert"]["C4"] = "=913/1000"
    book.save(tmp_path / "typed.xlsx")
    # openpyxl saves no results.
    with zipfile.ZipFile(tmp_path / "typed.xlsx") as old, zipfile.ZipFile(tmp_path / "t.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"(?<=1000</f>)<v ?(/>|></v>)", b"<v>0.913</v>", old.read(name)))
    assert rows_of(read_tables([tmp_path / "t.xlsx"]).frame) == [[*row[1:], row[0]] for row in ROWS]
