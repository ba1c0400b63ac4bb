"""How often drifted offsets are put right, on real spans.

python -m tests.benchmarks.offset_drift DATA_FOLDER

Each annotator's work on each document is read as a file of its own, which is the least evidence there can
be. Every text gets a first line with an emoji, an accent and a CRLF, so that each drift moves every span.
"""

import sys
import time
from pathlib import Path

from nerdiag.corpus.span import Span
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.offsets import RawSpan, place
from nerdiag.formats.common.source import Source
from nerdiag.formats.registry import get_format

OPENING = "🙂 Café\r\n"
CORPORA = {
    "LEOKA": ("labelstudio", "leoka-labelstudio/**/*team_1.json"),
    "novels": ("doccano", "novels-doccano/annotation/original_data/*.jsonl"),
    "crowd-OEI": ("doccano", "crowd-oei/data/dev.json"),
}
DRIFTS = {
    "none": len,
    "UTF-16": lambda before: len(before.encode("utf-16-le")) // 2,
    "bytes": lambda before: len(before.encode()),
    "CRLF": lambda before: len(before.replace("\r\n", "\n")),
    "BOM": lambda before: len(before) + 1,
}


def works(folder, name, pattern):
    for path in sorted(folder.glob(pattern)):
        for record in get_format(name).read(Reading(Source(path))):
            for entry in record.entries:
                spans = entry.annotation.spans
                if spans and entry.role is None:
                    shift = len(OPENING)
                    yield OPENING + record.document.text, [(s.start + shift, s.end + shift) for s in spans]


def share_right(texts, measure, quoted):
    right = total = 0
    for text, spans in texts:
        raws = [
            RawSpan(Span.at(measure(text[:a]), measure(text[:b]), "X"), text[a:b] if quoted else None)
            for a, b in spans
        ]
        placed = place(Reading(Source(Path("drifted"))), text, raws)
        right += sum(found == Span.at(*true, "X") for found, true in zip(placed, spans, strict=True))
        total += len(spans)
    return right / total


def main(folder):
    for title, (name, pattern) in CORPORA.items():
        texts = list(works(folder, name, pattern))
        for quoted in (True, False):
            shares = {
                drift: f"{share_right(texts, measure, quoted):.1%}" for drift, measure in DRIFTS.items()
            }
            print(title, sum(len(spans) for _, spans in texts), "quotes" if quoted else "no quotes", shares)
    print(f"{time.process_time():.0f} CPU seconds")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
