"""From bytes to text, with line ends left as they are."""

import codecs
import re
from dataclasses import dataclass

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_XML_DECLARATION = re.compile(rb"""\s*<\?xml[^>]{0,100}encoding=["']([\w.-]+)["']""")
_CODE_PAGES = [
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("koi8_r", "gb18030", "big5", "cp932", "euc_jp", "cp949"),
]
# Only words that are not ASCII tell code pages apart, and this many bytes of them are plenty.
_SAMPLE_BYTES = 200_000
# Central European and Turkish letters, and words of other scripts, as they look under Windows-1252.
_ODD_IN_WESTERN = re.compile(
    r"[^\W\d][¹³¿¾¥£¯¼][^\W\d_¹³¾¼]|[À-ÿ]{4}|[^\x00-\x7f]{5}|(?<![^ ])[^\x00-\x7f]{2}(?![^ ])"
)


@dataclass(frozen=True, slots=True)
class Encoding:
    """A codec's name, and whether it was guessed."""

    name: str
    guessed: bool = False


def detect_encoding(data: bytes) -> Encoding:
    """By byte order mark, then UTF-8, then an XML declaration; a code page is only ever a guess."""
    for mark, name in _MARKS:
        if data.startswith(mark):
            return Encoding(name)
    start = data[:4096]
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 8 and min(even, odd) < max(even, odd) / 8:
        return Encoding("utf-16-le" if odd > even else "utf-16-be", guessed=True)
    if data.isascii() or is_binary(start) or _is_mostly_utf8(data):
        return Encoding("utf-8")
    declared = _XML_DECLARATION.match(data)
    if declared and is_encoding(name := declared[1].decode()) and not name.lower().startswith("utf"):
        return Encoding(name)
    return Encoding(_code_page(data), guessed=True)


def is_binary(start: bytes) -> bool:
    controls = len(start) - len(start.translate(None, bytes(range(9))))
    return controls > 2 + len(start) / 100


def is_encoding(name: str) -> bool:
    try:
        b"a".decode(name, "replace")
    except (LookupError, ValueError):
        return False
    return True


def _is_mostly_utf8(data: bytes) -> bool:
    """A few damaged bytes do not turn a UTF-8 file into another encoding."""
    text = data.decode("utf-8", "replace")
    damaged = text.count("\ufffd") - data.count("\ufffd".encode())
    return not damaged or len(text) - len(text.encode("ascii", "ignore")) >= 3 * damaged


def _code_page(data: bytes) -> str:
    """Judged on the words that are not ASCII: tags and markup would drown the evidence."""
    from charset_normalizer import from_bytes

    lines = data[: 20 * _SAMPLE_BYTES].split(b"\n")
    words = b" ".join(
        word for line in lines if not line.isascii() for word in line.split() if not word.isascii()
    )
    words = words[:_SAMPLE_BYTES]
    western = words.decode("cp1252", "replace")
    high = len(words) - len(words.decode("ascii", "ignore"))
    odd = sum(map(len, _ODD_IN_WESTERN.findall(western)))
    if "\ufffd" not in western and odd <= high / 10:
        return "cp1252"
    best = from_bytes(words, cp_isolation=_CODE_PAGES).best()
    return best.encoding if best else "latin-1"
