"""Files that lie among annotations and hold none."""

import pytest

from tests.support import run


@pytest.mark.parametrize(("name", "status"), [("test.stats", 0), ("test.meta", 0), ("test.labels", 2)])
def test_a_suffix_that_describes_the_data_leaves_a_gate_open(tmp_path, name, status):
    (tmp_path / "test.conll").write_text("Ada B-PER\nleft O\n")
    (tmp_path / name).write_text('{"num_annotations": 1}')
    assert run("audit", tmp_path, "--fail-on", "error").exit_code == status
