import csv
import io

import openpyxl
import pytest
from hypothesis import given

from nerdiag import inspect, load
from nerdiag.core.errors import InputError
from nerdiag.corpus.span import Span
from tests.formats.exports import (
    awkward_corpora,
    codes,
    contents,
    fewer_examples,
    marked,
    only,
    opened,
    reopened,
    written,
)
from tests.formats.mutation import damaged_bytes, opens_or_explains
from tests.formats.readback import read, save
from tests.formats.workbook_samples import xlsx
from tests.support import answers, assert_plan_repeats, corpus_of

TABLE = "doc_id,annotator,start,end,label,text\n1,kim,0,3,PER,Ada left Oslo\n1,kim,9,13,LOC,\n1,bo,,,,\n"
RIGHT = {"kim": [("Ada", "PER"), ("Oslo", "LOC")], "bo": []}


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        TABLE.replace(",", ";").replace("\n", "\r\n"),
        TABLE.replace(",", "\t").encode("utf-16"),
        TABLE.replace(",", ", "),
        "sep=|\n" + TABLE.replace(",", "|"),
        "Round 2,,,,,\n,,,,,\n" + TABLE.replace("\n", "\n\n"),
        TABLE.replace("doc_id,annotator,start,end", "Document ID,Coder,Start offset,End offset"),
        TABLE.replace(",9,13,", ",9.0,13.00,").replace("bo,,,,", "bo,NA,NA,NA,"),
        TABLE.replace("\n1,kim,9", "\n,kim,9"),
        TABLE.replace("\n1,kim,9", "\n1,,9"),
        TABLE.replace("1,kim,9", "1,KIM.,9"),
        TABLE.replace("annotator", "Labelled by"),
        TABLE.replace("LOC,", "LOC,Ada\u00a0left Oslo "),
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    corpus = opened(tmp_path, "a.csv", content)
    assert (marked(corpus), len(corpus.documents)) == (RIGHT, 1)


def test_texts_may_lie_beside_the_table(tmp_path):
    table = "file,start,end,label,text\nletter-17.txt,9,13,LOC,Oslo\n"
    assert "no-text" in codes(opened(tmp_path, "a.csv", table))
    (tmp_path / "letter-17.txt").write_text("Ada left Oslo")
    assert only(opened(tmp_path, "a.csv", table)) == [("Oslo", "LOC")]


def test_rows_without_offsets_are_found_by_their_words(tmp_path):
    corpus = opened(
        tmp_path,
        "a.csv",
        "id,sentence,entity,type\n" + "".join(f"{n},Bob met Bo and Bo,Bo,PER\n" for n in "12"),
    )
    assert [span.start for span in corpus.annotation(0, 0).spans] == [8, 15]
    assert "ambiguous-quote" in codes(corpus)


def test_a_workbook_with_a_sheet_for_each_person(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Instructions"])
    for name, last in {"kim": 4.0, "bo": "=2+2"}.items():
        sheet = book.create_sheet(name)
        for row in (
            ["Round 2"],
            [],
            ["text", "start", "end", "label", "note"],
            ["#Ada left", 1, last, "PER", "hm"],
        ):
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    corpus = load(tmp_path / "a.xlsx")
    assert (corpus.documents[0].text, marked(corpus)["kim"]) == ("#Ada left", [("Ada", "PER")])
    assert [notice.line for notice in corpus.notices if "whole number" in notice.message] == [4]
    for content in damaged_bytes((tmp_path / "a.xlsx").read_bytes(), 20):
        opens_or_explains(tmp_path, "b.xlsx", content, "csv")


@fewer_examples
@given(awkward_corpora())
def test_round_trip_with_no_live_formula(tmp_path, corpus):
    assert contents(reopened(tmp_path, corpus, "csv")) == contents(corpus)
    rows = csv.reader(io.StringIO(written(corpus, "csv").files[""].decode(), newline=""))
    assert not any(cell.startswith(("=", "+", "-", "@", "\t", "\r")) for row in rows for cell in row)


def test_fragments_details_and_roles_return(tmp_path):
    span = Span(((0, 5), (16, 20)), "LOC", score=-1e-07, attributes={"note": "why", "sure": True})
    corpus = corpus_of("north and south Oslo", {"bot": "model"}, kim=[], bot=[span])
    back = reopened(tmp_path, corpus, "csv")
    [found] = back.annotation(0, back.layer_index("bot")).spans
    assert (found, found.score, found.attributes) == (span, span.score, span.attributes)
    assert set(back.layers) == set(corpus.layers) and not written(corpus, "csv").losses


def test_a_totals_row_and_an_edited_text_are_reported(tmp_path):
    corpus = opened(tmp_path, "a.csv", TABLE + "1,bo,0,3,PER,Ada left Ulm\nTotal,,9,16,,\n")
    lines = {notice.code: notice.line for notice in corpus.notices}
    assert (lines["differing-text"], lines["bad-record"]) == (5, 6)


WIDE = "text,start,end,{}\nAda left Oslo,0,3,PER,PER\n,9,13,LOC,\n"
BOTH = [("Ada", "PER"), ("Oslo", "LOC")]


def questions(folder, content):
    return [question.code for question in inspect(save(folder, "a.csv", content)).questions]


def test_a_curly_quote_in_one_row_does_not_split_the_document(tmp_path):
    corpus = opened(tmp_path, "a.csv", "text,coder,start,end,label\nAda's,kim,0,3,PER\nAda’s,bo,0,3,PER\n")
    assert (len(corpus.documents), len(list(corpus.annotations()))) == (1, 2)


@pytest.mark.parametrize("headings", ["kim,bo", "label_kim,label_bo", "kim label,bo label"])
def test_a_label_column_for_each_annotator(tmp_path, headings):
    assert marked(opened(tmp_path, "a.csv", WIDE.format(headings))) == {"kim": BOTH, "bo": BOTH[:1]}
    assert_plan_repeats(tmp_path, tmp_path / "a.csv")


def test_two_label_columns_without_names(tmp_path):
    path = save(tmp_path, "a.csv", WIDE.format("label,label") + ",4,8,ORG,LOC\n")
    found = {flags: list(map(len, marked(corpus).values())) for flags, corpus in answers(path).items()}
    assert found == {"--columns annotators": [3, 2], "--fields label=label": [3], "--columns levels": [4]}


@pytest.mark.parametrize(("more", "asked"), [(1, ["label-columns"]), (2, [])])
def test_a_column_with_other_labels_is_an_attribute(tmp_path, more, asked):
    assert questions(tmp_path, WIDE.format("label,sub") + ",9,13,LOC,city\n" * more) == asked


def by_whom(alone):
    rows = [f"Ada left {number},0,3,PER,kim" for number in range(alone + 1)]
    return "\n".join(["text,start,end,label,member", *rows, "Ada left 0,0,3,ORG,bo"])


def test_a_column_of_another_name_may_hold_the_annotator(tmp_path):
    assert (questions(tmp_path, by_whom(10)), questions(tmp_path, by_whom(9))) == (
        [],
        ["annotator-column", "no-trace"],
    )
    outcomes = answers(tmp_path / "a.csv", empty_read=True)
    found = {flags: sorted(corpus.names()) for flags, corpus in outcomes.items()}
    assert found == {"--fields annotator=member": ["bo", "kim"], "--fields annotator=none": ["a"]}
    assert_plan_repeats(tmp_path, tmp_path / "a.csv", fields={"annotator": "member"}, empty_read=True)


def offsets(*pairs):
    return "text,start,end,label\n" + "".join(f"Ada Berg left Oslo today,{a},{b},X\n" for a, b in pairs)


def test_offsets_that_may_count_words(tmp_path):
    found = answers(save(tmp_path, "a.csv", offsets((0, 2), (3, 4))), trim=False)
    assert [[words for words, _ in only(corpus)] for corpus in found.values()] == [
        ["Ada Berg", "Oslo"],
        ["Ada Berg left", "Oslo today"],
        ["Ad", " "],
    ]


@pytest.mark.parametrize(
    ("pairs", "asks"),
    [
        ([(0, 3), (0, 3), (1, 2)], False),
        ([(0, 3), (1, 2)], True),
        ([(1, 2)] * 4 + [(5, 7)], False),
        ([(1, 2)] * 5 + [(5, 7)], True),
    ],
)
def test_when_the_unit_is_in_doubt(tmp_path, pairs, asks):
    assert questions(tmp_path, offsets(*pairs)) == ["words-or-characters"] * asks


def test_quotes_show_that_offsets_count_words(tmp_path):
    table = "sentence,mention,start,end,label\nAda left Oslo,Ada,1,1,PER\n,Oslo,3,3,LOC\n"
    assert only(opened(tmp_path, "a.csv", table)) == BOTH
    assert_plan_repeats(tmp_path, tmp_path / "a.csv")


def test_rows_of_tagged_tokens_become_spans(tmp_path):
    table = "text,start,end,label\nAda Berg met Bo,0,3,B-PER\n,4,8,I-PER\n,13,15,I-PER\n"
    assert only(opened(tmp_path, "a.csv", table)) == [("Ada Berg", "PER"), ("Bo", "PER")]


def test_tables_without_text(tmp_path):
    rows = [["begin", "end", "surface", "entityLabel"], [0, 3, "Ada", "PER"], [9, 13, "Oslo", "LOC"]]
    path = xlsx(tmp_path / "d1.xlsx", kim=rows, bo=rows[:2])
    assert marked(load(path)) == {"kim": BOTH, "bo": BOTH[:1]}
    assert_plan_repeats(tmp_path, path)


def test_a_timetable_is_no_span_table(tmp_path):
    with pytest.raises(InputError):
        opened(tmp_path, "a.csv", "start,end,type\n9:00,9:30,talk\n")


def test_each_span_knows_its_line(tmp_path):
    kim, bo = read("csv", save(tmp_path, "a.csv", TABLE)).entries
    assert ([kim.line_of(span) for span in kim.annotation.spans], bo.line) == ([2, 3], 4)


def test_a_column_that_repeats_the_label_asks_nothing(tmp_path):
    assert only(opened(tmp_path, "a.csv", WIDE.format("label,type").replace("LOC,", "LOC,LOC"))) == BOTH


@pytest.mark.parametrize(
    ("heading", "first", "second"), [("body", "Ada left Oslo", "Ulm is old"), ("pmid", "1701", "1702")]
)
def test_a_text_or_an_id_of_another_name_keeps_documents_apart(tmp_path, heading, first, second):
    table = (
        f"{heading},coder,start,end,label\n{first},kim,0,3,PER\n{first},bo,0,3,PER\n{second},kim,0,3,LOC\n"
    )
    assert len(inspect(save(tmp_path, "a.csv", table)).analysis.documents) == 2


def test_the_agreed_column_is_gold(tmp_path):
    corpus = opened(tmp_path, "a.csv", "text,start,end,kim,bo,consensus\nAda left,0,3,PER,PER,PER\n")
    assert list(corpus.names("gold")) == ["consensus"]


@pytest.mark.parametrize("other", ["A-1", "B-1"])
def test_a_label_that_looks_like_a_tag_is_judged_by_the_whole_table(tmp_path, other):
    (tmp_path / "kim.csv").write_text(f"text,start,end,label\nAda left,0,3,B-2\nBo stayed,0,2,{other}\n")
    assert set(load(tmp_path / "kim.csv").labels) == {"B-2", other}


def test_offsets_under_the_names_of_the_clinical_shared_tasks(tmp_path):
    (tmp_path / "d1.txt").write_text("Ada left")
    (tmp_path / "a.tsv").write_text("filename\tmark\tlabel\toff0\toff1\tspan\nd1\tT1\tPER\t0\t3\tAda\n")
    assert list(load(tmp_path / "a.tsv").annotation(0, 0).spans) == [Span.at(0, 3, "PER")]
