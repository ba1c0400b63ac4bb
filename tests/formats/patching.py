"""Editing one file through its format's `patch`, and reading the result."""

from dataclasses import replace
from pathlib import Path

from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.edits import EntryEdit, FileEdit
from nerdiag.formats.common.source import Source
from nerdiag.formats.options import ReadOptions
from nerdiag.formats.registry import get_format


def read(path, format, **options):
    """The file as a `FileEdit` that changes nothing."""
    reading = Reading(Source(Path(path)), ReadOptions(**options))
    return FileEdit(reading, list(get_format(format).read(reading)))


def changing(edit, change):
    """With `change(text, annotation)` in place of each entry's annotation."""
    entries = [
        EntryEdit(position, entry, wanted)
        for position, record in enumerate(edit.records)
        for entry in record.entries
        if (wanted := change(record.document.text, entry.annotation)) is not entry.annotation
    ]
    return replace(edit, entries=entries)


def patched_texts(edit, format):
    """The new text of each file that changes, by its name."""
    return {source.path.name: text for source, text in get_format(format).patch(edit).texts.items()}


def renaming(edit, **names):
    """With other names for some labels, as `--map` gives them."""

    def renamed(span):
        return replace(span, label=names.get(span.label, span.label))

    def change(_, work):
        spans, links = list(map(renamed, work.spans)), [link.map_spans(renamed) for link in work.links]
        return work if spans == list(work.spans) else replace(work, spans=spans, links=links)

    return replace(changing(edit, change), renamed=names)
