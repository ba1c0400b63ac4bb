import errno
import os

import pytest

from nerdiag.core.atomic import replace_all
from nerdiag.core.errors import OutputError


@pytest.fixture
def paths(tmp_path):
    made = [tmp_path / f"{number}.ann" for number in range(50)]
    for path in made:
        path.write_bytes(b"old")
    return made


def test_every_file_is_on_the_disk_before_the_first_is_replaced(paths, monkeypatch):
    flushed = []

    def fsync(descriptor):
        assert {path.read_bytes() for path in paths} == {b"old"}
        flushed.append(os.read(descriptor, 100))

    monkeypatch.setattr(os, "fsync", fsync)
    replace_all({path: path.name.encode() for path in paths})
    assert sorted(flushed) == sorted(path.name.encode() for path in paths)
    assert [path.read_text() for path in paths] == [path.name for path in paths]


def test_a_failed_flush_names_its_file_and_leaves_all_as_they_were(tmp_path, paths, monkeypatch):
    def fsync(descriptor):
        if os.read(descriptor, 100) == b"37.ann":
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OutputError, match=r"37\.ann: No space"):
        replace_all({path: path.name.encode() for path in paths})
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == dict.fromkeys(paths, b"old")
