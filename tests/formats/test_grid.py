from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.source import Source
from nerdiag.formats.conll.grid import read_grid
from nerdiag.formats.conll.layout import find_layout
from nerdiag.formats.options import ReadOptions


@given(st.lists(st.text("AB\0é", min_size=1, max_size=12).map("B-{}".format) | st.just("O"), min_size=1))
def test_cells_of_any_length_keep_their_text(tags):
    text, layout = (
        "".join(f"word\t{tag}\n" for tag in tags),
        find_layout("a\tB-PER\nb\tO\n" * 9, ReadOptions()),
    )
    codes, names = read_grid(Reading(Source(Path("unread.conll"))), text, layout).values(1)
    assert [names[code] for code in codes] == tags
    assert len(names) == len(set(tags))
