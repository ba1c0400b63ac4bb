"""Files in the JSON and plain-text formats that nerdiag reads and does not write.

A writer takes a folder and each annotator's name and (number, text, spans) documents. A record is a whole
document in every format, so that all have as many.
"""

import hashlib
import json
from functools import partial


def on_tokens(text, spans):
    """The words, and the spans as (first, stop, label)."""

    def token_at(offset):
        return text.count(" ", 0, offset) + text.count("\n", 0, offset)

    return text.split(), [(token_at(a), token_at(b) + 1, label) for a, b, label in spans]


def json_line(**fields):
    return json.dumps(fields) + "\n"


def token_spans(name, doc, text, spans):
    words, spans = on_tokens(text, spans)
    mentions = [
        {"start": a, "end": b, "entity_type": label, "text": " ".join(words[a:b])} for a, b, label in spans
    ]
    return json_line(id=f"d{doc}", tokens=words, entity_mentions=mentions)


def uie(name, doc, text, spans):
    words, spans = on_tokens(text, spans)
    found = [{"type": label, "offset": [*range(a, b)], "text": " ".join(words[a:b])} for a, b, label in spans]
    return json_line(text=" ".join(words), tokens=words, entity=found, relation=[], event=[])


def dygie(name, doc, text, spans):
    words, spans = on_tokens(text, spans)
    sentences = [line.split() for line in text.splitlines()]
    ner = [[] for _ in sentences]
    for a, b, label in spans:
        ner[a * len(sentences) // len(words)].append([a, b - 1, label])
    return json_line(doc_key=f"d{doc}", sentences=sentences, ner=ner)


def spert(name, doc, text, spans):
    words, spans = on_tokens(text, spans)
    entities = [{"type": label, "start": a, "end": b} for a, b, label in spans]
    return json_line(orig_id=doc, tokens=words, entities=entities, relations=[])


def sake(name, doc, text, spans):
    words, spans = on_tokens(text, spans)
    entities = [
        {"start": a, "end": b - 1, "entity_type": label, "phrase": " ".join(words[a:b]), "region_box": []}
        for a, b, label in spans
    ]
    return json_line(img_id=f"{doc}.jpg", tokens=words, gt_entities=entities)


def gmner(name, doc, text, spans):
    words, spans = on_tokens(text, spans)
    tags = ["O"] * len(words)
    for a, b, label in spans:
        tags[a:b] = [f"B-{label}", *[f"I-{label}"] * (b - a - 1)]
    return f"IMGID:{doc}\n" + "".join(f"{w}\t{tag}\n" for w, tag in zip(words, tags, strict=True)) + "\n"


def aste(name, doc, text, spans):
    words, spans = on_tokens(text, spans)
    ends = [[*range(a, b)] for a, b, _ in spans]
    return f"{' '.join(words)}####{[(*pair, 'POS') for pair in zip(ends[::2], ends[1::2], strict=False)]}\n"


def instructuie(name, doc, text, spans):
    return json_line(sentence=text, entities=[{"name": text[a:b], "type": label} for a, b, label in spans])


def pubtator(name, doc, text, spans):
    title, _, abstract = text.partition("\n")
    rows = (f"{doc}\t{a}\t{b}\t{text[a:b]}\t{label}" for a, b, label in spans)
    return "\n".join([f"{doc}|t|{title}", f"{doc}|a|{' '.join(abstract.split())}", *rows, "\n"])


def argilla(name, doc, text, spans):
    value = [{"start": a, "end": b, "label": label} for a, b, label in spans]
    responses = {"ents": [{"user_id": name, "value": value}]}
    return json_line(id=f"d{doc}", fields={"text": text}, responses=responses)


def factgenie(name, doc, text, spans):
    ids = {"dataset": "news", "split": "dev", "setup_id": "m", "example_idx": doc}
    marks = [{"type": label, "start": a, "text": text[a:b]} for a, b, label in spans]
    return json_line(**ids, annotator_id=name, output=text, annotations=marks)


def langextract(name, doc, text, spans):
    extractions = [
        {
            "extraction_class": label,
            "extraction_text": text[a:b],
            "char_interval": {"start_pos": a, "end_pos": b},
            "alignment_status": "match_exact",
        }
        for a, b, label in spans
    ]
    return json_line(extractions=extractions, text=text, document_id=f"d{doc}")


def labelbuddy(name, doc, text, spans):
    marks = [{"start_char": a, "end_char": b, "label_name": label} for a, b, label in spans]
    return json_line(
        utf8_text_md5_checksum=hashlib.md5(text.encode()).hexdigest(), text=text, annotations=marks
    )


def thresh(name, doc, text, spans):
    edits = [{"category": label, "input_idx": [[a, b]]} for a, b, label in spans]
    return json_line(id=doc, source=text, edits=edits, _thresh_id=doc)


def mapped(name, doc, text, spans):
    marks = [{"from": a, "to": b, "kind": label, "surface": text[a:b]} for a, b, label in spans]
    return json_line(key=f"d{doc}", body=text, marks=marks)


def bdoc(name, doc, text, spans):
    marks = [{"id": n, "start": a, "end": b, "type": label} for n, (a, b, label) in enumerate(spans)]
    sets = {"": {"annotations": marks}}
    return {f"{name}/{doc}.bdocjs": json_line(text=text, annotation_sets=sets, offset_type="p")}


def casie(name, doc, text, spans):
    arguments = [
        {"startOffset": a, "endOffset": b, "text": text[a:b], "type": label, "role": {"type": "Victim"}}
        for a, b, label in spans
    ]
    nugget = {"startOffset": 0, "endOffset": text.index(" ")}
    events = {"hopper": [{"events": [{"subtype": "Ransom", "nugget": nugget, "argument": arguments}]}]}
    return {f"{name}/{doc}.json": json_line(content=text, sourcefile=f"{doc}.txt", cyberevent=events)}


def yedda(name, doc, text, spans):
    for a, b, label in sorted(spans, reverse=True):
        text = f"{text[:a]}[@{text[a:b]}#{label}*]{text[b:]}"
    return {f"{name}/{doc}.txt.ann": text}


def tagtog(name, doc, text, spans):
    entities = [
        {"classId": label, "part": "s1p1", "offsets": [{"start": a, "text": text[a:b]}]}
        for a, b, label in spans
    ]
    return {
        f"ann.json/members/{name}/pool/{doc}.ann.json": json_line(anncomplete=True, entities=entities),
        f"plain.html/pool/{doc}.plain.html": f'<html><body><p id="s1p1">{text}</p></body></html>',
    }


def datasaur(name, doc, text, spans):
    rows = [[{"content": line, "tokens": line.split()}] for line in text.splitlines()]
    words, spans = on_tokens(text, spans)

    def position(token, char):
        row, index = divmod(token, len(words) // len(rows))
        return {"row": row, "column": 0, "tokenIndex": index, "charIndex": char}

    labels = [
        {
            "labelItem": {"labelName": label},
            "textPosition": {"start": position(a, 0), "end": position(b - 1, len(words[b - 1]) - 1)},
        }
        for a, b, label in spans
    ]
    data = {"document": {"name": f"{doc}.txt"}, "rows": rows, "spanLabels": labels}
    return {f"DOCUMENT-{name}/{doc}.json": json_line(data=data)}


def write_one_file_each(record_of, suffix, folder, annotators):
    for name, documents in annotators:
        (folder / f"{name}{suffix}").write_text("".join(record_of(name, *one) for one in documents))


def write_many_files(files_of, folder, annotators):
    for name, documents in annotators:
        for path, content in (file for one in documents for file in files_of(name, *one).items()):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(content)


_SUFFIXES = {
    ".jsonl": (token_spans, uie, dygie, sake, argilla, factgenie, langextract, labelbuddy, mapped),
    ".json": (spert, instructuie, thresh),
    ".txt": (gmner, aste, pubtator),
}
JSON_WRITERS = {
    record_of.__name__.replace("_", "-"): partial(write_one_file_each, record_of, suffix)
    for suffix, own in _SUFFIXES.items()
    for record_of in own
} | {one.__name__: partial(write_many_files, one) for one in (bdoc, casie, yedda, tagtog, datasaur)}
OTHER_SPANS = ("aste", "instructuie")
"""One has no labels and the other no offsets, so their F1 is not JSONL's."""
