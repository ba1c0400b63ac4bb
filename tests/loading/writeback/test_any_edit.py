"""Whatever is changed in a corpus reads back from the copy, in every format that can be written back."""

import random

import pytest

import nerdiag
from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.formats.registry import all_formats, get_format
from tests.integration import write_back as steps
from tests.support import LABELS, WORDS, corpus_of
from tests.writing_back import edited, said

WRITTEN = [one.name for one in all_formats() if one.patch and one.write]
CORPORA = [
    "labelstudio-hindi-a",
    "tool-exports/labelstudio/gold-into-study-json.json",
    "tool-exports/doccano/relations.zip",
    "barner/data/BarNER-double/bar_wiki_Afrikaans.tsv",
]


def made_up(rng):
    texts, layers = [], {"kim": [], "lee": []}
    for number in range(4):
        words = [*rng.choices([*WORDS, "𝒜da"], k=9), f"no{number}"]
        starts = [len(" ".join([*words[:n], ""])) for n in range(len(words))]
        texts.append(" ".join(words))
        for own in layers.values():
            spans = [
                Span.at(starts[n], starts[n] + len(words[n]), rng.choice(LABELS), attributes={"sure": value})
                for n, value in zip(sorted(rng.sample(range(9), 3)), ("yes", "no", "yes"), strict=True)
            ]
            own.append(Annotation(spans, [Link.relation("near", *spans[:2])]))
    return corpus_of(texts, **layers)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", WRITTEN)
def test_random_edits_read_back(tmp_path, name, seed):
    rng = random.Random(seed)
    source = tmp_path / "in"
    nerdiag.save(made_up(rng), source / f"all{get_format(name).suffixes[0]}", name)
    wanted = edited(nerdiag.load(source), rng, 12)
    assert nerdiag.save(wanted, tmp_path / "out", "source", source=source) == []
    before, after = (said(nerdiag.load(path), wanted.attributes) for path in (source, tmp_path / "out"))
    assert after == said(wanted, wanted.attributes) != before


@pytest.mark.parametrize("step", steps.STEPS)
@pytest.mark.parametrize("name", CORPORA)
def test_real_files(shared_data, tmp_path, name, step):
    path = shared_data / name
    outcome = steps.STEPS[step](path, steps.opened_as_likeliest(path), tmp_path / "out", random.Random(0))
    assert outcome in (None, "nothing to do")
