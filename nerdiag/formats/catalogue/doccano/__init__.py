"""doccano's JSONL, from its 2018 exports to today's."""

from nerdiag.formats.catalogue.doccano.reader import read, sniff
from nerdiag.formats.catalogue.doccano.writer import write
from nerdiag.formats.contract import Format

FORMAT = Format("doccano", "doccano", (".jsonl", ".json"), sniff, read, write)
