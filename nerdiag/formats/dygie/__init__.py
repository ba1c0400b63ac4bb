"""DyGIE++'s JSON lines: a document a line, with inclusive token offsets that count across its sentences."""

from nerdiag.formats.common.contract import Format
from nerdiag.formats.dygie.patcher import patch
from nerdiag.formats.dygie.reader import read, sniff

FORMAT = Format("dygie", "DyGIE JSON lines", (".json", ".jsonl"), sniff, read, patch=patch)
