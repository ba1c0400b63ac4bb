"""Files of raw answers, and the document that each answer is about."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from nerdiag.base.errors import InputError
from nerdiag.base.notices import Notice
from nerdiag.base.wording import count, listing
from nerdiag.corpus.corpus import Corpus
from nerdiag.formats.contract import Reading
from nerdiag.formats.json_input import json_items
from nerdiag.formats.source import Source
from nerdiag.loading.alignment.letters import non_space
from nerdiag.loading.walking import PathLike, natural_order, parse_input

# `answer` and `output` come last, since beside another key they hold the reference.
_ANSWER_KEYS = ("response", "prediction", "completion", "generation", "answer", "output")
_ID_KEYS = ("id", "custom_id", "document", "doc_id", "idx")
_TEXT_KEYS = ("text", "sentence", "input")
# From the usual wrappers of chat and batch interfaces down to the message.
_WRAPPERS = ("body", "choices", "message", "content", "text")
_HEAD_BYTES = 4096
_ANSWERS_MARK = re.compile(rb'"(?:response|Instance)":')


@dataclass(frozen=True, slots=True)
class _Answer:
    content: str
    id: str | None
    text: str | None
    file: str
    line: int | None = None


def holds_answers(given: PathLike) -> bool:
    """Whether a prediction is plainly raw answers: a folder of only HTML files, or JSON with `response`."""
    path = parse_input(given).path
    try:
        if path.is_dir():
            return {file.suffix.lower() for file in _files(path)} == {".html"}
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except (OSError, ValueError):
        return False
    return (
        path.suffix.lower() in (".json", ".jsonl")
        and bool(_ANSWERS_MARK.search(head))
        and b'"spans":' not in head
    )


def read_answers(
    path: Path, corpus: Corpus, notices: list[Notice], sources: list[Source] | None = None
) -> dict[int, str]:
    """Each document's answer, by its position. The files that were read are added to `sources`.

    A folder has a file for each document, named by its id. A JSON or JSONL file has a record for each,
    matched by its text, or else by its id, or else by order.
    """
    if not os.path.exists(path):  # noqa: PTH110 (never raises)
        raise InputError("There is no such file or folder. Check the path.", file=str(path), code="not-found")
    read = [Source(file) for file in (_files(path) if path.is_dir() else [path])]
    if path.is_dir():
        names = (Path(source.name).relative_to(path).with_suffix("").as_posix() for source in read)
        answers = [_Answer(s.text, name, None, s.name) for s, name in zip(read, names, strict=True)]
    elif path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        answers = list(_records(read[0], notices))
    else:
        answers = [_Answer(read[0].text, None if len(corpus.documents) == 1 else path.stem, None, str(path))]
    notices += [notice for source in read for notice in source.notices]
    if sources is not None:
        sources += read
    matched = _matched(answers, corpus, notices)
    if not matched:
        message = (
            "No answer in it belongs to a gold document. Name each file after its document's id, or give "
            "each record the document's 'id' or 'text' and the answer as 'response'."
        )
        raise InputError(message, file=str(path), code="no-shared-documents")
    return matched


def _files(folder: Path) -> list[Path]:
    shown = (
        file for file in folder.rglob("*") if not any(p[0] == "." for p in file.relative_to(folder).parts)
    )
    return sorted((file for file in shown if file.is_file()), key=lambda file: natural_order(str(file)))


def _records(source: Source, notices: list[Notice]) -> Iterator[_Answer]:
    reading = Reading(source)
    for line, item in json_items(reading):
        record = item if isinstance(item, dict) else {"response": item}
        # InstructUIE writes `Prediction`, and keeps the id and the sentence under `Instance`.
        instance = record["Instance"] if isinstance(record.get("Instance"), dict) else {}
        record = {key.lower(): value for key, value in (instance | record).items()}
        content = next(
            (found for key in _ANSWER_KEYS if (found := _content(record.get(key))) is not None), None
        )
        if content is None:
            reading.skip("no-answer", f"This record has no answer under {listing(_ANSWER_KEYS, 6)}.", line)
            continue
        name = next((str(record[key]) for key in _ID_KEYS if type(record.get(key)) in (str, int)), None)
        text = next((record[key] for key in _TEXT_KEYS if isinstance(record.get(key), str)), None)
        yield _Answer(content, name, text, source.name, line)
    notices += reading.notices


def _content(value: Any) -> str | None:
    """The answer as a string. One that was stored already parsed is written back as JSON."""
    inner = value
    for key in _WRAPPERS:
        inner = inner[0] if isinstance(inner, list) and inner and inner is not value else inner
        if isinstance(inner, Mapping) and key in inner and (key != "text" or inner is not value):
            inner = inner[key]
    if isinstance(inner, str) or inner is None:
        return inner
    return json.dumps(value, ensure_ascii=False)


def _matched(answers: Sequence[_Answer], corpus: Corpus, notices: list[Notice]) -> dict[int, str]:
    by_text: dict[str, list[int]] = defaultdict(list)
    by_id: dict[str, list[int]] = defaultdict(list)
    for doc, document in enumerate(corpus.documents):
        by_text[non_space(document.text)].append(doc)
        short = PurePosixPath(document.id).stem
        by_id[document.id].insert(0, doc)
        by_id[short] += [doc] if short not in corpus.document_index else []
    matched: dict[int, str] = {}
    left = []
    for answer in answers:
        same_text = by_text.get(non_space(answer.text), []) if answer.text else []
        same_id = by_id.get(answer.id, []) if answer.id is not None else []
        candidates = (
            [doc for doc in same_id if doc in same_text] or same_text or same_id * (len(same_id) == 1)
        )
        if (free := next((doc for doc in candidates if doc not in matched), None)) is None:
            left.append(answer)
        else:
            matched[free] = answer.content
    if not matched and len(answers) == len(corpus.documents) and not any(answer.text for answer in answers):
        message = "Its answers name no gold document, so they were taken in gold's order."
        notices += [Notice("warning", "answers-by-order", message, answer.file) for answer in answers[:1]]
        return dict(enumerate(answer.content for answer in answers))
    if left:
        message = f"Left out: {count(len(left), 'answer')} with no gold document of its own (first here)."
        notices.append(Notice("warning", "answers-not-in-gold", message, left[0].file, left[0].line))
    return matched
