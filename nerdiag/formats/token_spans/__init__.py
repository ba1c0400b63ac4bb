"""JSON with a list of tokens and spans that count tokens, as GENIA and other nested corpora are shared."""

from nerdiag.formats.common.contract import Format
from nerdiag.formats.token_spans.patcher import patch
from nerdiag.formats.token_spans.reader import read, sniff

FORMAT = Format(
    "token-spans", "JSON with token offsets", (".jsonl", ".jsonlines", ".json"), sniff, read, patch=patch
)
