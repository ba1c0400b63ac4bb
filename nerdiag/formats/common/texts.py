"""The text of a document whose file holds only offsets: named by the user, found nearby, or a stand-in."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from unicodedata import normalize

from nerdiag.corpus.document import Document
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.offsets import RawSpan
from nerdiag.formats.common.offsets.textless import stand_in_for
from nerdiag.formats.common.source import MemorySource, Place, folder_of
from nerdiag.formats.common.text_proof import TextProof, is_whole_words, on_word_edges
from nerdiag.formats.common.text_shelves import Shelf, Text, children, folder_shelf, open_shelf

_TEXT_FOLDER = re.compile(
    r"([a-z0-9]+[ _.-])?(corpus|corpora|(plain|raw|full)?te?xts?|raw|docs?|documents?|notes"
    r"|sources?|originals?)([ _.-][a-z0-9]+)?",
    re.IGNORECASE,
)
# As in project/annotations/round/annotator/file, with the texts in project/corpus.
_FOLDERS_UP = 3
# A text of the right name is the right one if this share of the spans fits. Others fit far fewer.
_FITTING = 0.5
# Enough spans to tell the right text from another.
_SAMPLED_SPANS = 50


def document_for(reading: Reading, id: str, spans: Iterable[RawSpan]) -> Document:
    """The document `id`, for spans that a file gives without their text. Pass them on to be placed as usual.

    With an empty id, the text is looked for under the file's own name. Where there is none, the text is a
    stand-in: see `corpus.stand_ins`.
    """
    raws = list(spans)
    text = find_text(reading, [id or reading.source.stem], raws)
    return Document(id, stand_in_for(raws) if text is None else text)


def find_text(reading: Reading, names: Sequence[str], raws: Sequence[RawSpan]) -> str | None:
    """The text with one of these names, from `options.texts` or else from near the file.

    Its file becomes a companion, and a folder that had to be searched for is settled.
    """
    misfit = None
    for shelf, folder, trusted in _shelves(reading):
        texts = next(filter(None, map(shelf.named, names)), [])
        texts = [one for one in texts if one.cell is not None or not _is_annotation(reading, one)]
        if not texts:
            trusted, texts = False, _by_part_of_name(reading, shelf, names[0], raws)
        if not texts:
            continue
        best = texts[0] if trusted and len(texts) == 1 else max(texts, key=lambda one: _fit(one, raws))
        proof = _proof(reading)
        is_outside = folder is not None and not proof.is_given(str(folder))
        proven = not is_outside or proof.admits(str(folder), best.content, _sampled(raws))
        if trusted or (proven and _fit(best, raws)[0] >= _FITTING):
            if folder is not None:
                reading.settle(texts=os.path.normpath(str(folder)))
            _add_companions(reading, shelf, best)
            return best.content
        misfit = misfit or best
    if misfit:
        message = f"{misfit.source.name} was not taken for its text, as too few spans fit it."
        reading.note("warning", "text-does-not-fit", message)
    return None


def _proof(reading: Reading) -> TextProof:
    proof: TextProof = reading.memo.setdefault(TextProof, TextProof())
    return proof


def _by_part_of_name(reading: Reading, shelf: Shelf, name: str, raws: Sequence[RawSpan]) -> list[Text]:
    """The text of `d1_kim` may be `d1`. So weak a likeness counts only if most quotes are in their places."""
    cuts = [found.start() for found in re.finditer(r"[ _.-]", name)]
    return [
        text
        for part in (part for cut in cuts for part in (name[:cut], name[cut + 1 :]))
        for text in shelf.texts.get(part, ())
        if (text.cell is not None or not _is_annotation(reading, text))
        and any(raw.quote for raw in raws)
        and _fit(text, raws)[1] > _FITTING
    ]


def _shelves(reading: Reading) -> Iterator[tuple[Shelf, Place | None, bool]]:
    """Where to look, each with the folder to settle, and whether its texts need not prove that they fit."""
    settled, source = reading.settled.get("texts"), reading.source
    chosen = reading.options.texts or settled
    if chosen and chosen != settled:
        yield _named_shelf(reading, chosen), None, True
    if not isinstance(source, MemorySource):
        folder = folder_of(source.path.absolute() if isinstance(source.path, Path) else source.path)
        yield _folder_shelf(reading, folder_of(source.path), depth=0), None, False
        for near, depth in () if reading.options.texts else _near(reading, folder):
            # A plan holds one place for a file's texts.
            if settled in (None, os.path.normpath(str(near))):
                yield _folder_shelf(reading, near, depth=depth), near, False
    if chosen and chosen == settled and (reading.options.texts or not Path(chosen).is_dir()):
        yield _named_shelf(reading, chosen), None, False


def _near(reading: Reading, folder: Place) -> Iterator[tuple[Place, int]]:
    """The given folders above, and folders near that are named for texts, each with how deep to search."""
    for level in range(_FOLDERS_UP + 1):
        if level and _proof(reading).is_given(str(folder)):
            yield folder, 0
        if (key := ("text folders", str(folder))) not in reading.memo:
            named = (one for one in children(folder) if _TEXT_FOLDER.fullmatch(one.name))
            reading.memo[key] = [one for one in named if one.is_dir()]
        yield from ((one, 1) for one in reading.memo[key])
        if not isinstance(folder, Path) and not folder.at:
            return
        folder = folder_of(folder)


def _named_shelf(reading: Reading, path: str) -> Shelf:
    if (key := ("texts", path)) not in reading.memo:
        reading.memo[key] = open_shelf(path, reading.source.encoding)
    shelf: Shelf = reading.memo[key]
    return shelf


def _folder_shelf(reading: Reading, folder: Place, *, depth: int) -> Shelf:
    if (key := ("texts", str(folder), depth)) not in reading.memo:
        reading.memo[key] = folder_shelf(folder, reading.source.encoding, depth=depth)
    shelf: Shelf = reading.memo[key]
    return shelf


def _is_annotation(reading: Reading, text: Text) -> bool:
    """A table of spans in `d1.txt` holds every quote, and is not the text of d1."""
    if "peer paths" not in reading.shared:
        reading.shared["peer paths"] = {_absolute(peer.name) for peer in (reading.source, *reading.peers)}
    return _absolute(text.source.name) in reading.shared["peer paths"]  # type: ignore[operator]


def _absolute(name: str) -> str:
    return os.path.abspath(name)  # noqa: PTH100 (it may lie inside a zip)


def _add_companions(reading: Reading, shelf: Shelf, text: Text) -> None:
    added = reading.memo.setdefault(("texts of", reading.source), set())
    for source in filter(None, (text.source, shelf.zip)):
        if source not in added:
            added.add(source)
            reading.source.companions.append(source)


def _sampled(raws: Sequence[RawSpan]) -> list[RawSpan]:
    return [raw for raw in raws[:: len(raws) // _SAMPLED_SPANS + 1] if raw.span.fragments or raw.quote]


def _fit(text: Text, raws: Sequence[RawSpan]) -> tuple[float, float]:
    """The share of spans that the text may hold, though offsets drift; and the share exactly in place."""
    # The text may have been saved again, with Windows line ends or with its accents apart.
    forms = {text.content, normalize("NFC", text.content.replace("\r\n", "\n"))}
    return max(_shares(content, _sampled(raws)) for content in forms)


def _shares(content: str, sample: Sequence[RawSpan]) -> tuple[float, float]:
    possible = exact = 0
    for raw in sample:
        start, end = raw.span.fragments[0] if raw.span.fragments else (len(content) + 1,) * 2
        if raw.quote:
            possible += all(word in content for word in raw.quote.split())
            exact += content.startswith(raw.quote[: end - start], start)
        elif is_whole_words(content, start, end):
            possible, exact = possible + 1, exact + 1
        else:
            possible += on_word_edges(content, start, end)
    return (possible / len(sample), exact / len(sample)) if sample else (1, 0)
