import importlib
import subprocess
import sys
from pathlib import Path

import pytest

import nerdiag
from nerdiag.cli.qt_libraries import missing_libraries, package_of
from nerdiag_resources import demo_folder

ROOT = Path(__file__).resolve().parents[2]
LIST_MODULES = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))\n"


def modules_after(*arguments):
    program = f"{LIST_MODULES}from nerdiag.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", program, *map(str, arguments)], capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return set(done.stderr.split())


def test_help_loads_no_heavy_library():
    heavy = {"numpy", "pandas", "scipy", "sklearn", "networkx", "matplotlib", "PySide6"}
    assert modules_after("--help") & heavy == set()


def test_the_summary_of_an_evaluation_waits_for_no_pandas(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.conll").write_text("Ada B-PER\nleft O\n\nBo B-PER\nstayed O\n")
    loaded = modules_after("evaluate", tmp_path / "a.conll", tmp_path / "b.conll", "--bootstrap", 0)
    assert loaded & {"pandas", "scipy", "regex", "rapidfuzz", "defusedxml"} == set()
    assert loaded & {"nerdiag.cli.agree", "nerdiag.analyses.evaluation.llm.parser"} == set()


def test_a_report_with_charts_needs_no_qt(tmp_path):
    loaded = modules_after("agree", demo_folder() / "annotators", "-o", tmp_path / "report.html")
    assert ("matplotlib" in loaded, "PySide6" in loaded) == (True, False)


def test_every_public_name_resolves_and_no_subpackage_hides_one():
    for name in nerdiag.__all__:
        assert getattr(nerdiag, name).__name__ == name
        assert importlib.util.find_spec(f"nerdiag.{name}") is None


def test_the_packaging_folder_does_not_shadow_the_library():
    assert not (ROOT / "packaging/__init__.py").exists()


@pytest.mark.parametrize(
    ("library", "package"),
    [
        ("libxcb-icccm.so.4", "libxcb-icccm4"),
        ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0"),
        ("libEGL.so.1", "libegl1"),
        ("libdbus-1.so.3", "libdbus-1-3"),
        ("libglib-2.0.so.0", "libglib2.0-0"),
    ],
)
def test_a_missing_library_is_named_by_its_package(library, package, monkeypatch):
    listing = f"\tlibc.so.6 => /lib/libc.so.6 (0x1)\n\t{library} => not found\n"
    monkeypatch.setattr(subprocess, "run", lambda *a, **k: subprocess.CompletedProcess(a, 0, listing))
    assert list(map(package_of, missing_libraries(Path("libqxcb.so")))) == [package]
    assert package in (ROOT / "packaging/debian-packages.txt").read_text().split()
