"""The audit with ten times the labels, on the same words and spans."""

import random

# The share of the sentences in each split.
SPLITS = {"train": 0.8, "dev": 0.1, "test": 0.1}
SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvwz" for vowel in "aeiou"]
TOKENS_IN_SENTENCE, SENTENCES_IN_DOCUMENT = 20, 10
TOKENS = 200_000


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


def labels(run):
    """audit of 200,000 tokens in three splits, with 1,000 and 10,000 labels"""
    files = {size: made_up(run.folder, TOKENS, size) for size in (1_000, 10_000)}
    for form, flags in (("summary", []), ("--json", ["--json"])):
        few, many = (
            run.nerdiag(f"{size:,} labels, {form}", "audit", *own, *flags) for size, own in files.items()
        )
        run.target(f"times the time, {form}:", many.wall / few.wall, at_most=3)
