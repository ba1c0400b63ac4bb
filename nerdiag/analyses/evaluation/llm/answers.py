"""Files of raw answers, and the document that each answer is about."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from nerdiag.analyses.evaluation.llm.envelopes import content_of
from nerdiag.analyses.evaluation.llm.langextract import EXTRACTIONS
from nerdiag.core.errors import InputError
from nerdiag.core.file_systems import composed, is_clutter
from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing, quote
from nerdiag.corpus.corpus import Corpus
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.json_input import json_items
from nerdiag.formats.common.source import Source
from nerdiag.loading.alignment.letters import non_space
from nerdiag.loading.documents.pool import text_ids
from nerdiag.loading.paths import PathLike, natural_order, parse_input

# `answer` and `output` come late, since beside another key they hold the reference.
_ANSWER_KEYS = (
    "response",
    "prediction",
    "completion",
    "generation",
    "answer",
    "output",
    "modeloutput",
    "result",
    EXTRACTIONS,
)
# A batch interface returns the user's id under one of the first three, and may put its own under `id`.
_BATCH_ID_KEYS = ("custom_id", "recordid", "key")
_ID_KEYS = (*_BATCH_ID_KEYS, "doc_id", "document_id", "document", "img_id", "id", "idx", "index")
_TEXT_KEYS = ("text", "sentence", "input")
_REQUEST_KEYS = ("request", "modelinput")
_SUFFIXES = (".json", ".jsonl", ".ndjson", ".out")
# A file holds raw answers if its first bytes have a key that only answers and batch outputs use.
_HEAD_BYTES = 4096
_ANSWERS_MARK = re.compile(
    rb'"(?:response|Instance|modelInput|modelOutput)":|"request":\s*\{|"result":\s*\{\s*"(?:type|message)":'
)
_NUMBERED = re.compile(r"(\D*)([0-9]{1,12})")


@dataclass(frozen=True, slots=True)
class _Answer:
    """One answer, with the `ids` and `text` that may tell its document.

    `content` is None where the request failed. A batch's answers come back in any order.
    """

    content: str | None
    ids: Mapping[str, str]
    text: str | None
    file: str
    line: int | None = None
    in_batch: bool = False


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
    return path.suffix.lower() in _SUFFIXES and bool(_ANSWERS_MARK.search(head)) and b'"spans":' not in head


def read_answers(
    path: Path, corpus: Corpus, notices: list[Notice], sources: list[Source] | None = None
) -> dict[int, str]:
    """Each document's answer, by its position. The files that were read are added to `sources`.

    A folder has a file for each document, named by its id. A JSON or JSONL file has a record for each,
    matched by its text, or else by an id. Order counts only where the records have neither.
    """
    if not os.path.exists(path):  # noqa: PTH110 (never raises)
        raise InputError("There is no such file or folder. Check the path.", file=str(path), code="not-found")
    read = [Source(file) for file in (_files(path) if path.is_dir() else [path])]
    if path.is_dir():
        names = (Path(source.name).relative_to(path).with_suffix("").as_posix() for source in read)
        answers = [_Answer(s.text, {"id": name}, None, s.name) for s, name in zip(read, names, strict=True)]
    elif path.suffix.lower() in _SUFFIXES:
        answers = list(_records(read[0], notices))
    else:
        answers = [
            _Answer(read[0].text, {} if len(corpus.documents) == 1 else {"id": path.stem}, None, str(path))
        ]
    notices += [notice for source in read for notice in source.notices]
    if sources is not None:
        sources += read
    matched = _matched(answers, corpus, notices)
    if not matched:
        theirs = listing([quote(next(iter(one.ids.values()))) for one in answers if one.ids], 3)
        ours = listing([quote(document.id) for document in corpus.documents], 3)
        message = (
            f"No answer in it belongs to a gold document. Its ids are {theirs or 'missing'}, and "
            f"gold's are {ours}. Name each file after its document's id, or give each record the "
            "document's 'id' (in a batch, as 'custom_id', 'key' or 'recordId') or 'text', and the answer as "
            "'response'."
        )
        raise InputError(message, file=str(path), code="no-shared-documents")
    return matched


def _files(folder: Path) -> list[Path]:
    shown = (file for file in folder.rglob("*") if not any(map(is_clutter, file.relative_to(folder).parts)))
    return sorted((file for file in shown if file.is_file()), key=lambda file: natural_order(str(file)))


def _records(source: Source, notices: list[Notice]) -> Iterator[_Answer]:
    """The answers in a JSON or JSONL file, including those whose request failed."""
    reading = Reading(source)
    for line, item in json_items(reading):
        record = item if isinstance(item, dict) else {"response": item}
        # InstructUIE writes `Prediction`, and keeps the id and the sentence under `Instance`.
        instance = record["Instance"] if isinstance(record.get("Instance"), dict) else {}
        record = {key.lower(): value for key, value in (instance | record).items()}
        if isinstance(record.get(EXTRACTIONS), list):
            record[EXTRACTIONS] = {EXTRACTIONS: record[EXTRACTIONS]}
        content = next(
            (found for key in _ANSWER_KEYS if (found := content_of(record.get(key))) is not None), None
        )
        if content is None:
            message = f"Its request failed, or this record has no answer under {listing(_ANSWER_KEYS, 6)}."
            reading.skip("no-answer", message, line)
        request = record["request"] if isinstance(record.get("request"), dict) else {}
        # Vertex AI returns the request, whose labels are where an id can go.
        labels = request["labels"] if isinstance(request.get("labels"), dict) else {}
        named = {key: record.get(key) for key in _ID_KEYS} | {f"labels.{key}": labels[key] for key in labels}
        ids = {key: str(name) for key, name in named.items() if type(name) in (str, int)}
        text = next((record[key] for key in _TEXT_KEYS if isinstance(record.get(key), str)), None)
        in_batch = any(key in record for key in (*_BATCH_ID_KEYS, *_REQUEST_KEYS))
        yield _Answer(content, ids, text, source.name, line, in_batch)
    notices += reading.notices


def _matched(answers: Sequence[_Answer], corpus: Corpus, notices: list[Notice]) -> dict[int, str]:
    """Each document's answer, matched by text and id, by text, by id, or as a last resort by order."""
    by_text: dict[str, list[int]] = defaultdict(list)
    by_id: dict[str, list[int]] = defaultdict(list)
    for doc, document in enumerate(corpus.documents):
        by_text[non_space(document.text)].append(doc)
        short = PurePosixPath(whole := composed(document.id)).stem
        # A document also answers to its id without folders and suffix, unless that is another's whole id.
        by_id[whole].insert(0, doc)
        by_id[short] += [doc] if short != whole and short not in corpus.document_index else []
    key = _id_key(answers, by_id)
    names = [composed(answer.ids.get(key, "")) for answer in answers]
    if not any(answer.text for answer in answers):
        _refuse_shifted(names, corpus, answers)
        if not any(by_id.get(name) for name in names):
            return _by_order(answers, names, corpus, notices)
    matched: dict[int, str] = {}
    left = []
    for answer, name in zip(answers, names, strict=True):
        if answer.content is None:
            continue
        same_text = by_text.get(non_space(answer.text), []) if answer.text else []
        same_id = by_id.get(name, [])
        candidates = (
            [doc for doc in same_id if doc in same_text] or same_text or same_id * (len(same_id) == 1)
        )
        if (free := next((doc for doc in candidates if doc not in matched), None)) is None:
            left.append(answer)
        else:
            matched[free] = answer.content
    if left:
        message = f"Left out: {count(len(left), 'answer')} with no gold document of its own (first here)."
        notices.append(Notice("warning", "answers-not-in-gold", message, left[0].file, left[0].line))
    return matched


def _id_key(answers: Sequence[_Answer], by_id: Mapping[str, list[int]]) -> str:
    """The field that names most of gold's documents. Beside a batch's id, `id` is the provider's own."""
    keys = list(dict.fromkeys(key for answer in answers for key in answer.ids))
    keys = [key for key in keys if key != "id" or set(keys).isdisjoint(_BATCH_ID_KEYS[:2])]
    keys.sort(key=lambda key: _ID_KEYS.index(key) if key in _ID_KEYS else len(_ID_KEYS))
    return max(
        keys,
        key=lambda key: len(
            {name for answer in answers if by_id.get(name := composed(answer.ids.get(key, "")))}
        ),
        default="id",
    )


def _numbering(names: Sequence[str]) -> list[int]:
    """The numbers in ids such as `7` or `request-7`. Empty unless they count from 0 or 1 without a gap."""
    found = [match for name in names if (match := _NUMBERED.fullmatch(name))]
    numbers = [int(match[2]) for match in found]
    first = min(numbers, default=0)
    whole = first < 2 and sorted(numbers) == list(range(first, first + len(names)))
    return numbers if whole and len({match[1] for match in found}) == 1 else []


def _refuse_shifted(names: Sequence[str], corpus: Corpus, answers: Sequence[_Answer]) -> None:
    """Refuse ids that count from 0 on one side and from 1 on the other.

    Nearly all of them would match, each with the wrong document.
    """
    if len(names) == len(corpus.documents) and len(set(names) - corpus.document_index.keys()) == 1:
        theirs, ours = _numbering(names), _numbering(list(corpus.document_index))
        if theirs and ours and min(theirs) != min(ours):
            message = (
                f"Its ids count from {min(theirs)} and gold's from {min(ours)}. Give the answers gold's ids."
            )
            raise InputError(message, file=answers[0].file, code="ids-shifted")


def _by_order(
    answers: Sequence[_Answer], names: Sequence[str], corpus: Corpus, notices: list[Notice]
) -> dict[int, str]:
    """Answers matched to documents by position, or nothing if that is not safe.

    There must be one for each document. Either they have no ids and are not a batch, or they are numbered and
    gold has no ids of its own.
    """
    documents = corpus.documents
    if len(answers) != len(documents) or any(one.code in ("bad-json", "too-deep") for one in notices):
        return {}
    if not any(answer.ids or answer.in_batch for answer in answers):
        numbers, order = list(range(len(answers))), "they were taken in gold's order"
    elif list(corpus.document_index) == text_ids(non_space(document.text) for document in documents):
        numbers, order = _numbering(names), "their numbers were taken for positions in gold"
    else:
        return {}
    if numbers:
        message = f"Its answers name no gold document, so {order}."
        notices.append(Notice("warning", "answers-by-order", message, answers[0].file))
    first = min(numbers, default=0)
    pairs = zip(numbers, answers, strict=False)
    return {number - first: answer.content for number, answer in pairs if answer.content is not None}
