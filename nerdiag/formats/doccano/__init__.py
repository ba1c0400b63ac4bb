"""doccano's JSONL, from its 2018 exports to today's."""

from nerdiag.formats.common.contract import Format
from nerdiag.formats.doccano.reader import read, sniff
from nerdiag.formats.doccano.writer import write

FORMAT = Format("doccano", "doccano", (".jsonl", ".json"), sniff, read, write)
