"""Tags without tokens. They line up by position, on the tokens of a layer that has some."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count as numbers
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.wording import count
from nerdiag.corpus.document import Document
from nerdiag.formats.common.contract import Format, Reading, Record
from nerdiag.formats.common.source import MemorySource
from nerdiag.formats.common.token_text import words_of
from nerdiag.formats.registry import get_format
from nerdiag.loading.files import ReadFile
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.paths import Input

# PyTorch's ignore index. Training scripts give it to padding, special tokens and a word's later pieces.
_IGNORED = -100


class _Text(NamedTuple):
    """A document, the words of each of its sentences, and all its words as the caller gave them."""

    document: Document
    sentences: list[list[str]]
    words: list[str]


@dataclass(frozen=True, eq=False)
class TagLists:
    """A layer, or one split of it, given as a list of tags for each sentence."""

    layer: Input
    sentences: list[list[Any]]


def shown(layer: Input) -> str:
    """What messages call data in memory, where they would give a file's path."""
    return f"<{layer.path}, {layer.split}>" if layer.split else f"<{layer.path}>"


def with_content(layer: Input, chosen: Format, content: bytes = b"") -> Input:
    """The input that `chosen` reads from memory."""
    source = MemorySource(Path(f"memory{chosen.suffixes[0]}"), "utf-8")
    source.name, source.data = shown(layer), content
    return replace(layer, source=source, format=chosen)


def without_ignored(tags: list[Any], beside: Sequence[list[Any]]) -> list[Any]:
    """The tags, less the positions at which one of the equally long lists `beside` has -100."""
    masks = [other for other in beside if len(other) == len(tags) and _IGNORED in other]
    return (
        [tag for tag, *others in zip(tags, *masks, strict=True) if _IGNORED not in others] if masks else tags
    )


def named_tags(sentences: Sequence[list[Any]], layer: Input, options: LoadOptions) -> list[list[str]]:
    """The tags as text. A number takes its name from `tag_names`; None, NaN, -1 and -100 mean "not seen"."""
    names: dict[Any, str] = {**dict(enumerate(options.tag_names)), None: "?", -1: "?", _IGNORED: "?"}
    names |= {str(number): name for number, name in enumerate(options.tag_names)}

    def named(tag: Any, index: int) -> str:
        if isinstance(tag, str) and not tag.isdecimal():
            return tag
        if isinstance(tag, list | tuple | dict):
            tag = str(tag)[:40]
        if tag in names or tag != tag:  # Only NaN differs from itself.
            return names.get(tag, "?")
        if tag == "0" and not all(str(one).isdecimal() for own in sentences for one in own):
            return "0"  # A mistyped O, which the reader repairs with a notice.
        advice = (
            f"It is not among the {count(len(options.tag_names), 'name')} in tag_names."
            if options.tag_names
            else 'Give the names of the numbers in order, as in tag_names=["O", "B-PER", "I-PER"].'
        )
        message = f"Sentence {index + 1:,} (index {index}) of {layer.path} has the tag {tag}. {advice}"
        raise InputError(message, code="unnamed-tags")

    return [[named(tag, index) for tag in tags] for index, tags in enumerate(sentences)]


def tag_list_inputs(
    lists: Sequence[TagLists], files: Sequence[ReadFile], options: LoadOptions, notices: list[Notice]
) -> list[Input]:
    """An input for each of `lists`, on the tokens of the first layer in `files` that it fits.

    With no files, the words are made up, each different and all equally long.
    """
    if lists and not files:
        message = "No layer has tokens, so numbered placeholders stand for the words."
        notices.append(Notice("info", "placeholder-tokens", message))
    made_up: dict[str | None, dict[str, list[_Text]]] = {}
    placeholders = (f"w{number:07}" for number in numbers())
    inputs = []
    for own in lists:
        name, split = str(own.layer.path), own.layer.split
        peers = [other.sentences for other in lists if other.layer.split == split]
        rows = [[peer[index] for peer in peers if index < len(peer)] for index in range(len(own.sentences))]
        kept = [without_ignored(tags, beside) for tags, beside in zip(own.sentences, rows, strict=True)]
        if not files and split not in made_up:
            words = [list(islice(placeholders, len(tags))) for tags in kept]
            made_up[split] = {
                name: [_Text(Document(str(n), " ".join(row)), [row], row) for n, row in enumerate(words)]
            }
        texts, tags = _fitted(name, own.sentences, kept, made_up.get(split) or _texts_by_layer(files, split))
        if dropped := sum(map(len, own.sentences)) - sum(map(len, tags)):
            message = f"Passed over in {name}: {count(dropped, 'position')} at which a layer has -100."
            notices.append(Notice("info", "ignored-positions", message))
        inputs.append(_input(own.layer, texts, named_tags(tags, own.layer, options)))
    return inputs


def _texts_by_layer(files: Sequence[ReadFile], split: str | None) -> dict[str, list[_Text]]:
    """The documents of each layer that has tokens for all of them, in the order given."""
    texts: dict[str, list[_Text]] = defaultdict(list)
    untokenised = set()
    for file in files:
        # Rows in memory keep their blank tokens, which documents do not have.
        given = file.found.input.words if len(file.found.input.words) == len(file.records) else None
        for index, record in enumerate(file.records):
            document = record.document
            own_split = document.meta.get("split", file.split)
            if split is not None and own_split not in (None, split):
                continue
            layers = {file.layers[entry.annotator] for entry in record.entries} or set(file.layers.values())
            if document.tokens is None:
                untokenised |= layers
                continue
            if own_split:
                document = replace(document, meta={**document.meta, "split": own_split})
            sentences = _sentences(document)
            words = words_of(given[index]) if given else [word for row in sentences for word in row]
            for layer in layers:
                texts[layer].append(_Text(document, sentences if len(sentences) > 1 else [words], words))
    return {layer: own for layer, own in texts.items() if layer not in untokenised}


def _sentences(document: Document) -> list[list[str]]:
    assert document.tokens is not None
    words = [document.text[start:end] for start, end in document.tokens.tolist()]
    starts = [] if document.sentences is None else document.sentences[1:, 0].tolist()
    firsts = document.tokens[:, 0].searchsorted(starts).tolist()
    return [words[first:stop] for first, stop in pairwise([0, *firsts, len(words)])]


def _fitted(
    name: str, given: list[list[Any]], kept: list[list[Any]], candidates: dict[str, list[_Text]]
) -> tuple[list[_Text], list[list[Any]]]:
    """The first candidate with a token for each tag; and the tags, as `given` or `kept` without -100s."""
    faults = []
    for other, texts in candidates.items():
        if len(given) == len(texts):  # A list for each document, however many sentences it has.
            texts = [text._replace(sentences=[text.words]) for text in texts]
        sentences = [row for text in texts for row in text.sentences]
        if len(sentences) != len(given):
            faults.append(f"{name} has {count(len(given), 'sentence')}, but {other} has {len(sentences):,}.")
            continue
        tags = [
            full if len(full) == len(row) else less
            for full, less, row in zip(given, kept, sentences, strict=True)
        ]
        wrong = next((index for index, row in enumerate(sentences) if len(row) != len(tags[index])), None)
        if wrong is None:
            return texts, tags
        faults.append(
            f"Sentence {wrong + 1:,} (index {wrong}) has {count(len(tags[wrong]), 'tag')} in {name}, "
            f"but {count(len(sentences[wrong]), 'token')} in {other}."
        )
    if not faults:
        message = f"{name} has only tags, and no other layer has tokens for them. Give (tokens, tags) pairs."
        raise InputError(message, code="no-tokens")
    raise InputError(f"{faults[0]} Tags without tokens line up by position.", code="length-mismatch")


def _input(layer: Input, texts: list[_Text], tags: list[list[str]]) -> Input:
    from nerdiag.formats.common.token_rows import TokenRow, add_tags, document_record

    def read(reading: Reading) -> Iterator[Record]:
        lines = numbers(1)
        groups = [[TokenRow(next(lines), words) for words in text.sentences] for text in texts]
        add_tags(reading, [row for rows in groups for row in rows], tags, sets_coverage=True)
        for (document, *_), rows in zip(texts, groups, strict=True):
            record = document_record(reading, rows, document.text)
            if document.tokens is None or record.document.text != document.text:
                document = replace(record.document, id=document.id, meta=document.meta)
            yield replace(record, document=document)

    return with_content(layer, replace(get_format("huggingface"), read=read))
