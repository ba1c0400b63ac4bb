"""Eleven systems on CoNLL-03 with all buckets and intervals, as a whole process.

python -m tests.benchmarks.evaluation FOLDER_OF_interpreteval/conll03
"""

import json
import resource
import subprocess
import sys
from pathlib import Path

TARGET_SECONDS = 15

if __name__ == "__main__":
    data = Path(sys.argv[1])
    arguments = [data / "test.txt", data / "systems", "--train", data / "train.txt", "--json"]
    command = [sys.executable, "-m", "nerdiag", "evaluate", *arguments]
    systems = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["systems"]
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = usage.ru_utime + usage.ru_stime
    cells = [cell for system in systems for own in system["buckets"].values() for cell in own]
    print(f"{len(systems)} systems, {len(cells)} buckets with intervals: {seconds:.1f} CPU s")
    assert len(cells) == 11 * 9 * 4
    assert all(cell["low"] <= cell["f1"] <= cell["high"] for cell in cells)
    assert seconds < TARGET_SECONDS
