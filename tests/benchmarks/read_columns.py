"""CPU time to read a million tokens in columns, and to patch them: python -m tests.benchmarks.read_columns"""

import gc
import random
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from nerdiag.formats.common.edits import EntryEdit
from tests.formats import patching
from tests.formats.readback import read

TOKENS = 1_000_000
WORDS = ["the", "Bank", "of", "Oslo", "said", "on", "Thursday", ",", "Zoë", "international", "1996", "."]


def sentence(rng, filler):
    rows = []
    while len(rows) < 20:
        label = rng.choice(["PER", "ORG", "LOC", "MISC"])
        tags = [f"B-{label}", f"I-{label}"][: rng.randint(1, 2)] if rng.random() < 0.12 else ["O"]
        rows += [f"{rng.choice(WORDS)} {filler}{tag}\n" for tag in tags]
    return "".join(rows[:20]) + "\n"


def patch_times(edit):
    entry = edit.records[0].entries[0]
    one = EntryEdit(0, entry, replace(entry.annotation, spans=entry.annotation.spans[1:]))
    edits = {"one span less": replace(edit, entries=[one]), "PER renamed": patching.renaming(edit, PER="P")}
    said = []
    for title, own in edits.items():
        started = time.process_time()
        assert patching.patched_texts(own, "conll")
        said.append(f"{title} {time.process_time() - started:.2f} s")
    return ", ".join(said)


def main():
    gc.set_threshold(1_000_000, 50, 100)  # as the loader does
    rng = random.Random(0)
    for title, filler, marker in [
        ("two columns, 2,500 documents", "", "-DOCSTART- O\n\n"),
        ("four columns, 2,500 documents", "NNP B-NP ", "-DOCSTART- -X- O O\n\n"),
        ("two columns, 50,000 one-sentence documents", "", ""),
    ]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "big.conll"
            path.write_text(
                "".join(marker * (n % 20 == 0) + sentence(rng, filler) for n in range(TOKENS // 20))
            )
            times = []
            for _ in range(3):
                started = time.process_time()
                spans = sum(len(entry.annotation.spans) for entry in read("conll", path).entries)
                times.append(time.process_time() - started)
            edit = patching.read(path, "conll")
        print(f"{title}: {spans:,} spans, {min(times):.2f} s; patched with {patch_times(edit)}")


if __name__ == "__main__":
    main()
