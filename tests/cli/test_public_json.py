"""Each command's JSON on the demo. Keys may be added; those in `fixtures/demo-json` must keep their values.

`python -m tests.cli.test_public_json NAME…` pins a command again, after a change that the changelog lists.
"""

import json
import os
import shutil
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from nerdiag_resources import demo_folder
from tests.analyses.audit.test_preparing import write_tokenizer
from tests.analyses.forecasting.tables import grid
from tests.support import run

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
COMMANDS = {
    "agree": "agree annotators --min f1_exact=0.7 --if-merged LOC,ORG",
    "disagreements": "disagreements annotators",
    "compare": "compare --before annotators/A.jsonl --before annotators/B.jsonl --after annotators",
    "merge": "merge annotators --method vote -o gold.jsonl",
    "convert": "convert annotators -o all.conll",
    "guideline": "guideline format-1.nerdiag",
    "log": "log format-1.nerdiag",
    "audit": "audit reference/gold.jsonl",
    "split": "split reference/gold.jsonl -o parts",
    "subwords": "subwords reference/gold.jsonl --tokenizer tokenizer.json",
    "evaluate": "evaluate reference/gold.jsonl models/baseline.jsonl models/improved.jsonl",
    "suspects": "suspects annotators/C.jsonl",
    "curve": "curve reference/gold.jsonl",
    "forecast": "forecast results.csv",
}
# Their figures come from an optimiser, and may differ between processors.
TRAINED = ("suspects", "curve", "forecast")
PINNED_ITEMS = 12


def output_of(name, folder):
    shutil.copytree(demo_folder(), folder, dirs_exist_ok=True)
    shutil.copy(FIXTURES / "format-1.nerdiag", folder)
    write_tokenizer(folder / "tokenizer.json")
    table = grid(3, 3, 3)
    table.assign(f1=table["f1"].mask(table.index == 4)).to_csv(folder / "results.csv", index=False)
    with chdir(folder):
        result = run(*COMMANDS[name].split(), "--json")
    assert result.exit_code == 0, result.stderr
    printed = result.stdout.replace(json.dumps(os.sep)[1:-1], "/")
    return dict(leaves(json.loads(printed), "", 1 if name in TRAINED else PINNED_ITEMS))


def leaves(value, path, items):
    """Each value by its path. A list gives its length and its first items."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(item, f"{path}/{key}", items)
    elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        yield f"{path}/#", len(value)
        for index, item in enumerate(value[:items]):
            yield from leaves(item, f"{path}/{index}", max(1, items // 4))
    else:
        yield path, value


@pytest.mark.parametrize("name", COMMANDS)
def test_the_json_keeps_its_keys_and_values(name, tmp_path):
    pinned = json.loads((FIXTURES / "demo-json" / f"{name}.json").read_text(encoding="utf-8"))
    found = output_of(name, tmp_path)
    assert pinned.keys() - found.keys() == set()
    if name not in TRAINED:
        assert {path: found[path] for path in pinned if found[path] != pytest.approx(pinned[path])} == {}


if __name__ == "__main__":
    for name in sys.argv[1:]:
        with TemporaryDirectory() as scratch:
            lines = (
                f"{json.dumps(path)}: {json.dumps(value)}"
                for path, value in output_of(name, Path(scratch)).items()
            )
        (FIXTURES / "demo-json" / f"{name}.json").write_text(
            "{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8"
        )
