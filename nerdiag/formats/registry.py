"""Every format, by the name that `--format` and `--to` take. Its module defines `FORMAT`."""

import importlib
import re
from collections.abc import Iterator
from functools import cache

from nerdiag.core.errors import InputError
from nerdiag.formats.common.contract import Format
from nerdiag.formats.common.source import Source

# Where two formats rate a file alike, the earlier wins.
_MODULES = {
    "jsonl": "native",
    "conll": "conll",
    "brat": "brat",
    "labelstudio": "labelstudio",
    "doccano": "doccano",
    "prodigy": "prodigy",
    "inception": "inception",
    "webanno": "webanno",
    "xmi": "xmi",
    "cas-json": "cas_json",
    "tcf": "tcf",
    "spacy": "spacy_docbin",
    "spacy-json": "spacy_json",
    "huggingface": "huggingface",
    "token-spans": "token_spans",
    "csv": "span_sheet",
    "bioc": "bioc",
    "bioc-json": "bioc_json",
    "pubtator": "pubtator",
    "gate": "gate",
    "bdoc": "bdoc",
    "medtator": "medtator",
    "knowtator": "knowtator",
    "argilla": "argilla",
    "uie": "uie",
    "dygie": "dygie",
    "spert": "spert",
    "aste": "aste",
    "instructuie": "instructuie",
    "casie": "casie",
    "gmner": "gmner",
    "sake": "sake",
    "catma": "catma",
    "corefannotator": "corefannotator",
    "mmax2": "mmax2",
    "yedda": "yedda",
    "tei": "tei",
    "inline": "inline",
    "tagtog": "tagtog",
    "datasaur": "datasaur",
    "anafora": "mapped.presets.anafora",
    "factgenie": "mapped.presets.factgenie",
    "langextract": "mapped.presets.langextract",
    "labelbuddy": "mapped.presets.labelbuddy",
    "thresh": "mapped.presets.thresh",
    "mapped": "mapped",
    "label-table": "label_sheet",
}
# These are not even imported for a file of another syntax, which shortens a command's start.
_JSON_ONLY = {
    *("jsonl", "doccano", "prodigy", "cas-json", "spacy-json", "token-spans", "bioc-json", "uie", "dygie"),
    *("spert", "instructuie", "casie", "sake", "tagtog", "datasaur", "factgenie", "langextract"),
    *("labelbuddy", "thresh"),
}
_XML_ONLY = {
    "xmi",
    "tcf",
    "bioc",
    "gate",
    "medtator",
    "knowtator",
    "corefannotator",
    "tei",
    "anafora",
    "mmax2",
}
# Nor is any other imported for a file that starts with nothing but short rows of a token and its tags.
_ROW_SUFFIXES = (".conll", ".iob", ".iob2", ".bio", ".bioes", ".txt", ".tsv")
_TAGGED_ROWS = re.compile(r"(?:(?:(?:\S++[ \t]){1,3}+(?:O|[BIES]-[\w.-]++)|-DOCSTART-)?+\r?\n)++")


def format_names() -> list[str]:
    return list(_MODULES)


@cache
def get_format(name: str) -> Format:
    if name not in format_names():
        raise InputError(
            f"There is no format '{name}'. Choose from: {', '.join(format_names())}.", code="unknown-format"
        )
    found: Format = importlib.import_module(f"nerdiag.formats.{_MODULES[name]}").FORMAT
    return found


def all_formats() -> list[Format]:
    return [get_format(name) for name in format_names()]


def _is_tagged_rows(source: Source) -> bool:
    if source.is_zip or source.suffix not in _ROW_SUFFIXES:
        return False
    rows = source.head[: source.head.rfind("\n") + 1]
    return bool(re.search(r"\s[BI]-", rows) and _TAGGED_ROWS.fullmatch(rows))


def formats_for(source: Source) -> Iterator[Format]:
    """The formats that a file may be in, to judge by its syntax."""
    if _is_tagged_rows(source):
        return iter([get_format("conll")])
    unfit: set[str] = set()
    if not source.is_zip:
        from nerdiag.formats.common.xml_input import root_tag

        unfit |= set() if "{" in source.head or source.head.lstrip().startswith("[") else _JSON_ONLY
        unfit |= set() if root_tag(source) else _XML_ONLY
    return (get_format(name) for name in _MODULES if name not in unfit)
