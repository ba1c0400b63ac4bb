"""Text that was decoded with the wrong encoding, or holds stray control characters."""

import re

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset

_CONTINUATION = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_SIGNS = re.compile(
    # Naming the first characters lets the search skip ordinary text quickly.
    r"(?=[\x00-\x08\x0e-\x1f\x7f-\x9fÂ-ð\ufffd])"
    rf"(?:(?P<misread>(?:[ÂÃÐÑ]{_CONTINUATION}|[â-é]{_CONTINUATION}{{2}}|ð{_CONTINUATION}{{3}})+)"
    r"|(?P<lost>\ufffd+)|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f]+)"
)
_NOTES = {
    "misread": "This looks like UTF-8 that was read as a Windows code page",
    "lost": "A character was lost in an earlier conversion",
    None: "A control character",
}


def find(data: Dataset) -> Hits:
    corpus = data.corpus
    return Hits(
        [
            data.at_range(sign.start(), sign.end(), _NOTES[sign.lastgroup])
            for start, length in zip(corpus.offsets.tolist(), corpus.lengths.tolist(), strict=False)
            for sign in _SIGNS.finditer(corpus.text, start, start + length)
        ]
    )


CHECK = Check(
    name="garbled-text",
    title="Garbled text",
    group="Validity",
    severity="warning",
    noun="place",
    claim="with garbled characters",
    why="A tokenizer turns these into noise, and the model never sees the words that users will send it.",
    on_text=True,
    find=find,
)
