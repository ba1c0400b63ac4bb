from nerdiag_resources import demo_folder
from tests.support import run


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_copy_has_every_file(tmp_path):
    assert run("demo", "--copy", tmp_path / "new").exit_code == 0
    assert files_in(tmp_path / "new") == files_in(demo_folder())


def test_a_copy_replaces_nothing(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    before = files_in(tmp_path)
    done = run("demo", "--copy", tmp_path)
    assert (done.exit_code, "README.md is there already" in done.stderr) == (2, True)
    assert files_in(tmp_path) == before
