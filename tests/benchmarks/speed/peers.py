"""Each peer's shortest way from two annotators' files to their exact-match F1, as a command."""

import sys
from pathlib import Path

_READ = """
import sys
gold, predicted = (
    [
        [row.split()[-1] for row in block.splitlines()]
        for block in open(path).read().split("\\n\\n")
        if block.strip() and not block.startswith("-DOCSTART-")
    ]
    for path in sys.argv[1:]
)
"""
_SEQEVAL = """
from seqeval.metrics import f1_score
print(f1_score(gold, predicted))
"""
_NERVALUATE = """
from nervaluate import Evaluator
results = Evaluator(gold, predicted, ["LOC", "MISC", "ORG", "PER"], loader="list").evaluate()
print(results["overall"]["strict"].f1)
"""
_BRATIAA = """
import sys
from bratiaa import compute_f1_agreement
print(compute_f1_agreement(sys.argv[1]).mean_sd_total()[0])
"""
INSTALL_BRATIAA = "python -m venv VENV && VENV/bin/pip install bratiaa, then pass --bratiaa VENV"


def conll_peers(gold, predicted):
    """Each peer's name, its command, and how to read the F1 from what it prints."""
    seqscore = [Path(sys.executable).with_name("seqscore"), "score", "--labels", "BIO"]
    return [
        ("seqeval", [sys.executable, "-c", _READ + _SEQEVAL, gold, predicted], float),
        ("nervaluate", [sys.executable, "-c", _READ + _NERVALUATE, gold, predicted], float),
        ("seqscore", [*seqscore, "--score-format", "delim", "--reference", gold, predicted], _seqscore_f1),
    ]


def bratiaa(environment, folder):
    return "bratiaa", [environment / "bin/python", "-c", _BRATIAA, folder], float


def _seqscore_f1(table):
    total = next(line for line in table.splitlines() if line.startswith("ALL"))
    gold, predicted, correct = map(int, total.split("\t")[-3:])
    return 2 * correct / (gold + predicted)
