"""The lines of a WebAnno TSV file as they were before a spreadsheet saved it."""

import csv
import re

_FIRST_ROW = re.compile(r'\n"?\d+(?:-\d+)?"?([\t,;])')
_OTHER_SEPARATOR = re.compile(r'\n"?\d++(?:-\d++)?"?[,;]')
# WebAnno quotes nothing, so a quoted comment or row number shows that any cell may be quoted.
_QUOTED = re.compile(r'\n"(?: ?#(?:FORMAT=|T_|[Tt]ext=|id=| \w+\.)|\d+(?:-\d+)?"[\t,;])')


def tab_lines(text: str) -> list[str]:
    """Each line with tabs between its cells, and no quotes around them."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines, separator = text.split("\n"), sheet_separator(text)
    return [_with_tabs(line, separator) for line in lines] if separator else lines


def sheet_separator(text: str) -> str:
    """What a spreadsheet has put between the cells, or nothing if none has saved the file."""
    text = "\n" + text.replace("\r", "\n")
    if not _OTHER_SEPARATOR.search(text):
        return "\t" if _QUOTED.search(text) else ""
    # A sentence's text may run over several lines, and one of those may open with a number and a comma.
    separator = max("\t,;", key=_FIRST_ROW.findall(text).count)
    return separator if separator != "\t" or _QUOTED.search(text) else ""


def respelt(cells: list[str], separator: str, model: str) -> str:
    """A line as the spreadsheet would have saved it. Its cells are quoted if the model's first one is."""

    def spelt(cell: str) -> str:
        is_quoted = '"' in cell or separator in cell or (cell and model.startswith('"'))
        return '"{}"'.format(cell.replace('"', '""')) if is_quoted else cell

    return separator.join(map(spelt, cells))


def _with_tabs(line: str, separator: str) -> str:
    if line.lstrip().startswith("#") or len(line) > csv.field_size_limit():
        return line.rstrip(separator)
    # Line by line, so that a stray quote cannot swallow the rows below it.
    return "\t".join(next(csv.reader([line], delimiter=separator), []))
