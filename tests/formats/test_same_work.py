"""One piece of work, spelt in two ways, reads the same."""

import json
from itertools import permutations

import pytest

import nerdiag
from tests.formats.clinical_samples import codes, links_of
from tests.formats.readback import save
from tests.support import spans_of

TEXT = "Ada works at Acme now"
ENDS = {"who": (0, 3), "where": (13, 17), "when": (18, 21)}


def medtator(text, tags):
    return f"<TASK><TEXT><![CDATA[{text}]]></TEXT><TAGS>{tags}</TAGS></TASK>"


def medtator_relation(roles):
    spans = "".join(f'<X spans="{start}~{end}" id="{role}"/>' for role, (start, end) in ENDS.items())
    ends = " ".join(f'{role}ID="{role}" {role}Text=""' for role in roles)
    return medtator(TEXT, f'{spans}<WORKS id="W0" {ends}/>')


def dtd(roles):
    lines = [f'<!ATTLIST WORKS arg{at} IDREF prefix="{role}" #REQUIRED>' for at, role in enumerate(roles)]
    return "\n".join(['<!ENTITY name "TASK">', "<!ELEMENT WORKS EMPTY >", *lines])


def bioc(text, annotations, relations=(), offset=0):
    passage = {"offset": offset, "text": text, "annotations": annotations, "relations": relations}
    return json.dumps({"source": "", "documents": [{"id": "d", "passages": [passage]}]})


def bioc_span(key, start, end, **more):
    return {
        "id": key,
        "infons": {"type": "X"},
        "locations": [{"offset": start, "length": end - start}],
    } | more


@pytest.mark.parametrize("owner", ["ann", "bo"])
@pytest.mark.parametrize("size", [2, 3])
def test_a_colleagues_schema_orders_the_arguments(tmp_path, owner, size):
    roles = list(ENDS)[:size]
    save(tmp_path, f"{owner}/task.dtd", dtd(roles))
    for name in ("ann", "bo"):
        save(tmp_path, f"{name}/d.xml", medtator_relation(roles))
    corpus = nerdiag.load(tmp_path)
    right = [("WORKS", "Ada", "Acme"), ("WORKS", "Ada", "now")][: size - 1]
    assert links_of(corpus, 0) == links_of(corpus, 1) == right


@pytest.mark.parametrize("other", [None, ["where", "when", "who"]])
def test_folders_given_apart_agree_whatever_their_schemas(tmp_path, other):
    save(tmp_path, "ann/task.dtd", dtd(ENDS))
    if other:
        save(tmp_path, "bo/task.dtd", dtd(other))
    folders = [save(tmp_path, f"{name}/d.xml", medtator_relation(ENDS)).parent for name in ("ann", "bo")]
    for given in permutations(folders):
        corpus = nerdiag.load(*given)
        assert links_of(corpus, 0) == links_of(corpus, 1) != []


@pytest.mark.parametrize(
    ("first", "second", "tails"),
    [
        ("R1\tWORKS Who:T0 Where:T1", "R1\tWORKS Where:T1 Who:T0", ["Acme"]),
        ("*\tWORKS T2 T0 T1", "*\tWORKS T1 T2 T0", ["Acme", "now"]),
    ],
)
def test_brat_arguments_in_any_order(tmp_path, first, second, tails):
    spans = "".join(f"T{at}\tX {a} {b}\t{TEXT[a:b]}\n" for at, (a, b) in enumerate(ENDS.values()))
    for name, line in (("ann", first), ("bo", second)):
        save(tmp_path, f"{name}/d.txt", TEXT)
        save(tmp_path, f"{name}/d.ann", spans + line)
    corpus = nerdiag.load(tmp_path)
    assert links_of(corpus, 0) == links_of(corpus, 1) == [("WORKS", "Ada", tail) for tail in tails]


def test_bioc_nodes_in_any_order(tmp_path):
    spans = [bioc_span(role, *edges) for role, edges in ENDS.items()]
    for name, roles in (("ann", ENDS), ("bo", reversed(ENDS))):
        relation = {"infons": {"type": "WORKS"}, "nodes": [{"refid": role, "role": role} for role in roles]}
        save(tmp_path, f"{name}.json", bioc(TEXT, spans, [relation]))
    corpus = nerdiag.load(tmp_path)
    assert links_of(corpus, 0) == links_of(corpus, 1) == [("WORKS", "Ada", "Acme"), ("WORKS", "Ada", "now")]


def test_a_two_way_arrow_drawn_from_either_end(tmp_path):
    spans = [
        {"id": role, "type": "labels", "from_name": "label", "to_name": "text"}
        | {"value": {"start": start, "end": end, "labels": ["X"]}}
        for role, (start, end) in ENDS.items()
    ]
    arrow = {"type": "relation", "direction": "bi", "labels": ["WORKS"]}
    works = [
        {"completed_by": person, "result": [*spans, arrow | {"from_id": head, "to_id": tail}]}
        for person, (head, tail) in enumerate(permutations(["who", "where"]), 1)
    ]
    tasks = [{"id": 1, "data": {"text": TEXT}, "annotations": works}]
    corpus = nerdiag.load(save(tmp_path, "export.json", json.dumps(tasks)))
    assert links_of(corpus, 0) == links_of(corpus, 1) == [("WORKS", "Ada", "Acme")]


@pytest.mark.parametrize("kind", ["medtator", "brat", "jsonl", "csv", "pubtator"])
@pytest.mark.parametrize(
    ("words", "quote"),
    [
        ("Headache", "headache"),
        ("Straße", "STRASSE"),
        ("İshal", "ishal"),
        ("ﬁbrosis", "fibrosis"),
        ("ＭＲＩ", "MRI"),
        ("Cafe\u0301", "café"),
        ("Back\u00a0 pain", "back pain"),
        ("back\u200bpain", "backpain"),
    ],
)
def test_a_respelt_quote_does_not_move_its_span(tmp_path, kind, words, quote):
    text = f"No {quote} then. {words} now"
    start = text.index(words)
    end = start + len(words)
    name, content = {
        "medtator": ("a.xml", medtator(text, f'<X spans="{start}~{end}" text="{quote}" id="S0"/>')),
        "brat": ("a.ann", f"T1\tX {start} {end}\t{quote}\n"),
        "jsonl": (
            "a.jsonl",
            json.dumps({"text": text, "spans": [{"start": start, "end": end, "label": "X", "text": quote}]}),
        ),
        "csv": ("a.csv", f"text,start,end,label,quote\n{text},{start},{end},X,{quote}\n"),
        "pubtator": ("a.pubtator", f"1|t|{text}\n1|a|More\n1\t{start}\t{end}\t{quote}\tX\n"),
    }[kind]
    save(tmp_path, "a.txt", text)
    corpus = nerdiag.load(save(tmp_path, name, content))
    assert spans_of(corpus, "a") == [(start, end, "X")]
    assert not codes(corpus) & {"offset-drift", "offset-moved", "quote-mismatch"}


def test_a_respelt_quote_does_not_make_bioc_offsets_count_from_the_passage(tmp_path):
    content = bioc("Pain pain", [bioc_span("1", 5, 9, text="pain")], offset=5)
    assert spans_of(nerdiag.load(save(tmp_path, "a.json", content)), "a") == [(5, 9, "X")]
