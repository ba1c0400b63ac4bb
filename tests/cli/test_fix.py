"""`nerdiag fix` changes what the chosen checks propose, and nothing else."""

import json
import os
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nerdiag
from nerdiag.analyses.audit.check import Hits
from nerdiag.analyses.audit.fixing import Fixer
from nerdiag.analyses.audit.registry import CHECKS
from nerdiag.analyses.audit.settings import Settings
from nerdiag.core.progress import silent
from nerdiag.corpus.cuts import Cut
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Span
from tests.support import corpus_of, run, spans_of

LEAK, OTHER = (
    "Ada/B-PER went to the old market in Rome/B-LOC .",
    "Bob/B-PER sold nine red hens at dawn today .",
)
OWN, LAST = (
    "Cy/B-PER never writes home before the winter ends .",
    "Di/B-PER keeps bees behind a tall stone wall .",
)
START = "-DOCSTART- O\n\n"


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("d").mkdir()


def rows(*sentences):
    lines = ([w.replace("/", " ") if "/" in w else f"{w} O" for w in one.split()] for one in sentences)
    return "".join("\n".join(own) + "\n\n" for own in lines)


def plain(sentence):
    return " ".join(word.split("/")[0] for word in sentence.split())


def fixed(*arguments):
    done = run("fix", *arguments, "-o", "out", "--json")
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)


def found(*arguments):
    return {finding["check"] for finding in json.loads(run("audit", *arguments, "--json").stdout)["findings"]}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (rows(OWN, LEAK, LAST, LEAK), rows(OWN, LAST)),
        (START + rows(LEAK, OWN) + START + rows(LAST, LEAK), START + rows(OWN) + START + rows(LAST)),
        (START + rows(LEAK) + START + rows(LEAK, OWN, LEAK, LAST), START + rows(OWN, LAST)),
        (
            f"# newdoc id = a\n# sent_id = 1\n{rows(LEAK)}# sent_id = 2\n{rows(OWN)}",
            f"# newdoc id = a\n# sent_id = 2\n{rows(OWN)}",
        ),
    ],
)
@pytest.mark.parametrize("paths", [["d"], ["--train", "d/train.conll", "--test", "d/test.conll"]])
def test_a_leaked_sentence_leaves_train_and_its_document_stays(here, before, after, paths):
    test = START * (START in before) + rows(OTHER, LEAK)
    Path("d/train.conll").write_text(before)
    Path("d/test.conll").write_text(test)
    changes = fixed(*paths, "--check", "leakage")["changes"]
    assert (Path("out/train.conll").read_text(), Path("out/test.conll").read_text()) == (after, test)
    lines = [n for n, line in enumerate(before.split("\n"), 1) if line == "Ada B-PER"]
    assert [(one["file"], one["line"]) for one in changes] == [(f"d{os.sep}train.conll", n) for n in lines]
    assert "leakage" in found("d") - found("out")


def test_dev_keeps_what_only_train_has_too_and_loses_what_test_has(here):
    for name, own in {"train": (OWN, LEAK, OTHER), "dev": (LEAK, OTHER), "test": (LEAK, LAST)}.items():
        Path(f"d/{name}.conll").write_text(rows(*own))
    fixed("d", "--check", "leakage")
    after = [Path(f"out/{name}.conll").read_text() for name in ("train", "dev", "test")]
    assert after == [rows(OWN), rows(OTHER), rows(LEAK, LAST)]


def test_lines_without_entities_go_only_with_their_own_check(here):
    Path("d/train.conll").write_text(rows(OWN, "Results :"))
    Path("d/test.conll").write_text(rows(LAST, "Results :"))
    assert fixed("d", "--check", "leakage")["changes"] == []
    fixed("d", "--check", "leakage", "shared-lines")
    assert Path("out/train.conll").read_text() == rows(OWN)


@pytest.mark.parametrize("in_test", ["ROME/B-LOC 1996", "ROME 1996"])
def test_a_short_line_with_an_entity_in_any_copy_is_a_leak_to_drop(here, in_test):
    Path("d/train.conll").write_text(rows(OWN, "ROME/B-LOC 1996"))
    Path("d/test.conll").write_text(rows(*[LAST] * 30, in_test))
    fixed("d", "--check", "leakage")
    assert Path("out/train.conll").read_text() == rows(OWN)


@pytest.mark.parametrize(
    ("before", "flags", "after"),
    [
        ("B-A O I-A I-A I-B O B-B", [], "B-A O B-A I-A B-B O B-B"),
        ("B-A O I-A I-A I-B O B-B", ["--repair", "discard"], "B-A O O O O O B-B"),
        ("S-A B-A I-A O E-B S-B B-A", [], "S-A B-A E-A O S-B S-B S-A"),
    ],
)
@pytest.mark.parametrize("name", ["a.conll", "a.jsonl"])
def test_invalid_tags_are_written_as_they_were_read(here, before, flags, after, name):
    def spelt(tags):
        words = plain(LEAK).split()[:7]
        if name == "a.jsonl":
            return json.dumps({"tokens": words, "ner_tags": tags.split()}) + "\n"
        return rows(" ".join(map("/".join, zip(words, tags.split(), strict=True))))

    Path("d", name).write_text(spelt(before))
    (outcome,) = fixed("d", "--check", "invalid-tags", *flags)["checks"]
    assert Path("out", name).read_text() == spelt(after)
    assert (outcome["changes"], outcome["left"]) == (outcome["found"], 0)
    assert "invalid-tags" in found("d") - found("out")


def test_a_file_with_an_accepted_repair_is_not_mended(here):
    Path("d/a.conll").write_text(given := rows(LEAK, OWN.replace("B-", "I-")))
    run("audit", "d", "--write-baseline", "accepted.txt")
    assert fixed("d", "--check", "invalid-tags", "--baseline", "accepted.txt")["changes"] == []
    assert Path("out/a.conll").read_text() == given


def standoff(kind, edges):
    text = "Zoë 😀 met Renée in Malmö with Bob and Cy."
    spans = [(a, b, words) for (a, b), words in zip(edges, ("Renée", "Malmö", "Bob"), strict=True)]
    items = [{"start": a, "end": b, "label": "X", "text": words} for a, b, words in spans]
    if kind == "brat":
        lines = [f"T{n}\tX {a} {b}\t{words}\n" for n, (a, b, words) in enumerate(spans, 1)]
        return {"a.txt": text, "a.ann": "".join(lines) + "R1\tMet Arg1:T1 Arg2:T3\n"}
    if kind == "table":
        lines = [f"1,{text},{a},{b},X,{words}\n" for a, b, words in spans]
        return {"a.csv": "id,text,start,end,label,quote\n" + "".join(lines)}
    if kind == "spacy":
        return {"a.jsonl": json.dumps({"text": text, "entities": items}) + "\n"}
    if kind == "mapped":
        items = [{"start": a, "end": b, "type": "X", "text": words} for a, b, words in spans]
        return {"a.jsonl": json.dumps({"body": text, "mentions": items}) + "\n"}
    more = {"answer": "accept", "_input_hash": 1, "_task_hash": 2} if kind == "prodigy" else {"id": "a"}
    return {"a.jsonl": json.dumps({"text": text, "spans": items} | more) + "\n"}


@pytest.mark.parametrize("kind", ["brat", "jsonl", "prodigy", "table", "spacy"])
@pytest.mark.parametrize(
    "edges",
    [[(10, 15), (21, 26), (30, 33)], [(17, 22), (26, 31), (37, 40)], [(14, 20), (24, 30), (36, 39)]],
    ids=["one", "all", "bytes"],
)
def test_moved_offsets_are_written_where_they_were_read(here, kind, edges):
    for name, content in standoff(kind, edges).items():
        Path("d", name).write_text(content, encoding="utf-8")
    (outcome,) = fixed("d", "--check", "offset-drift")["checks"]
    after = {path.name: path.read_text(encoding="utf-8") for path in Path("out").iterdir()}
    assert after == standoff(kind, [(10, 15), (19, 24), (30, 33)])
    assert (outcome["changes"], outcome["left"]) == (outcome["found"], 0)
    assert "offset-drift" in found("d") - found("out")


def test_moved_offsets_are_mended_in_a_teams_own_shape(here):
    Path("d/a.jsonl").write_text(standoff("mapped", [(10, 15), (21, 26), (30, 33)])["a.jsonl"])
    fixed("d", "--check", "offset-drift")
    assert Path("out/a.jsonl").read_text() == standoff("mapped", [(10, 15), (19, 24), (30, 33)])["a.jsonl"]


@pytest.mark.parametrize("is_pair", [False, True])
def test_lines_of_text_and_entities_are_fixed(here, is_pair):
    def lines(*examples):
        own = [(plain(text), {"entities": [[0, end, "PER"]]}) for text, end in examples]
        return json.dumps(own) if is_pair else "".join(json.dumps({"text": a} | b) + "\n" for a, b in own)

    slip = "Eve , who swims , is never late ."
    Path("d/train.json").write_text(lines((OWN, 2), (LEAK, 3), (slip, 5), (LAST, 2)))
    Path("d/test.json").write_text(lines((LEAK, 3)))
    fixed("d", "--check", "leakage", "edge-punctuation")
    assert Path("out/train.json").read_text() == lines((OWN, 2), (slip, 3), (LAST, 2))


def test_a_refused_span_is_reported_as_left(here):
    Path("d/a.txt").write_text("Ada met Bob")
    Path("d/a.ann").write_text("T1\tPER 1 4\tAda\nT2\tPER 90 93\tEve\n")
    (outcome,) = fixed("d", "--check", "offset-drift")["checks"]
    assert Path("out/a.ann").read_text() == "T1\tPER 0 3\tAda\nT2\tPER 90 93\tEve\n"
    assert (outcome["changes"], outcome["left"]) == (1, 1)


def test_a_text_that_cannot_be_cut_goes_whole_for_a_leak_and_stays_for_a_repeat(here):
    texts = [f"{plain(OWN)}\n{plain(LEAK)}", plain(LAST), f"{plain(LAST)}\n{plain(OTHER)}", plain(LAST)]
    train = [json.dumps({"text": text, "label": [[0, 2, "PER"]]}) + "\n" for text in texts]
    Path("d/train.jsonl").write_text("".join(train))
    Path("d/test.jsonl").write_text(json.dumps({"text": plain(LEAK), "label": [[0, 3, "PER"]]}))
    result = fixed("d", "--check", "leakage", "duplicates")
    assert Path("out/train.jsonl").read_text() == "".join(train[1:3])
    assert "with 1 more sentence" in result["changes"][0]["note"]
    assert {one["check"]: one["left"] for one in result["checks"]} == {"leakage": 0, "duplicates": 1}


def test_a_span_is_fixed_in_a_document_that_also_loses_a_sentence(here):
    slip = "Eve/B-PER ,/I-PER who swims , is never late ."
    Path("d/a.conll").write_text(START + rows(LEAK, LEAK, slip))
    done = run("fix", "d", "--check", "duplicates,edge-punctuation", "-o", "out")
    assert Path("out/a.conll").read_text() == START + rows(LEAK, slip.replace("/I-PER", ""))
    assert f"d{os.sep}a.conll:23: resized “Eve ,” PER to “Eve” PER [edge-punctuation]" in done.stdout


def test_two_fixes_of_one_span_are_both_made_and_its_relation_follows(here):
    Path("d/a.txt").write_text("Ada,  met Bob")
    Path("d/a.ann").write_text("T1\tPER 0 5\tAda, \nT2\tPER 10 13\tBob\nR1\tMet Arg1:T1 Arg2:T2\n")
    fixed("d", "--check", "edge-whitespace", "--check", "edge-punctuation")
    assert Path("out/a.ann").read_text() == "T1\tPER 0 3\tAda\nT2\tPER 10 13\tBob\nR1\tMet Arg1:T1 Arg2:T2\n"


def test_fixes_that_undo_each_other_or_overlap_come_to_an_end():
    def check(name, find):
        return replace(CHECKS[0], name=name, find=lambda data: Hits(find(data)), on_text=False)

    def turning(old, new):
        return check(old, lambda d: [d.relabelled(0, "", new)] * (d.corpus.spans.span(0).label == old))

    checks = [turning("A", "B"), turning("B", "A"), check("over", lambda d: [d.at_range(0, 7, "", "C")])]
    fixer = Fixer(corpus_of("Ada Lee left", kim=[(0, 3, "A")]), Settings(), lambda *_: False, None)
    assert [(one.changes, one.left) for one in fixer.run(checks, silent)] == [(1, 0), (0, 1), (0, 1)]
    assert spans_of(fixer.corrected(), "kim") == spans_of(corpus_of("Ada Lee left", kim=[(0, 3, "B")]), "kim")


def test_a_check_without_fixes_says_so_and_accepted_places_stay(here):
    Path("d/a.conll").write_text(rows(LEAK, LEAK))
    assert "rare-label has no fixes" in run("fix", "d", "--check", "rare-label", "-o", "out").stderr
    run("audit", "d", "--write-baseline", "accepted.txt")
    assert not nerdiag.fix("d", check="duplicates", output="out", baseline="accepted.txt").changes
    assert Path("out/a.conll").read_text() == rows(LEAK, LEAK)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--check", "leakge", "-o", "out"], "Did you mean leakage?"),
        (["-o", "out"], "Say what to fix"),
        (["--check", "duplicates", "-o", "d"], "one of the inputs"),
    ],
)
def test_what_cannot_be_done_is_refused(here, flags, said):
    Path("d/a.conll").write_text(rows(LEAK, LEAK))
    done = run("fix", "d", *flags)
    assert (done.exit_code, said in done.stderr, Path("out").exists()) == (2, True, False)


def test_data_in_memory_and_formats_that_are_only_read_say_what_to_do(here):
    corpus = corpus_of("Eve, who swims", kim=[(0, 4, "PER")])
    with pytest.raises(nerdiag.InputError, match="Save it"):
        nerdiag.fix(corpus, check="edge-punctuation", output="out")
    nerdiag.save(corpus, "a.xml", "bioc")
    with pytest.raises(nerdiag.OutputError, match=r"cannot be written back\. Convert"):
        nerdiag.fix("a.xml", check="edge-punctuation", output="out")


@pytest.mark.parametrize("lee", [START, ""])
def test_every_annotator_loses_the_sentence_however_their_file_is_divided(here, lee):
    Path("d/kim.conll").write_bytes((START + rows(LEAK, OWN, LEAK, LAST)).replace("\n", "\r\n").encode())
    Path("d/lee.conll").write_text(lee + rows(LEAK, OWN, LEAK.replace("/B-LOC", ""), LAST))
    fixed("d/kim.conll", "d/lee.conll", "--check", "duplicates")
    assert (
        Path("out/kim.conll").read_bytes() == (START + rows(LEAK, OWN, LAST)).replace("\n", "\r\n").encode()
    )
    assert Path("out/lee.conll").read_text() == lee + rows(LEAK, OWN, LAST)


def test_what_is_left_is_what_a_second_audit_finds_when_the_main_layer_changes(here):
    for name, texts in {"kim": (LEAK, LEAK, OWN), "lee": (OTHER, OTHER, LAST)}.items():
        records = (
            {"id": f"{name}{n}", "text": plain(one), "label": [[0, 2, "PER"]]} for n, one in enumerate(texts)
        )
        Path(f"d/{name}.jsonl").write_text(
            "".join(json.dumps({**one, "annotator": name}) + "\n" for one in records)
        )
    assert len(fixed("d", "--check", "duplicates")["changes"]) == 2
    assert "duplicates" not in found("out")


@given(st.lists(st.tuples(st.text("abc", min_size=1, max_size=3), st.booleans()), min_size=1, max_size=8))
def test_a_cut_keeps_the_other_sentences_and_leads_back(sentences):
    text, spans = "", []
    for words, _ in sentences:
        spans.append(Span.at(len(text), len(text) + len(words), "X"))
        text += words + "\n"
    gone = [span.fragments[0] for span, (_, goes) in zip(spans, sentences, strict=True) if goes]
    cut = Cut(Document("", text[:-1]), gone)
    assert cut.document.text == "\n".join(words for words, goes in sentences if not goes)
    for span, (words, goes) in zip(spans, sentences, strict=True):
        assert (cut.span(span) is None) == goes
        if moved := cut.span(span):
            assert (moved.text_in(cut.document.text), cut.back(moved.start, moved.end)) == (
                words,
                *span.fragments,
            )


def test_fixing_some_labels_leaves_the_others_in_the_files(here):
    Path("d/train.conll").write_text(rows(LEAK, OWN, OWN))
    fixed("d", "--labels", "PER", "--check", "duplicates")
    assert Path("out/train.conll").read_text() == rows(LEAK, OWN)


def test_a_stock_line_takes_no_longer_text_along(here):
    def record(*sentences):
        spans = [{"start": 0, "end": 4, "label": "LOC"}] * (sentences[0] == "ROME 1996")
        return json.dumps({"text": "\n".join(map(plain, sentences)), "spans": spans}) + "\n"

    others = json.dumps({"text": plain(LAST), "spans": [{"start": 0, "end": 2, "label": "PER"}]}) + "\n"
    Path("d/train.jsonl").write_text(record("ROME 1996", OWN) + record("ROME 1996"))
    Path("d/test.jsonl").write_text(others * 30 + record("ROME 1996", OTHER))
    fixed("d", "--check", "leakage")
    assert Path("out/train.jsonl").read_text() == record("ROME 1996", OWN)


def test_test_keeps_its_duplicates_unless_it_is_given_alone(here):
    Path("d/train.conll").write_text(rows(OWN, OWN))
    Path("d/test.conll").write_text(rows(LAST, LAST))
    done = run("fix", "d", "--check", "duplicates", "-o", "out")
    assert "1 left: each is in test" in done.stdout
    assert Path("out/train.conll").read_text() == rows(OWN)
    assert Path("out/test.conll").read_text() == rows(LAST, LAST)
    alone = nerdiag.fix("d/test.conll", check="duplicates", output="alone")
    assert alone.files[0].read_text() == rows(LAST)
    assert "test-changed" in {notice.code for notice in alone.notices}


@pytest.mark.parametrize("copies", [(plain(LEAK), LEAK), (LEAK, plain(LEAK)), (plain(LEAK), LEAK, LEAK)])
def test_of_copies_with_different_spans_the_likelier_stays_and_both_are_named(here, copies):
    Path("d/a.conll").write_text(START + rows(OWN, *copies))
    result = fixed("d", "--check", "duplicates")
    assert Path("out/a.conll").read_text() == START + rows(OWN, LEAK)
    assert "conflicting-copies" in {notice["code"] for notice in result["notices"]}
    (note,) = (one["note"] for one in result["changes"] if "other spans" in one["note"])
    assert note.endswith(f"a.conll:{13 + 10 * copies.index(LEAK)})")
