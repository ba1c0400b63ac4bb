"""Which encoding a file has."""

import re
import unicodedata
from dataclasses import dataclass

# chardet is this sure of a byte order mark, an XML declaration or UTF-16, and never of a code page.
_SURE = 0.9
# With fewer different bytes beyond ASCII, chardet's answer is chance, and the commonest code page is better.
_TELLING_BYTES = 3
# Text in a code page is valid UTF-8 only by accident: CJK for about a third of its characters, others never.
_LETTERS_PER_BAD_BYTE = 1
_SEARCHED_BYTES = 4_000_000
_BESIDE_A_LETTER = re.compile(r"(?<=[A-Za-z]{2})[^\x00-\x7f]|[^\x00-\x7f](?=[a-z]{2})")


@dataclass(frozen=True, slots=True)
class Encoding:
    """A codec's name, and whether it was guessed. `damaged` UTF-8 has some bytes that are not valid."""

    name: str
    guessed: bool = False
    damaged: bool = False


_UTF8 = Encoding("utf-8")


def detect_encoding(data: bytes) -> Encoding:
    """UTF-8 if the bytes are that, or mostly so; otherwise what chardet says."""
    if b"\0" in data[:4096]:
        name, confidence = _detected(data)
        return Encoding(name if name.startswith("utf") and confidence >= _SURE else "utf-8")
    if data.isascii():
        return _UTF8
    try:
        data.decode()
    except UnicodeDecodeError as error:
        rest = data[max(0, error.start - 100) :][:_SEARCHED_BYTES]
    else:
        return _UTF8
    name, confidence = _detected(data[:200])
    if confidence >= _SURE and name not in ("ascii", "cp1252", "utf-8", "utf-8-sig"):
        return Encoding(name)
    valid = data.decode(errors="ignore")
    letters, bad = len(valid) - len(valid.encode("ascii", "ignore")), len(data) - len(valid.encode())
    if letters >= _LETTERS_PER_BAD_BYTE * bad:
        return Encoding("utf-8", damaged=True)
    # chardet looks only at the start of what it is given, where tags and markup may be all there is.
    words = b" ".join(word for word in rest.split() if not word.isascii())
    telling = sum(byte > 0x7F for byte in set(words)) >= _TELLING_BYTES
    name = _detected(words)[0] if telling else "cp1252"
    return Encoding("cp1252" if _mixes_scripts(words, name) else name, guessed=True)


def _mixes_scripts(words: bytes, name: str) -> bool:
    """Whether a code page would make a Hebrew or Cyrillic letter of the last in Café."""
    text = words.decode(name, "replace")
    accents = _BESIDE_A_LETTER.findall(text)
    is_western = len(text) == len(words) and len(accents) * 2 >= sum(byte > 0x7F for byte in words)
    return is_western and sum("LATIN" in unicodedata.name(one, "") for one in accents) * 2 < len(accents)


def _detected(data: bytes) -> tuple[str, float]:
    import chardet

    found = chardet.detect(data, prefer_superset=True, compat_names=False)
    return found["encoding"] or "cp1252", found["confidence"]


def is_encoding(name: str) -> bool:
    try:
        b"a".decode(name, "replace")
    except (LookupError, ValueError):
        return False
    return True
