"""Whatever is changed in a corpus reads back from the copy, in every format that can be written back."""

import json
import random
import zipfile

import pytest

import nerdiag
from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.formats.registry import all_formats, get_format
from tests.integration import write_back as steps
from tests.support import LABELS, WORDS, corpus_of
from tests.writing_back import edited, said

WRITTEN = [one.name for one in all_formats() if one.patch and one.write]
CORPORA = [
    "bratiaa-example/example-files/example-project",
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


def as_shape(name, document, work):
    """A record of a format that nerdiag has no writer for."""
    text, tokens = document.text, document.text.split()
    spans = [(text[: span.start].count(" "), span.label) for span in work.spans]
    ids = {"doc_id": document.id, "tokens": tokens}
    return {
        "token-spans": ids
        | {"entity_mentions": [{"start": n, "end": n + 1, "entity_type": t} for n, t in spans]},
        "spert": {
            "tokens": tokens,
            "entities": [{"type": t, "start": n, "end": n + 1} for n, t in spans],
            "relations": [{"type": "near", "head": 0, "tail": 1}],
        },
        "dygie": {
            "doc_key": document.id,
            "sentences": [tokens],
            "ner": [[[n, n, t] for n, t in spans]],
            "relations": [[[*[spans[0][0]] * 2, *[spans[1][0]] * 2, "near"]]],
        },
        "mapped": {
            "body": {"prose": text},
            "marks": [
                {"from": s.start, "to": s.end, "kind": s.label, "words": s.text_in(text)} for s in work.spans
            ],
        },
    }[name]


def write(corpus, folder, name):
    folder.mkdir()
    if name in WRITTEN:
        nerdiag.save(corpus, folder / f"all{get_format(name).suffixes[0]}", name)
    elif name == "inception":
        nerdiag.save(corpus, loose := folder.with_name("loose"), "webanno")
        with zipfile.ZipFile(folder / "project.zip", "w") as project:
            project.writestr("exportedproject.json", "{}")
            for path in sorted(loose.glob("*/*.tsv")):
                project.write(path, f"annotation/{path.stem}.txt/{path.parent.name}.tsv")
    else:
        for layer in corpus.names():
            works = corpus.select(layers=[layer]).annotations()
            lines = [json.dumps(as_shape(name, corpus.documents[doc], work)) for doc, _, work in works]
            (folder / f"{layer}.jsonl").write_text("\n".join(lines))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", [*WRITTEN, "inception", "token-spans", "spert", "dygie", "mapped"])
def test_random_edits_read_back(tmp_path, name, seed):
    rng = random.Random(seed)
    source = tmp_path / "in"
    write(made_up(rng), source, name)
    wanted = edited(nerdiag.load(source), rng, 12)
    assert {origin.format for origin in wanted.origins} == {name}
    assert nerdiag.save(wanted, tmp_path / "out", "source", source=source) == []
    before, after = (said(nerdiag.load(path), wanted.attributes) for path in (source, tmp_path / "out"))
    assert after == said(wanted, wanted.attributes) != before


@pytest.mark.parametrize("step", steps.STEPS)
@pytest.mark.parametrize("name", CORPORA)
def test_real_files(shared_data, tmp_path, name, step):
    path = shared_data / name
    outcome = steps.STEPS[step](path, steps.opened_as_likeliest(path), tmp_path / "out", random.Random(0))
    assert outcome in (None, "nothing to do")
