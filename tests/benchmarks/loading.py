"""How many crowd spans survive alignment: python -m tests.benchmarks.loading FOLDER_OF_conll-mturk/task1"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np

from nerdiag import load
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.source import Source
from nerdiag.formats.registry import get_format


def crowd(folder):
    """Each worker's file is read alone, and its spans are looked for in the aligned corpus."""
    corpus = load(folder)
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
    crowd(Path(sys.argv[1]))
