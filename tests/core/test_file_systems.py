"""Files and shells as Windows and macOS have them. What needs the real system is skipped elsewhere."""

import errno
import os
import stat
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from nerdiag.core import atomic, file_systems, shell
from nerdiag.core.errors import OutputError

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows refuses this")


@pytest.fixture
def as_windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")


@on_windows
@pytest.mark.parametrize("names", [["b.xlsx"], ["a.csv", "b.xlsx", "c.csv"]])
def test_a_file_that_is_open_elsewhere_stops_the_write_and_nothing_changes(tmp_path, names):
    paths = [tmp_path / name for name in names]
    atomic.replace_all(dict.fromkeys(paths, b"old"))
    with (
        (tmp_path / "b.xlsx").open("rb"),
        pytest.raises(OutputError, match=r"b\.xlsx: it is open in another"),
    ):
        atomic.replace_all(dict.fromkeys(paths, b"new"))
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == dict.fromkeys(paths, b"old")


def test_a_file_that_is_open_for_a_moment_is_replaced(tmp_path):
    (path := tmp_path / "report.html").write_bytes(b"old")
    threading.Timer(0.1, path.open("rb").close).start()
    atomic.write_bytes(path, b"new")
    assert path.read_bytes() == b"new"


def test_read_only_files_leave_no_scratch_files(tmp_path):
    paths = {tmp_path / "a", tmp_path / "b"}
    atomic.replace_all(dict.fromkeys(paths, b"old"))
    for path in paths:
        path.chmod(stat.S_IREAD)
    atomic.replace_all(dict.fromkeys(paths, b"new"))
    assert set(tmp_path.iterdir()) == paths


@pytest.mark.parametrize("name", ["NUL", "con.html", "aux/a.csv", "at 12:30.html", "a.csv.", "why?.md"])
def test_a_name_that_windows_would_misread_is_refused(tmp_path, as_windows, name):
    with pytest.raises(OutputError, match=r"Windows.*Choose another name"):
        atomic.write_bytes(tmp_path / name, b"")
    assert not list(tmp_path.iterdir())


def test_ordinary_names_are_allowed(as_windows):
    assert file_systems.name_fault(Path("../console/con1 [draft].v2.html")) is None


def test_a_long_path_is_named_as_the_cause(tmp_path, as_windows):
    def cause(path):
        return file_systems.windows_cause(FileNotFoundError(errno.ENOENT, "No such file", str(path)), path)

    assert "too long for Windows" in cause(tmp_path / ("a" * 130) / ("b" * 130))
    assert cause(tmp_path / "a") is None


@pytest.mark.parametrize(
    ("folder", "more", "spelt"),
    [(r"C:\Temp", 100, r"C:\Temp"), (r"C:\Temp", 250, r"\\?\C:\Temp"), (r"\\lab\t", 250, r"\\?\UNC\lab\t")],
)
def test_a_scratch_folder_has_room_for_long_paths(as_windows, folder, more, spelt):
    assert file_systems.with_room(folder, more) == spelt


def test_on_a_drive_that_numbers_no_file_only_the_input_is_refused(tmp_path, monkeypatch):
    for name in ("kim.jsonl", "report.html"):
        (tmp_path / name).touch()
    real = os.stat

    def unnumbered(*arguments, **options):
        mode, _, *rest = real(*arguments, **options)
        return os.stat_result((mode, 0, *rest))

    monkeypatch.setattr(os, "stat", unnumbered)
    atomic.refuse_inputs(tmp_path / "report.html", [tmp_path / "kim.jsonl"])
    with pytest.raises(OutputError, match="one of the inputs"):
        atomic.refuse_inputs(tmp_path / "kim.jsonl", [tmp_path / "kim.jsonl"])


def test_only_names_that_were_taken_apart_are_composed():
    assert file_systems.composed("Zo\u00eb/Jose\u0301/\ufa10.txt") == "Zo\u00eb/Jos\u00e9/\ufa10.txt"


def test_a_printed_command_gives_its_arguments_back_in_the_shell():
    words = [
        "my files",
        "my files\\",
        "{annotator}/*.ann",
        '["a", "b&c"]',
        "it's",
        "a,b",
        "a|b",
        "--x=1.5",
        "",
    ]
    line = shell.shell_line([sys.executable, "-c", "import sys; print(sys.argv[1:])", *words])
    done = subprocess.run(line, shell=True, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == str(words)


def test_windows_paths_are_printed_as_typed(as_windows):
    assert shell.shell_line(["agree", r"C:\data\kim", "my files"]) == r'agree C:\data\kim "my files"'


def test_wildcards_are_filled_in_on_windows(tmp_path, monkeypatch, as_windows):
    monkeypatch.chdir(tmp_path)
    for name in ("b[1].csv", "a[1].csv", "~$a[1].csv", "a1.csv"):
        Path(name).touch()
    assert shell.expanded(["*[1].csv", "none*"]) == ("a[1].csv", "b[1].csv", "none*")
