"""Files that hold tags and no tokens. They line up with gold by position."""

import json
import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nerdiag.core.errors import InputError
from nerdiag.core.file_systems import is_clutter
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress
from nerdiag.core.wording import count
from nerdiag.corpus.corpus import Corpus
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.json_input import json_items
from nerdiag.formats.common.source import Source
from nerdiag.loading.added.layers import LayerAdder
from nerdiag.loading.load import load_with
from nerdiag.loading.memory.sequences import is_tag
from nerdiag.loading.options import LoadOptions

_SAMPLE_BYTES = 16_384
# Short of all, so that a mistyped tag is reported as one.
_TAG_SHARE = 0.97
# A prediction's keys come first, since beside them `labels` is the reference.
_KEYS = ("predictions", "prediction", "predicted", "preds", "pred", "pred_tags", "ner_tags", "tags", "labels")
_KEY = re.compile(rf'"(?:{"|".join(_KEYS)})"\s*:|"(?:id|idx|index)"\s*:\s*(?:"[^"]*"|\d+)')
_INTEGER = re.compile(r"-?[0-9]{1,9}")
_DOCUMENT_START, _IGNORED = "-DOCSTART-", "-100"


class _Row(NamedTuple):
    """A sentence's or a document's tags, and the line on which they start."""

    line: int
    tags: list[str]


def holds_tags_alone(path: Path, labels: Collection[str] = ()) -> bool:
    """Whether a file starts with nothing but tags or their numbers. A bare label must be one of `labels`."""
    if not os.path.isfile(path):  # noqa: PTH113 (never raises)
        return False
    try:
        with path.open("rb") as file:
            head = file.read(_SAMPLE_BYTES).decode("utf-8-sig", "replace")
    except OSError:
        return False
    if head.lstrip().startswith(("[", "{")):
        if re.search(r'"\s*:', head := _KEY.sub(" ", head)):
            return False
        head = re.sub(r'[\[\]{}",]', " ", head)
    words = [word for word in head.split() if word not in (_DOCUMENT_START, "-X-")]
    tags = sum(is_tag(word) or word in labels for word in words)
    numbers = sum(bool(_INTEGER.fullmatch(word)) for word in words)
    return bool(words) and max(tags, numbers) >= _TAG_SHARE * len(words)


def tag_files(path: Path, labels: Collection[str]) -> list[Path]:
    """The file, or a folder's files, if all hold tags alone."""
    files = [path]
    if os.path.isdir(path):  # noqa: PTH112 (never raises)
        files = sorted(file for file in path.glob("*") if not is_clutter(file.name))
    return files if all(holds_tags_alone(file, labels) for file in files) else []


def add_tags(adder: LayerAdder, path: Path, name: str, progress: Progress) -> None:
    """Add the file as a layer on the tokens of the adder's corpus."""
    file = _TagFile(Reading(Source(path, adder.options.encoding), adder.options))
    split, rows = file.fitted(adder.corpus)
    tags = _as_data(rows)
    with file.blamed():
        adder.add_data({name: {split: tags} if split else tags}, progress)
    adder.parts[-1] = file.cited(adder.parts[-1], rows)


def tags_as_gold(path: Path, options: LoadOptions, *, alone: bool) -> Corpus:
    """Gold on placeholder words. If it is given `alone`, its second column is a system's."""
    file = _TagFile(Reading(Source(path, options.encoding), options))
    rows = file.readings(column=0)[0]
    layers = {"gold": rows}
    if alone and file.width > 1:
        layers["predicted"] = file.readings()[0]
    data = {name: _as_data(own) for name, own in layers.items()}
    with file.blamed():
        corpus = load_with([data], replace(options, gold=("gold",), model=tuple(data)[1:], layout=None))
    return file.cited(corpus, rows)


@dataclass
class _TagFile:
    """`width` is the number of its columns, once it has been read, if it can be read in columns."""

    reading: Reading
    width: int = 0

    def readings(self, column: int = -1) -> list[list[_Row]]:
        """The ways to part it into rows, the likeliest first: a tag to a line, or else a row to a line."""
        text = self.reading.source.text
        if text.lstrip().startswith(("[", "{")):
            return [list(self._json_rows(is_gold=column == 0))]
        lines = [_Row(at, line.split()) for at, line in enumerate(text.split("\n"), 1)]
        lines = [line._replace(tags=[]) if _DOCUMENT_START in line.tags else line for line in lines]
        by_line = [line for line in lines if line.tags]
        groups = [list(group) for filled, group in groupby(lines, lambda line: bool(line.tags)) if filled]
        widths = {len(line.tags) for line in by_line}
        if len(widths) > 1 or max(widths) > 2:
            return [by_line]
        self.width = max(widths)
        in_columns = [_Row(group[0].line, [line.tags[column] for line in group]) for group in groups]
        return [in_columns, by_line]

    def _json_rows(self, *, is_gold: bool) -> Iterator[_Row]:
        items = list(json_items(self.reading))
        if all(isinstance(item, str | int) for _, item in items):
            items = [(1, [item for _, item in items])]
        for line, item in items:
            if isinstance(item, dict):
                item = next((item[key] for key in _KEYS[:: -1 if is_gold else 1] if key in item), None)
            is_nested = isinstance(item, list) and item and all(isinstance(own, list) for own in item)
            for tags in item if is_nested else [item]:
                if not isinstance(tags, list) or not all(isinstance(tag, str | int) for tag in tags):
                    message = f"Expected a list of tags, not {json.dumps(tags)[:40]}."
                    raise self.reading.error("unknown-data", message, line)
                yield _Row(line or 1, [str(tag) for tag in tags if str(tag) != _IGNORED])

    def fitted(self, corpus: Corpus) -> tuple[str | None, list[_Row]]:
        """Its rows, with a tag for each token of the corpus, or of the one split that they fit."""
        if any(document.tokens is None for document in corpus.documents):
            message = "It has only tags, and gold has no tokens for them. Give a file with tokens and tags."
            raise self.reading.error("no-tokens", message)
        sizes = _sentence_sizes(corpus)
        splits = [str(document.meta.get("split") or "") for document in corpus.documents]
        readings = self.readings()
        parts: dict[str | None, list[list[int]]] = {None: sizes}
        if len(set(splits)) > 1:
            for split, own in zip(splits, sizes, strict=True):
                parts.setdefault(split, []).append(own)
        fits = {
            split: fit
            for split, own in parts.items()
            if split != "" and (fit := next(filter(None, (_fit(rows, own) for rows in readings)), None))
        }
        if len(fits) > 1:
            message = "Its tags fit more than one of gold's splits. Give only that split's file as gold."
            raise self.reading.error("length-mismatch", message)
        if not fits:
            total = sum(len(row.tags) for row in readings[0])
            raise self._misfit(
                readings[0], min(parts.values(), key=lambda own: abs(sum(map(sum, own)) - total))
            )
        message = "It has only tags, which were matched to gold's tokens by position."
        self.reading.note(
            "info", "matched-by-position", message + " Its last column was read." * (self.width > 1)
        )
        return next(iter(fits.items()))

    def _misfit(self, rows: Sequence[_Row], sizes: list[list[int]]) -> InputError:
        sentences, advice = [size for own in sizes for size in own], "Tags alone line up by position."
        tags = sum(len(row.tags) for row in rows)
        totals = (
            f"The file has {count(tags, 'tag')} in {count(len(rows), 'sentence')}, and gold "
            f"{count(sum(sentences), 'token')} in {len(sentences):,}."
        )
        at, row, size = next(
            (at, row, size)
            for at, (row, size) in enumerate(zip_longest(rows, sentences), 1)
            if row is None or len(row.tags) != size
        )
        if row is None or size is None or len(rows) == 1:
            return self.reading.error("length-mismatch", f"{totals} {advice}")
        cut = " Was it cut to a model's maximum length?" * (
            len(row.tags) < size and len(rows) == len(sentences)
        )
        first = f"Sentence {at:,} has {count(len(row.tags), 'tag')}, but {count(size, 'token')} in gold."
        return self.reading.error("length-mismatch", f"{first} {totals} {advice}{cut}", row.line)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Errors about the tags in memory are about this file."""
        try:
            yield
        except InputError as error:
            message = re.sub(r"tag_names=\[.*\]", "--tag-names O,B-PER,I-PER", error.message)
            raise self.reading.error(error.code, message.replace("tag_names", "--tag-names")) from error

    def cited(self, corpus: Corpus, rows: Sequence[_Row]) -> Corpus:
        """With this file as the origin, and as the place of the notices, whose lines count rows."""
        source = self.reading.source

        def moved(notice: Notice) -> Notice:
            line = rows[notice.line - 1].line if notice.line and notice.line <= len(rows) else None
            return replace(notice, file=source.name, line=line) if notice.file else notice

        notices = (*source.notices, *self.reading.notices, *map(moved, corpus.notices))
        return replace(corpus, notices=notices, origins=(source.origin("tags"),))


def _as_data(rows: Sequence[_Row]) -> list[list[Any]]:
    """Among tags, a `0` is a mistyped `O`. Among numbers, it is one of them."""
    if all(_INTEGER.fullmatch(tag) for row in rows for tag in row.tags):
        return [list(map(int, row.tags)) for row in rows]
    return [row.tags for row in rows]


def _sentence_sizes(corpus: Corpus) -> list[list[int]]:
    """For each document, the number of tokens in each sentence."""
    sizes = []
    for document in corpus.documents:
        tokens: Any = document.tokens
        starts: Any = [] if document.sentences is None else document.sentences[1:, 0]
        sizes.append(np.diff([0, *tokens[:, 0].searchsorted(starts), len(tokens)]).tolist())
    return sizes


def _fit(rows: list[_Row], sizes: list[list[int]]) -> list[_Row] | None:
    """A row for each sentence, if the rows are the sentences, the documents, or everything in one."""
    lengths, sentences = [len(row.tags) for row in rows], [size for own in sizes for size in own]
    if lengths == sentences:
        return rows
    # A column cut from a CoNLL file has a lone tag for each -DOCSTART- line.
    if lengths == [size for own in sizes for size in (1, *own)]:
        marks = set(accumulate((len(own) + 1 for own in sizes), initial=0))
        is_marked = all(rows[at].tags in (["O"], ["0"]) for at in marks if at < len(rows))
        return [row for at, row in enumerate(rows) if at not in marks] if is_marked else None
    groups = next((own for own in (sizes, [sentences]) if lengths == list(map(sum, own))), [])
    return [
        _Row(row.line, row.tags[start:end])
        for row, own in zip(rows, groups, strict=False)
        for start, end in pairwise(accumulate(own, initial=0))
    ]
