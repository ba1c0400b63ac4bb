"""A report without its annotators' names, and without paths."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from itertools import count
from pathlib import PurePath
from typing import Any

from nerdiag.base.notices import Notice
from nerdiag.base.plain import plain
from nerdiag.base.wording import listing
from nerdiag.reports.model import Holds, Report
from nerdiag.reports.privacy.provenance import without_names
from nerdiag.reports.privacy.rewording import DOCUMENT_KEYS, Reword, kind_only, reworded, with_notices

_CODE = re.compile(r"[A-Za-z]|\d{1,3}")
_ALIAS = re.compile(r"(Annotator|Gold) \d+")
_PATH = r"(?<!\S)(?=\S*[^\W\d])\S*[/\\]\S*[^\s.,;:]"
_QUOTATION = "“[^”]*”"


def anonymised(report: Report, *, renamed: Mapping[str, str] | None, paths: Collection[str]) -> Report:
    """Replace the annotators' names and hide every path. Passages keep their text. `paths` are the inputs'.

    With `renamed`, the analysis already ran under those pseudonyms. Without it, a name of one letter or
    up to three digits stays, with a notice: in a sentence it cannot be told from a word or a count.
    """
    codes = [] if renamed else [name for name in report.annotators if _CODE.fullmatch(name)]
    names = renamed or _free_pseudonyms([name for name in report.annotators if name not in codes], codes)
    distinct = {name: alias for name, alias in names.items() if not _CODE.fullmatch(name)}
    in_prose, anywhere = _replacer(distinct, loose=False), _replacer(distinct, loose=True)
    short = "|".join(re.escape(name) for name in names if name not in distinct) or "(?!)"
    # A document may be named after an annotator's file. Elsewhere in an id, `1` is just a number.
    opens_id, stands_alone = re.compile(rf"^(?:{short})(?=[\W_])"), re.compile(rf"(?<!\w)(?:{short})(?!\w)")

    from_files = _named_after_files(paths, distinct, anywhere)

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
        text = from_files.sub(lambda found: anywhere(found[0]), text)
        return text if renamed else in_prose(text)

    changed = replace(
        reworded(report, reword),
        data=_renamed_json(plain(report.data), "", reword),
        annotators=[reword(name, "annotator") for name in report.annotators],
    )
    hide_files = _path_hider({*paths, *(each.file for each in report.notices if each.file)})
    notices = list(map(in_notice, report.notices))
    if codes:
        message = f"Names of one letter or a few digits are codes already, and were kept: {listing(codes)}."
        notices.append(Notice("warning", "names-kept", message))
    provenance = without_names(report.provenance, names, anywhere)
    return with_notices(replace(changed, provenance=provenance), notices)


def _named_after_files(
    paths: Iterable[str], names: Collection[str], scrub: Callable[[str], str]
) -> re.Pattern[str]:
    """Where a dataset or a system is called after a person's file. A bare name must be the whole title."""
    parts = {PurePath(part).stem for path in paths for part in PurePath(path).parts}
    forms = (
        rf"^{re.escape(part)}(?=:|$)" if part in names else re.escape(part)
        for part in sorted(parts, key=lambda part: (-len(part), part))
        if scrub(part) != part and (part in names or not part.isalpha())
    )
    return re.compile("|".join(forms) or "(?!)")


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


def _renamed_json(value: Any, key: str, reword: Reword) -> Any:
    if isinstance(value, dict):
        return {reword(name, "plain"): _renamed_json(item, name, reword) for name, item in value.items()}
    if isinstance(value, list):
        return [_renamed_json(item, key, reword) for item in value]
    if not isinstance(value, str) or key in ("text", "context", "label"):
        return value
    if key in ("file", "path"):
        return None
    return reword(value, "document" if key in DOCUMENT_KEYS else "plain")
