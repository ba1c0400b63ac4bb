"""Loading speed, and how many crowd spans survive alignment.

python -m tests.benchmarks.loading [FOLDER_OF_conll-mturk/task1]
"""

import json
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from nerdiag import load
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.source import Source
from nerdiag.formats.registry import get_format


def timed(title, *paths):
    start = time.process_time()
    corpus = load(*paths)
    print(f"{title}: {time.process_time() - start:.1f} CPU s, {corpus}")
    return corpus


def speed(folder):
    chance = random.Random(0)
    words = chance.choices(["".join(chance.choices("abcdefghijk", k=5)) for _ in range(20_000)], k=10**6)
    for name in "ab":
        rows = (
            f"{w} {'B-PER' if chance.random() < 0.05 else 'O'}\n" + "\n" * (n % 20 == 19)
            for n, w in enumerate(words)
        )
        (folder / f"{name}.conll").write_text("".join(rows))
    timed("two CoNLL files of a million tokens", folder / "a.conll", folder / "b.conll")
    for size in (100_000, 400_000):
        for name, edit in (("a", 0), ("b", 0.005)):
            text = " ".join("edited" if chance.random() < edit else word for word in words[:size])
            spans = [{"start": at, "end": at + 3, "label": "X"} for at in range(0, len(text) - 3, 120)]
            (folder / f"{name}.jsonl").write_text(json.dumps({"id": "book", "text": text, "spans": spans}))
        timed(f"a book of {size:,} words, 1 in 200 edited", folder / "a.jsonl", folder / "b.jsonl")


def crowd(folder):
    """Each worker's file is read alone, and its spans are looked for in the aligned corpus."""
    corpus = timed(folder.name, folder)
    people = corpus.with_role("annotator")
    spans = people.spans
    before = Counter()
    for path in folder.glob("*/mturk_train_data/*/*.txt"):
        for record in get_format("conll").read(Reading(Source(path), whole_file=True)):
            for span in record.entries[0].annotation.spans:
                words = "".join(span.text_in(record.document.text).split())
                before[path.parent.name, path.stem, span.label, words] += 1
    after = Counter(
        (people.layers[layer].name, people.documents[doc].id, people.labels[label], "".join(words.split()))
        for layer, doc, label, words in zip(
            spans.layer, spans.doc, spans.label, people.span_texts, strict=True
        )
    )
    shared = (np.bincount(people.coverage.covering(spans.doc, spans.start, spans.end)[0]) > 1).sum()
    total, same = before.total(), (before & after).total()
    print(f"{total:,} spans; {shared / total:.2%} on shared text; {same / total:.2%} on the same characters")


if __name__ == "__main__":
    if sys.argv[1:]:
        crowd(Path(sys.argv[1]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            speed(Path(scratch))
