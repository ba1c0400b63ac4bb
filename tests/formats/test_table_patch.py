"""Writing span tables and tables of document labels back."""

import random
from dataclasses import replace

import pytest
from openpyxl import Workbook

from nerdiag.core.errors import OutputError
from nerdiag.corpus.span import Annotation, Span
from nerdiag.formats.common.edits import EntryEdit
from nerdiag.formats.registry import get_format
from tests.formats import patching

TEXT = "Ada left Oslo for Rome with Bo"
ADA, LEFT, OSLO, ROME = (
    Span.at(0, 3, "PER"),
    Span.at(4, 8, "ACT"),
    Span.at(9, 13, "LOC"),
    Span.at(18, 22, "LOC"),
)
WIDER = Span.at(0, 8, "PER")


@pytest.fixture
def opened(tmp_path):
    def read(text, format="csv", **options):
        (tmp_path / "a.csv").write_bytes(text.replace("~", TEXT).encode())
        return patching.read(tmp_path / "a.csv", format, **options)

    return read


def written(edit, format="csv"):
    """The new text, and the codes of the losses."""
    patch, source = get_format(format).patch(edit), edit.reading.source
    return patch.texts.get(source, source.text).replace(TEXT, "~"), [loss.code for loss in patch.losses]


def giving(edit, name, *spans, **more):
    """With these spans as one person's work on the first document. A name that it lacks is new gold."""
    entry = next((one for one in edit.records[0].entries if one.annotator == name), None)
    given = {span: span for span in entry.annotation.spans} if entry else {}
    kept = [span if span.attributes else given.get(span, span) for span in spans]
    return replace(edit, entries=[*edit.entries, EntryEdit(0, entry, Annotation(kept, **more))])


PLAIN = "Week 3\r\ndoc;annotator;start;end;label;quote;text\r\n"
KIM, LEE = "d;kim;0;3;PER;Ada;~\r\nd;kim;9;13;LOC;Oslo;~\r\n", "d;lee;0;3;PER;Ada;~\r\n"
ONCE = "doc,annotator,start,end,label,text\n"
WIDE = "text,start,end,kim,lee\n~,0,3,PER,PER\n~,9,13,LOC,-\n"
TICKED = "text,start,end,label,kim,lee\n~,0,3,PER,1,1\n~,9,13,LOC,1,0\n"
NAMED = "text,start,end,label,annotator\n~,0,3,PER,kim|lee\n~,9,13,LOC,kim\n"
TOKENS = "text,start,end,label\n~,0,3,B-PER\n~,4,8,O\n~,9,13,B-LOC\n"

# The file, whose spans, what they become, and the file then.
CASES = {
    "resized": (PLAIN + KIM + LEE, "lee", [WIDER], PLAIN + KIM + "d;lee;0;8;PER;Ada left;~\r\n"),
    "added": (
        PLAIN + KIM + LEE, "kim", [ADA, LEFT, OSLO],
        PLAIN + KIM.replace("\r\n", "\r\nd;kim;4;8;ACT;left;~\r\n", 1) + LEE,
    ),
    "nothing found": (PLAIN + KIM + LEE, "lee", [], PLAIN + KIM + "d;lee;;;;;~\r\n"),
    "only a span": ("start,end,label\n0,3,PER\n", None, [], "start,end,label\n,,-\n"),
    "something found": (PLAIN + KIM + "d;lee;;;;;~\r\n", "lee", [ADA], PLAIN + KIM + LEE),
    "gold": (PLAIN + KIM + LEE, "gold", [ADA], PLAIN + KIM + LEE + "d;gold;0;3;PER;Ada;~\r\n"),
    "empty gold": (PLAIN + KIM + LEE, "gold", [], PLAIN + KIM + LEE + "d;gold;;;;;~\r\n"),
    "filled down": (
        ONCE + "d,kim,0,3,PER,~\n,,9,13,LOC,\n,lee,0,3,PER,", "kim", [OSLO],
        ONCE + "d,kim,9,13,LOC,~\n,lee,0,3,PER,",
    ),
    "gold above a filled name": (
        ONCE + "d,kim,0,3,PER,~\ne,,0,2,PER,Bo is\n", "gold", [ADA],
        ONCE + "d,kim,0,3,PER,~\nd,gold,0,3,PER,~\ne,kim,0,2,PER,Bo is\n",
    ),
    "quoted": (
        '"text","start","end","label"\n"~",0.0,3.0,"PER"\n', None, [ADA, OSLO],
        '"text","start","end","label"\n"~",0.0,3.0,"PER"\n"~",9.0,13.0,"LOC"\n',
    ),
    "inclusive": (
        "text,start,end,label,quote\n~,0,2,PER,Ada\n~,9,12,LOC,Oslo\n", None, [WIDER, OSLO],
        "text,start,end,label,quote\n~,0,7,PER,Ada left\n~,9,12,LOC,Oslo\n",
    ),
    "words": (
        "text,start,end,label,quote\n~,0,1,PER,Ada\n~,2,3,LOC,Oslo\n", None, [WIDER, OSLO],
        "text,start,end,label,quote\n~,0,2,PER,Ada left\n~,2,3,LOC,Oslo\n",
    ),
    "row ids": (
        "id,text,start,end,label\n7,~,0,3,PER\n8,~,9,13,LOC\n", None, [ADA, OSLO, ROME],
        "id,text,start,end,label\n7,~,0,3,PER\n8,~,9,13,LOC\n9,~,18,22,LOC\n",
    ),
    "other columns": (
        "text,start,end,label,topic,sure\n~,0,3,PER,news,a\n~,9,13,LOC,news,b\n", None,
        [ADA, replace(ROME, attributes={"sure": "c"})],
        "text,start,end,label,topic,sure\n~,0,3,PER,news,a\n~,18,22,LOC,news,c\n",
    ),
    "own label": (
        WIDE, "lee", [replace(ADA, label="LOC"), OSLO], WIDE.replace("PER,PER", "PER,LOC").replace("-", "LOC")
    ),
    "own place": (WIDE, "lee", [WIDER], WIDE.replace("PER,PER\n", "PER,-\n~,0,8,-,PER\n")),
    "nobody left": (WIDE, "kim", [ADA], WIDE.replace("~,9,13,LOC,-\n", "")),
    "ticks": (TICKED, "lee", [OSLO], TICKED.replace("PER,1,1", "PER,1,0").replace("LOC,1,0", "LOC,1,1")),
    "names": (NAMED, "lee", [OSLO], NAMED.replace("kim|lee", "kim").replace("LOC,kim", "LOC,kim|lee")),
    "lists": (
        "text,start,end,label\n~,0; 9; 18,3; 13; 22,PER; LOC; LOC\n", None, [WIDER, ROME],
        "text,start,end,label\n~,0; 18,8; 22,PER; LOC\n",
    ),
    "quotes alone": (
        "text,quote,label\n~,Ada,PER\n~,Oslo,LOC\n", None, [WIDER], "text,quote,label\n~,Ada left,PER\n"
    ),
    "listed quotes": ("text,quote,label\n~,Oslo; Rome,LOC\n", None, [ROME], "text,quote,label\n~,Rome,LOC\n"),
    "labels beside quotes": (
        "text,quote,label\n~,Ada (PER); Oslo (LOC),\n", None, [ADA, replace(OSLO, label="GPE")],
        "text,quote,label\n~,Ada (PER); Oslo (GPE),\n",
    ),
    "tokens": (TOKENS, None, [WIDER], TOKENS.replace("8,O", "8,I-PER").replace("B-LOC", "O")),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_only_the_rows_of_a_span_change(opened, case):
    before, name, spans, after = CASES[case]
    assert written(giving(opened(before), name, *spans)) == (after, [])


@pytest.mark.parametrize("case", CASES)
def test_a_rename_changes_the_label_alone(opened, case):
    before = CASES[case][0]
    assert written(patching.renaming(opened(before), PER="P", LOC="L")) == (
        before.replace("PER", "P").replace("LOC", "L"),
        [],
    )


def test_a_rename_reaches_rows_that_were_not_read(opened):
    text = "text,annotator,round,start,end,label\n~,kim,1,0,3,PER\n~,kim,2,0,3,PER\n~,kim,2,90,93,PER\n"
    assert written(patching.renaming(opened(text), PER="P"))[0] == text.replace("PER", "P")


@pytest.mark.parametrize(
    ("text", "span", "loss"),
    [
        ("text,quote,label\nBo or Bo,Bo,PER\n", Span.at(6, 8, "PER"), "offsets"),
        (CASES["words"][0], Span.at(0, 2, "PER"), "token-edges"),
        (CASES["inclusive"][0], Span(((0, 3), (9, 13)), "PER"), "fragments"),
        (CASES["inclusive"][0], replace(ADA, attributes={"note": "?"}), "attributes"),
    ],
)
def test_what_does_not_fit_is_listed(opened, text, span, loss):
    assert written(giving(opened(text), None, span))[1] == [f"lost-{loss}"]


def test_a_table_that_nerdiag_wrote_keeps_its_conventions(opened):
    top = "document,annotator,role,start,end,label,span_text,fragments,score,attributes,document_text\n"
    row = "d,kim,annotator,0,2,X,'=1,,,,'=1 or 2\n"
    span = Span(((0, 2), (6, 7)), "X", attributes={"a": 1})
    new = 'd,gold,gold,0,7,X,\'=1 2,0-2;6-7,,"{""a"": 1}",\'=1 or 2\n'
    assert written(giving(opened(top + row), "gold", span)) == (top + row + new, [])


def test_a_dropped_document_leaves_its_annotator_to_the_next(opened):
    edit = opened(ONCE + "d,kim,0,3,PER,~\n,,9,13,LOC,\ne,,0,2,PER,Bo is\n")
    assert written(replace(edit, dropped=frozenset({0})))[0] == ONCE + "e,kim,0,2,PER,Bo is\n"


@pytest.mark.parametrize(
    ("text", "has_room"), [(PLAIN + KIM, True), (NAMED, True), (WIDE, False), (TOKENS, False)]
)
def test_room_for_gold(opened, text, has_room):
    edit = opened(text)
    assert get_format("csv").has_room_for_gold(edit.reading, edit.records) == has_room


def test_a_workbook_is_refused(tmp_path):
    book = Workbook()
    for row in [("text", "start", "end", "label"), (TEXT, 0, 3, "PER")]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(OutputError, match="is a workbook"):
        written(giving(patching.read(tmp_path / "a.xlsx", "csv"), None, WIDER))


def spans_by_name(edit):
    return {
        (record.document.text, entry.annotator): set(entry.annotation.spans)
        for record in edit.records
        for entry in record.entries
    }


@pytest.mark.parametrize("case", [case for case in CASES if "~" in CASES[case][0]])
def test_random_edits_read_back(opened, case):
    chance, words = random.Random(case), [(0, 3), (4, 8), (9, 13), (14, 17), (18, 22), (23, 27), (28, 30)]
    # Columns are taken for annotators only if these agree somewhere.
    agreed = {WIDE: "Al in Oslo,0,2,PER,PER\nAl in Oslo,6,10,LOC,LOC\n", TICKED: "Al is,0,2,PER,1,1\n"}
    for _ in range(25):
        edit = opened(CASES[case][0] + agreed.get(CASES[case][0], ""))
        # A plan would keep these, and so few rows are no evidence for them.
        options = edit.reading.settled
        expected, names = spans_by_name(edit), [entry.annotator for entry in edit.records[0].entries]
        for name in names:
            spans = {span for span in expected[TEXT, name] if chance.random() < 0.6}
            spans = {replace(span, label=chance.choice([span.label, "LOC"])) for span in sorted(spans)}
            for at in chance.sample(range(6), chance.randrange(3)):
                new = Span.at(words[at][0], words[at + chance.randrange(2)][1], chance.choice(["PER", "LOC"]))
                spans |= set() if any(map(new.shared_length, spans)) else {new}
            edit, expected[TEXT, name] = giving(edit, name, *sorted(spans)), spans
        text, losses = written(edit)
        assert (spans_by_name(opened(text, **options)), losses) == (expected, []), text


LABELS = (
    "id\ttext\tannotator\tlabel\tsure\n1\t~\tkim\tGood\ty\n1\t~\tlee\tbad\tn\n2\tBo is here now\t\tbad\ty\n"
)


@pytest.mark.parametrize(
    ("name", "labels", "old", "new"),
    [
        ("lee", {"label": "Good"}, "lee\tbad", "lee\tGood"),
        ("lee", {"label": "bad", "sure": "y"}, "bad\tn", "bad\ty"),
        ("lee", None, "lee\tbad", "lee\t"),
        ("kim", {"label": ["Good", "odd"]}, "Good\ty\n", "Good\ty\n1\t~\t\todd\t\n"),
        ("gold", {"label": "bad"}, "n\n2\tBo is here now\t", "n\n1\t~\tgold\tbad\t\n2\tBo is here now\tlee"),
    ],
)
def test_document_labels(opened, name, labels, old, new):
    edit = giving(opened(LABELS, "label-table"), name, document_labels=labels)
    assert written(edit, "label-table") == (LABELS.replace(old, new), [])


def test_a_labelled_text_is_dropped(opened):
    text, _ = written(replace(opened(LABELS, "label-table"), dropped=frozenset({0})), "label-table")
    assert text == "id\ttext\tannotator\tlabel\tsure\n2\tBo is here now\tlee\tbad\ty\n"


def test_copies_of_a_span_keep_their_own_attributes(opened):
    text = "text,start,end,label,sure\n~,0,3,PER,a\n~,0,3,PER,b\n"
    assert written(patching.renaming(opened(text), PER="P"))[0] == text.replace("PER", "P")


def test_a_quote_is_trimmed_with_its_span(opened):
    top = "text,start,end,label,quote\n"
    assert written(giving(opened(top + "~,8,13, LOC, Oslo\n"), None, OSLO))[0] == top + "~,9,13, LOC,Oslo\n"
