"""Raw answers, and the document or excerpt that each is about."""

import os
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from nerdiag.analyses.evaluation.answer_terms import EXTRACTIONS
from nerdiag.analyses.evaluation.llm.envelopes import content_of
from nerdiag.analyses.evaluation.llm.excerpts import Answer, Excerpt, Excerpts, guessed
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
_DOCUMENT_KEYS = ("doc_id", "document_id", "document")
_ID_KEYS = (*_BATCH_ID_KEYS, *_DOCUMENT_KEYS, "img_id", "id", "idx", "index")
_TEXT_KEYS = ("text", "sentence", "input")
_REQUEST_KEYS = ("request", "modelinput")
_SUFFIXES = (".json", ".jsonl", ".ndjson", ".out")
# A file holds raw answers if its first bytes have a key that only answers and batch outputs use.
_HEAD_BYTES = 4096
_ANSWERS_MARK = re.compile(
    rb'"(?:response|Instance|modelInput|modelOutput)":|"request":\s*\{|"result":\s*\{\s*"(?:type|message)":'
)
_NUMBERED = re.compile(r"(\D*)([0-9]{1,12})")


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
) -> dict[Excerpt, Answer]:
    """Each answer, by the text that it is about. The files that were read are added to `sources`.

    A folder has a file for each document, named by its id. A JSON or JSONL file has a record for each
    document or excerpt, matched by its text, or else by an id. Order counts only where there is neither.
    """
    if not os.path.exists(path):  # noqa: PTH110 (never raises)
        raise InputError("There is no such file or folder. Check the path.", file=str(path), code="not-found")
    read = [Source(file) for file in (_files(path) if path.is_dir() else [path])]
    if path.is_dir():
        names = (Path(source.name).relative_to(path).with_suffix("").as_posix() for source in read)
        answers = [Answer(s.text, {"id": name}, None, s.name) for s, name in zip(read, names, strict=True)]
    elif path.suffix.lower() in _SUFFIXES:
        reading = Reading(read[0])
        answers = list(_records(json_items(reading), reading))
        notices += reading.notices
    else:
        answers = [
            Answer(read[0].text, {} if len(corpus.documents) == 1 else {"id": path.stem}, None, str(path))
        ]
    notices += [notice for source in read for notice in source.notices]
    if sources is not None:
        sources += read
    return _placed(answers, str(path), corpus, notices)


def answers_in_memory(name: str, items: Any, corpus: Corpus, notices: list[Notice]) -> dict[Excerpt, Answer]:
    """`items` are what a file's lines would be: records, or the answers alone in gold's order."""
    if not isinstance(items, Iterable) or isinstance(items, str | bytes | Mapping):
        raise InputError(f"The answers of {name} must be a list of strings or of records.", code="bad-option")
    reading = Reading(Source(Path(name)))
    rows = items.to_dict("records") if hasattr(items, "iterrows") else items  # type: ignore[attr-defined]
    try:
        answers = list(_records(enumerate(rows, 1), reading))
    except (TypeError, AttributeError) as error:
        message = f"The answers of {name} must be strings or what JSON can hold. Convert the others first."
        raise InputError(message, code="bad-option") from error
    notices += reading.notices
    return _placed(answers, name, corpus, notices)


def _placed(
    answers: Sequence[Answer], file: str, corpus: Corpus, notices: list[Notice]
) -> dict[Excerpt, Answer]:
    """The answers are about whole documents, unless more of them fit excerpts."""
    is_whole = not any(one.code in ("bad-json", "too-deep") for one in notices)
    given, said = [one for one in answers if one.content is not None], list[Notice]()
    matched = {
        Excerpt.whole(corpus, doc): one for doc, one in _by_document(answers, corpus, said, is_whole).items()
    }

    def fit(found: Mapping[Excerpt, Answer]) -> tuple[int, int]:
        kept = [(at, one.text) for at, one in found.items() if one.content is not None]
        return len(kept), sum(non_space(text) == non_space(at.text_in(corpus)) for at, text in kept if text)

    if (best := fit(matched)) < (len(given), sum(bool(one.text) for one in given)):
        gold, instead = Excerpts(corpus), list[Notice]()
        if fit(found := _by_excerpt(answers, gold, instead, is_whole)) > best:
            matched, said = found, instead + _unanswered(found, gold, file)
    contents = {at: one for at, one in matched.items() if one.content is not None}
    if not contents:
        raise InputError(_why_none(answers, corpus, is_whole), file=file, code="no-shared-documents")
    used = set(map(id, matched.values()))
    if left := [one for one in given if id(one) not in used]:
        message = f"Left out: {count(len(left), 'answer')} with no gold text of its own (first here)."
        said.append(Notice("warning", "answers-not-in-gold", message, left[0].file, left[0].line))
    notices += said
    return contents


def own_id(answer: Answer) -> str | None:
    """The id that an answer was given. That of its document counts only where it has no other."""
    keys = sorted(answer.ids, key=_DOCUMENT_KEYS.__contains__)
    return answer.ids[keys[0]] if keys else None


def _why_none(answers: Sequence[Answer], corpus: Corpus, is_whole: bool) -> str:
    if all(one.content is None for one in answers):
        return "It has no answer. Give each as a string, or as a record with the answer under 'response'."
    if texts := [one.text for one in answers if one.text and one.content is not None]:
        return (
            f"No answer in it belongs to a gold document. Its first text, {quote(texts[0])}, is not in gold. "
            "Give as 'text' the document or sentence alone, without the prompt, or give gold's 'id'."
        )
    if not any(one.ids or one.in_batch for one in answers):
        sizes = {len(corpus.documents): "document"}
        sizes.setdefault(len(Excerpts(corpus).sentences), "sentence")
        gold = " in ".join(count(size, noun) for size, noun in reversed(sizes.items()))
        cause = (
            f"It has {count(len(answers), 'answer')} for gold's {gold}, so they cannot be matched by order. "
            f"Give one for each {' or each '.join(reversed(sizes.values()))}"
            if is_whole
            else "Some of its lines are not JSON, so its answers cannot be matched by order. Mend those"
        )
        return f"{cause}, or give records with the answer as 'response' and gold's 'id' or 'text'."
    theirs = listing([quote(next(iter(one.ids.values()))) for one in answers if one.ids], 3)
    ours = listing([quote(document.id) for document in corpus.documents], 3)
    return (
        f"No answer in it belongs to a gold document. Its ids are {theirs or 'missing'}, and "
        f"gold's are {ours}. Name each file after its document's id, or give each record the "
        "document's 'id' (in a batch, as 'custom_id', 'key' or 'recordId') or the 'text' that it is about, "
        "and the answer as 'response'."
    )


def _unanswered(matched: Mapping[Excerpt, Answer], gold: Excerpts, file: str) -> list[Notice]:
    answered = defaultdict[int, list[Excerpt]](list)
    for at in sorted(at for at, one in matched.items() if one.content is not None):
        answered[at.doc].append(at)

    def has_answer(sentence: Excerpt) -> bool:
        own = answered[sentence.doc]
        before = bisect_left(own, (sentence.doc, sentence.end))
        return before > 0 and own[before - 1].end > sentence.start

    # Scoring tells of the documents that have no answer at all.
    if not (missing := sum(one.doc in answered and not has_answer(one) for one in gold.sentences)):
        return []
    message = (
        f"It has no answer for {count(missing, 'sentence')} of the documents that it is about. Gold's spans "
        "there count as missed."
    )
    return [Notice("warning", "sentences-not-answered", message, file)]


def _files(folder: Path) -> list[Path]:
    shown = (file for file in folder.rglob("*") if not any(map(is_clutter, file.relative_to(folder).parts)))
    return sorted((file for file in shown if file.is_file()), key=lambda file: natural_order(str(file)))


def _records(items: Iterable[tuple[int | None, Any]], reading: Reading) -> Iterator[Answer]:
    """The answers on numbered lines, including those whose request failed."""
    for line, item in items:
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
        yield Answer(content, ids, text, reading.source.name, line, in_batch)


def _by_document(
    answers: Sequence[Answer], corpus: Corpus, notices: list[Notice], is_whole: bool
) -> dict[int, Answer]:
    """Each document's answer, matched by text and id, by text, by id, or as a last resort by order.

    Order is no guide unless the file `is_whole`, with no line that could not be read.
    """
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
        _refuse_shifted(names, corpus.document_index, answers)
        if not any(by_id.get(name) for name in names):
            fits = is_whole and len(answers) == len(corpus.documents)
            return _by_order(answers, names, corpus, notices) if fits else {}
    matched: dict[int, Answer] = {}
    choices: dict[int, list[int]] = {}
    for answer, name in zip(answers, names, strict=True):
        if answer.content is None:
            continue
        same_text = by_text.get(non_space(answer.text), []) if answer.text else []
        same_id = by_id.get(name, [])
        candidates = (
            [doc for doc in same_id if doc in same_text] or same_text or same_id * (len(same_id) == 1)
        )
        if (free := next((doc for doc in candidates if doc not in matched), None)) is not None:
            matched[free], choices[free] = answer, candidates
    notices += guessed(
        [matched[doc] for doc, own in choices.items() if any(n not in matched for n in own[::-1])]
    )
    return matched


def _by_excerpt(
    answers: Sequence[Answer], gold: Excerpts, notices: list[Notice], is_whole: bool
) -> dict[Excerpt, Answer]:
    """Each excerpt's answer, matched by text, by the id of gold's row, or as a last resort by order."""
    rows = gold.by_row if any(one.ids for one in answers) else {}
    key = _id_key(answers, rows, _DOCUMENT_KEYS)
    names = [one.ids.get(key, "") for one in answers]
    if not any(one.text for one in answers):
        _refuse_shifted(names, rows, answers)
        if is_whole and not rows and len(answers) == len(gold.sentences) > len(gold.corpus.documents):
            return {
                gold.sentences[n]: one for n, one in _by_order(answers, names, gold.corpus, notices).items()
            }
    return gold.matched(answers, names, notices)


def _id_key(answers: Sequence[Answer], by_id: Mapping[str, list[Any]], without: Collection[str] = ()) -> str:
    """The field that names most of gold's documents. Beside a batch's id, `id` is the provider's own."""
    keys = list(dict.fromkeys(key for answer in answers for key in answer.ids if key not in without))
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


def _refuse_shifted(names: Sequence[str], known: Collection[str], answers: Sequence[Answer]) -> None:
    """Refuse ids that count from 0 on one side and from 1 on the other.

    Nearly all of them would match, each with the wrong document.
    """
    if len(names) == len(known) and len(set(names).difference(known)) == 1:
        theirs, ours = _numbering(names), _numbering(list(known))
        if theirs and ours and min(theirs) != min(ours):
            message = (
                f"Its ids count from {min(theirs)} and gold's from {min(ours)}. Give the answers gold's ids."
            )
            raise InputError(message, file=answers[0].file, code="ids-shifted")


def _by_order(
    answers: Sequence[Answer], names: Sequence[str], corpus: Corpus, notices: list[Notice]
) -> dict[int, Answer]:
    """Answers by their position in gold, or nothing if that is not safe.

    Either they have no ids and are not a batch, or they are numbered and gold has no ids of its own.
    """
    documents = corpus.documents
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
    return {number - first: answer for number, answer in pairs}
