"""A report without its annotators' names, and without paths."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from nerdiag.core.notices import Notice
from nerdiag.reports.model import Holds, Report
from nerdiag.reports.privacy.provenance import without_names
from nerdiag.reports.privacy.rewording import DOCUMENT_KEYS, Reword, kind_only, reworded, with_notices

_CODE = re.compile(r"[A-Za-z]|\d{1,3}")
_ALIAS = re.compile(r"(Annotator|Gold) \d+")
_PATH = r"(?<!\S)(?=\S*[^\W\d])\S*[/\\]\S*[^\s.,;:]"
_QUOTATION = "“[^”]*”"


def anonymised(report: Report, names: Mapping[str, str], paths: Collection[str]) -> Report:
    """Hide every path, and the real `names` where they came in with the files: in notices, document ids,
    quotations, metadata and the provenance. Passages keep their text. `paths` are the inputs'.

    The report must have been built under the pseudonyms. Afterwards, a name such as `A` or `1` cannot
    be told from a word or a count.
    """
    distinct = {name: alias for name, alias in names.items() if not _CODE.fullmatch(name)}
    anywhere = _replacer(distinct)
    short = "|".join(re.escape(name) for name in names if name not in distinct) or "(?!)"
    # A document may be named after an annotator's file. Elsewhere in an id, `1` is just a number.
    opens_id, stands_alone = re.compile(rf"^(?:{short})(?=[\W_])"), re.compile(rf"(?<!\w)(?:{short})(?!\w)")

    from_files = _named_after_files(paths, report.metadata, distinct, anywhere)

    def in_id(text: str) -> str:
        return opens_id.sub(lambda found: names[found[0]], anywhere(text))

    def in_notice(notice: Notice) -> Notice:
        message = hide_files(notice.message)
        # A notice from reading the files has the real names, and a short one cannot be told from a word.
        if stands_alone.search(_ALIAS.sub("", message)):
            return kind_only(notice)
        return replace(notice, message=anywhere(message), file=None, line=None)

    def reword(text: str, holds: Holds) -> str:
        if holds == "document":
            return in_id(text)
        if holds in ("text", "label"):
            return text
        # A quotation may be a document's id.
        text = re.sub(_QUOTATION, lambda found: anywhere(found[0]), text) if "“" in text else text
        return from_files.sub(lambda found: anywhere(found[0]), text)

    files = {*paths, *(each.file for each in report.notices if each.file)}
    hide_files = _path_hider(files if report.notices else ())
    report = with_notices(report, in_notice)
    return replace(
        reworded(report, reword),
        data=_renamed_json(report.data, "", reword),
        provenance=without_names(report.provenance, names, anywhere),
    )


def _named_after_files(
    paths: Iterable[str], metadata: Iterable[str], names: Collection[str], scrub: Callable[[str], str]
) -> re.Pattern[str]:
    """Where a dataset or a system is called after a person's file, or a bucket after its metadata.

    A file's bare name must be the whole title.
    """
    parts = {PurePath(part).stem for part in {part for path in paths for part in re.split(r"[/\\]", path)}}
    forms = [
        rf"^{re.escape(part)}(?=:|$)" if part in names else re.escape(part)
        for part in sorted(parts, key=lambda part: (-len(part), part))
        if scrub(part) != part and (part in names or not part.isalpha())
    ]
    forms += [re.escape(value) for value in metadata if scrub(value) != value]
    return re.compile("|".join(forms) or "(?!)")


def _replacer(names: Mapping[str, str]) -> Callable[[str], str]:
    """Replace whole names, in any case."""
    if not names:
        return str
    lookup = {name.lower(): alias for name, alias in names.items()} | dict(names)
    pattern = re.compile("|".join(map(_whole, sorted(names, key=len, reverse=True))), re.IGNORECASE)
    return lambda text: pattern.sub(
        lambda found: lookup.get(found[0]) or lookup.get(found[0].lower(), found[0]), text
    )


def _whole(name: str) -> str:
    if name.isdigit():
        return rf"(?<!\d)(?<!\d[.,]){name}(?![.,]?\d)"
    # An underscore ends a name, as in `spans_alice`; so does an ideograph, since no space follows one.
    letter = "[0-9A-Za-zÀ-ɏͰ-ԯ]" if name[-1:].isdigit() else "[A-Za-zÀ-ɏͰ-ԯ]"
    return f"(?<!{letter}){re.escape(name)}(?!{letter})"


def _path_hider(files: Collection[str]) -> Callable[[str], str]:
    known = sorted(
        {form for file in files for form in (file, PurePath(file).name) if "." in form[1:]}, key=len
    )
    pattern = re.compile("|".join([_PATH, *map(re.escape, reversed(known))]))
    return lambda text: pattern.sub("(a file)", text)


def _renamed_json(value: Any, key: str, reword: Reword) -> Any:
    if key == "notices":
        return value
    if isinstance(value, dict):
        return {reword(name, "plain"): _renamed_json(item, name, reword) for name, item in value.items()}
    if isinstance(value, list):
        return [_renamed_json(item, key, reword) for item in value]
    if not isinstance(value, str) or key in ("text", "context", "label"):
        return value
    if key in ("file", "path"):
        return None
    return reword(value, "document" if key in DOCUMENT_KEYS else "plain")
