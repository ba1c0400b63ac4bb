"""Does the main job with an installed or bundled nerdiag, outside the checkout: smoke.py PROGRAM"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

DEMO = Path(__file__).resolve().parents[1] / "resources/nerdiag_resources/demo"


def main(program: Path, folder: Path) -> None:
    def run(*arguments: str, **variables: str) -> str:
        environment = {
            name: value for name, value in os.environ.items() if name not in ("DISPLAY", "PYTHONPATH")
        }
        variables |= {"TMP": str(folder), "TMPDIR": str(folder)}
        done = subprocess.run(
            [program, *arguments], cwd=folder, env=environment | variables, capture_output=True, timeout=300
        )
        if done.returncode:
            sys.exit(f"nerdiag {' '.join(arguments)} failed:\n{done.stderr.decode(errors='replace')}")
        return done.stdout.decode(errors="replace")

    shutil.copytree(DEMO, folder, dirs_exist_ok=True)
    agreement = json.loads(run("agree", "annotators", "--json", "-o", "agreement.html"))
    disputes = json.loads(run("disagreements", "annotators", "--json", "-o", "sites.xlsx"))
    run("convert", "annotators", "--to", "project", "-o", "work.nerdiag")
    run("merge", "work.nerdiag", "--open-sites", "consensus", "--to", "conll", "-o", "gold.conll")
    audit = json.loads(run("audit", "gold.conll", "--json"))
    run("suspects", "gold.conll")
    printed = run("agree", "annotators/*" if sys.platform == "win32" else "annotators", "--rename", "A=北京")
    run("demo", "--screenshot", "window.png", QT_QPA_PLATFORM="offscreen")
    expected = {
        "three annotators": agreement["annotators"] == ["A", "B", "C"],
        "sites of all four kinds": all(disputes["counts"].values()),
        "a report with charts": "<svg" in (folder / "agreement.html").read_text(encoding="utf-8"),
        "gold with spans": all(split["spans"] > 100 for split in audit["splits"].values()),
        "any script in redirected output": "α" in printed and "北京" in printed,
        "a window": (folder / "window.png").is_file(),
    }
    if lacking := [name for name, found in expected.items() if not found]:
        sys.exit(f"Expected {', '.join(lacking)}.")
    print(f"{program} does the main job.")


if __name__ == "__main__":
    # The temporary folder of Windows has the user's name in it.
    with tempfile.TemporaryDirectory(prefix="José Müller ") as scratch:
        main(Path(sys.argv[1]).absolute(), Path(scratch))
