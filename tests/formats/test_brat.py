import pytest

from nerdiag.core.errors import InputError
from nerdiag.formats.brat import FORMAT
from nerdiag.formats.options import WriteOptions
from tests.formats.readback import read, save
from tests.support import corpus_of, spans_of

TEXT = "Ada left north and south Oslo"
EVERY_KIND = """A1→Unsure T2
T1→PER 0 3→Ada
T2→LOC 9 14;25 29→north Oslo
T3→Move 4 8→left
T4→Cause 15 18→and
R1→From Arg2:T2 Arg1:T1
R2→Near Here:T1 There:T2
E1→Move:T3 Agent:T1 Origin:T2
E2→Cause:T4 Theme:E1
M1→Negated E1
A2→Role T1 Subject
N1→Reference T2 Geo:17→Oslo
#1→AnnotatorNotes T2→check this
*→Alias T1 T2
"""


@pytest.fixture
def brat(tmp_path):
    def run(text, lines, **options):
        save(tmp_path, "a/d.txt", text)
        return read("brat", save(tmp_path, "a/d.ann", lines), **options)

    return run


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("rest", ["25 ml", "Add the salt", "\nTris\nbase"])
@pytest.mark.parametrize("is_covered", [True, False])
def test_a_quote_that_wraps_is_read_by_its_offsets(brat, newline, rest, is_covered):
    quote = f"ca.\n{rest}".replace("\n", newline)
    words = quote if is_covered else "ca."
    result = brat(f"Bo {quote} now", f"T1→X 3 {3 + len(words)}→{quote}{newline}T2→PER 0 2→Bo{newline}")
    assert (result.spans(), result.codes) == ([("Bo", "PER"), (words, "X")], ["wrapped-quote"])


def test_a_line_that_is_no_part_of_the_quote_above_is_an_error(brat):
    assert brat("Bo ca.\n25 ml", "T1→X 3 6→ca.\n50 ml\n").codes == ["bad-line"]


def test_every_kind_of_line(brat):
    result = brat(TEXT, EVERY_KIND)
    annotation = result.entries[0].annotation
    assert (result.spans(), result.codes) == ([("Ada", "PER"), ("north Oslo", "LOC")], [])
    assert annotation.spans[1].attributes == {
        "Unsure": True,
        "normalisations": [{"type": "Reference", "id": "Geo:17", "name": "Oslo"}],
        "kb_id": "Geo:17",
        "note": "check this",
    }
    assert result.links() == [
        ("From", {"head": "Ada", "tail": "north Oslo"}),
        ("Near", {"head": "Ada", "tail": "north Oslo"}),
        ("Move", {"trigger": "left", "Agent": "Ada", "Origin": "north Oslo"}),
        ("Cause", {"trigger": "and", "Theme": "left"}),
        ("Alias", {"head": "Ada", "tail": "north Oslo"}),
    ]
    assert annotation.links[2].attributes == {"Negated": True}


def test_every_kind_of_line_is_written_back(brat):
    before = brat(TEXT, EVERY_KIND).entries[0].annotation
    output = FORMAT.write(corpus_of(TEXT, A=before), WriteOptions())
    after = brat(TEXT, output.files["d1.ann"]).entries[0].annotation
    for part in ("spans", "links"):
        assert {item: item.attributes for item in getattr(after, part)} == {
            item: item.attributes for item in getattr(before, part)
        }
    assert output.losses == []
    assert b"Theme:E1" in output.files["d1.ann"]


@pytest.mark.parametrize(
    ("text", "line", "edges"),
    [
        ("🙂 Ada left", "T1→PER 3 6→Ada", (2, 5)),
        ("Hi.\r\nAda left", "T1→PER 4 7→Ada", (5, 8)),
        ("Zoë met Bo", "T1→PER 9 11→Bo", (8, 10)),
    ],
)
def test_drift_is_repaired_by_the_quote(brat, text, line, edges):
    result = brat(text, line)
    assert result.entries[0].annotation.spans[0].fragments == (edges,)
    assert [notice.level for notice in result.reading.notices] == ["warning"]


@pytest.mark.parametrize("line", ["T1→ORG 0 4;5 10→Acme   Ltd", "T1→ORG 0 4;7 10→Acme Ltd"])
def test_a_selection_over_a_line_break_is_one_piece(brat, line):
    text = "Acme\n  Ltd"
    assert spans_of(corpus_of(text, A=brat(text, line).entries[0].annotation), "A") == [(0, 10, "ORG")]


@pytest.mark.parametrize(
    "lines", ["T1→PER 0 3→Ada\r\n\r\n", "\ufeffT1 PER 0 3 Ada", "T1→PER 0 3", "T1→PER→0 3→Ada→"]
)
def test_lines_as_people_save_them(brat, lines):
    result = brat(TEXT, lines)
    assert (result.spans(), result.codes) == ([("Ada", "PER")], [])


def test_utf16_text(brat):
    assert brat(b"\xff\xfeB\0o\0", "T1→PER 0 2→Bo").spans() == [("Bo", "PER")]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("T2→PER zero 3→Ada", "bad-line"),
        ("what", "bad-line"),
        ("T2→PER 90 99→Berg", "offset-outside-text"),
        ("R1→From Arg1:T1 Arg2:T9", "dangling-relation"),
        ("A1→Unsure T9", "dangling-reference"),
    ],
)
def test_a_bad_line_is_skipped_or_refused(brat, line, code):
    result = brat(TEXT, f"T1→PER 0 3→Ada\n{line}\n")
    assert (result.spans(), result.notice(code).line) == ([("Ada", "PER")], 2)
    with pytest.raises(InputError, match="line 2"):
        brat(TEXT, f"T1→PER 0 3→Ada\n{line}\n", strict=True)


def test_an_empty_file_proves_nothing(brat):
    assert brat(TEXT, "\n").entries[0].status == "unknown"


def test_shared_task_files_are_one_annotation(tmp_path):
    save(tmp_path, "d.txt", TEXT)
    save(tmp_path, "d.a2", "T2→Move 4 8→left\nE1→Move:T2 Agent:T1\n")
    result = read("brat", save(tmp_path, "d.a1", "T1→PER 0 3→Ada\n"))
    assert (result.spans(), result.links()) == (
        [("Ada", "PER")],
        [("Move", {"trigger": "left", "Agent": "Ada"})],
    )


def test_the_configuration_declares_the_labels(brat, tmp_path):
    lines = (
        "# types\n[entities]\n!Name\n→PER\n→ORG\n-\nLOC\n<PLACE>=LOC\n[relations]\nFrom Arg1:PER, Arg2:LOC\n"
    )
    save(tmp_path, "annotation.conf", lines)
    assert list(brat(TEXT, "").reading.schema.labels) == ["PER", "ORG", "LOC"]


def test_no_break_spaces_and_decomposed_accents_change_nothing(brat):
    result = brat("Zoe\u0308 Berg left", "T1→Pre\u0301nom\xa00\xa08→Zoë\xa0Berg\n")
    assert result.spans() == [("Zoe\u0308 Berg", "Prénom")] and result.entries[0].raws[0].line == 1
