"""Small files as people give them, and the figures that must come out."""

import json
import random
import unicodedata

import pytest

from nerdiag import InputError, agree, load
from tests.support import run

PER, LOC = (0, 3, "PER"), (9, 13, "LOC")
TEXT = "Ada left Oslo"


def record(text, *spans, **keys):
    marked = [dict(zip(("start", "end", "label"), span, strict=True)) for span in spans]
    return json.dumps({"text": text, "spans": marked, **keys}) + "\n"


def conll(*sentences):
    rows = [[word.split("/") if "/" in word else [word, "O"] for word in s.split()] for s in sentences]
    return "\n".join("".join(f"{token} {tag}\n" for token, tag in row) for row in rows)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(contents):
        for name, content in contents.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content, encoding="utf-8")
        return list(contents)

    return write


def codes(corpus):
    return [notice.code for notice in corpus.notices]


def shared(corpus):
    docs = corpus.coverage.assignments[0].tolist()
    return len(docs) - len(set(docs))


def day(number, word="left"):
    return record(f"Ada {word} Oslo on day {number} of the year.", PER)


@pytest.mark.parametrize(
    ("first", "second", "common"),
    [((1, 2), (2, 3), 1), ((1, 2), (1, 3), 1), (range(5), range(5, 10), 0)],
)
def test_texts_from_one_template_are_not_taken_for_edited_copies(files, first, second, common):
    paths = files({"a.jsonl": "".join(map(day, first)), "b.jsonl": "".join(map(day, second))})
    assert shared(load(*paths)) == common


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_an_edited_copy_among_templates_is_still_found(files, names):
    versions = (day(1) + day(2, verb) + day(3) for verb in ("left", "soon left"))
    assert shared(load(*files({f"{name}.jsonl": next(versions) for name in names}))) == 3


@pytest.mark.parametrize(
    "contents",
    [
        {"a.jsonl": record("Ada's U.S. trip", PER), "b.conll": conll("Ada/B-PER 's U.S./B-LOC trip")},
        {"a.jsonl": record("Ada saw U.S. law", PER), "b.conll": conll("Ada/B-PER saw U.S./B-LOC law")},
        {"a.conll": conll("Ada/B-PER did n't go/B-X"), "b.conll": conll("Ada/B-PER didn't go")},
        {"a.jsonl": day(1), "b.jsonl": record("Ada soon left Oslo on day 1 of the year.", (4, 8, "X"))},
        {"a.conll": conll("Ada/B-PER left .", "Ulm froze ."), "b.jsonl": record("Ada left. Ulm froze.", PER)},
    ],
)
def test_the_order_of_the_arguments_changes_no_figure(files, contents):
    paths = files(contents)
    forward, backward = (agree(load(*order), bootstrap=0).to_json() for order in (paths, paths[::-1]))
    assert (forward["measures"], forward["documents"]) == (backward["measures"], backward["documents"])


def test_an_equal_text_takes_the_tokens_of_whoever_has_them(files):
    paths = files({"a.jsonl": record("x-ray U.S. law"), "b.conll": conll("x-ray U.S. law")})
    assert load(*paths).documents[0].tokens.tolist() == [[0, 5], [6, 10], [11, 14]]


@pytest.mark.parametrize("paths", [["."], ["a", "b"]])
@pytest.mark.parametrize(
    "texts",
    [
        [conll("Ada/B-PER left Oslo .", f"Item {number} here") for number in range(3)],
        [conll("Ada/B-PER left"), conll("Ada/B-PER left"), conll("Ulm/B-LOC froze")],
    ],
)
def test_documents_that_share_sentences_are_not_annotators(files, texts, paths):
    files({f"{name}/doc{number}.conll": text for name in "ab" for number, text in enumerate(texts)})
    corpus = load(*paths)
    assert (corpus.names(), len(corpus.documents), shared(corpus)) == (["a", "b"], 3, 3)


def test_files_that_differ_only_in_suffix_are_named_by_it(files):
    paths = files({"x.conll": conll("Ada/B-PER left Oslo"), "x.jsonl": record(TEXT)})
    assert load(*paths).names() == ["conll", "jsonl"]


def test_a_folder_of_unrelated_files_says_why_it_is_one_layer(files):
    files({"a.jsonl": record("Ada left", PER), "b.jsonl": record("Ulm froze", PER)})
    assert "one-layer" in codes(load("."))


def test_brat_files_open_as_a_shell_lists_them(files):
    contents = {"a/annotation.conf": "[entities]\nPER\n"}
    for stem, text in {"a/x": TEXT, "a/y": "Ulm froze", "b/x": TEXT, "b/y": "Ulm froze"}.items():
        contents |= {f"{stem}.ann": f"T1\tPER 0 3\t{text[:3]}\n", f"{stem}.txt": text}
    corpus = load(*files(contents))
    assert (corpus.names(), len(corpus.spans), shared(corpus)) == (["a", "b"], 4, 2)
    assert len(load("a/x.txt", "b/x.txt").spans) == 2


def test_the_curator_is_no_annotator_outside_the_project_zip(files):
    users = ("ann", "bo", "CURATION_USER", "INITIAL_CAS")
    files({f"annotation/d.txt/{user}.conll": conll("Ada/B-PER left") for user in users})
    corpus = load("annotation")
    assert (corpus.names("annotator"), corpus.names("gold")) == (["ann", "bo"], ["CURATION_USER"])


def test_repeated_spans_count_once_and_are_reported(files):
    corpus = load(*files({"a.jsonl": record(TEXT, PER, PER, PER, LOC), "b.jsonl": record(TEXT, PER)}))
    (notice,) = corpus.notices
    assert (len(corpus.spans), notice.code) == (3, "repeated-spans")
    assert "2 repeats (a 2)" in notice.message


def sessions(*answers):
    return "".join(
        record(text, span, answer="accept", _session_id=session, _timestamp=time)
        for time, (session, text, span) in enumerate(answers)
    )


def test_one_persons_sessions_merge_when_each_is_renamed(files):
    answers = [("mon", TEXT, PER), ("tue", "Ulm froze", PER), ("lee", TEXT, PER), ("lee", "Ulm froze", PER)]
    (path,) = files({"x.jsonl": sessions(*answers)})
    corpus = load(path, rename={"mon": "kim", "tue": "kim"})
    assert (sorted(corpus.names()), shared(corpus), codes(corpus)) == (["kim", "lee"], 2, ["layers-merged"])
    with pytest.raises(InputError, match="--rename tue=tue"):
        load(path, rename={"mon": "tue"})


def test_merged_layers_keep_the_later_version_of_a_document_and_say_so(files):
    (path,) = files({"x.jsonl": sessions(("mon", TEXT, PER), ("tue", TEXT, LOC))})
    corpus = load(path, rename={"mon": "kim", "tue": "kim"})
    assert (corpus.span_texts, "replaced-record" in codes(corpus)) == (["Oslo"], True)
    with pytest.raises(InputError, match="twice"):
        load(path, rename={"mon": "kim", "tue": "kim"}, strict=True)


@pytest.mark.parametrize("wrapping", ["```json\n{}\n```\n", "\n```\n[\n{}]\n```", "// round 1\n[{}]"])
def test_json_in_a_code_fence_opens_and_keeps_its_line_numbers(files, wrapping):
    corpus = load(*files({"a.json": wrapping.format(record(TEXT, PER, (9, 99, "LOC")))}))
    assert (corpus.span_texts, codes(corpus)) == (["Ada"], ["json-unwrapped", "offset-outside-text"])
    assert corpus.notices[1].line == wrapping.partition("{")[0].count("\n") + 1


def test_a_line_without_spans_is_covered_unless_it_has_foreign_keys(files):
    lines = [{"text": "Ulm froze"}, {"text": "Bo sang", "entities": [[0, 2, "PER"]]}]
    (path,) = files({"a.jsonl": record(TEXT, PER) + "\n".join(map(json.dumps, lines))})
    corpus = load(path, format="jsonl")
    assert (len(corpus.documents), codes(corpus)) == (2, ["bad-record"])


@pytest.mark.parametrize("span", [[0, 3, "PER"], {"start": 0, "end": 3, "type": "PER"}])
def test_spans_as_triples_or_with_a_type(files, span):
    corpus = load(*files({"a.jsonl": json.dumps({"text": TEXT, "spans": [span]})}))
    assert (corpus.span_texts, corpus.labels) == (["Ada"], ("PER",))


@pytest.mark.parametrize(
    ("content", "text"), [("Ada|B-PER\nleft|O\n", "Ada left"), ("Ada B-PER\n, O\n", "Ada ,")]
)
def test_separators_are_told_from_tokens(files, content, text):
    corpus = load(*files({"a.conll": content}))
    assert (corpus.documents[0].text, corpus.span_texts) == (text, ["Ada"])


def test_labels_in_two_unicode_forms_are_offered_for_merging(files):
    paths = files({"a.jsonl": record(TEXT, (0, 3, "CITÉ")), "b.jsonl": record(TEXT, (0, 3, "CITE\u0301"))})
    assert codes(load(*paths)) == ["similar-labels"]


def test_a_text_that_was_cut_short_does_not_cost_colleagues_their_spans(files):
    sentences = ["Ada/B-PER left Oslo .", "Ulm/B-LOC froze .", "Bo/B-PER sang in Rome today ."]
    parts = {"a.conll": sentences[:2], "b.conll": sentences, "c.conll": sentences}
    corpus = load(*files({name: "-DOCSTART- O\n\n" + conll(*own) for name, own in parts.items()}))
    pairs = agree(corpus, bootstrap=0).to_json()["pairs"]
    assert [(pair["matches"], pair["f1_exact"]) for pair in pairs] == [(2, 1), (2, 1), (3, 1)]


def test_trailing_spaces_are_not_taken_for_byte_offsets(files):
    lines = "".join(record(f"{name} left", (0, 4, "PER")) for name in ("Zoë", "Léa", "Åsa"))
    assert load(*files({"a.jsonl": lines})).span_texts == ["Zoë ", "Léa ", "Åsa "]


def test_an_offset_outside_the_text_is_not_mended_onto_half_a_fit(files):
    corpus = load(*files({"a.jsonl": record("Zoë left Köln", (9, 15, "LOC"))}))
    assert (corpus.span_texts, codes(corpus)) == ([], ["offset-outside-text"])


def test_chinese_in_gbk_with_one_character_a_row(tmp_path):
    text = "北京大学在北京市的西北部，我们今天去那里看朋友。"
    (tmp_path / "a.conll").write_bytes(conll(" ".join(text)).encode("gbk"))
    assert load(tmp_path / "a.conll").documents[0].text == " ".join(text)


def test_files_left_by_an_earlier_export_are_pointed_out(files):
    files(
        {"both.jsonl": record(TEXT, id="x") + record("Ulm froze", id="y"), "one.jsonl": record(TEXT, id="x")}
    )
    reports = [run("convert", name, "--to", "brat", "-o", "out") for name in ("both.jsonl", "one.jsonl")]
    assert ["y.ann" in report.stderr for report in reports] == [False, True]


@pytest.mark.parametrize(("target", "cause"), [(".", "one of the inputs"), ("out.zip", "another suffix")])
def test_a_target_of_the_wrong_kind_is_refused(files, target, cause):
    result = run("convert", *files({"a.jsonl": record(TEXT)}), "--to", "jsonl", "-o", target)
    assert (result.exit_code, cause in result.stderr) == (2, True)


def test_files_with_one_text_but_other_tokens_keep_their_own(files):
    paths = files(
        {"train.conll": "New York\tB-LOC\nfroze\tO\n", "test.conll": "New\tB-LOC\nYork\tO\nfroze\tO\n"}
    )
    corpus = load(*paths)
    assert [len(document.tokens) for document in corpus.documents] == [2, 3]
    assert [work.meta["tags"] for _, _, work in corpus.annotations()] == [["B-LOC O"], ["B-LOC O O"]]


def test_a_brat_text_that_looks_like_columns_is_only_text(files):
    files({"ann/d.txt": "Ada O\nran O\n", "ann/d.ann": "T1\tPER 0 3\tAda\n", "ann/more.txt": "Bo B-PER\n"})
    corpus = load("ann")
    assert sorted(document.text for document in corpus.documents) == ["Ada O\nran O\n", "Bo"]


def test_each_file_of_a_crowd_is_an_annotator_and_an_edited_copy_is_still_found(files):
    words = random.Random(0)
    texts = [" ".join(f"w{words.getrandbits(30)}" for _ in range(200)) for _ in range(70)]
    own = [[texts[n], texts[(n + 1) % 70]] for n in range(70)]
    own[69][1] = own[69][1].replace(" w", " added w", 1)
    files({f"crowd/{n}.jsonl": "".join(map(record, pair)) for n, pair in enumerate(own)})
    corpus = load("crowd")
    assert (len(corpus.layers), len(corpus.documents)) == (70, 70)
    assert {len(corpus.coverage.layers_in(doc)) for doc in range(70)} == {2}


def test_a_sentence_keeps_its_id_when_its_first_row_has_no_token(files):
    paths = files({"a.conll": "# sent_id = one\n\tO\nAda\tB-PER\n\n# sent_id = two\n\tO\nOslo\tB-LOC\n"})
    assert [(d.id, d.text) for d in load(*paths).documents] == [("one", "Ada"), ("two", "Oslo")]


@pytest.mark.parametrize("edited", [0, 0.2])
def test_a_crowds_documents_do_not_spill_onto_others_that_share_phrases(files, edited):
    draw, crowd = random.Random(0), {f"{n}.jsonl": "" for n in range(30)}
    for _ in range(150):
        words = [f"word{int(draw.paretovariate(0.3)) % 9999}" for _ in range(40)]
        for name in draw.sample(list(crowd), 3):
            at = draw.randrange(1, 40)
            crowd[name] += record(" ".join([*words[:at], *["extra"] * (draw.random() < edited), *words[at:]]))
    corpus = load(*files(crowd))
    assert [len(corpus.coverage.layers_in(doc)) for doc in range(len(corpus.documents))] == [3] * 150


@pytest.mark.parametrize("taken", [range(11), range(8, 12), range(0, 60, 5)])
def test_a_record_with_small_parts_of_several_documents_lands_on_each(files, taken):
    sentences = [" ".join([f"Ada{n}/B-PER", *(f"word{n}x{k}" for k in range(8)), "."]) for n in range(60)]
    documents = [conll("-DOCSTART-", *sentences[first : first + 10]) for first in range(0, 60, 10)]
    part = conll("-DOCSTART-", *(sentences[n] for n in taken))
    corpus = load(*files({"a.conll": "\n".join(documents), "b.conll": part}))
    assert len(corpus.documents) == 6
    assert agree(corpus, bootstrap=0).pairs[["matches", "f1_exact"]].values.tolist() == [[len(taken), 1]]


def test_the_shared_text_keeps_the_normal_form_that_projects_have_stored(files):
    composed = "Ông ấy đến Hà Nội để gặp người bạn cũ"
    decomposed = unicodedata.normalize("NFD", composed)
    corpus = load(*files({"a.jsonl": record(composed), "b.jsonl": record(decomposed)}))
    assert [document.text for document in corpus.documents] == [decomposed]
