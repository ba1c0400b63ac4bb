"""The JSON of tools and of token datasets, written back."""

import json
import re
from dataclasses import replace
from random import Random

import pytest

from nerdiag.core.errors import OutputError
from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.formats.common.edits import EntryEdit
from nerdiag.formats.registry import get_format
from tests.formats.patching import changing, patched_texts, read
from tests.formats.random_edits import assert_reads_back, at_random, lines

TEXTS = ["Ada Berg left Oslo for Bergen in May", "🎉🎉 Pavo Lind 👩‍🔬 joined Quillet Labs at last"]
WORK = {"kim": [(0, 2, "PER"), (3, 4, "LOC")], "lee": [(1, 2, "PER"), (5, 6, "ORG")]}


def edges(text, first, stop, unit=len):
    words = [word.span() for word in re.finditer(r"\S+", text)]
    return unit(text[: words[first][0]]), unit(text[: words[stop - 1][1]])


def utf16(text):
    return len(text.encode("utf-16-le")) // 2


def triples(text, spans, unit=utf16):
    return [[*edges(text, first, stop, unit), label] for first, stop, label in spans]


def objects(text, spans, first_id=1, **more):
    return [
        {"id": at, "label": label, "start_offset": start, "end_offset": end, **more}
        for at, (start, end, label) in enumerate(triples(text, spans), first_id)
    ]


def task(text, spans, name, **more):
    words = enumerate(re.finditer(r"\S+", text))
    tokens = [{"text": word[0], "start": word.start(), "end": word.end(), "id": at} for at, word in words]
    items = [
        {
            "start": tokens[a]["start"],
            "end": tokens[b - 1]["end"],
            "token_start": a,
            "token_end": b - 1,
            "label": c,
        }
        for a, b, c in spans
    ]
    relation = {"head": items[0]["token_end"], "child": items[-1]["token_end"], "label": "in"}
    relations = [relation | {"head_span": items[0], "child_span": items[-1]}]
    own = {"_input_hash": len(text), "_task_hash": 7, "_annotator_id": name, "answer": "accept"}
    return {"text": text, "tokens": tokens, "spans": items, "relations": relations} | own | more


def native(text, spans, name):
    items = [{"start": a, "end": b, "label": c, "text": text[a:b]} for a, b, c in triples(text, spans, len)]
    link = {
        "label": "in",
        "arguments": [{"role": r, **one} for r, one in zip(("head", "tail"), items, strict=True)],
    }
    return {"id": len(text), "annotator": name, "text": text, "spans": items, "links": [link]}


def tags(text, spans):
    found = ["O"] * len(text.split())
    for first, stop, label in spans:
        found[first:stop] = [f"B-{label}"] + [f"I-{label}"] * (stop - first - 1)
    return found


NAMES = ["O", *(f"{place}-{label}" for label in ("PER", "LOC", "ORG") for place in "BI")]
EACH = [(text, spans, name) for text in TEXTS for name, spans in WORK.items()]
ONE = [(text, spans) for text, spans in zip(TEXTS, WORK.values(), strict=True)]
RELATIONS = [{"id": 1, "from_id": 1, "to_id": 2, "type": "in"}]


def oneie(text, spans):
    words = text.split()
    items = [
        {"id": f"E{at}", "start": a, "end": b, "entity_type": c, "text": " ".join(words[a:b])}
        for at, (a, b, c) in enumerate(spans)
    ]
    ends = [
        {"entity_id": one["id"], "text": one["text"], "role": f"Arg-{at}"} for at, one in enumerate(items, 1)
    ]
    return {
        "tokens": words,
        "entity_mentions": items,
        "relation_mentions": [{"id": "R1", "relation_type": "in", "arguments": ends}],
    }


def spert(text, spans):
    items = [{"type": label, "start": first, "end": stop} for first, stop, label in spans]
    return {"tokens": text.split(), "entities": items, "relations": [{"type": "in", "head": 1, "tail": 0}]}


def dygie(text, spans):
    items = [[first, stop - 1, label] for first, stop, label in spans]
    return {
        "sentences": [text.split()],
        "ner": [items],
        "relations": [[[*items[0][:2], *items[1][:2], "in"]]],
    }


SHAPES = {
    "token-spans relations": lines(*(oneie(*one) for one in ONE)),
    "token-spans inclusive": lines(
        *({"doc_id": 1, "tokenized_text": t.split(), "ner": [[a, b - 1, c] for a, b, c in s]} for t, s in ONE)
    ),
    "spert relations": json.dumps([spert(*one) for one in ONE]),
    "spert relations in splits": json.dumps({"train": [spert(*ONE[0])], "dev": [spert(*ONE[1])]}),
    "dygie relations": lines(*(dygie(*one) for one in ONE)),
    "doccano triples": lines(*({"text": t, "label": triples(t, s), "Comments": []} for t, s in ONE)),
    "doccano relations": lines(
        *({"text": t, "entities": objects(t, s), "relations": RELATIONS} for t, s in ONE)
    ),
    "doccano relations of users": lines(
        *(
            {
                "text": t,
                "annotations": objects(t, WORK["kim"], user=1) + objects(t, WORK["lee"], 3, user=2),
                "relations": RELATIONS,
            }
            for t in TEXTS
        )
    ),
    "doccano 2018": lines(
        *({"doc_id": len(t), "text": t, "entities": triples(t, s), "username": n} for t, s, n in EACH)
    ),
    "doccano coder": lines(
        *({"id": at, "text": t, "label": triples(t, s), "coder": n} for at, (t, s, n) in enumerate(EACH))
    ),
    "prodigy relations": lines(*(task(*one) for one in EACH)),
    "prodigy relations in a review": lines(
        *(task(t, s, "kim", versions=[task(t, s, "kim", sessions=["kim", "lee", "mo"])]) for t, s in ONE)
    ),
    "jsonl relations": json.dumps([native(*one) for one in EACH], indent=2),
    "jsonl triples": lines(*({"text": t, "spans": triples(t, s, len), "coder": n} for t, s, n in EACH)),
    "huggingface words": lines(
        *({"id": len(t), "tokens": t.split(), "tags": tags(t, s), "annotator": n} for t, s, n in EACH)
    ),
    "huggingface numbers": lines(
        *({"doc_id": 1, "tokens": t.split(), "tags": [*map(NAMES.index, tags(t, s))]} for t, s in ONE)
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_random_edits_read_back(tmp_path, shape):
    format, path = shape.split()[0], tmp_path / "work.jsonl"
    options = {"offsets": "utf16"} if format == "doccano" else {}
    for seed in range(15):
        path.write_bytes(SHAPES[shape].encode())
        (tmp_path / "label.json").write_text(json.dumps(NAMES))
        edit = read(path, format, **options)
        assert not patched_texts(edit, format)
        edit = at_random(Random(seed), edit, format, links="relations" in shape)
        assert assert_reads_back(edit, format, **options) <= {"lost-empty-work"}


def opened(tmp_path, format, content, beside=(), **options):
    for name, text in {"work.jsonl": content, **dict(beside)}.items():
        (tmp_path / name).write_bytes(text.encode())
    return read(tmp_path / "work.jsonl", format, **options)


def wanting(edit, format, *spans, **more):
    """The new text, if the last entry of the first record is to have these spans."""
    entry = edit.records[0].entries[-1]
    change = EntryEdit(0, entry, replace(entry.annotation, spans=spans, **more))
    return patched_texts(replace(edit, entries=[change]), format)["work.jsonl"]


def renaming(edit, format, **renamed):
    def rename(span):
        return replace(span, label=renamed.get(span.label, span.label))

    edit = changing(edit, lambda _, work: replace(work, spans=[*map(rename, work.spans)]))
    return patched_texts(replace(edit, renamed=renamed), format)


def losses(edit, format, *entries):
    return [one.code for one in get_format(format).patch(replace(edit, entries=entries)).losses]


def test_doccano_keeps_ids_and_counts_utf16(tmp_path):
    line = '{"id":7,"text":"🎉 Pavo Lind joined Quillet","entities":[%s],"relations":[%s],"Comments":[]}\r\n'
    pavo = '{"id":10,"label":"PER","start_offset":3,"end_offset":%d}'
    edit = opened(tmp_path, "doccano", line % (pavo % 7, ""))
    person, firm = Span.at(2, 11, "PER"), Span.at(19, 26, "ORG")
    assert wanting(edit, "doccano", person, firm, links=[Link.relation("at", person, firm)]) == line % (
        pavo % 12 + ',{"id":11,"label":"ORG","start_offset":20,"end_offset":27}',
        '{"id":12,"from_id":10,"to_id":11,"type":"at"}',
    )


def test_doccano_counts_graphemes_where_its_project_does(tmp_path):
    content = '{"text":"👩‍🔬 Pavo Lind joined.","label":[[2,11,"PER"]],"Comments":[]}\n'
    edit = opened(tmp_path, "doccano", content, offsets="graphemes")
    assert wanting(edit, "doccano", Span.at(4, 8, "PER")) == content.replace("2,11", "2,6")


def test_doccano_renames_numbered_labels_in_their_list(tmp_path):
    content = lines({"text": "PER Oslo", "annotations": objects("PER Oslo", [(0, 1, 7), (1, 2, 8)])})
    config = json.dumps([{"id": 7, "text": "PER"}, {"id": 8, "text": "LOC"}], indent=2)
    edit = opened(tmp_path, "doccano", content, {"label_config.json": config})
    assert renaming(edit, "doccano", PER="WHO") == {"label_config.json": config.replace("PER", "WHO")}
    assert renaming(edit, "doccano", PER="LOC") == {"work.jsonl": content.replace(": 7", ": 8")}


def test_doccano_gold_is_another_user_and_may_have_found_nothing(tmp_path):
    item = '{"label": "X", "start_offset": %d, "end_offset": %d, "user": %s}'
    line = '{"text": "Ada left", "annotations": [%s]}\n'
    given = f"{item % (0, 3, 1)}, {item % (-1, -1, 2)}"
    edit = opened(tmp_path, "doccano", line % given)
    for spans, offsets in (([Span.at(4, 8, "X")], (4, 8)), ([], (-1, -1))):
        written = patched_texts(replace(edit, entries=[EntryEdit(0, None, Annotation(spans))]), "doccano")
        assert written["work.jsonl"] == line % ", ".join([given, item % (*offsets, '"gold"')])
    assert wanting(edit, "doccano", Span.at(0, 3, "X")) == line % given.replace(
        '-1, "end_offset": -1', '0, "end_offset": 3'
    )


def test_doccano_changes_categories_and_lists_what_a_triple_cannot_hold(tmp_path):
    content = lines({"text": "Ada left", "entities": [[0, 3, "PER"]], "cats": ["a", "b"], "Comments": []})
    edit = opened(tmp_path, "doccano", content)
    ada, left = Span.at(0, 3, "PER"), Span.at(4, 8, "X", attributes={"note": "?"})
    assert wanting(edit, "doccano", ada, document_labels={"cats": ["b", "c"]}) == content.replace(
        '"a", "b"', '"b", "c"'
    )
    wanted = Annotation(
        [ada, left], [Link.relation("r", ada, left)], document_labels={"cats": ["a", "b"], "x": 1}
    )
    found = losses(edit, "doccano", EntryEdit(0, edit.records[0].entries[0], wanted))
    assert sorted(found) == ["lost-attributes", "lost-document-labels", "lost-relations"]


def test_prodigy_moves_tokens_and_relations_and_keeps_hashes(tmp_path):
    edit = opened(tmp_path, "prodigy", lines(task(TEXTS[0], WORK["kim"], "kim")))
    ada, oslo = Span.at(0, 3, "PER"), Span.at(14, 18, "GPE")
    written = wanting(edit, "prodigy", ada, oslo, links=[Link.relation("in", ada, oslo)])
    assert written == lines(task(TEXTS[0], [(0, 1, "PER"), (3, 4, "GPE")], "kim"))


def test_prodigy_renames_in_older_answers_and_not_in_the_text(tmp_path):
    def export(label):
        answers = (("accept", 1), ("accept", 2), ("ignore", 3))
        more = {"config": {"labels": [label]}, "meta": {"kind": "PER"}}
        return lines(
            *(task("PER left", [(0, 1, label)], "kim", answer=a, _timestamp=t, **more) for a, t in answers)
        )

    edit = opened(tmp_path, "prodigy", export("PER"))
    ada = Span.at(0, 3, "WHO")
    change = EntryEdit(0, edit.records[0].entries[0], Annotation([ada], [Link.relation("in", ada, ada)]))
    written = patched_texts(replace(edit, entries=[change], renamed={"PER": "WHO"}), "prodigy")
    assert written == {"work.jsonl": export("WHO")}


def test_prodigy_answers_binary_tasks_and_choices(tmp_path):
    def question(span, answer="accept", **more):
        return {
            "text": "Ada left Oslo",
            "_input_hash": 1,
            **more,
            "_view_id": "ner",
            "spans": [span],
            "answer": answer,
        }

    ada, oslo = {"start": 0, "end": 3, "label": "PER"}, {"start": 9, "end": 13, "label": "LOC"}
    edit = opened(tmp_path, "prodigy", lines(question(ada, _task_hash=2)))
    written = wanting(edit, "prodigy", Span.at(9, 13, "LOC"))
    assert written == lines(question(ada, "reject", _task_hash=2), question(oslo))
    choice = {"text": "Ada", "_view_id": "choice", "options": [{"id": "a"}, {"id": "b"}], "answer": "accept"}
    edit = opened(tmp_path, "prodigy", lines(choice | {"accept": ["a"]}))
    assert wanting(edit, "prodigy", document_labels={"accept": "b"}) == lines(choice | {"accept": ["b"]})


def test_native_leaves_drift_and_unread_spans_and_follows_with_quotes(tmp_path):
    spans = [
        {"start": 1, "end": 4, "type": "PER", "text": "Ada", "kb_id": "Q1"},
        {"start": 9, "end": 13, "type": "LOC", "text": "Oslo"},
        {"start": 90, "end": 99, "type": "LOC"},
    ]
    content = lines({"text": "Ada left Oslo West", "spans": spans})
    edit = opened(tmp_path, "jsonl", content)
    assert renaming(edit, "jsonl", LOC="GPE") == {"work.jsonl": content.replace("LOC", "GPE")}
    ada = Span.at(0, 3, "PER", attributes={"kb_id": "Q2", "sure": True})
    written = wanting(edit, "jsonl", ada, Span.at(9, 18, "LOC"), document_labels={"topic": "travel"})
    spans[0] |= {"kb_id": "Q2", "attributes": {"sure": True}}
    spans[1] |= {"end": 18, "text": "Oslo West"}
    assert json.loads(written) == {
        "text": "Ada left Oslo West",
        "spans": spans,
        "document_labels": {"topic": "travel"},
    }


def test_native_keeps_inclusive_ends(tmp_path):
    spans = [
        {"start": 0, "end": 2, "label": "X", "text": "Ada"},
        {"start": 9, "end": 12, "label": "X", "text": "Oslo"},
    ]
    edit = opened(tmp_path, "jsonl", lines({"text": "Ada left Oslo", "spans": spans}))
    written = wanting(edit, "jsonl", *(Span.at(*one, "X") for one in ((0, 3), (4, 8), (9, 13))))
    assert json.loads(written)["spans"] == [
        spans[0],
        {"start": 4, "end": 7, "label": "X", "text": "left"},
        spans[1],
    ]


def test_native_gold_follows_its_document(tmp_path):
    edit = opened(tmp_path, "jsonl", lines(*(native(*one) for one in EACH)))
    gold = EntryEdit(0, None, Annotation([Span.at(0, 3, "PER")]))
    written = patched_texts(replace(edit, entries=[gold]), "jsonl")["work.jsonl"].splitlines(keepends=True)
    spans = [{"start": 0, "end": 3, "label": "PER", "text": "Ada"}]
    assert written.pop(2) == lines(
        {"id": 36, "annotator": "gold", "role": "gold", "text": TEXTS[0], "spans": spans}
    )
    assert "".join(written) == edit.reading.source.text


def test_huggingface_keeps_its_scheme_and_levels(tmp_path):
    row = {
        "tokens": ["Oslo", "Art", "Hall"],
        "ner_tags": ["B-ORG", "I-ORG", "L-ORG"],
        "ner_tags_2": ["U-LOC", "O", "O"],
    }
    edit = opened(tmp_path, "huggingface", lines(row))
    written = wanting(edit, "huggingface", Span.at(0, 8, "ORG"), Span.at(0, 4, "GPE"))
    assert written == lines(row | {"ner_tags": ["B-ORG", "L-ORG", "O"], "ner_tags_2": ["U-GPE", "O", "O"]})


@pytest.mark.parametrize(
    ("name", "listing"),
    [
        ("label.json", '{"O": 0, "B-PER": 1, "B-LOC": 2}'),
        (
            "dataset_info.json",
            '{"about": "B-LOC!", "features": {"tags": {"names": ["O", "B-PER", "B-LOC"]}}}',
        ),
        (
            "README.md",
            "- name: tags\n  class_label:\n    names:\n      '0': O\n      1: B-PER\n"
            "      2: B-LOC\nB-LOC!\n",
        ),
    ],
)
def test_huggingface_renames_numbered_tags_where_they_are_listed(tmp_path, name, listing):
    content = lines({"tokens": ["Ada", "left", "Oslo"], "tags": [1, -100, 2]})
    edit = opened(tmp_path, "huggingface", content, {name: listing})
    assert renaming(edit, "huggingface", LOC="GPE") == {name: re.sub("LOC(?!!)", "GPE", listing)}
    assert renaming(edit, "huggingface", LOC="PER") == {"work.jsonl": content.replace("2", "1")}
    with pytest.raises(OutputError, match=f"the tag B-ORG has no number in 'tags'. Add it to .*{name}"):
        wanting(edit, "huggingface", Span.at(0, 3, "ORG"))


def test_spert_renumbers_the_ends_of_its_relations(tmp_path):
    edit = opened(tmp_path, "spert", json.dumps([spert(TEXTS[0], WORK["lee"])]))
    written = wanting(edit, "spert", Span.at(0, 3, "X"), *edit.records[0].entries[0].annotation.spans)
    wanted = spert(TEXTS[0], [(0, 1, "X"), *WORK["lee"]]) | {
        "relations": [{"type": "in", "head": 2, "tail": 1}]
    }
    assert written == json.dumps([wanted])


def test_dygie_counts_across_sentences_and_keeps_scores(tmp_path):
    def export(end, label):
        predicted = {
            "predicted_ner": [[], [[3, end, label, 9.5, 0.9]]],
            "predicted_events": [[], [[[2, "go", 7.0, 0.8], [3, end, "to"]]]],
        }
        return lines(
            {"sentences": [["Ada", "left"], ["To", "Oslo", "West"]], "ner": [[], [[3, 3, label]]]} | predicted
        )

    edit = opened(tmp_path, "dygie", export(3, "LOC"))
    event, place = edit.records[0].entries[1].annotation.links[0], Span.at(12, 21, "LOC", score=0.9)
    links = [event.map_spans(lambda span: place if span.label == "LOC" else span)]
    assert wanting(edit, "dygie", place, links=links) == export(4, "LOC")
    assert patched_texts(replace(edit, renamed={"LOC": "GPE"}), "dygie") == {"work.jsonl": export(3, "GPE")}


def test_prodigy_gold_answers_each_question(tmp_path):
    def answers(name, *given):
        return [
            {"text": "Ada left Oslo", "_input_hash": 1, "_annotator_id": name} | question | answer
            for question, answer in zip(questions, given, strict=True)
        ]

    options, yes, no = [{"id": "Q11"}, {"id": "Q22"}], {"answer": "accept"}, {"answer": "reject"}
    questions = [{"_view_id": "classification", "label": label} for label in "AB"] + [
        {
            "_view_id": "choice",
            "options": options,
            "accept": [],
            "spans": [{"start": start, "end": end, "label": "X"}],
        }
        for start, end in ((0, 3), (9, 13))
    ]
    first, second = yes | {"accept": ["Q11"]}, yes | {"accept": ["Q22"]}
    content = lines(*answers("kim", yes, yes, first, first), *answers("lee", no, no, second, no))
    edit = opened(tmp_path, "prodigy", content)
    gold = Annotation(
        [Span.at(0, 3, "X", attributes={"kb_id": "Q22"})], document_labels={"A": False, "B": True}
    )
    written = patched_texts(replace(edit, entries=[EntryEdit(0, None, gold)]), "prodigy")
    assert written == {"work.jsonl": content + lines(*answers("gold", no, yes, second, no))}
