"""A changed text in the encoding of its file, with the bytes that decoding could not keep."""

import codecs
import re
from collections.abc import Iterator

from rapidfuzz.distance import Levenshtein

from nerdiag.core.errors import OutputError
from nerdiag.core.wording import quote
from nerdiag.formats.common.source import Source

# No character, and no run of bad bytes that decodes as one, is longer.
_LONGEST_CHARACTER = 4


def encoded(source: Source, text: str) -> bytes:
    """`text` as the source would hold it. Where it is the source's own, so are the bytes."""
    data, codec = source.data, _exact_codec(source)
    old = data.decode(codec, "replace")
    text = old[: len(old) - len(source.text)] + text
    try:
        if old.encode(codec, "replace") == data:
            return text.encode(codec)
        made = _with_spellings(old, dict(_odd_spellings(old, data, codec)), text, codec)
    except UnicodeEncodeError as error:
        raise OutputError(
            f"{source.name} is in {source.decoding.name}, which cannot hold "
            f"{quote(error.object[error.start : error.end])}. Choose another label or value. "
            "An ordinary format, such as --to jsonl, is written in UTF-8."
        ) from error
    if made.decode(codec, "replace") != text:
        raise OutputError(
            f"{source.name} cannot be changed without harm to its {source.decoding.name} bytes. Save it as "
            "UTF-8, or write another format."
        )
    return made


def _exact_codec(source: Source) -> str:
    """One that neither adds nor removes a byte order mark."""
    name = codecs.lookup(source.decoding.name).name
    if name in ("utf-16", "utf-32"):
        return name + ("-be" if source.data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)) else "-le")
    return name.removesuffix("-sig")


def _odd_spellings(text: str, data: bytes, codec: str) -> Iterator[tuple[int, bytes]]:
    """Where the file has other bytes than encoding would give: bad bytes, or a second spelling."""
    at = position = 0
    for line in text.splitlines(keepends=True):
        if data.startswith(usual := line.encode(codec, "replace"), at):
            at += len(usual)
        else:
            for index, letter in enumerate(line, position):
                own = letter.encode(codec, "replace")
                if not data.startswith(own, at) or letter == "\ufffd":
                    own = _first_character(data[at : at + 2 * _LONGEST_CHARACTER], codec)
                    yield index, own
                at += len(own)
        position += len(line)


def _first_character(data: bytes, codec: str) -> bytes:
    for size in range(1, _LONGEST_CHARACTER + 1):
        try:
            if codecs.getincrementaldecoder(codec)().decode(data[:size], final=size >= len(data)):
                return data[:size]
        except UnicodeDecodeError as error:
            return data[: error.end]
    return data[:1]


def _with_spellings(old: str, spellings: dict[int, bytes], new: str, codec: str) -> bytes:
    """Each odd character that is still there keeps its bytes. A new copy of one gets those of the first."""
    first = {old[at]: own for at, own in reversed(spellings.items())}
    if not first:
        return new.encode(codec)
    odd = re.compile(f"[{re.escape(''.join(first))}]")
    before, after = ([found.start() for found in odd.finditer(text)] for text in (old, new))
    if [old[at] for at in before] == [new[at] for at in after]:
        was = dict(zip(after, before, strict=True))
    else:
        around = [
            [text[max(0, at - 8) : at + 9] for at in own] for text, own in ((old, before), (new, after))
        ]
        was = {
            after[step.dest_start + n]: before[step.src_start + n]
            for step in Levenshtein.opcodes(*around)
            if step.tag in ("equal", "replace")
            for n in range(step.src_end - step.src_start)
            if new[after[step.dest_start + n]] == old[before[step.src_start + n]]
        }
    parts: list[bytes] = []
    done = 0
    for at in after:
        own = spellings.get(was[at]) if at in was else first[new[at]]
        parts += new[done:at].encode(codec), own or new[at].encode(codec)
        done = at + 1
    return b"".join([*parts, new[done:].encode(codec)])
