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


def test_the_open_sites_of_its_project_are_the_77_of_spans_and_2_of_links(tmp_path):
    run("convert", demo_folder() / "annotators", "--to", "project", "-o", tmp_path / "work.nerdiag")
    done = run("merge", tmp_path / "work.nerdiag", "--open-sites", "vote", "-o", tmp_path / "gold.jsonl")
    assert "79 open sites in 30 documents, 2 of them about links or boxes." in done.stderr
