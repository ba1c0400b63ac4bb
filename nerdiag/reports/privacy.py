"""Reports that may leave the team: without the documents' text, or without the annotators' names."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from itertools import count
from pathlib import PurePath
from typing import Any

from nerdiag.base.notices import Notice
from nerdiag.base.plain import plain
from nerdiag.base.wording import listing, without_quotations
from nerdiag.reports.model import Block, Holds, Report, Table
from nerdiag.reports.provenance import Input, Provenance
from nerdiag.reports.rewording import reworded

# In JSON without text, a string survives only if it is a label or an annotator, or has one of these keys.
_OWN_WORDS = frozenset(
    {"a", "b", "annotator", "annotators", "attribute", "check", "code", "description", "differences"}
    | {"explanation", "family", "kind", "label", "labels", "layer", "level", "message", "method", "name"}
    | {"flags", "habits", "methods"}
    | {"pattern", "reason", "role", "severity", "split", "surface", "system", "task", "title", "unit"}
)
_DOCUMENT_KEYS = frozenset({"document", "documents", "document_id"})
_TEXT_KEYS = frozenset(
    {"text", "context", "string", "word", "words", "token", "tokens", "attributes", "meta"}
)
_FIELD_NAME = re.compile(r"[a-z][a-z0-9_]*|[estmo](Len|Den|Fre|Con)")
_EXTENSIONS = re.compile(r"\.(jsonl?|conll[ux]?|[ct]sv|txt|ann|xm[il]|zip|iob2?|bio|parquet|spacy|nerdiag)")
_CODE = re.compile(r"[A-Za-z]|\d{1,3}")
_PATH = r"(?<!\S)(?=\S*[^\W\d])\S*[/\\]\S*[^\s.,;:]"
_QUOTATION = "“[^”]*”"


def pseudonyms(names: Iterable[str]) -> dict[str, str]:
    """`Annotator 1`, `Annotator 2` and so on, in the order given."""
    return {name: f"Annotator {number}" for number, name in enumerate(dict.fromkeys(names), 1)}


def without_text(report: Report) -> Report:
    """Offsets, labels and figures only. Documents are numbered, since an id can hold words.

    Where it cannot be known whether a string cites a document, it goes: the wording of notices, the
    paths, and the JSON's strings other than those listed above.
    """
    numbers: dict[str, str] = {}

    def reword(text: str, holds: Holds) -> str:
        if holds == "document":
            return numbers.setdefault(text, f"document {len(numbers) + 1}")
        return "" if holds == "text" else without_quotations(text)

    bare = reworded(report, reword)
    sections = [replace(part, blocks=list(map(_without_text_columns, part.blocks))) for part in bare.sections]
    data = _textless_json(plain(report.data), "", {*report.labels, *report.annotators}, reword)
    notices = [
        Notice(each.level, each.code, each.code.replace("-", " ").capitalize() + ".")
        for each in report.notices
    ]
    provenance = _without_paths(report.provenance, without_quotations, "text", "left out")
    return _with_notices(replace(bare, sections=sections, data=data, provenance=provenance), notices)


def anonymised(report: Report, *, renamed: Mapping[str, str] | None = None) -> Report:
    """Replace the annotators' names and hide every path. Passages keep their text.

    With `renamed`, the analysis already ran under those pseudonyms. Without it, a name of one letter or
    up to three digits stays, with a notice: in a sentence it cannot be told from a word or a count.
    """
    codes = [] if renamed else [name for name in report.annotators if _CODE.fullmatch(name)]
    names = renamed or _free_pseudonyms([name for name in report.annotators if name not in codes], codes)
    distinct = {name: alias for name, alias in names.items() if not _CODE.fullmatch(name)}
    in_prose, anywhere = _replacer(distinct, loose=False), _replacer(distinct, loose=True)

    def reword(text: str, holds: Holds) -> str:
        if holds == "document":
            return anywhere(text)
        if holds in ("text", "label"):
            return text
        # A quotation may be a document's id.
        text = re.sub(_QUOTATION, lambda found: anywhere(found[0]), text) if "“" in text else text
        return text if renamed else in_prose(text)

    changed = replace(
        reworded(report, reword),
        data=_renamed_json(plain(report.data), "", reword),
        annotators=[reword(name, "annotator") for name in report.annotators],
    )
    files = {each.file for each in report.notices if each.file} | {
        each.path for each in report.provenance.inputs
    }
    hide_files = _path_hider(files)
    notices = [
        replace(each, message=anywhere(hide_files(each.message)), file=None, line=None)
        for each in report.notices
    ]
    if codes:
        message = f"Names of one letter or a few digits are codes already, and were kept: {listing(codes)}."
        notices.append(Notice("warning", "names-kept", message))
    provenance = _without_paths(
        report.provenance, lambda text: names.get(text) or anywhere(text), "annotators", "anonymised"
    )
    return _with_notices(replace(changed, provenance=provenance), notices)


def _free_pseudonyms(names: list[str], codes: Collection[str]) -> dict[str, str]:
    numbers = (number for number in count(1) if str(number) not in codes)
    return {name: f"Annotator {next(numbers)}" for name in dict.fromkeys(names)}


def _replacer(names: Mapping[str, str], *, loose: bool) -> Callable[[str], str]:
    """Replace whole names outside quotations; if `loose`, also inside them and in any case."""
    if not names:
        return str
    lookup = {name.lower(): alias for name, alias in names.items()} | dict(names)
    choices = "|".join(_whole(name, loose) for name in sorted(names, key=len, reverse=True))
    pattern = re.compile(choices, re.IGNORECASE) if loose else re.compile(f"{_QUOTATION}|{choices}")
    return lambda text: pattern.sub(
        lambda found: lookup.get(found[0]) or lookup.get(found[0].lower(), found[0]), text
    )


def _whole(name: str, loose: bool) -> str:
    if name.isdigit():
        return rf"(?<!\d)(?<!\d[.,]){name}(?![.,]?\d)"
    # An underscore ends a name, as in `spans_alice`; so does an ideograph, since no space follows one.
    letter = "[A-Za-zÀ-ɏͰ-ԯ]" if loose and not name[-1:].isdigit() else "[0-9A-Za-zÀ-ɏͰ-ԯ]"
    return f"(?<!{letter}){re.escape(name)}(?!{letter})"


def _path_hider(files: Collection[str]) -> Callable[[str], str]:
    known = sorted(
        {form for file in files for form in (file, PurePath(file).name) if "." in form[1:]}, key=len
    )
    pattern = re.compile("|".join([_PATH, *map(re.escape, reversed(known))]))
    return lambda text: pattern.sub("(a file)", text)


def _without_paths(
    provenance: Provenance, reword: Callable[[str], str], setting: str, state: str
) -> Provenance:
    """Inputs become `input-1.jsonl` and so on; their checksums still identify them."""
    paths = {each.path: f"input-{n}{_extension(each.path)}" for n, each in enumerate(provenance.inputs, 1)}

    def hidden(value: Any) -> Any:
        if isinstance(value, dict):
            return {hidden(key): hidden(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(hidden, value))
        if not isinstance(value, str):
            return value
        if value in paths:
            return paths[value]
        name, equals, rest = value.partition("=")
        if equals and not re.search(r"[/\\]", name):
            return f"{reword(name)}={hidden(rest)}"
        if re.search(r"[/\\]|\.[A-Za-z]\w*$", value):
            return paths.get(str(PurePath(value)), f"file{_extension(value)}")
        return reword(value)

    inputs = [Input(paths[each.path], each.sha256) for each in provenance.inputs]
    settings = hidden(plain(provenance.settings)) | {setting: state}
    command = [*provenance.command[:2], *hidden(list(provenance.command[2:]))]
    return replace(provenance, inputs=inputs, settings=settings, command=command)


def _extension(path: str) -> str:
    suffix = PurePath(path).suffix.lower()
    return suffix if _EXTENSIONS.fullmatch(suffix) or suffix in (".html", ".xlsx", ".md", ".tex") else ""


def _with_notices(report: Report, notices: list[Notice]) -> Report:
    return replace(report, notices=notices, data={**report.data, "notices": plain(notices)})


def _without_text_columns(block: Block) -> Block:
    if not isinstance(block, Table):
        return block
    return replace(block, columns=[column for column in block.columns if column.holds != "text"])


def _textless_json(value: Any, key: str, known: Collection[str], reword: Callable[[str, Holds], str]) -> Any:
    if key in _TEXT_KEYS and key not in known and not isinstance(value, int | float):
        return None
    if isinstance(value, dict):
        return {
            name if name in known or _FIELD_NAME.fullmatch(name) else f"name {number}": _textless_json(
                item, name, known, reword
            )
            for number, (name, item) in enumerate(value.items(), 1)
        }
    if isinstance(value, list):
        return [_textless_json(item, key, known, reword) for item in value]
    if not isinstance(value, str):
        return value
    if key in _DOCUMENT_KEYS:
        return reword(value, "document")
    numbered = key == "id" and re.fullmatch(r"[A-Za-z]?\d{1,4}", value)
    return reword(value, "plain") if key in _OWN_WORDS or value in known or numbered else None


def _renamed_json(value: Any, key: str, reword: Callable[[str, Holds], str]) -> Any:
    if isinstance(value, dict):
        return {reword(name, "plain"): _renamed_json(item, name, reword) for name, item in value.items()}
    if isinstance(value, list):
        return [_renamed_json(item, key, reword) for item in value]
    if not isinstance(value, str) or key in ("text", "context", "label"):
        return value
    if key in ("file", "path"):
        return None
    return reword(value, "document" if key in _DOCUMENT_KEYS else "plain")
