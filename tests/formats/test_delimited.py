"""Changing cells and rows of delimited text."""

import csv
import io
import random

import pytest

from nerdiag.formats.common.delimited import Dialect, TableEditor


def rows_of(text, dialect):
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=dialect.separator, skipinitialspace=dialect.padded
    )
    found, line = {}, 1
    for cells in reader:
        found[line], line = cells, reader.line_num + 1
    return found


@pytest.mark.parametrize(
    ("text", "dialect", "expected"),
    [
        ("a,b\r\n1,x\r\n2,y\r\n", Dialect(","), 'a,b\r\n1,"p,q"\r\n3,z\r\n'),
        ('"a";"b"\n1;"x"\n2;"y"', Dialect(";"), '"a";"b"\n1;"p,q"\n3;"z"'),
        ("a, b\n1\n2, y\n", Dialect(",", padded=True), 'a, b\n1, "p,q"\n3, z\n'),
    ],
)
def test_changes_follow_the_file(text, dialect, expected):
    editor = TableEditor(text, dialect)
    editor.set(2, 1, "p,q")
    editor.drop(3)
    editor.add_after(3, ["3", "z"])
    assert editor.result() == expected


@pytest.mark.parametrize("dialect", [Dialect(","), Dialect("\t"), Dialect(";", padded=True)])
def test_any_change_reads_back(dialect):
    chance = random.Random(1)

    def value():
        return "".join(chance.choices('ab "\n,;\t', k=chance.randrange(4)))

    for _ in range(200):
        content = io.StringIO(newline="")
        quoting = chance.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
        writer = csv.writer(content, delimiter=dialect.separator, quoting=quoting)
        writer.writerows(["k", value(), value()] for _ in range(4))
        text = content.getvalue().removesuffix(chance.choice(["", "\r\n"]))
        editor, expected = TableEditor(text, dialect), []
        assert editor.result() == text
        for line, cells in rows_of(text, dialect).items():
            assert editor.cells(line) == cells
            if chance.random() < 0.2:
                editor.drop(line)
            else:
                column = chance.choice([1, 2])
                cells[column] = value()
                editor.set(line, column, cells[column])
                expected.append(cells)
            if chance.random() < 0.3:
                expected.append(["new", value(), value()])
                editor.add_after(line, expected[-1])
        assert list(rows_of(editor.result(), dialect).values()) == expected
