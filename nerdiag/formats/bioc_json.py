"""BioC JSON: a collection, PubTator's wrapping of one, or documents in a list or one to a line."""

from collections.abc import Iterator
from typing import Any

from nerdiag.corpus.corpus import Corpus
from nerdiag.formats.bioc.reader import read_documents
from nerdiag.formats.bioc.writer import collection
from nerdiag.formats.common.contract import Format, Output, Reading, Record
from nerdiag.formats.common.json_input import Item, json_items, sample_items
from nerdiag.formats.common.json_output import json_lines
from nerdiag.formats.common.plain_export import PlainExport
from nerdiag.formats.common.source import Source
from nerdiag.formats.options import WriteOptions


def _documents_in(value: Any) -> list[Any]:
    lists = (value.get(key) for key in ("documents", "PubTator3") if isinstance(value, dict))
    return next((found for found in lists if isinstance(found, list)), [value])


def sniff(source: Source) -> float:
    documents = (document for item in sample_items(source) for document in _documents_in(item))
    lists = (document.get("passages") for document in documents if isinstance(document, dict))
    passages = (passage for found in lists if isinstance(found, list) for passage in found)
    return (
        0.95 if any(isinstance(one, dict) and {"offset", "infons"} & one.keys() for one in passages) else 0.0
    )


def _documents(reading: Reading) -> Iterator[Item]:
    for line, value in json_items(reading):
        documents = _documents_in(value)
        # The line on which a collection starts would not lead to one of its documents.
        yield from ((line if len(documents) == 1 else None, document) for document in documents)


def read(reading: Reading) -> list[Record]:
    return read_documents(reading, list(_documents(reading)), lambda peer: _documents(Reading(peer)))


def write(corpus: Corpus, options: WriteOptions) -> Output:
    export = PlainExport()
    value, losses = collection(corpus, export)
    return Output({"": json_lines([value])}, [*losses, *export.losses()])


FORMAT = Format("bioc-json", "BioC JSON", (".json", ".jsonl", ".biocjson"), sniff, read, write)
