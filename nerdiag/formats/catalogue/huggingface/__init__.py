"""Hugging Face token datasets: a list of tokens and a list of tags in each row, as JSONL or Parquet."""

from nerdiag.formats.catalogue.huggingface.reader import read, sniff
from nerdiag.formats.catalogue.huggingface.writer import write
from nerdiag.formats.contract import Format

FORMAT = Format("huggingface", "Hugging Face", (".jsonl", ".parquet", ".json"), sniff, read, write)
