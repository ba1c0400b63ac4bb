"""Hugging Face token datasets: a list of tokens and a list of tags in each row, as JSONL or Parquet."""

from nerdiag.formats.contract import Format
from nerdiag.formats.huggingface.reader import read, sniff
from nerdiag.formats.huggingface.writer import write

FORMAT = Format("huggingface", "Hugging Face", (".jsonl", ".parquet", ".json"), sniff, read, write)
