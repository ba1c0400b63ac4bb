"""Where in gold's documents the text lies that an answer is about: a sentence, or any other excerpt."""

import os
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from nerdiag.core.notices import Notice
from nerdiag.core.wording import count
from nerdiag.corpus.corpus import Corpus
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.json_input import json_items
from nerdiag.formats.common.source import Source
from nerdiag.loading.alignment.letters import Letters, non_space

# Each search reads the whole corpus, so it ends after so many texts in a row that are not there.
_MOST_MISSES = 200


class Excerpt(NamedTuple):
    """The range `[start, end)` of a document."""

    doc: int
    start: int
    end: int

    @classmethod
    def whole(cls, corpus: Corpus, doc: int) -> "Excerpt":
        return cls(doc, 0, int(corpus.lengths[doc]))

    def text_in(self, corpus: Corpus) -> str:
        return corpus.documents[self.doc].text[self.start : self.end]


@dataclass(frozen=True, slots=True)
class Answer:
    """One answer, with the `ids` and `text` that may tell what it is about.

    `content` is None where the request failed. A batch's answers come back in any order.
    """

    content: str | None
    ids: Mapping[str, str]
    text: str | None
    file: str
    line: int | None = None
    in_batch: bool = False


@dataclass
class Excerpts:
    """Gold's excerpts, by their text and by the ids of its rows."""

    corpus: Corpus
    _misses: int = 0

    @cached_property
    def sentences(self) -> list[Excerpt]:
        return [
            Excerpt(doc, start, end)
            for doc in range(len(self.corpus.documents))
            for start, end in self.corpus.sentences.in_document(doc).tolist()
        ]

    @cached_property
    def by_text(self) -> dict[str, list[Excerpt]]:
        """The sentences, and the documents that have several."""
        sizes = Counter(one.doc for one in self.sentences)
        wholes = [Excerpt.whole(self.corpus, doc) for doc, size in sizes.items() if size > 1]
        found = defaultdict(list)
        for one in (*self.sentences, *wholes):
            found[non_space(one.text_in(self.corpus))].append(one)
        return dict(found)

    @cached_property
    def by_row(self) -> dict[str, list[Excerpt]]:
        """A document does not keep the ids of the rows that it was made from, so they are read again."""
        found = defaultdict[str, list[Excerpt]](list)
        for origin in self.corpus.origins:
            if origin.format == "huggingface" and Path(origin.path).suffix.lower() in (".json", ".jsonl"):
                for name, sentence in self._rows(origin.path) if os.path.isfile(origin.path) else ():  # noqa: PTH113
                    found[name] += [sentence] * (sentence not in found[name])
        return dict(found)

    def _rows(self, path: str) -> Iterator[tuple[str, Excerpt]]:
        earlier = Counter[tuple[int | None, str]]()
        for _, row in json_items(Reading(Source(Path(path)))):
            if isinstance(row, dict) and isinstance(row.get("tokens"), list):
                doc, key = self.named_by(row), non_space("".join(map(str, row["tokens"])))
                copies = [one for one in self.by_text.get(key, ()) if one.doc == doc]
                if "id" in row and earlier[doc, key] < len(copies):
                    yield str(row["id"]), copies[earlier[doc, key]]
                earlier[doc, key] += 1

    def named_by(self, record: Mapping[str, object]) -> int | None:
        """The document that a row or an answer says it is from."""
        names = (
            str(record[key]) for key in ("document_id", "doc_id", "doc_key", "document") if key in record
        )
        return self.corpus.document_index.get(next(names, ""))

    @cached_property
    def _letters(self) -> tuple[list[Letters], str, list[int]]:
        """Each document's letters, all of them in a row, and where each document starts there."""
        own = [Letters(document.text) for document in self.corpus.documents]
        return own, "\n".join(one.key for one in own), [0, *accumulate(len(one) + 1 for one in own)]

    def with_text(self, text: str) -> list[Excerpt]:
        """The sentences or documents with this text, or else the runs of whole words."""
        if found := self.by_text.get(non_space(text)):
            return found
        found = list(self._occurrences(Letters(text).key)) if self._misses < _MOST_MISSES else []
        self._misses = 0 if found else self._misses + 1
        return found

    def _occurrences(self, key: str) -> Iterator[Excerpt]:
        letters, everything, starts = self._letters
        at = -1
        while key and (at := everything.find(key, at + 1)) >= 0:
            doc = bisect_right(starts, at) - 1
            start, end = letters[doc].extent(at - starts[doc], at - starts[doc] + len(key))
            if not any(_is_inside_word(letters[doc].text, edge) for edge in (start, end)):
                yield Excerpt(doc, start, end)

    def matched(
        self, answers: Sequence[Answer], names: Sequence[str], notices: list[Notice]
    ) -> dict[Excerpt, Answer]:
        """No two answers share any text. `names` are the ids that may be rows'.

        Answers with one possible place take it first. Each other takes the first that is free after the place
        of the answer before it.
        """
        searched = {text: self.with_text(text) for text in dict.fromkeys(one.text for one in answers) if text}
        choices = [
            self._narrowed(answer, name, searched.get(answer.text or "", []))
            for answer, name in zip(answers, names, strict=True)
        ]
        taken = [bytearray(size) for size in self.corpus.lengths.tolist()]
        places: dict[int, Excerpt] = {}

        def is_free(one: Excerpt) -> bool:
            return taken[one.doc].find(1, one.start, one.end) < 0

        for index in sorted(range(len(answers)), key=lambda index: len(choices[index]) > 1):
            own, before = choices[index], places.get(index - 1)
            first = bisect_right(own, before) if before else 0
            later = (own[(first + step) % len(own)] for step in range(len(own)))
            if place := next(filter(is_free, later), None):
                places[index] = place
                taken[place.doc][place.start : place.end] = b"\1" * (place.end - place.start)
        notices += guessed([answers[n] for n in sorted(places) if any(map(is_free, choices[n]))])
        return {place: answers[index] for index, place in places.items()}

    def _narrowed(self, answer: Answer, name: str, same_text: list[Excerpt]) -> list[Excerpt]:
        rows, doc = self.by_row.get(name, []) if name else [], self.named_by(answer.ids)
        if doc is not None:
            rows = [one for one in rows if one.doc == doc]
            same_text = [one for one in same_text if one.doc == doc] or same_text
        return [one for one in rows if one in same_text] or same_text or rows * (len(rows) == 1)


def _is_inside_word(text: str, edge: int) -> bool:
    """Only in scripts with case, since most others have no spaces to go by."""
    pair = text[max(edge - 1, 0) : edge + 1]
    return len(pair) == 2 and all(one.isdigit() or one.lower() != one.upper() for one in pair)


def guessed(answers: Sequence[Answer]) -> list[Notice]:
    """The notice for answers that could as well belong to a copy of their text that has none."""
    message = (
        f"Placed by order: {count(len(answers), 'answer')} whose text is in gold more often than it was "
        "answered (first here). Answer every copy, or give gold's ids."
    )
    return [Notice("warning", "answer-text-recurs", message, one.file, one.line) for one in answers[:1]]
