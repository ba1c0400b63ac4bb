import subprocess
import sys

import joblib
import pytest

from nerdiag.core.cores import on_all_cores

SCRIPT = """
import joblib
from nerdiag.core.cores import on_all_cores
joblib.cpu_count = lambda: 2
print("started")
print(on_all_cores(int, ["1", "2", "three", "4"], most=2))
"""


def test_a_script_without_a_main_guard_runs_once_and_gets_the_results_before_a_failure(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("started\n[1, 2]\n", "")


@pytest.mark.parametrize("frozen", [False, True])
def test_another_program_that_embeds_python_is_not_started_again(monkeypatch, frozen):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    monkeypatch.setattr(sys, "executable", "editor")
    monkeypatch.setattr(sys, "frozen", frozen, raising=False)
    started = []
    monkeypatch.setattr("multiprocessing.process.BaseProcess.start", lambda process: started.append(process))
    assert (on_all_cores(int, ["1", "2"], most=2), started) == ([], [])
