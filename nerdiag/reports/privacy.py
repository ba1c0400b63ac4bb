"""Reports that may leave the team: without the documents' text, or without the annotators' names."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from nerdiag.base.notices import Notice
from nerdiag.base.plain import plain
from nerdiag.base.wording import listing, without_quotations
from nerdiag.reports.model import Block, Holds, Report, Table
from nerdiag.reports.private_provenance import without_names, without_words
from nerdiag.reports.rewording import reworded

if TYPE_CHECKING:
    from nerdiag.corpus.corpus import Corpus

# In JSON without text, a string survives only if the report itself shows it, or it has one of these keys.
_OWN_WORDS = frozenset(
    {"a", "b", "annotator", "annotators", "attribute", "check", "code", "description", "differences"}
    | {"explanation", "family", "kind", "label", "labels", "layer", "level", "message", "method", "name"}
    | {"answers", "conditions", "detail", "evidence", "status", "topic"}
    | {"duplicates", "headline", "matching", "mode", "repair", "intervals", "question", "target"}
    | {"flags", "habits", "methods", "bin", "metric", "passed", "representation", "why"}
    | {"pattern", "reason", "role", "severity", "split", "surface", "system", "task", "title", "unit"}
)
_DOCUMENT_KEYS = frozenset({"document", "documents", "document_id"})
_TEXT_KEYS = frozenset({"text", "context", "string", "word", "words", "token", "tokens", "meta"})
_FIELD_NAME = re.compile(r"[a-z][a-z0-9_]*|[estmo](Len|Den|Fre|Con)")
_IMPERSONAL = ("gold", "reference", "curation", "curated", "consensus", "adjudicated")
_CODE = re.compile(r"[A-Za-z]|\d{1,3}")
_OWN_ID = re.compile(r"[A-Za-z]?\d{1,4}|fragments|(label|label-set|left|right|edge|marking):.+")
_ALIAS = re.compile(r"(Annotator|Gold) \d+")
_PATH = r"(?<!\S)(?=\S*[^\W\d])\S*[/\\]\S*[^\s.,;:]"
_QUOTATION = "“[^”]*”"


def pseudonyms(names: Iterable[str]) -> dict[str, str]:
    """`Annotator 1`, `Annotator 2` and so on, in the order given."""
    return {name: f"Annotator {number}" for number, name in enumerate(dict.fromkeys(names), 1)}


def people_in(corpus: "Corpus") -> list[str]:
    """The layers that may be named after a person. Gold often bears the name of whoever made it."""
    gold = (name for name in corpus.names("gold") if name.lower() not in _IMPERSONAL)
    return [*corpus.names("annotator"), *corpus.names("excluded"), *gold]


@dataclass(frozen=True)
class Aliases:
    """Pseudonyms that are given before an analysis, and hold across the corpora of one report."""

    names: dict[str, str] = field(default_factory=dict)

    def __getitem__(self, name: str) -> str:
        return self.names.get(name, name)

    def apply(self, corpus: "Corpus") -> "Corpus":
        """Models keep their names."""
        from nerdiag.corpus.edits import rename_layers

        taken = {*self.names.values(), *corpus.names("model")}
        gold = corpus.names("gold")
        for title in ("Annotator", "Gold"):
            names = [name for name in people_in(corpus) if (name in gold) == (title == "Gold")]
            free = (alias for number in count(1) if (alias := f"{title} {number}") not in taken)
            self.names.update(zip([name for name in names if name not in self.names], free, strict=False))
        return rename_layers(corpus, self.names)


def without_text(report: Report, documents: Sequence[str] = ()) -> Report:
    """Offsets, labels and figures only. Documents are numbered, since an id can hold words: by their
    place in `documents`, so that whoever has the data can find them again.

    Where it cannot be known whether a string cites a document, it goes: the wording of notices, the
    paths, and the JSON's strings other than those listed above.
    """
    numbers = {name: f"document {number}" for number, name in enumerate(dict.fromkeys(documents), 1)}
    vetted = {*report.labels, *report.annotators}

    def reword(text: str, holds: Holds) -> str:
        if holds == "document":
            return text and numbers.setdefault(text, f"document {len(numbers) + 1}")
        if holds == "text":
            return ""
        vetted.add(text)
        return without_quotations(text)

    bare = reworded(report, reword)
    sections = [replace(part, blocks=list(map(_without_text_columns, part.blocks))) for part in bare.sections]
    data = _textless_json(plain(report.data), "", frozenset(vetted), reword)
    bare = replace(bare, sections=sections, data=data, provenance=without_words(report.provenance))
    return _with_notices(bare, list(map(_kind_only, report.notices)))


def _kind_only(notice: Notice) -> Notice:
    return Notice(notice.level, notice.code, notice.code.replace("-", " ").capitalize() + ".")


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
            return _kind_only(notice)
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
    return _with_notices(replace(changed, provenance=provenance), notices)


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


def _with_notices(report: Report, notices: list[Notice]) -> Report:
    return replace(report, notices=notices, data={**report.data, "notices": plain(notices)})


def _without_text_columns(block: Block) -> Block:
    if not isinstance(block, Table):
        return block
    return replace(block, columns=[column for column in block.columns if column.holds != "text"])


def _textless_json(value: Any, key: str, known: Collection[str], reword: Callable[[str, Holds], str]) -> Any:
    # A span's attributes are the user's, keys and all; the audit's list of that name is nerdiag's.
    users = key in _TEXT_KEYS or (key == "attributes" and isinstance(value, dict))
    if users and not isinstance(value, int | float):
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
    numbered = key == "id" and _OWN_ID.fullmatch(value)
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
