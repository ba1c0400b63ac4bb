"""Hugging Face datasets with tokens and tags in each row, as JSONL, Parquet or Arrow."""

from nerdiag.formats.common.contract import Format
from nerdiag.formats.huggingface.patcher import has_room_for_gold, patch
from nerdiag.formats.huggingface.reader import read, sniff
from nerdiag.formats.huggingface.writer import write

FORMAT = Format(
    "huggingface",
    "Hugging Face",
    (".jsonl", ".parquet", ".json", ".arrow"),
    sniff,
    read,
    write,
    patch=patch,
    has_room_for_gold=has_room_for_gold,
)
