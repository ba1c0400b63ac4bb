"""Why a file or folder cannot be read: what it seems to be, and the next thing to try."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.json_input import json_items, sample_items
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.workbooks import is_workbook, worksheets
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.paths import Input

_MAP_IT = "give --format mapped, and name its fields with --fields, as in --fields text=NAME."
_UNPACK = "Unpack it first, or pack it as a zip."
_EXPORT = "Export the annotations as JSON, CSV or CoNLL."
_BY_FIRST_BYTES = {
    b"7z\xbc\xaf": f"It is packed with 7z. {_UNPACK}",
    b"Rar!": f"It is packed with RAR. {_UNPACK}",
    b"\x28\xb5\x2f\xfd": f"It is packed with Zstandard. {_UNPACK}",
    b"version https://git-lfs": "It is a Git LFS pointer, not the file itself. Run `git lfs pull`.",
    b"\xac\xed\x00\x05": "It is a Java object, as INCEpTION stores. Export as UIMA CAS XMI or WebAnno TSV 3.",
    b"SQLite format 3": f"It is an SQLite database. {_EXPORT}",
    b"%PDF": f"It is a PDF. {_EXPORT}",
    **{b"\x80" + bytes([n]): f"It is a Python pickle, which is never opened. {_EXPORT}" for n in range(2, 6)},
}
_WEB_PAGE = re.compile(r"<!doctype html|<html", re.IGNORECASE)
# Enough of a file's lines to tell a table from prose, and of a folder's files to say what it holds.
_LINES, _FILES = 10, 1000


def why_unread(source: Source) -> InputError:
    """For a file that no format recognises. A fault in its JSON or XML is the likeliest cause."""
    if not source.head.strip():
        return InputError("The file is empty.", file=source.name, code="empty-file")
    try:
        return InputError(_what_it_is(source), file=source.name, code="unknown-format")
    except InputError as error:
        return error


def foreign_file(source: Source) -> InputError | None:
    """For a file whose first bytes show that it holds no annotations, whatever its suffix."""
    with suppress(InputError):
        for mark, cause in _BY_FIRST_BYTES.items():
            if source.data.startswith(mark):
                return InputError(cause, file=source.name, code="unknown-format")
    return None


def _what_it_is(source: Source) -> str:
    from nerdiag.formats.common.xml_input import parse_xml, root_tag

    head = source.head.lstrip()
    if is_workbook(source):
        return (
            f"It is a workbook, but no sheet ({listing(list(worksheets(source)), 5)}) is a table of tokens "
            f"or of spans. Head the columns token and tag, or text, start, end and label; or {_MAP_IT}"
        )
    if known := foreign_file(source):
        return known.message
    if items := sample_items(source):
        keys = _names(list(items[0]))
        return f"It is JSON whose keys ({keys}) match no known format. If it has spans, {_MAP_IT}"
    if re.match(r'\[\s*[\[{\]"]|\{\s*["}]', head):
        next(json_items(Reading(source, LoadOptions(strict=True))), None)
        return f"It is JSON, but has no records of a known format. If it has spans, {_MAP_IT}"
    if _WEB_PAGE.match(head):
        return "It is a web page. If it was downloaded as an export, log in and download it again."
    if root := root_tag(source):
        if head.startswith("<?xml"):
            parse_xml(source)
        return f"It is XML of no known format, with the root <{root[-30:]}>. If it has spans, {_MAP_IT}"
    if "\0" in head:
        return f"It is a binary file of no known format. {_EXPORT}"
    if header := _first_row(head):
        return (
            f"It is a table that begins with {_names(header)}, with no columns of tags or offsets. If it has "
            f"tags, give --format conll with --tag-columns. If it labels whole texts, give "
            f"--format label-table. If it has spans, {_MAP_IT}"
        )
    return (
        "It seems to be plain text, with no annotations. Give the files that hold them, with --texts if they "
        "lack their text; or give --format."
    )


def _names(names: Sequence[str]) -> str:
    return listing([name[:30] for name in names], 8)


def _first_row(head: str) -> list[str] | None:
    """The first row, if the first few have one number of cells."""
    for separator in "\t,;":
        try:
            rows = list(islice(filter(None, csv.reader(head.splitlines(), delimiter=separator)), _LINES))
        except csv.Error:
            continue
        if len(rows) > 1 and len(rows[0]) > 1 and len(set(map(len, rows[:-1] if rows[2:] else rows))) == 1:
            return rows[0]
    return None


def nothing_read(given: Input, notices: Sequence[Notice]) -> InputError:
    """For a folder or zip. Of the `notices` about its files, one that may hold annotations is shown."""
    if notices:
        shown = min(notices, key=lambda notice: not notice.file_left_out)
        cause = f"None of its {count(len(notices), 'file')} can be read as annotations. " * (len(notices) > 1)
        cause = f"{cause or 'Its one file cannot be read as annotations. '}{shown.file}: {shown.why}"
    else:
        files = islice((path for path in given.path.rglob("*") if path.suffix), _FILES)
        kinds = [suffix for suffix, _ in Counter(path.suffix for path in files).most_common()]
        held = f", only {listing(kinds)} files" if kinds else ""
        cause = (
            f"It holds no annotation file{held}. Give the folder or file that the annotation tool exported."
        )
    return InputError(cause, file=str(given.path), code="no-files")
