"""SpERT's JSON: tokens, entities with exclusive ends, and relations that index the entity list."""

from nerdiag.formats.common.contract import Format
from nerdiag.formats.spert.patcher import patch
from nerdiag.formats.spert.reader import read, sniff

FORMAT = Format("spert", "SpERT JSON", (".json", ".jsonl"), sniff, read, patch=patch)
