"""Writing column files back."""

import random
from dataclasses import replace

import pytest
from openpyxl import Workbook

from nerdiag.api.merge import MergeOptions
from nerdiag.api.merge import run as merge
from nerdiag.core.errors import OutputError
from nerdiag.corpus.span import Annotation, Span
from nerdiag.formats.common.edits import EntryEdit
from nerdiag.formats.conll import FORMAT
from tests.formats import patching
from tests.formats.patching import renaming


@pytest.fixture
def opened(tmp_path):
    def read(text, name="a.conll", **options):
        (tmp_path / name).write_bytes(text.encode())
        return patching.read(tmp_path / name, "conll", **options)

    return read


def written(edit):
    """The new text, and the codes of the losses."""
    patch = FORMAT.patch(edit)
    source = edit.reading.source
    return patch.texts.get(source, source.text), [loss.code for loss in patch.losses]


def on(text, words, label, **attributes):
    return Span.at(text.index(words), text.index(words) + len(words), label, attributes=attributes or None)


def swap(old, new=None, label=None, **attributes):
    """A change that takes out the span on the words `old`, and puts one on the words `new`."""

    def change(text, work):
        gone = [span for span in work.spans if span.text_in(text) == old]
        if not gone and (old or new not in text):
            return work
        kept = {**((gone and gone[0].attributes) or {}), **attributes}
        added = [on(text, new, label or gone[0].label, **kept)] if new else []
        return replace(work, spans=[span for span in work.spans if span not in gone] + added)

    return change


CONLLU = "".join(f"{at}\t{word}" + "\t_" * 7 + "\t{}\n" for at, word in enumerate(["Ada", "left", "Oslo"], 1))
CUPT = "# global.columns = ID FORM LEMMA NE\n1\tAda\ta\t{}\n2\tleft\tb\t{}\n3\tOslo\tc\t{}\n"
AIDA = "-DOCSTART- (1)\nAda{}\nleft{}\nOslo\tB\tOslo\tOslo\thttp://en.wikipedia.org/wiki/Oslo\t7\n"
RAGGED = "Ada NNP{}\nleft VBD{}\nOslo NNP LOC\nfor IN\nRome NNP LOC\n" + "on IN\nthe DT\nday NN\n" * 2
LINKED = "token\ttag\tlink\nAda\t{}\nleft\t{}\nOslo\tB-LOC\tQ2\nnow\tO\t_\n"
WIDER = swap("Ada", "Ada left")

# A file with gaps, what is in them, a change, and what is in them then.
CASES = {
    "filler columns": (
        "Ada _ _ O\nleft _ _ {}\nOslo _ _ B-LOC\n", ["O"], swap("", "left", "ACT"), ["B-ACT"]
    ),
    "aligned": ("Ada   NNP  {}  \r\nleft  VBD  {}\r\n\r\n\r\n", ["B-PER", "O"], WIDER, ["B-PER", "I-PER"]),
    "iob1": (
        "Ada I-PER\nBo B-PER\nleft {}\nOslo {}", ["O", "I-LOC"], swap("", "left", "LOC"), ["I-LOC", "B-LOC"]
    ),
    "stray": ("Ada\t{}\nleft\tO\nOslo\tI-LOC\n# end\n", ["B-PER"], swap("Ada"), ["O"]),
    "tag first": ("{}\tAda\nO\tleft\nB-LOC\tOslo\n", ["B-PER"], swap("Ada", "Ada", "ORG"), ["B-ORG"]),
    "spaced token": ("New York {}\nis O\nbig O\nnow O\n", ["B-LOC"], swap("New York"), ["O"]),
    "spaced row": ("Ada\tO\nleft\tO\nOslo {}\n", ["B-LOC"], swap("Oslo"), ["O"]),
    "quoted": (
        'Title,\nword,tag,note\n",",O,"a\nb"\nAda,{},"c\nd"\n"left",{}\n',
        ["B-PER", '"O"'], swap("Ada", "Ada left", "A,B C"), ['"B-A,B C"', '"I-A,B C"'],
    ),
    "empty is O": ("word;tag\nAda;{}\nleft;{}\nOslo;LOC\n", ["PER", ""], swap("Ada", "left"), ["", "PER"]),
    "zero and one": ("word,label\nAda,{}\nleft,{}\nOslo,0\n", ["1", "0"], swap("Ada", "left"), ["0", "1"]),
    "underscore is O": ("Ada\t{}\nleft\t_\nOslo\tB-LOC\n", ["B-PER"], swap("Ada"), ["_"]),
    "conllu": (
        CONLLU, ["NER=B-PER|SpaceAfter=No", "_", "X=1|NER=B-LOC"],
        swap("Ada", "left"), ["SpaceAfter=No", "NER=B-PER", "X=1|NER=B-LOC"],
    ),
    "conllu with O": (
        CONLLU, ["NE=B-PER", "NE=O", "NE=B-LOC"], swap("Oslo"), ["NE=B-PER", "NE=O", "NE=O"]
    ),
    "numbered": (CUPT, ["2:PER", "*", "1:LOC"], swap("Ada", "Ada left Oslo"), ["2:PER", "2", "1:LOC;2"]),
    "stacked": (
        "Ada\t{}\nleft\t{}\nOslo\tB-ORG|B-LOC\nnow\tI-ORG\n", ["B-PER", "O"],
        swap("", "Ada left", "ORG"), ["B-ORG|B-PER", "I-ORG"],
    ),
    "inner level": (
        "Ada\t{}\nleft\tI-ORG\tO\nOslo\tB-ORG\tB-PER\nnow\tI-ORG\tO\n", ["B-ORG\tO"],
        swap("", "Ada", "PER"), ["B-ORG\tB-PER"],
    ),
    "level on few rows": (
        "Ada\tB-ORG{}\nleft\tI-ORG\nOslo\tO\nnow\tO\nBo\tB-PER\n", ["\tB-PER"], swap("Ada"), [""]
    ),
    "ids": (LINKED, ["B-PER\tQ1", "O\t_"], WIDER, ["B-PER\tQ1", "I-PER\tQ1"]),
    "ids go": (LINKED, ["B-PER\tB-Q1", "I-PER\tI-Q1"], swap("Ada left"), ["O\t_", "O\t_"]),
    "ids change": (LINKED, ["B-PER\tQ1", "O\t_"], swap("Ada", "Ada", kb_id="Q9"), ["B-PER\tQ9", "O\t_"]),
    "ids on first rows": (
        LINKED, ["B-PER\tQ1", "I-PER\t_"], swap("Ada left", "left"), ["O\t_", "B-PER\tQ1"]
    ),
    "repeated label": (
        "word\ttag\ttype\nAda\t{}\nleft\t{}\nOslo\tB-LOC\tLOC\nnow\tO\tO\n", ["B-PER\tPER", "O\tO"],
        swap("Ada", "left", "LOC"), ["O\tO", "B-LOC\tLOC"],
    ),
    "aida": (
        AIDA, ["\tB\tAda\tAda_L\thttp://a.org/1\t5", ""], WIDER,
        ["\tB\tAda left\tAda_L\thttp://a.org/1\t5", "\tI\tAda left\tAda_L\thttp://a.org/1\t5"],
    ),
    "aida goes": (AIDA, ["\tB\tAda\tAda_L\thttp://a.org/1\t5", ""], swap("Ada"), ["", ""]),
    "ragged": (RAGGED, [" PER", ""], swap("Ada", "left"), ["", " PER"]),
    "characters": (
        "A\tB-PER\nd\tI-PER\na\tI-PER\n \t{}\nL\t{}\n \tO\ni\tO\ns\tO\n \tO\ni\tO\nn\tO\n", ["O", "O"],
        swap("Ada", "Ada L"), ["I-PER", "I-PER"],
    ),
    "sentence rows": (
        "id,text,tags\n1,Ada left Oslo,B-PER {} B-LOC\n2,Bo is here,B-PER O O\n", ["O"], WIDER, ["I-PER"]
    ),
    "python lists": (
        "tokens,tags\n\"['Ada', 'left']\",\"['B-PER', '{}']\"\n\"['Bo', 'is']\",\"['B-PER', 'O']\"\n",
        ["O"], WIDER, ["I-PER"],
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_only_the_cells_of_a_span_change(opened, case):
    form, before, change, after = CASES[case]
    edit = opened(form.format(*before))
    assert FORMAT.patch(edit).texts == {}
    assert written(patching.changing(edit, change)) == (form.format(*after), [])


@pytest.mark.parametrize(
    ("text", "change", "after", "loss"),
    [
        ("Oslo-based O\nfirm O\n", swap("", "Oslo", "LOC"), "Oslo-based B-LOC\nfirm O\n", "token-edges"),
        ("Ada B-PER\nleft O\n", swap("", "Ada left", "ORG"), None, "overlaps"),
        ("Ada B-PER\nleft B-LOC\n", WIDER, None, "overlaps"),
        ("Ada B-PER\nleft O\n", swap("Ada", "Ada", "A B"), None, "labels"),
        ("Ada B-PER\nleft O\n", swap("Ada", "Ada", note="?"), None, "attributes"),
        ("Ada I-PER\nleft O\n", swap("", "left", "PER"), "Ada I-PER\nleft B-PER\n", "io-scheme"),
        (
            "-DOCSTART-\nAda B-PER\n\nleft O\n",
            swap("Ada", "Ada\nleft"),
            "-DOCSTART-\nAda B-PER\n\nleft B-PER\n",
            "sentence-crossing",
        ),
    ],
)
def test_what_does_not_fit_is_listed(opened, text, change, after, loss):
    assert written(patching.changing(opened(text), change)) == (after or text, [f"lost-{loss}"])


def test_numbered_tags_stay_numbers(opened):
    edit = opened("Ada 1\nleft 0\n", tag_names=("O", "B-PER", "I-PER"))
    assert written(patching.changing(edit, WIDER)) == ("Ada 1\nleft 2\n", [])
    assert written(renaming(edit, PER="X")) == ("Ada 1\nleft 0\n", ["lost-labels"])


def test_a_label_is_renamed_where_it_was_not_read(opened):
    edit = opened("Ada B-PER\nleft O\n\nBo I-PER\nis B-LOC\n", repair="discard", scheme="iob2")
    assert written(renaming(edit, PER="P"))[0] == "Ada B-P\nleft O\n\nBo I-P\nis B-LOC\n"
    hipe = "TOKEN\tNE-COARSE-LIT\tNE-COARSE-METO\tNE-NESTED\nOslo\tB-{0}\tO\tO\nFC\tB-org\tB-{0}\tO\n"
    assert written(renaming(opened(hipe.format("loc")), loc="x"))[0] == hipe.format("x")


def test_a_label_that_heads_a_column_is_renamed_there(opened):
    table = "word,{},Place\nAda,B,O\nleft,O,O\nOslo,O,B\n"
    edit = opened(table.format("Person"), columns="levels")
    assert written(renaming(edit, Person="Name")) == (table.format("Name"), [])
    moved = written(patching.changing(edit, swap("Ada", "Ada", "Place")))[0]
    assert moved == table.format("Person").replace("Ada,B,O", "Ada,O,B")


def with_gold(edit, position, *spans, covered=None):
    assert FORMAT.has_room_for_gold(edit.reading, edit.records)
    return replace(edit, entries=[EntryEdit(position, None, Annotation(spans, covered=covered))])


def test_gold_gets_a_column_that_reads_back_as_gold(opened):
    edit = opened("word,kim,lee,note\r\nAl,U-PER,O,hm\r\nleft,O,O\r\n,,,\r\nBo,U-PER,U-PER,\r\n")
    text, losses = written(with_gold(edit, 0, Span.at(0, 7, "PER")))
    assert (
        text
        == "word,kim,lee,note,gold\r\nAl,U-PER,O,hm,B-PER\r\nleft,O,O,,L-PER\r\n,,,,\r\nBo,U-PER,U-PER,,?\r\n"
    )
    again = opened(text)
    gold = [(one.role, list(one.annotation.spans)) for record in again.records for one in record.entries[2:]]
    assert (gold, losses) == ([("gold", [Span.at(0, 7, "PER")])], [])
    assert written(with_gold(again, 1))[0] == text.replace("?", "O")


def test_gold_that_covers_part_of_a_text_says_so(opened):
    edit = opened("word\tkim\tlee\nAda\tB-PER\tB-PER\nleft\tO\tO\n")
    text, _ = written(with_gold(edit, 0, covered=[(4, 8)]))
    assert text == "word\tkim\tlee\tgold\nAda\tB-PER\tB-PER\t?\nleft\tO\tO\tO\n"


def test_without_a_header_a_comment_names_the_column_of_gold(opened):
    edit = opened("Ada B-PER B-PER B-PER\nleft O B-X O\n\n" * 10, tag_columns=(2, 3, 4))
    gold = [EntryEdit(at, None, Annotation([Span.at(0, 3, "PER")])) for at in range(10)]
    text, _ = written(replace(edit, entries=gold))
    top = "# global.columns = FORM Column2 Column3 Column4 gold\n"
    assert text == top + "Ada B-PER B-PER B-PER B-PER\nleft O B-X O O\n\n" * 10
    before, after = ([(e.annotator, e.role) for e in one.records[0].entries] for one in (edit, opened(text)))
    assert after == [*before, ("gold", "gold")]


@pytest.mark.parametrize("text", ["word\ttag\nAda\tB-PER\n", "word\touter\tinner\nAda\tB-PER\tO\n"])
def test_no_room_for_gold_without_annotators_as_columns(opened, text):
    edit = opened(text)
    assert not FORMAT.has_room_for_gold(edit.reading, edit.records)


@pytest.mark.parametrize("more", ["", "2,Bo,lee,O\n"])
def test_one_of_several_people_in_rows(opened, more):
    text = "doc,word,annotator,tag\n1,Ada,kim,B-PER\n1,left,kim,O\n1,Ada,lee,{}\n1,left,lee,O\n" + more
    edit = opened(text.format("B-LOC"))
    edit = replace(edit, entries=[EntryEdit(0, edit.records[0].entries[1], Annotation())])
    assert written(edit)[0] == text.format("O")


def test_one_of_several_people_in_a_cell(opened):
    edit = opened("Ada\tB-PER|B-PER|O\nleft\tO|O|O\n")
    [entry] = edit.records[0].entries[1:2]
    edit = replace(edit, entries=[EntryEdit(0, entry, Annotation([Span.at(0, 8, "PER")]))])
    assert written(edit)[0] == "Ada\tB-PER|B-PER|O\nleft\tO|I-PER|O\n"


DOCUMENTS = {
    "markers": ("# A licence\n\n", "-DOCSTART- O\n\n{0} B-PER\n\nleft O\n\n", ""),
    "comments": (
        "# global.columns = ID FORM NE\n", "# newdoc id = {0}\n# text = {0}\n1\t{0}\tB-PER\n2\tis\tO\n\n", ""
    ),
    "sentences": ("word,tag\r\n", "{0},B-PER\r\nleft,O\r\n,\r\n", ""),
    "ranges": (
        "", "# sent_id = {0}\n1-2\t{0}s~\t_\n1\t{0}~\tNE=B-X\n1.1\tis~\t_\n\n".replace("~", "\t_" * 7), ""
    ),
    "last marker": ("", "-DOCSTART- O\n{0} B-PER\nleft O\n\n", "-DOCSTART- O\n"),
    "people": ("doc,word,annotator,tag\n", "{0},{0},kim,B-PER\n,left,kim,O\n,{0},lee,O\n,left,lee,O\n", ""),
    "sentence rows": ("text,tags\n", "{0} left,B-PER O\n", ""),
}  # fmt: skip


@pytest.mark.parametrize("dropped", [{0}, {1}, {2}, {0, 1}])
@pytest.mark.parametrize("case", DOCUMENTS)
def test_a_dropped_document_takes_its_markers_and_comments(opened, case, dropped):
    (top, document, end), names = DOCUMENTS[case], ["Ada", "Bo", "Cy"]
    edit = opened(top + "".join(map(document.format, names)) + end)
    kept = "".join(document.format(name) for at, name in enumerate(names) if at not in dropped)
    assert written(replace(edit, dropped=frozenset(dropped))) == (top + kept + end, [])


def test_a_name_that_was_filled_down_outlives_its_row(opened):
    edit = opened("doc,annotator,word,tag\n1,kim,Ada,B-PER\n1,,left,O\n2,,Bo,B-PER\n2,,is,O\n")
    assert (
        written(replace(edit, dropped=frozenset({0})))[0]
        == "doc,annotator,word,tag\n2,kim,Bo,B-PER\n2,,is,O\n"
    )


def test_a_workbook_is_refused(tmp_path):
    book = Workbook()
    for row in [("word", "tag"), ("Ada", "B-PER"), ("left", "O")]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(OutputError, match="is a workbook"):
        FORMAT.patch(patching.changing(patching.read(tmp_path / "a.xlsx", "conll"), WIDER))


def at_random(chance, record, work, labels, depth):
    """Some spans removed, relabelled, resized and added, on whole tokens and no deeper than `depth`."""
    document = record.document
    first, stop = chance.choice(list(map(tuple, document.sentences)))
    read = work.covered or [(first, stop)]
    tokens = [
        (int(a), int(b))
        for a, b in document.tokens
        if first <= a < stop and any(start <= a < end and b <= end for start, end in read)
    ]
    spans = [span for span in work.spans if not first <= span.start < stop or chance.random() < 0.7]
    spans = [
        replace(span, label=chance.choice(labels))
        if first <= span.start < stop and chance.random() < 0.3
        else span
        for span in spans
    ]
    for at in chance.sample(range(len(tokens)), min(3, len(tokens))):
        own = tokens[at : at + chance.randint(1, 3)]
        is_whole = document.text[own[0][0] : own[-1][1]] == " ".join(document.text[a:b] for a, b in own)
        if is_whole and all(sum(span.start <= a < span.end for span in spans) < depth for a, _ in own):
            spans.append(Span.at(own[0][0], own[-1][1], chance.choice(labels)))
    return replace(work, spans=list(dict.fromkeys(spans)))


def check_random_edits(chance, edit, reopen, *, most=20):
    pairs = [(at, entry) for at, record in enumerate(edit.records) for entry in record.entries]
    labels = sorted({span.label for _, entry in pairs for span in entry.annotation.spans}) or ["PER"]
    edits = {
        id(entry): EntryEdit(
            at,
            entry,
            at_random(chance, edit.records[at], entry.annotation, labels, len(entry.annotation.meta["tags"])),
        )
        for at, entry in chance.sample(pairs, min(most, len(pairs)))
    }
    text, losses = written(replace(edit, entries=list(edits.values())))
    assert set(losses) <= {"lost-io-scheme"}
    assert text.count("\n") == edit.reading.source.text.count("\n")
    found = [
        (record.document.text, set(entry.annotation.spans), entry.annotation.covered)
        for record in reopen(text).records
        for entry in record.entries
    ]
    assert found == [
        (edit.records[at].document.text, set(work.spans), work.covered)
        for at, entry in pairs
        for work in [edits[id(entry)].wanted if id(entry) in edits else entry.annotation]
    ]


@pytest.mark.parametrize("seed", range(40))
def test_random_edits_read_back(opened, seed):
    chance = random.Random(seed)
    separator, ending = chance.choice(["\t", " ", "   ", ",", ";"]), chance.choice(["\n", "\r\n"])
    cells = ["O"] * 6 + [
        f"{letter}-{label}" for letter in chance.choice(["BI", "I", "BIES"]) for label in ("PER", "LOC")
    ]
    width, meaning = chance.randint(1, 3), chance.choice(["levels", "annotators"])
    rows = [
        separator.join([f"wört{at}", "NN", *chance.choices(cells, k=width)])
        + ending * chance.choice([1] * 5 + [2])
        for at in range(40)
    ]
    options = {"columns": meaning, "token_column": 1, "tag_columns": tuple(range(3, 3 + width))}
    check_random_edits(
        chance, opened("".join(rows), **options), lambda text: opened(text, "b.conll", **options)
    )


@pytest.mark.parametrize(
    "pattern",
    [
        "uner/*.iob2",
        "danplus/data/da_news_test.tsv",
        "litbank/entities/tsv/*",
        "conll-mturk/data/small/answers.txt",
    ],
)
def test_random_edits_of_public_corpora(shared_data, opened, pattern):
    edit = patching.read(min(shared_data.glob(pattern)), "conll")
    options = {"columns": edit.reading.settled.get("columns")}
    check_random_edits(random.Random(1), edit, lambda text: opened(text, **options))


@pytest.mark.parametrize("options", [{}, {"tag_columns": (2, 3, 4)}])
def test_merging_adds_a_column_of_gold(tmp_path, options):
    table = "word,kim,lee,bo{}\nAda,B-PER,B-PER,O{}\nleft,O,O,O{}\n"
    (tmp_path / "a.csv").write_text(table.format("", "", ""))
    merge(
        [tmp_path / "a.csv"],
        MergeOptions.of(output=str(tmp_path / "out"), to="source", method="vote", **options),
    )
    assert (tmp_path / "out" / "a.csv").read_text() == table.format(",gold", ",B-PER", ",O")


def test_untyped_tags_in_one_cell_are_all_renamed(opened):
    edit = opened("Ada B|B|B\nleft O|O|O\n")
    assert written(renaming(edit, ENTITY="P"))[0] == "Ada B-P|B-P|B-P\nleft O|O|O\n"


def test_copies_of_a_span_keep_their_own_ids(opened):
    text = "word\touter\tlink\tinner\tlink\nAda\tB-{0}\tQ1\tB-{0}\tQ2\nleft\tO\t_\tO\t_\n"
    assert written(renaming(opened(text.format("PER")), PER="P")) == (text.format("P"), [])
