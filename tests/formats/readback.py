"""Run one reader on files, without the loader."""

from dataclasses import dataclass

from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.source import Source
from nerdiag.formats.options import ReadOptions
from nerdiag.formats.registry import get_format


@dataclass
class Result:
    records: list
    reading: Reading

    @property
    def texts(self):
        return [record.document.text for record in self.records]

    @property
    def codes(self):
        return [notice.code for notice in self.reading.notices]

    @property
    def entries(self):
        return [entry for record in self.records for entry in record.entries]

    def notice(self, code):
        return next(notice for notice in self.reading.notices if notice.code == code)

    def spans(self, annotator=None):
        """(words, label) of each span, in the order of the text."""
        return [
            (span.text_in(record.document.text), span.label)
            for record in self.records
            for entry in record.entries
            if entry.annotator == annotator
            for span in sorted(entry.annotation.spans)
        ]

    def links(self):
        """(label, {role: words}) of each link."""
        return [
            (link.label, {end.role: end.span.text_in(record.document.text) for end in link.arguments})
            for record in self.records
            for entry in record.entries
            for link in entry.annotation.links
        ]


def save(folder, name, content):
    """Write a file byte for byte, with a tab for each arrow."""
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.replace("→", "\t").encode())
    return path


def read(name, path, *, whole_file=False, peers=(), shared=None, **options):
    shared = {} if shared is None else shared
    reading = Reading(Source(path), ReadOptions(**options), tuple(map(Source, peers)), shared, whole_file)
    return Result(list(get_format(name).read(reading)), reading)
