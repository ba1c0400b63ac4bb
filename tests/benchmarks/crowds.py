"""Public corpora with several annotators and a reference, read without nerdiag's own readers.

Each function takes the data folder and returns a corpus whose layer `truth` has the role gold.
"""

import json
from collections import defaultdict
from functools import partial
from itertools import accumulate

import numpy as np

from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document, Layer
from nerdiag.corpus.span import Annotation, Span

TRUTH = "truth"


def sentences(path, separator=None):
    """Each sentence as a list of rows, each a list of fields."""
    blocks = [[]]
    for line in path.read_text(encoding="utf-8").split("\n"):
        if not line.strip():
            blocks.append([])
        elif not (line.startswith("# ") and "\t" not in line and separator):
            blocks[-1].append(line.split(separator))
    return [block for block in blocks if block]


def column(sentence, index):
    return tuple(row[index] for row in sentence)


def tagged_spans(edges, tags):
    spans, label = [], None
    for (start, end), tag in zip(edges, tags, strict=True):
        if tag[:2] == "I-" and tag[2:] == label:
            start = spans.pop().start
        label = tag[2:] if tag[:2] in ("B-", "I-") else None
        if label:
            spans.append(Span.at(start, end, label))
    return spans


def build(texts):
    """From documents, each a list of (words, {layer: tags}). A layer covers the sentences that it tags."""
    documents, works = [], []
    for number, parts in enumerate(texts):
        tokens, bounds, spans, covered, offset = [], [], defaultdict(list), defaultdict(list), 0
        for words, layers in parts:
            starts = list(accumulate((len(word) + 1 for word in words), initial=offset))
            edges = [(start, start + len(word)) for start, word in zip(starts, words, strict=False)]
            tokens += edges
            bounds.append((offset, starts[-1] - 1))
            offset = starts[-1]
            for name, tags in layers.items():
                spans[name] += tagged_spans(edges, tags)
                covered[name].append(bounds[-1])
        text = "\n".join(" ".join(words) for words, _ in parts)
        documents.append(Document(f"d{number}", text, np.array(tokens), np.array(bounds)))
        works += [(number, name, Annotation(spans[name], covered=covered[name])) for name in covered]
    return assemble(documents, works)


def assemble(documents, works):
    names = sorted({name for _, name, _ in works})
    layers = [Layer(name, "gold" if name == TRUTH else "annotator") for name in names]
    return Corpus.build(documents, layers, [(doc, names.index(name), work) for doc, name, work in works])


def _worker_columns(answers, truths):
    texts = []
    for sentence, truth in zip(answers, truths, strict=True):
        layers = {f"w{k}": column(sentence, k) for k, tag in enumerate(sentence[0]) if k and tag != "?"}
        texts.append([(column(sentence, 0), {**layers, TRUTH: column(truth, 1)})])
    return build(texts)


def mturk_small(data):
    folder = data / "conll-mturk/data/small"
    return _worker_columns(sentences(folder / "answers.txt"), sentences(folder / "ground_truth.txt"))


def mturk_15(data):
    folder = data / "conll-mturk/data"
    truth = {column(sentence, 0): sentence for sentence in sentences(folder / "ground_truth.txt")}
    answers = sentences(folder / "answers-15.txt")
    return _worker_columns(answers, [truth[column(sentence, 0)] for sentence in answers])


def mturk_task1(data):
    """A worker's sentence counts only if its tokens are the reference's."""
    texts = []
    for path in sorted(data.glob("conll-mturk/task1/*/ground_truth/*.txt")):
        parts = [(column(sentence, 0), {TRUTH: column(sentence, -1)}) for sentence in sentences(path)]
        for work in sorted(path.parents[1].glob(f"mturk_train_data/*/{path.name}")):
            for (words, layers), sentence in zip(parts, sentences(work), strict=False):
                if column(sentence, 0) == words:
                    layers[work.parent.name] = column(sentence, -1)
        texts.append(parts)
    return build(texts)


def json_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def crowd_oei(data, part="dev"):
    """Opinions in Chinese posts, from `data/` of github.com/izhx/crowd-OEI."""
    documents, works = [], []
    crowd, experts = (json_lines(data / f"crowd-oei/data/{part}{end}.json") for end in ("-crowd", ""))
    truth = {item["id"]: item["annotations"] for item in experts}
    for number, item in enumerate(crowd):
        documents.append(Document(str(item["id"]), item["text"]))
        spans = {TRUTH: []}
        for entry in item["annotations"] + truth[item["id"]]:
            own = spans.setdefault(str(entry.get("user", TRUTH)), [])
            if 0 <= entry["start_offset"] < entry["end_offset"]:
                own.append(Span.at(entry["start_offset"], entry["end_offset"], entry["label"]))
        works += [(number, name, Annotation(own)) for name, own in spans.items()]
    return assemble(documents, works)


def pico(data):
    """Trial participants in abstracts, from github.com/yinfeiy/PICO-data. Spans are trimmed of spaces."""
    folder, documents, works = data / "PICO-data/annotations/acl17-test", [], []
    crowd, expert = (
        json_lines(folder / f"PICO-annos-{end}.json") for end in ("crowdsourcing", "professional")
    )
    truth = {item["docid"]: item["Participants"].get("MedicalStudent") for item in expert}
    for item in (item for item in crowd if truth.get(item["docid"])):
        text = (data / f"PICO-data/docs/{item['docid']}.txt").read_text("utf-8")
        for name, ranges in {**item["Participants"], TRUTH: truth[item["docid"]]}.items():
            spans = [Span.at(a, min(b, len(text)), "P").trimmed(text) for a, b in ranges if text[a:b].strip()]
            works.append((len(documents), name, Annotation(spans)))
        documents.append(Document(item["docid"], text))
    return assemble(documents, works)


def barner_wiki(data):
    final = [s for path in data.glob("barner/data/BarNER-final/bar-wiki-*") for s in sentences(path, "\t")]
    truth = {column(sentence, 0): column(sentence, 1) for sentence in sorted(final)}
    return build(
        [
            (column(s, 0), {"1": column(s, 1), "2": column(s, 2), TRUTH: truth[column(s, 0)]})
            for s in sentences(path, "\t")
        ]
        for path in sorted(data.glob("barner/data/BarNER-double/bar_wiki_*"))
    )


def novels(data):
    """Each book is one sequence of tokens, which is cut into sentences at full stops."""
    texts = []
    for final in sorted(data.glob("novels-doccano/annotation/gs/*_final.tsv")):
        paths = {"1": "_1", "2": "_2", TRUTH: "_final"}
        rows = {
            name: [
                row for s in sentences(final.with_name(final.name.replace("_final", end)), "\t") for row in s
            ][1:]
            for name, end in paths.items()
        }
        words = column(rows[TRUTH], 0)
        ends = [
            index
            for index in range(1, len(words))
            if words[index - 1] in ".!?" and not any(own[index][1][:2] == "I-" for own in rows.values())
        ]
        cuts = zip([0, *ends], [*ends, len(words)], strict=True)
        texts.append(
            [(words[a:b], {name: column(own[a:b], 1) for name, own in rows.items()}) for a, b in cuts]
        )
    return build(texts)


def careful_trio(data):
    """Simulated: three careful annotators on CoNLL-03 news, each with one habit and 2% of slips."""
    chance, texts = np.random.default_rng(0), []
    for sentence in sentences(data / "conllpp/data/conllpp_dev.txt")[:700]:
        words, truth = column(sentence, 0), column(sentence, -1)
        if words[0] == "-DOCSTART-":
            texts.append([])
            continue
        layers = {name: list(truth) for name in "ABC"}
        for span in tagged_spans([(k, k + 1) for k in range(len(words))], truth):
            for name, tags in layers.items():
                start, label = span.start, span.label
                if name == "A" and start and words[start - 1].lower() == "the" and chance.random() < 0.9:
                    start -= 1
                if name == "B" and label == "MISC" and span.length == 1 and chance.random() < 0.6:
                    label = "LOC"
                if chance.random() < 0.02:
                    label = chance.choice(["PER", "ORG", "LOC", ""])
                inside = [f"I-{label}"] * (span.end - start - 1)
                tags[start : span.end] = [f"B-{label}", *inside] if label else ["O"] * (span.end - start)
        for place, word in enumerate(words):
            if word.endswith("day") and word.istitle() and truth[place] == "O" and chance.random() < 0.8:
                layers["C"][place] = "B-MISC"
        texts[-1].append((words, {**layers, TRUTH: truth}))
    return build(texts)


def ragged_crowd(data):
    """Simulated: five of twenty workers mark a long stretch of each sentence, and often miss each edge."""
    chance, texts = np.random.default_rng(0), []
    slips = chance.uniform(0.2, 0.7, 20)

    def tags(size, first, stop):
        return ["O" if not first <= k < stop else "B-X" if k == first else "I-X" for k in range(size)]

    for sentence in [s for s in sentences(data / "conllpp/data/conllpp_dev.txt") if len(s) >= 20][:400]:
        first = int(chance.integers(3, len(sentence) - 14))
        edges = np.array([first, first + chance.integers(7, 12)])
        layers = {TRUTH: tags(len(sentence), *edges)}
        for worker in chance.choice(20, 5, replace=False):
            moved = chance.choice([-3, -2, -1, 1, 2, 3], 2) * (chance.random(2) < slips[worker])
            layers[f"w{worker}"] = tags(len(sentence), *(edges + moved) * (chance.random() > 0.1))
        texts.append([(column(sentence, 0), layers)])
    return build(texts)


def tweets(data, job):
    """One label's job in section E of github.com/GateNLP/broad_twitter_corpus.

    Workers clicked on pieces of words. A word of the reference counts as marked if any piece of it is.
    """
    folder, label, texts = data / "broad_twitter_corpus", job.upper(), []
    truth = {"".join(column(s, 0)): s for s in sentences(folder / "e.conll")}
    for unit in json_lines(next(folder.glob(f"e.crowd-raw/*.{job}.json"))):
        pieces = unit["data"]["tokens"]
        if reference := truth.get("".join(pieces)):
            words, ends = column(reference, 0), np.cumsum(list(map(len, pieces)))
            word = np.cumsum(list(map(len, words))).searchsorted(ends)
            layers = {TRUTH: [tag if tag[2:] == label else "O" for tag in column(reference, -1)]}
            for work in unit["results"]["judgments"]:
                clicked = {word[int(piece)] for piece in work["data"].get("answer", ())}
                layers[str(work["worker_id"])] = [f"I-{label}" * (k in clicked) for k in range(len(words))]
            texts.append([(words, layers)])
    return build(texts)


CROWDS = {
    "mturk-small": mturk_small,
    "mturk-15": mturk_15,
    "crowd-oei": crowd_oei,
    "mturk-task1": mturk_task1,
    "barner-wiki": barner_wiki,
    "novels": novels,
    "careful-trio": careful_trio,
    "ragged-crowd": ragged_crowd,
}
MORE_CROWDS = {
    "pico": pico,
    "crowd-oei-test": partial(crowd_oei, part="test"),
    **{f"tweets-{job}": partial(tweets, job=job) for job in ("loc", "org", "per")},
}
"""Read only when they are named, from copies of their repositories in the data folder."""


def span_set(corpus):
    return set(zip(corpus.spans.doc.tolist(), corpus.spans.spans(slice(None)), strict=True))


def f1(found, truth):
    return 2 * len(found & truth) / (len(found) + len(truth))


def right_answers(sites, truth):
    """The reference's spans at each site: those that touch it and that are not agreed on already."""
    undisputed = sites.site_of_row < 0
    spans = sites.corpus.spans
    agreed = set(zip(spans.doc[undisputed].tolist(), spans.spans(undisputed), strict=True))
    by_document = defaultdict(list)
    for doc, span in sorted(truth - agreed):
        by_document[doc].append(span)
    places = zip(sites.doc.tolist(), sites.start.tolist(), sites.end.tolist(), strict=True)
    return [
        tuple(s for s in by_document[doc] if s.start < end and start < s.end) for doc, start, end in places
    ]
