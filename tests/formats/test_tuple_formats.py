"""The formats of relations, events, triplets and boxes."""

import json
import zipfile

import pytest

import nerdiag
from nerdiag.core.errors import InputError
from nerdiag.formats.common.quoted_entities import occurrences, unplaced
from tests.formats.mutation import damaged_bytes, damaged_values, opens_or_explains
from tests.formats.readback import read, save
from tests.formats.tuple_samples import BOXES, JSON_SAMPLES, POSTS, SAMPLES, TRIPLETS

WORKS = ("works for", {"head": "Ada", "tail": "Acme Labs"})
HIRE = ("hire", {"trigger": "joined", "employee": "Ada"})
SOUP = ("POS", {"aspect": "hot soup", "opinion": "Great"})


def sample(folder, name):
    file, content = SAMPLES[name]
    return save(folder, file, content)


def links_of(corpus):
    return [link for links in corpus.links.values() for link in links]


@pytest.mark.parametrize(
    ("name", "links"),
    [
        ("uie", [WORKS, HIRE]),
        ("dygie", [WORKS, HIRE]),
        ("spert", [WORKS]),
        ("instructuie", [WORKS, HIRE]),
        ("casie", [HIRE]),
        ("aste", [SOUP]),
        ("gts", [SOUP]),
    ],
)
def test_links_are_read_and_survive_native_jsonl(tmp_path, name, links):
    path, format_name = sample(tmp_path, name), name.replace("gts", "aste")
    assert read(format_name, path).links() == links
    corpus = nerdiag.load(path)
    assert corpus.origins[0].format == format_name
    nerdiag.save(corpus, tmp_path / "native.jsonl", "jsonl")
    assert links_of(nerdiag.load(tmp_path / "native.jsonl")) == links_of(corpus)


def test_dygie_predictions_are_a_model_beside_the_gold(tmp_path):
    item = {**JSON_SAMPLES["dygie"], "predicted_ner": [[], [[2, 2, "org", 7.5, 0.9]]]}
    item["predicted_events"] = [[], [[[3, "hire", 2.0, 0.8], [2, 2, "employer", 1.0, 0.7]]]]
    corpus = nerdiag.load(save(tmp_path, "out.jsonl", json.dumps(item)))
    assert [(layer.name, layer.role) for layer in corpus.layers] == [("gold", "gold"), ("predicted", "model")]
    predicted = corpus.annotation(0, 1)
    assert [(span.label, span.score) for span in predicted.spans] == [("org", 0.9)]
    assert [argument.role for argument in predicted.links[0].arguments] == ["trigger", "employer"]
    assert corpus.documents[0].text == "News .\nAda joined Acme Labs"


def test_a_relation_to_no_entity_is_left_out_with_a_notice(tmp_path):
    item = {**JSON_SAMPLES["spert"], "relations": [{"type": "r", "head": 0, "tail": -1}]}
    result = read("spert", save(tmp_path, "a.json", json.dumps([item])))
    assert (result.links(), result.codes, len(result.spans())) == ([], ["dangling-relation"], 2)


def test_uie_writes_a_triplet_as_a_relation(tmp_path):
    ends = [{"type": "aspect", "offset": [1, 2]}, {"type": "opinion", "offset": [0]}]
    item = {"tokens": ["Great", "hot", "soup"], "relation": [{"type": "positive", "args": ends}]}
    assert read("uie", save(tmp_path, "a.json", json.dumps(item))).links() == [SOUP]


def test_aste_takes_the_first_and_last_field_and_runs_nothing(tmp_path):
    lines = ["Great hot soup####Great=O####[([1, 2], [0], 'POS')]", "Go####[print('x')]", "I like C#####[]"]
    result = read("aste", save(tmp_path, "a.txt", "\n".join(lines)))
    assert (result.texts, result.links()) == (["Great hot soup", "I like C#"], [SOUP])
    assert result.notice("bad-record").line == 2


def test_named_entities_take_free_occurrences_and_none_is_lost(tmp_path):
    names = ["Ada", "Ada", "Ada", "Ines"]
    item = {"sentence": "Adam met Ada and Ada", "entities": [{"name": name, "type": "P"} for name in names]}
    result = read("instructuie", save(tmp_path, "a.json", json.dumps([item])))
    annotation = result.entries[0].annotation
    assert [(span.start, span.attributes) for span in annotation.spans] == [(9, None), (17, {"repeats": 2})]
    assert [one.parts[0].words for one in unplaced(annotation)] == ["Ines"]
    assert "words-not-found" in result.codes


def test_words_are_found_without_spaces_and_across_line_ends():
    assert occurrences("香港特区在香港", "香港") == [(0, 2), (5, 7)]
    assert occurrences("Acme\n Labs", "Acme Labs") == [(0, 10)]
    assert occurrences("Acme", "acme") == occurrences("Acme", " ") == []


@pytest.mark.parametrize("zipped", [False, True])
def test_posts_get_the_boxes_and_images_beside_their_folder(tmp_path, zipped):
    files = {"txt/posts.txt": POSTS, "xml/42.xml": BOXES, "images/42.jpg": "image"}
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, content in files.items():
            archive.write(save(tmp_path / "data", name, content), name)
    corpus = nerdiag.load(tmp_path / ("all.zip" if zipped else "data"))
    boxes = [[region.box for region in span.regions] for span in corpus.annotation(0, 0).spans]
    assert boxes == [[(0, 0, 10, 10), (20, 0, 30, 10)], [], [(0, 0, 10, 10), (20, 0, 30, 10)]]
    first, second = corpus.documents
    assert first.meta["image"].replace("\\", "/").endswith("images/42.jpg")
    assert (first.id, first.meta["image_size"], second.meta["image"]) == ("42", [200, 100], "43.jpg")
    assert [notice.code for notice in corpus.notices] == ["boxes-found"]


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (("Ada Byron", "Ines"), "box-without-entity"),
        ((">10<", ">ten<"), "bad-box"),
        (("</size>", ""), "bad-xml"),
    ],
)
def test_a_bad_box_is_reported_with_its_own_file(tmp_path, change, code):
    save(tmp_path, "42.xml", BOXES.replace(*change))
    result = read("gmner", save(tmp_path, "posts.txt", POSTS))
    assert result.notice(code).file.endswith("42.xml")
    assert not any(span.regions for entry in result.entries for span in entry.annotation.spans)


def test_the_last_column_labels_and_the_one_before_may_be_coarse(tmp_path):
    fine = read("gmner", save(tmp_path, "fine.txt", "IMGID:1\nOslo→B-location→B-city\n"))
    both = read("gmner", save(tmp_path, "both.txt", "IMGID:1\nOslo→B-LOC→B-ORG\nUlm→B-ORG→B-LOC\n"))
    assert (fine.spans(), fine.entries[0].annotation.spans[0].attributes) == (
        [("Oslo", "city")],
        {"coarse": "location"},
    )
    assert [(span.label, span.attributes) for span in both.entries[0].annotation.spans] == [
        ("ORG", None),
        ("LOC", None),
    ]
    assert read("gmner", tmp_path / "fine.txt", tag_columns=(2,)).spans() == [("Oslo", "location")]


def test_sake_records_of_one_entity_become_one_span(tmp_path):
    (span,) = read("sake", sample(tmp_path, "sake")).entries[0].annotation.spans
    assert (span.fragments, len(span.regions), span.attributes) == (((0, 9),), 2, {"repeats": 2})


@pytest.mark.parametrize("item", [{"entity": {"offset": []}}, {"img_id": "1.jpg", "prediction": []}])
def test_predictions_without_text_say_how_to_score_them(tmp_path, item):
    with pytest.raises(InputError, match="nerdiag evaluate GOLD"):
        nerdiag.load(save(tmp_path, "out.json", json.dumps(item)))


@pytest.mark.parametrize("name", JSON_SAMPLES)
def test_no_damaged_value_gives_a_traceback(tmp_path, name):
    for value in damaged_values(JSON_SAMPLES[name]):
        opens_or_explains(tmp_path, "a.json", json.dumps(value).encode(), name.replace("gts", "aste"))


def test_no_damaged_byte_gives_a_traceback(tmp_path):
    for content in damaged_bytes(TRIPLETS.encode(), 150):
        opens_or_explains(tmp_path, "a.txt", content, "aste")
    posts = POSTS.replace("→", "\t").encode()
    for boxes, text in zip(damaged_bytes(BOXES.encode(), 150), damaged_bytes(posts, 150), strict=True):
        save(tmp_path, "42.xml", boxes)
        opens_or_explains(tmp_path, "posts.txt", text, "gmner")


@pytest.mark.parametrize(
    ("path", "split", "counts"),
    [
        ("conll04/conll04.json", "train", (922, 922, 3377, 1283)),
        ("conll04/conll04.json", "dev", (231, 231, 893, 343)),
        ("conll04/conll04.json", "test", (288, 288, 1079, 422)),
        ("scierc/train.json", "train", (10, 52, 173, 86)),
        ("scierc/dev.json", "dev", (10, 52, 154, 65)),
        ("scierc/test.json", "test", (10, 51, 185, 122)),
    ],
)
def test_published_counts_of_relations(shared_data, path, split, counts):
    corpus = nerdiag.load(shared_data / "ie" / path)
    part = corpus.select(
        documents=[n for n, one in enumerate(corpus.documents) if one.meta["split"] == split]
    )
    assert (len(part.documents), len(part.sentences), len(part.spans), len(links_of(part))) == counts


def test_published_counts_of_triplets_and_events(shared_data):
    expected = {"v2_train.txt": (1266, 2338), "v2_dev.txt": (310, 577), "gts_test.json": (493, 1008)}
    for name, counts in {**expected, "v2_test.txt": (492, 994)}.items():
        result = read("aste", shared_data / f"ie/aste/rest14_{name}")
        assert (len(result.records), len(result.links())) == counts
    polarities = [label for label, _ in result.links()]
    assert [polarities.count(label) for label in ("POS", "NEG", "NEU")] == [773, 155, 66]
    casie = nerdiag.load(shared_data / "ie/casie")
    sizes = [len(link.arguments) - 1 for link in links_of(casie)]
    assert (len(casie.documents), len(sizes), sum(sizes), sizes.count(0)) == (30, 181, 503, 23)
    assert [notice.code for notice in casie.notices] == ["triggers"]


def test_published_counts_of_posts(shared_data):
    for split, counts in {"train": (7000, 11779), "dev": (1500, 2450), "test": (1500, 2543)}.items():
        result = read("gmner", shared_data / f"gmner/txt/{split}.txt")
        assert (len(result.records), len(result.spans())) == counts
    labels = [label for _, label in result.spans()]
    assert [labels.count(label) for label in ("PER", "ORG", "LOC", "OTHER")] == [1104, 638, 404, 397]
    boxed = [
        (one.document, span)
        for one in result.records
        for span in one.entries[0].annotation.spans
        if span.regions
    ]
    named = {(document.id, span.text_in(document.text)): len(span.regions) for document, span in boxed}
    assert (len(boxed), sum(len(span.regions) > 1 for _, span in boxed), sum(named.values())) == (
        1046,
        103,
        1242,
    )
    assert (len(result.reading.source.companions), result.codes) == (855, ["boxes-found"])
    fine = [
        span
        for one in read("gmner", shared_data / "gmner/txt_fine/test.txt").entries
        for span in one.annotation.spans
    ]
    assert (len({span.label for span in fine}), len({span.attributes["coarse"] for span in fine})) == (51, 8)
