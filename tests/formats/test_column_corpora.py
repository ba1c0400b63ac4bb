"""The counts that the publishers of these corpora, or independent scripts, give."""

from collections import Counter

import pytest

from tests.formats.readback import read


def read_all(name, paths):
    paths, shared = sorted(paths), {}
    assert paths
    return [read(name, path, peers=paths, shared=shared) for path in paths]


def span_set(results, annotator=None):
    return {
        (file, doc, span)
        for file, result in enumerate(results)
        for doc, record in enumerate(result.records)
        for entry in record.entries
        if entry.annotator == annotator
        for span in entry.annotation.spans
    }


@pytest.mark.parametrize(
    ("name", "pattern", "sentences", "tokens", "spans"),
    [
        ("conll", "conllpp/data/*test*", 3453, 46_435, 5702),
        ("conll", "wikigold/**/*.conll*", 1696, 39_007, 3558),
        ("conll", "wnut17/**/*.annotated", 1287, 23_394, 1079),
        ("conll", "uner/*.iob2", 1000, 21_415, 1139),
        ("conll", "danplus/data/da_news_test.tsv", 565, 10_023, 526 + 41),
        ("conll", "litbank/entities/tsv/*", None, 210_532, 13_912),
        ("conll", "conll-mturk/data/ground_truth.txt", 5985, 79_901, 9907),
        ("brat", "litbank/entities/brat/*.ann", None, None, 13_912),
        ("brat", "nerel/NEREL-v1.1/test/*.ann", None, None, 5827),
        ("webanno", "curiam/data/main/agreement_study/nathan/*", None, 9139, 783),
        ("xmi", "voc-missives/data/manual/IAA/annotator2/*", None, 21_828, 1361),
    ],
)
def test_sizes(shared_data, name, pattern, sentences, tokens, spans):
    records = [record for result in read_all(name, shared_data.glob(pattern)) for record in result.records]
    assert sum(len(entry.annotation.spans) for record in records for entry in record.entries) == spans
    assert tokens is None or tokens == sum(len(record.document.tokens) for record in records)
    assert sentences is None or sentences == sum(len(record.document.sentences) for record in records)


@pytest.mark.parametrize(
    ("name", "first", "second", "matches"),
    [
        (
            "webanno",
            "curiam/data/main/agreement_study/michael/*",
            "curiam/data/main/agreement_study/nathan/*",
            631,
        ),
        (
            "xmi",
            "voc-missives/data/manual/IAA/annotator1/*",
            "voc-missives/data/manual/IAA/annotator2/*",
            1255,
        ),
    ],
)
def test_matches_between_folders(shared_data, name, first, second, matches):
    a, b = (span_set(read_all(name, shared_data.glob(pattern))) for pattern in (first, second))
    assert len(a & b) == matches


def test_annotators_as_columns(shared_data):
    results = read_all("conll", shared_data.glob("barner/data/BarNER-double/*wiki*"))
    a, b = span_set(results, "annotator1"), span_set(results, "annotator2")
    assert (len(a), len(b), len(a & b)) == (2557, 2547, 2047)
    assert Counter(code for result in results for code in result.codes)["copied-column"] == 11
    assert not span_set(results, "annotator3")


def test_slips_in_real_tags(shared_data):
    """The reference count, 2,607, reads each mistyped tag as O; mending `OB-PERX` adds a span."""
    paths = shared_data.glob("novels-doccano/annotation/gs/*_1.tsv")
    results = [read("conll", path, tag_columns=(2,)) for path in paths]
    assert len(span_set(results)) == 2607 + 1
    assert "unknown-tag" not in {code for result in results for code in result.codes}


def test_crowd_workers_as_columns(shared_data):
    result = read("conll", shared_data / "conll-mturk/data/answers-15.txt")
    assert len(result.records) == 898
    assert all(entry.annotator for entry in result.entries)
    assert "?" not in {tag for entry in result.entries for tag in entry.annotation.meta["tags"][0].split()}
