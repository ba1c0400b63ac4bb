import pytest

import nerdiag
from tests.support import run


@pytest.fixture
def tagged(tmp_path):
    """IOB1, which is invalid as IOB2."""
    path = tmp_path / "a.conll"
    path.write_text("Ada I-PER\nleft O\n")
    return path


def test_the_scheme_of_several_files_is_told_once(tagged):
    other = tagged.with_name("b.conll")
    other.write_text(tagged.read_text())
    (line,) = (one for one in run("evaluate", tagged, other).stderr.splitlines() if "were read as" in one)
    assert line.startswith(f"info: {tagged} and {other}: ")


def convert(source, *flags):
    target = source.with_name("out.conll")
    return run("convert", source, "-o", target, *flags), target


@pytest.mark.parametrize(("name", "tag"), [("bio", "B-PER"), ("BIO", "B-PER"), ("BILOU", "U-PER")])
def test_a_scheme_to_write_may_be_bio_or_in_capitals(tagged, name, tag):
    _, written = convert(tagged, "--scheme", name)
    assert written.read_text().split() == ["Ada", tag, "left", "O"]
    saved = tagged.with_name("saved.conll")
    nerdiag.save(nerdiag.load(tagged), saved, "conll", scheme=name)
    assert saved.read_text() == written.read_text()


@pytest.mark.parametrize(("name", "invalid"), [("bio", True), ("BIO", True), ("IOB1", False)])
def test_so_may_a_scheme_to_read(tagged, name, invalid):
    result, _ = convert(tagged, "--input-scheme", name, "--json")
    assert result.exit_code == 0
    assert ("invalid-tag-sequence" in result.stdout) == invalid


@pytest.mark.parametrize("flag", ["--scheme", "--input-scheme"])
def test_an_unknown_scheme_is_refused_with_the_choices(tagged, flag):
    result, written = convert(tagged, flag, "boi")
    assert (result.exit_code, written.exists()) == (2, False)
    assert "iob1, iob2" in result.stderr


def test_saving_refuses_an_unknown_scheme(tagged):
    with pytest.raises(nerdiag.InputError, match="iob1, iob2"):
        nerdiag.save(nerdiag.load(tagged), tagged.with_name("out.conll"), "conll", scheme="boi")
