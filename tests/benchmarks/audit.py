"""The audit of CoNLL-2003 as a whole process: python -m tests.benchmarks.audit"""

import resource
import subprocess
import sys
import time
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[3] / "shared/data/interpreteval/conll03"

if __name__ == "__main__":
    flags = [f"--{name}={FOLDER / name}.txt" for name in ("train", "dev", "test")]
    began = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "nerdiag", "audit", *flags, "--json"], check=True, capture_output=True
    )
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    wall, cpu = time.perf_counter() - began, used.ru_utime + used.ru_stime
    print(f"{wall:.1f} s, {cpu:.1f} CPU s, {used.ru_maxrss / 1024:.0f} MB")
