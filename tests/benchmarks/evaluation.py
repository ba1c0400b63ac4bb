"""`nerdiag evaluate` as a whole process, beside seqeval and seqscore, with a check that all three agree.

python -m tests.benchmarks.evaluation [FOLDER_OF_interpreteval/conll03]
"""

import json
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

SEQEVAL = """
import sys
from seqeval.metrics import f1_score
def tags(path):
    blocks = open(path).read().strip().split("\\n\\n")
    return [[row.split()[-1] for row in block.splitlines()] for block in blocks]
print(f1_score(*map(tags, sys.argv[1:])))
"""


def timed(title, *command):
    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    output = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stdout
    print(f"{title}: {used() - before:.2f} CPU s")
    return output


def evaluate(title, *arguments):
    return json.loads(timed(title, sys.executable, "-m", "nerdiag", "evaluate", *arguments, "--json"))


def million_tokens(folder):
    """Sentences of 20 tokens with two entities each. The system gets one entity in ten wrong."""
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghijk", k=5)) for _ in range(20_000)]
    files = {"gold": [], "system": []}
    for _ in range(50_000):
        tokens, tags = chance.choices(words, k=20), {name: ["O"] * 20 for name in files}
        for half in (0, 10):
            start, size, label = (
                half + chance.randrange(6),
                chance.randint(1, 3),
                chance.choice(["PER", "ORG", "LOC"]),
            )
            for name, length in (("gold", size), ("system", size + (chance.random() < 0.1))):
                tags[name][start : start + length] = [f"B-{label}", *[f"I-{label}"] * (length - 1)]
        for name, lines in files.items():
            lines += [*(f"{token} {tag}\n" for token, tag in zip(tokens, tags[name], strict=True)), "\n"]
    for name, lines in files.items():
        (folder / f"{name}.conll").write_text("".join(lines))
    return folder / "gold.conll", folder / "system.conll"


def against_peers(gold, system):
    (ours,) = evaluate("nerdiag, 1M tokens, --bootstrap 0", gold, system, "--bootstrap", 0)["systems"]
    evaluate("nerdiag, 1M tokens, with intervals", gold, system)
    assert abs(float(timed("seqeval", sys.executable, "-c", SEQEVAL, gold, system)) - ours["f1"]) < 1e-12
    seqscore = Path(sys.executable).with_name("seqscore")
    table = timed(
        "seqscore",
        seqscore,
        "score",
        "--labels",
        "BIO",
        "--score-format",
        "delim",
        "--reference",
        gold,
        system,
    )
    total = next(line for line in table.splitlines() if line.startswith("ALL")).split("\t")
    assert list(map(int, total[-3:])) == [ours["tp"] + ours["fn"], ours["tp"] + ours["fp"], ours["tp"]]


if __name__ == "__main__":
    for data in map(Path, sys.argv[1:]):
        title = "eleven systems on CoNLL-03, all buckets and intervals"
        result = evaluate(title, data / "test.txt", data / "systems", "--train", data / "train.txt")
        assert [len(system["buckets"]) for system in result["systems"]] == [9] * 11
    with tempfile.TemporaryDirectory() as scratch:
        against_peers(*million_tokens(Path(scratch)))
