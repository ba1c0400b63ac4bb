import re

import pytest

from nerdiag import load
from nerdiag.core.errors import InputError
from nerdiag.formats.common.source import Source
from nerdiag.formats.conll import sniff
from tests.formats.readback import read, save
from tests.support import assert_plan_repeats, spans_of

CLEAN = "Ada→B-PER\nBerg→I-PER\nleft→O\n,→O\n\nOslo→B-LOC\nfroze→O\n"
TEXTS, SPANS = ["Ada Berg left ,", "Oslo froze"], [("Ada Berg", "PER"), ("Oslo", "LOC")]


@pytest.fixture
def conll(tmp_path):
    return lambda content, **options: read("conll", save(tmp_path, "a.txt", content), **options)


@pytest.mark.parametrize(
    ("content", "codes"),
    [
        (CLEAN, []),
        (CLEAN.replace("→", " "), []),
        (CLEAN.replace("→", "   "), []),
        (CLEAN.replace("→", " → "), []),
        (CLEAN.replace("→", "→→"), []),
        (CLEAN.replace("→", "→→", 1), []),
        (CLEAN.replace("→", " ", 2), []),
        (CLEAN.replace("→", " ", 5), []),
        (CLEAN.replace("→", ";"), []),
        (CLEAN.replace("→", ","), []),
        (CLEAN.replace(",", '","').replace("→", ",").replace("\n\n", "\n,\n"), []),
        (re.sub("[^→\n]+", r'"\g<0>"', CLEAN), []),
        (CLEAN.replace("\n", "\r\n"), []),
        (CLEAN.replace("\n", "\r"), []),
        (CLEAN.replace("\n", "→\n"), []),
        (CLEAN.replace("\n", "→→→\n"), []),
        (CLEAN.replace("\n", " \n").replace("→", " "), []),
        (CLEAN.replace("\n", "\n  ").replace("→", " "), []),
        ("\ufeff\n\n" + CLEAN.replace("\n\n", "\n \n\n\n").rstrip(), []),
        ("# made in May\n" + CLEAN.replace("\n\n", "\n\n# text = Oslo B\n"), []),
        (CLEAN.replace("→", " NNP B-NP "), ["tag-column-assumed"]),
        (CLEAN.replace("→", " -X- _ "), []),
        ("token→tag\n" + CLEAN, ["header-row"]),
        ("Wort→Klasse\n" + CLEAN, ["header-row"]),
        ("My export, May\n\nword→label\n" + CLEAN, ["header-row"] * 2),
        ("My export of May\n" + CLEAN.replace("→", " "), ["header-row"]),
        ("My export\n" + CLEAN.replace("→", " "), ["header-row"]),
        (CLEAN.replace("B-", "b-").replace("I-", "i-").replace("→O", "→o"), ["tag-repaired"] * 4),
        (CLEAN.replace("→O", "→\u041e"), ["tag-repaired"]),
        (CLEAN.replace("→O", "→"), ["missing-tag"]),
        (CLEAN.replace("→O", "→_"), ["blank-tag"]),
        (CLEAN.replace("\n\n", "\n\n# text = Oslo\nfroze .\n"), ["broken-comment"]),
        (CLEAN.replace("→O", "→O→#why", 1).replace("B-LOC", "B-LOC→B-ORG?"), ["extra-cells"]),
        (CLEAN.replace("left→O", "left→what"), ["unknown-tag"]),
        (CLEAN.replace("left→O", "left→O→check this"), ["extra-cells"]),
    ],
)
def test_files_as_people_save_them(conll, content, codes):
    result = conll(content)
    assert (result.texts, result.spans(), result.codes) == (TEXTS, SPANS, codes)
    assert sniff(result.reading.source) > 0.5


@pytest.mark.parametrize(
    "content",
    [
        "Ada left Oslo.\nI saw O and B there.\n",
        "Plan B\nwas made in May and then dropped\n",
        "text,start,end,label\nAda left,0,3,PER\nOslo froze,0,4,LOC\n",
        "name→count\nAda→0\nBo→1\nCy→0\n",
        "T1→PER 0 3→Ada\n",
        '{"tokens": ["Ada", "left"], "tags": ["B-PER", "O"]}\n',
    ],
)
def test_other_files_are_not_claimed(tmp_path, content):
    assert sniff(Source(save(tmp_path, "a.txt", content))) == 0


def test_offsets_count_code_points(conll):
    (record,) = conll("🙂 O\nZoë B-PER\n\nA\u00a0b\u2028c B-LOC\n", whole_file=True).records
    assert record.document.tokens.tolist() == [[0, 1], [2, 5], [6, 11]]
    assert record.document.sentences.tolist() == [[0, 5], [6, 11]]
    assert record.entries[0].annotation.meta == {"tags": ["O B-PER B-LOC"]}


def test_a_stray_inside_tag_is_reported_with_its_repair(conll):
    kept = conll("New I-LOC\nYork I-LOC\n", scheme="iob2")
    assert (kept.spans(), kept.codes) == ([("New York", "LOC")], ["invalid-tag-sequence"])
    assert "conlleval" in kept.reading.notices[0].message
    assert conll("New I-LOC\nYork I-LOC\n", scheme="iob2", repair="discard").spans() == []
    assert conll("Bo U-PER\nin O\nUlm B-LOC\n").notice("invalid-tag-sequence").line == 3


def test_every_spelling_of_the_document_marker(conll):
    markers = ["-DOCSTART- O", "-DOCSTART- -X- O O", "-DOCSTART- -X- -X- O"]
    assert conll("".join(f"{marker}\n\nAda B-PER\n\n" for marker in markers)).texts == ["Ada"] * 3


def test_hashes_and_spaces_can_be_tokens(conll):
    result = conll("# O\n#tag B-X\nNew York B-LOC\nfroze O\n\n#x O\n")
    assert result.texts == ["# #tag New York froze", "#x"]
    assert result.spans() == [("#tag", "X"), ("New York", "LOC")]


@pytest.mark.parametrize("mark", ['"', '""""'])
def test_quotation_marks_are_tokens(conll, mark):
    assert conll(f"{mark}→O\nAda→B-PER\n{mark}→O\n").texts == ['" Ada "']


def test_a_tag_with_no_token_is_not_a_span(conll):
    result = conll("Ada B-PER\n I-PER\nBerg I-PER\n B-LOC\nsaw O\nUlm B-LOC\n B-LOC\nOslo I-LOC\n")
    assert result.spans() == [("Ada Berg", "PER"), ("Ulm", "LOC"), ("Oslo", "LOC")]
    assert result.notice("tag-without-token").line == 2


def test_a_misspelt_label_is_pointed_out_and_kept(conll):
    result = conll("Ada B-PERSON\n" * 5 + "Bo B-PEROSN\n")
    assert result.spans()[-1] == ("Bo", "PEROSN")
    assert "--map PEROSN=PERSON" in result.notice("label-typo").message


@pytest.mark.parametrize("row", ["left→what", "left", "→B-PER"])
def test_strict_refuses_a_bad_row(conll, row):
    with pytest.raises(InputError, match="line 3"):
        conll(CLEAN.replace("left→O", row), strict=True)


def test_a_file_without_tags_says_what_is_wrong(conll):
    with pytest.raises(InputError, match="No column of tags"):
        conll("Ada left\nOslo froze\n")


def test_a_very_wide_start_is_refused_before_rows_are_padded(conll):
    with pytest.raises(InputError, match="most of its rows lack"):
        conll(("Ada" + "→O" * 2000 + "\n") * 3 + "x\n" * 5000)


def test_germeval(conll):
    result = conll("#→http://x→[2009]\n1→FC→B-ORG→O\n2→Ulm→I-ORG→B-LOC\n")
    assert result.spans() == [("FC Ulm", "ORG"), ("Ulm", "LOC")]


def test_uner(conll):
    result = conll("# newdoc id = d\n# sent_id = 1\n# text = In Oslo.\n1→In→O→-→-\n2→Oslo→B-LOC→-→ann1\n")
    assert (result.spans(), result.records[0].document.id) == ([("Oslo", "LOC")], "d")
    assert result.records[0].document.meta == {"sentence_texts": ["In Oslo."]}


def test_conllu_plus_with_gaps_and_stacks(conll):
    rows = "1→north→_→1:LOC\n2-3→andsouth→_→*\n2→and→_→*\n3→south→_→2:LOC\n4→Oslo→_→1;2\n4.1→is→_→*\n"
    result = conll(f"# global.columns = ID FORM MISC DEMO:NE\n{rows}\n1→unseen→_→_\n")
    assert result.texts == ["north and south Oslo", "unseen"]
    assert result.spans() == [("north Oslo", "LOC"), ("south Oslo", "LOC")]
    assert result.records[1].entries == []


def test_conllu_with_tags_in_misc(conll):
    rows = "1→Ada→Ada→PROPN→_→_→2→nsubj→_→NER=B-PER\n2→left→leave→VERB→_→_→0→root→_→SpaceAfter=No\n"
    result = conll(f"# sent_id = s1\n{rows}")
    assert (result.spans(), result.records[0].document.id) == ([("Ada", "PER")], "s1")


HIPE = """TOKEN→NE-COARSE-LIT→NE-COARSE-METO→\
NE-FINE-LIT→NE-FINE-METO→NE-FINE-COMP→NE-NESTED→NEL-LIT→NEL-METO→MISC
# hipe2022:document_id = x
Bank→B-org→O→B-org.ent→O→O→O→NIL→_→_
Oslo→I-org→O→I-org.ent→O→O→B-loc→NIL→_→EndOfLine|EndOfSentence
# segment_iiif_link = _
ex-Ulm→B-loc→O→B-loc.adm.town→O→O→O→Q1→_→Partial-3:6

# hipe2022:document_id = y
Bo→B-pers→O→B-pers.ind→O→O→O→NIL→_→_
"""


def test_hipe(conll):
    result = conll(HIPE)
    assert [record.document.id for record in result.records] == ["x", "y"]
    assert result.texts == ["Bank Oslo\nex-Ulm", "Bo"]
    assert result.spans() == [("Bank Oslo", "org"), ("Oslo", "loc"), ("Ulm", "loc"), ("Bo", "pers")]
    assert conll(HIPE, tag_columns=(4,)).spans()[0] == ("Bank Oslo", "org.ent")


def test_an_entity_goes_on_past_hipes_end_of_a_sentence(conll):
    result = conll(
        "TOKEN→NE-COARSE-LIT→NE-NESTED→MISC\nDr→B-pers→O→_\n.→I-pers→O→EndOfSentence\n"
        "Bo→I-pers→O→EndOfSentence\nAda→B-pers→O→_\n\nLee→I-pers→O→_\n"
    )
    assert result.texts == ["Dr . Bo\nAda", "Lee"]
    assert [words for words, _ in result.spans()] == ["Dr . Bo", "Ada", "Lee"]
    assert [one.line for one in result.reading.notices if one.code == "invalid-tag-sequence"] == [7]


def test_label_studio_blocks_are_documents(conll):
    assert conll("-DOCSTART- -X- O\nAda -X- _ B-PER\n\nBo -X- _ B-PER\n").texts == ["Ada", "Bo"]


def test_sentence_numbers_in_a_column(conll):
    result = conll(
        "Sentence #,Word,POS,Tag\nSentence: 1,Ada,NNP,B-per\n,left,VBD,O\nSentence: 2,Ulm,NNP,B-geo\n"
    )
    assert (result.texts, result.spans()) == (["Ada left", "Ulm"], [("Ada", "per"), ("Ulm", "geo")])


def test_levels_that_only_some_rows_have(conll):
    assert conll("In→O\nUlm→B-ORG→B-LOC\nBank→I-ORG\n").spans() == [("Ulm", "LOC"), ("Ulm Bank", "ORG")]


def test_numbers_take_their_names(conll):
    assert conll("Ada 1\nleft 0\n", tag_names=("O", "B-PER")).spans() == [("Ada", "PER")]


def test_annotators_as_columns_with_unseen_parts(conll):
    result = conll("word→ann→bob\nAda→B-PER→B-PER\nleft→O→?\n\nUlm→?→B-LOC\n")
    assert [(e.annotator, e.annotation.covered) for e in result.entries] == [
        ("ann", None),
        ("bob", [(0, 3)]),
        ("bob", None),
    ]
    assert "--columns levels" in result.notice("columns-assumed").message


def test_an_annotators_empty_cells_are_reported(conll):
    result = conll("word→ann→bob\nAda→B-PER→B-PER\nleft→O→O\nUlm→B-LOC→\n")
    assert "bob" in result.notice("missing-tag").message


def test_the_last_column_holds_predictions(conll):
    result = conll("Ada B-PER B-LOC\nleft O O\n", tag_columns=(-1,))
    assert (result.spans(), result.codes) == ([("Ada", "LOC")], [])


def test_the_user_decides_what_columns_mean(conll):
    result = conll("Ulm B-ORG B-LOC\nBank I-ORG O\n", columns="annotators")
    assert (result.spans("annotator2"), result.codes) == ([("Ulm", "LOC")], [])


def test_peers_decide_together(tmp_path):
    unclear = save(tmp_path, "a.txt", "Ada B-PER O\n")
    clear = save(tmp_path, "b.txt", "Ada B-PER B-PER\n")
    assert [e.annotator for e in read("conll", unclear).entries] == [None]
    assert len(read("conll", unclear, peers=[unclear, clear]).entries) == 2


def test_a_copied_column_is_kept_out_of_agreement(conll):
    result = conll("Ada B-PER B-PER B-PER\n" * 10 + "Bo B-PER O O\n", whole_file=True)
    assert [entry.role for entry in result.entries] == [None, None, "excluded"]
    twins = conll("Ada B-PER B-PER\n" * 10, whole_file=True)
    assert [entry.role for entry in twins.entries] == [None, None]
    assert "copied-column" in result.codes
    assert "copied-column" in twins.codes


@pytest.mark.parametrize(
    "time", ["10:30 AM", "9:05pm", "10:30-11:00", "10:30:01.5", "2024-01-02 10:30:00,up"]
)
def test_times_are_not_numbered_spans(tmp_path, time):
    assert sniff(Source(save(tmp_path, "a.csv", f"Ada,{time}\nEve,{time}\nTim,{time}\n"))) == 0


def ragged(rows=10, **ends):
    words = ["Ada", "Berg", "left", "Oslo", "and", "froze", "on", "the", "way", "home"][:rows]
    return "".join(
        f"{n * 6} {n * 6 + 5} {word} NN {ends.get(word, '')}".strip() + "\n" for n, word in enumerate(words)
    )


@pytest.mark.parametrize("separator", [" ", "\t"])
def test_only_the_rows_of_entities_have_a_label(tmp_path, separator):
    content = ragged(Ada="PER wiki/Ada", Berg="PER wiki/Ada", Oslo="LOC").replace(" ", separator)
    path = save(tmp_path, "a.kim", content)
    corpus = load(path)
    assert corpus.documents[0].text == "Ada Berg left Oslo and froze on the way home"
    assert spans_of(corpus, corpus.layers[0].name) == [(0, 8, "PER"), (14, 18, "LOC")]
    assert_plan_repeats(tmp_path, path)


@pytest.mark.parametrize(
    "content",
    [
        ragged(9, Ada="PER", Oslo="LOC"),
        ragged(Ada="PER"),
        ragged(Ada="check this", Oslo="too"),
        ragged(Ada="NN", Oslo="NN"),
    ],
)
def test_other_ragged_rows_are_not_taken_for_entities(tmp_path, content):
    assert sniff(Source(save(tmp_path, "a.txt", content))) == 0


@pytest.mark.parametrize("first", ["NER=B-PER", "_"])
def test_a_word_that_looks_like_a_tag_makes_no_heading_of_the_first_row(tmp_path, first):
    words = (text := "Ada schrieb in der U-Bahn eine lange E-Mail an ihren alten Freund Bo").split()
    misc = [first, *["_"] * (len(words) - 2), "NER=B-PER"]
    rows = [f"{at + 1}\t{word}\t{word}\tX\t_\t_\t0\tdep\t_\t{misc[at]}\n" for at, word in enumerate(words)]
    (tmp_path / "a.conllu").write_text("".join(rows))
    assert load(tmp_path / "a.conllu").documents[0].text == text


def test_one_prefix_among_bare_labels_makes_no_heading_of_the_first_row(tmp_path):
    rows = "Ada PER,met O,Bo PER,Cy B-PER,in O,Oslo LOC,on O,a O,day O,"
    (tmp_path / "a.conll").write_text(rows.replace(",", "\n"))
    assert load(tmp_path / "a.conll").documents[0].text.startswith("Ada met")
