"""Cells that list several quotes, such as `Ada, Oslo` or `PER: Ada; LOC: Oslo`."""

import re

_SEPARATORS = ("\n", "|", ";", ",", " / ", "、", "，")
_BETWEEN_LABELS = re.compile("[,;|\n]| / ")
_TAG = re.compile(r"""<[^\W\d][\w:.-]*\s+[\w:.-]+=["'][^<>]*>""")
_BULLET = re.compile(r"^(?:[-*•]|\d{1,2}[.)])\s+")
_QUOTED = re.compile(r'["“„«][^"“”«»]+["”“»](?:\s*[(\[][\w -]+[)\]])?')
_LABELLED = (
    re.compile(r"(?P<words>.*\S)\s*[(\[](?P<label>[\w -]+)[)\]]", re.DOTALL),
    re.compile(r"(?P<words>.*\S)\s*(?:/|:|=|->|\s[-–]\s)\s*(?P<label>[^\W\d][\w-]*)", re.DOTALL),
    re.compile(r"(?P<label>[^\W\d][\w -]*?)\s*[:=]\s*(?P<words>\S.*)", re.DOTALL),
)

Quote = tuple[str, str | None]
"""Words, and their label if the cell gives one."""


def listed_quotes(cell: str, text: str) -> list[Quote]:
    """The cell divided so that most of it is found in the text, or else whole."""
    whole: list[Quote] = [(cell.strip(), None)]
    # What a tag has in quotation marks is its attributes.
    if cell.strip() in text or _TAG.search(cell):
        return whole
    text = text.casefold()
    best, most = whole, 0
    divisions = (*map(cell.split, _SEPARATORS), _QUOTED.findall(cell))
    for parts in dict.fromkeys(map(tuple, divisions)):
        quotes = [_with_label(part.strip(), text) for part in parts if part.strip()]
        found = [words for words, _ in quotes if words.casefold() in text]
        if len(found) * 2 >= len(quotes) and (letters := sum(map(len, found))) > most:
            best, most = quotes, letters
    return best


def listed_labels(cell: str) -> list[str]:
    return [label.strip() for label in _BETWEEN_LABELS.split(cell.strip().rstrip(",;|"))]


def _with_label(part: str, folded_text: str) -> Quote:
    """Without a bullet, quotation marks and the label, unless the text has those too."""
    part = part if part.casefold() in folded_text else _BULLET.sub("", part)
    labelled = filter(None, (pattern.fullmatch(part) for pattern in _LABELLED))
    for words, label in [(part, None), *((one["words"], one["label"]) for one in labelled)]:
        for bare in (words, words.strip('"“”„«»')):
            if bare and bare.casefold() in folded_text:
                return bare, label
    return part, None
