"""Made-up input files: simulated annotators over words and names with Zipf frequencies.

python -m tests.benchmarks.speed.files KIND TOKENS ANNOTATORS FOLDER
"""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from nerdiag import load, save
from nerdiag.corpus.arrays import expand_ranges
from nerdiag.formats.registry import get_format
from nerdiag.loading.options import LoadOptions
from nerdiag.project import actions
from nerdiag.project.project import ProjectFile, create_project
from tests.analyses.agreement.simulation import LABELS, Habit, simulate
from tests.benchmarks.speed.json_files import JSON_WRITERS
from tests.benchmarks.speed.xml_files import XML_WRITERS

TOKENS_IN_DOCUMENT = 200
TOKENS_IN_SENTENCE = 20
READERS = 5
TOKENS_FOR_DECISION = 200
SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvwz" for vowel in "aeiou"]
TAGS = np.array(["O", *(f"{edge}-{label}" for label in LABELS for edge in "BI")], dtype=object)


def spelled(rank):
    rest, last = divmod(rank, len(SYLLABLES))
    return (spelled(rest) if rest else "") + SYLLABLES[last]


class Sample:
    """A document has ten sentences of 20 tokens, and about one token in nine starts an entity."""

    def __init__(self, tokens, annotators):
        habits = [Habit()] * annotators
        self.corpus = simulate(tokens // TOKENS_IN_DOCUMENT, habits, each=READERS, sentences=(10, 10))
        self.first, self.stop = self.corpus.tokens.touched(*self.corpus.span_edges)
        random, spans = np.random.default_rng(0), self.corpus.spans
        row, token = expand_ranges(self.first, self.stop)
        label = np.zeros(tokens, dtype=np.int64)
        label[token] = spans.label[row]
        named = np.bincount(token, minlength=tokens) > min(annotators, READERS) / 2
        rank = random.zipf(1.3, tokens) % 1_000_000
        codes, word = np.unique(np.where(named, -1 - (rank * len(LABELS) + label), rank), return_inverse=True)
        forms = [spelled(code + 80) if code >= 0 else spelled(80 - code).title() for code in codes.tolist()]
        self.words = np.array(forms, dtype=object)[word]
        self.words[TOKENS_IN_SENTENCE - 1 :: TOKENS_IN_SENTENCE] = "."

    def layers(self):
        """Each annotator's name, documents and rows of the span table."""
        spans, coverage = self.corpus.spans, self.corpus.coverage
        for layer, name in enumerate(self.corpus.names()):
            yield name, coverage.doc[coverage.layer == layer], np.flatnonzero(spans.layer == layer)


def write_conll(sample, folder, marker="-DOCSTART- O\n\n"):
    for name, docs, rows in sample.layers():
        tags, begin = np.zeros(len(sample.words), dtype=np.int64), 1 + 2 * sample.corpus.spans.label[rows]
        row, token = expand_ranges(sample.first[rows], sample.stop[rows])
        tags[token] = begin[row] + (token != sample.first[rows][row])
        with (folder / f"{name}.conll").open("w") as file:
            for start in (docs * TOKENS_IN_DOCUMENT).tolist():
                own = slice(start, start + TOKENS_IN_DOCUMENT)
                lines = zip(sample.words[own], TAGS[tags[own]], strict=True)
                file.write(marker + "".join(f"{w} {tag}\n" + "\n" * (w == ".") for w, tag in lines))


def write_sentences(sample, folder):
    write_conll(sample, folder, marker="")


def write_book(sample, folder):
    """All the text as one document."""
    write_sentences(sample, folder)
    for path in folder.iterdir():
        path.write_text("-DOCSTART- O\n\n" + path.read_text())


def documents_of(sample):
    """Each annotator's name, and the number, text and (start, end, label) spans of their documents."""
    words, spans = sample.words.reshape(-1, TOKENS_IN_DOCUMENT), sample.corpus.spans
    texts = [" ".join(own).replace(". ", ".\n") + "\n" for own in words]
    sizes = np.vectorize(len)(words)
    ends = np.cumsum(sizes + 1, axis=1) - 1
    start, end = (ends - sizes).ravel()[sample.first], ends.ravel()[sample.stop - 1]
    for name, docs, rows in sample.layers():
        marked = {doc: [] for doc in docs.tolist()}
        columns = (column[rows].tolist() for column in (spans.doc, spans.label, start, end))
        for doc, label, a, b in zip(*columns, strict=True):
            marked[doc].append((a, b, LABELS[label]))
        yield name, [(doc, texts[doc], own) for doc, own in marked.items()]


def write_brat(sample, folder):
    sections = "[entities]\n{}\n[relations]\n[events]\n[attributes]\n"
    (folder / "annotation.conf").write_text(sections.format("\n".join(LABELS)))
    for name, documents in documents_of(sample):
        (folder / name).mkdir()
        for doc, text, spans in documents:
            lines = (f"T{n}\t{label} {a} {b}\t{text[a:b]}\n" for n, (a, b, label) in enumerate(spans, 1))
            (folder / name / f"{doc:05}.txt").write_text(text)
            (folder / name / f"{doc:05}.ann").write_text("".join(lines))


def write_jsonl(sample, folder):
    for name, documents in documents_of(sample):
        with (folder / f"{name}.jsonl").open("w") as file:
            for doc, text, spans in documents:
                marked = [{"start": a, "end": b, "label": label} for a, b, label in spans]
                print(json.dumps({"id": f"d{doc}", "text": text, "spans": marked}), file=file)


def write_edited(sample, folder):
    """All the text as one line of JSONL, in which each annotator has changed one word in 200."""
    random, spans = np.random.default_rng(0), sample.corpus.spans
    for name, _, rows in sample.layers():
        words = np.where(random.random(len(sample.words)) < 0.005, "edited", sample.words)
        sizes = np.vectorize(len)(words)
        ends = np.cumsum(sizes + 1) - 1
        columns = (ends - sizes)[sample.first[rows]], ends[sample.stop[rows] - 1], spans.label[rows]
        own = zip(*(column.tolist() for column in columns), strict=True)
        marked = [{"start": a, "end": b, "label": LABELS[label]} for a, b, label in own]
        record = {"id": "book", "text": " ".join(words), "spans": marked}
        (folder / f"{name}.jsonl").write_text(json.dumps(record))


def write_doccano(sample, folder):
    for name, documents in documents_of(sample):
        with (folder / f"{name}.jsonl").open("w") as file:
            for doc, text, spans in documents:
                print(json.dumps({"id": doc, "text": text, "label": spans, "Comments": []}), file=file)


def write_labelstudio(sample, folder):
    tasks, control = {}, {"from_name": "label", "to_name": "text", "type": "labels"}
    for user, (_, documents) in enumerate(documents_of(sample), 1):
        for doc, text, spans in documents:
            values = ({"start": a, "end": b, "text": text[a:b], "labels": [label]} for a, b, label in spans)
            result = [{"id": f"r{n}", **control, "value": value} for n, value in enumerate(values)]
            task = tasks.setdefault(doc, {"id": doc, "data": {"text": text}, "annotations": []})
            task["annotations"].append({"completed_by": user, "result": result})
    (folder / "export.json").write_text(json.dumps(list(tasks.values())))


def write_projects(sample, folder, write=write_conll):
    """A new project, and one with many sites decided in a step each, and a tenth as many flagged."""
    write(sample, folder)
    paths = sorted(folder.iterdir())
    corpus = load(*paths)
    for name in ("new", "decided"):
        create_project(folder / f"{name}.nerdiag", corpus, paths, LoadOptions())
    with ProjectFile.open(folder / "decided.nerdiag") as project:
        for site in range(len(sample.words) // TOKENS_FOR_DECISION):
            place = project.adjudication.inputs.site_place(site)
            project.commit(actions.decide(project.adjudication, place, place.spans[:1]))
            if site % 10 == 0:
                project.commit(actions.set_remark(project.adjudication, place, flagged=True))


def write_tokenizer(sample, folder):
    from tokenizers import Tokenizer, models, pre_tokenizers, trainers

    tokenizer = Tokenizer(models.BPE(unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    trainer = trainers.BpeTrainer(vocab_size=2_000, special_tokens=["[UNK]"], show_progress=False)
    tokenizer.train_from_iterator(sample.words, trainer)
    tokenizer.save(str(folder / "tokenizer.json"))


def write_scores(rows, folder):
    """Systems' scores on 25 datasets, of which every tenth is to be predicted."""
    random = np.random.default_rng(0)
    system, dataset = np.divmod(np.arange(rows), 25)
    skill, ease, noise = random.normal(0, 0.03, (3, rows))
    f1 = 0.7 + skill[system] + ease[dataset] + noise
    cells = np.where(random.random(rows) < 0.1, "", f1.round(4).astype(str))
    lines = (f"s{a},d{b},{cell}\n" for a, b, cell in zip(system, dataset, cells, strict=True))
    (folder / "scores.csv").write_text("system,dataset,f1\n" + "".join(lines))


def write_converted(sample, folder, kind):
    with tempfile.TemporaryDirectory() as scratch:
        write_jsonl(sample, Path(scratch))
        corpus = load(scratch)
    chosen = get_format(kind)
    save(corpus, folder / f"export{chosen.suffixes[0]}" if chosen.many_layers else folder, kind)


WRITERS = {
    "conll": write_conll,
    "sentences": write_sentences,
    "brat": write_brat,
    "jsonl": write_jsonl,
    "doccano": write_doccano,
    "labelstudio": write_labelstudio,
    "book": write_book,
    "edited": write_edited,
    "projects": write_projects,
    "book-projects": partial(write_projects, write=write_book),
    "tokenizer": write_tokenizer,
}

if __name__ == "__main__":
    kind, tokens, annotators, folder = sys.argv[1:]
    if kind == "scores":
        write_scores(int(tokens), Path(folder))
    elif write := (JSON_WRITERS | XML_WRITERS).get(kind):
        write(Path(folder), documents_of(Sample(int(tokens), int(annotators))))
    else:
        write = WRITERS.get(kind, partial(write_converted, kind=kind))
        write(Sample(int(tokens), int(annotators)), Path(folder))
