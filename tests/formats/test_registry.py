import pytest

from nerdiag.formats.common.source import Source
from nerdiag.formats.registry import all_formats, formats_for
from nerdiag.loading.paths import rating

ROWS = "-DOCSTART- -X- O O\n\nAda NNP B-NP B-PER\nleft VBD B-VP O\n"


def source_of(folder, name, text):
    (folder / name).write_text(text, newline="")
    return Source(folder / name)


@pytest.mark.parametrize(
    "text", [ROWS, ROWS.replace(" ", "\t"), ROWS.replace("\n", "\r\n"), "{ O\nAda I-PER\n"]
)
@pytest.mark.parametrize("name", ["a.conll", "a.txt", "a.tsv"])
def test_tagged_rows_go_only_to_the_format_that_would_win_them(tmp_path, name, text):
    source = source_of(tmp_path, name, text)
    assert list(formats_for(source)) == [max(all_formats(), key=lambda one: rating(one, source))]


@pytest.mark.parametrize("first", ["IMGID:1\n", "#FORMAT=WebAnno TSV 3.3\n", "start\tend\tlabel\n"])
def test_any_other_line_brings_the_other_formats_in(tmp_path, first):
    assert len(list(formats_for(source_of(tmp_path, "a.txt", first + ROWS)))) > 1
