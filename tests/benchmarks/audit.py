"""The audit as a whole process: on CoNLL-2003, with ten times the labels, and with ten times the tokens.

Exits with 1 if a target is missed.
"""

import argparse
import random
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.speed.running import Runner

CONLL = Path(__file__).resolve().parents[3] / "shared/data/interpreteval/conll03"
# The share of the sentences in each split.
SPLITS = {"train": 0.8, "dev": 0.1, "test": 0.1}
SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvwz" for vowel in "aeiou"]
TOKENS_IN_SENTENCE, SENTENCES_IN_DOCUMENT = 20, 10
FEW, MANY = 1_000, 10_000


def spelled(rank):
    rest, last = divmod(rank, len(SYLLABLES))
    return (spelled(rest) if rest else "") + SYLLABLES[last]


def zipf(chance, size):
    return int(size ** chance.random())


def made_up(folder, tokens, labels):
    """The flags of three splits whose words and spans depend on `tokens` alone.

    As in an LLM's output, labels are two words and have a long tail, and a name has several of them.
    Every label is used.
    """
    words, kinds, flags = random.Random(0), random.Random(1), []
    names = [f"{spelled(a + 500)}_{spelled(b + 3000)}" for a in range(0, 1400, 7) for b in range(0, 1100, 11)]
    names = kinds.sample(names, labels)
    unused = names.copy()
    for split, share in SPLITS.items():
        path = folder / f"{split}-{tokens}-{labels}.conll"
        flags.append(f"--{split}={path}")
        with path.open("w") as file:
            for number in range(int(share * tokens) // TOKENS_IN_SENTENCE):
                rows = [f"{spelled(zipf(words, 100_000))} O" for _ in range(TOKENS_IN_SENTENCE - 1)]
                for at in (0, 5, 10, 15):
                    at, name = at + words.randrange(3), zipf(words, 1_000_000)
                    label = names[zipf(random.Random(name) if kinds.random() < 0.8 else kinds, labels) - 1]
                    if unused and kinds.random() < 6 * labels / tokens:
                        label = unused.pop()
                    rows[at] = f"{spelled(name + 100_000).title()} B-{label}"
                    if name % 2:
                        rows[at + 1] = f"{spelled(name % 997 + 80).title()} I-{label}"
                opening = "" if number % SENTENCES_IN_DOCUMENT else "-DOCSTART- O\n\n"
                file.write(opening + "\n".join(rows) + "\n. O\n\n")
    assert not unused, f"{tokens:,} tokens are too few for {labels:,} labels"
    return flags


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks.audit", description=__doc__)
    parser.add_argument("--tokens", type=int, default=200_000, help="the smaller size")
    parser.add_argument("--repeats", type=int, default=1, help="report the median of this many runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run = Runner(Path(scratch), arguments.repeats, None, arguments.tokens, [])

        def timed(title, flags):
            return run.timed(title, sys.executable, "-m", "nerdiag", "audit", *flags)

        if CONLL.exists():
            timed("CoNLL-2003, --json", [*(f"--{name}={CONLL / name}.txt" for name in SPLITS), "--json"])
        sizes = (run.tokens, FEW), (run.tokens, MANY), (10 * run.tokens, FEW)
        files = {size: made_up(run.folder, *size) for size in sizes}
        for form in ([], ["--json"]):
            base, labelled, long = (
                timed(", ".join([f"{tokens:,} tokens", f"{labels:,} labels", *form]), flags + form)
                for (tokens, labels), flags in files.items()
            )
            run.target("times the CPU time, ten times the labels:", labelled.cpu / base.cpu, at_most=3)
            run.target("times the CPU time, ten times the tokens:", long.cpu / base.cpu, at_most=12)
            run.target("times the memory, ten times the tokens:", long.megabytes / base.megabytes, at_most=12)
    return bool(run.missed)


if __name__ == "__main__":
    sys.exit(main())
