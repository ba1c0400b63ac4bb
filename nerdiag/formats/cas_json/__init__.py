"""UIMA CAS JSON, and the older JSON that INCEpTION calls legacy."""

from nerdiag.formats.cas_json.patcher import patch
from nerdiag.formats.cas_json.reader import read, sniff
from nerdiag.formats.common.contract import Format

FORMAT = Format("cas-json", "UIMA CAS JSON", (".json",), sniff, read, patch=patch)
