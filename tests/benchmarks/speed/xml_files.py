"""Files in the XML and UIMA formats that nerdiag reads and does not write.

A writer takes a folder and each annotator's name and (number, text, spans) documents. Nothing in the
made-up words needs escaping.
"""

import json
import re
import zipfile
from collections import defaultdict
from functools import partial
from itertools import pairwise

DKPRO = "de.tudarmstadt.ukp.dkpro.core.api"
NAMED_ENTITY = f"{DKPRO}.ner.type.NamedEntity"
TOKEN, SENTENCE = f"{DKPRO}.segmentation.type.Token", f"{DKPRO}.segmentation.type.Sentence"
SOFA = {"sofaNum": 1, "sofaID": "_InitialView", "mimeType": "text"}


def element(tag, content="", /, **attributes):
    head = tag + "".join(f' {name.replace("__", ":")}="{value}"' for name, value in attributes.items())
    content = content if isinstance(content, str) else "\n".join(["", *content, ""])
    return f"<{head}>{content}</{tag}>" if content else f"<{head}/>"


def words_of(text):
    return [found.span() for found in re.finditer(r"\S+", text)]


def sentences_of(text):
    return [found.span() for found in re.finditer(".+", text)]


def on_words(text, ranges):
    """For each range, the numbers of its words."""
    starts, ends = ({edge: at for at, edge in enumerate(own)} for own in zip(*words_of(text), strict=True))
    return [range(starts[start], ends[end] + 1) for start, end, *_ in ranges]


def marked_up(text, spans, mark):
    pieces, reached = [], 0
    for start, end, label in sorted(spans):
        pieces += [text[reached:start], mark(label, text[start:end])]
        reached = end
    return "".join([*pieces, text[reached:]])


def cas_json(name, doc, text, spans):
    found = [{"%TYPE": SENTENCE, "begin": a, "end": b} for a, b in sentences_of(text)]
    found += [{"%TYPE": TOKEN, "begin": a, "end": b} for a, b in words_of(text)]
    found += [{"%TYPE": NAMED_ENTITY, "begin": a, "end": b, "value": label} for a, b, label in spans]
    structures = [{"%ID": key, **one, "@sofa": 1} for key, one in enumerate(found, 2)]
    sofa = {"%ID": 1, "%TYPE": "uima.cas.Sofa", **SOFA, "sofaString": text}
    views = {"_InitialView": {"%SOFA": 1, "%MEMBERS": [one["%ID"] for one in structures]}}
    return {f"{doc}.json": json.dumps({"%FEATURE_STRUCTURES": [sofa, *structures], "%VIEWS": views})}


def tcf(name, doc, text, spans):
    def ids(words):
        return " ".join(f"t{at}" for at in words)

    tokens = [element("token", text[a:b], ID=f"t{at}") for at, (a, b) in enumerate(words_of(text))]
    sentences = [element("sentence", tokenIDs=ids(own)) for own in on_words(text, sentences_of(text))]
    entities = [
        element("entity", tokenIDs=ids(own), **{"class": label})
        for own, (_, _, label) in zip(on_words(text, spans), spans, strict=True)
    ]
    layers = {"text": text, "tokens": tokens, "sentences": sentences, "namedEntities": entities}
    corpus = element("TextCorpus", [element(*layer) for layer in layers.items()])
    return {f"{doc}.tcf": element("D-Spin", [corpus], xmlns="http://www.dspin.de/data")}


def gate(name, doc, text, spans):
    edges = sorted({0, len(text), *(edge for span in spans for edge in span[:2])})
    nodes = "".join(element("Node", id=a) + text[a:b] for a, b in pairwise([*edges, len(text)]))
    marks = [
        element("Annotation", Id=key, Type=label, StartNode=a, EndNode=b)
        for key, (a, b, label) in enumerate(spans)
    ]
    parts = [element("TextWithNodes", nodes), element("AnnotationSet", marks)]
    return {f"{doc}.xml": element("GateDocument", parts, version=3)}


def tei(name, doc, text, spans):
    body = element("body", element("p", marked_up(text, spans, lambda a, b: element("rs", b, type=a))))
    parts = [element("teiHeader"), element("text", body)]
    return {f"{doc}.xml": element("TEI", parts, xmlns="http://www.tei-c.org/ns/1.0")}


def inline(name, doc, text, spans):
    return {f"{doc}.xml": element("doc", marked_up(text, spans, element))}


def knowtator(name, doc, text, spans):
    marks = []
    for key, (a, b, label) in enumerate(spans):
        own = [element("mention", id=key), element("annotator", name), element("span", start=a, end=b)]
        marks.append(element("annotation", [*own, element("spannedText", text[a:b])]))
        marks.append(element("classMention", [element("mentionClass", text[a:b], id=label)], id=key))
    saved = element("annotations", marks, textSource=f"{doc}.txt")
    return {f"corpus/{doc}.txt": text, f"saved/{doc}.txt.knowtator.xml": saved}


def mmax2(name, doc, text, spans):
    words = [element("word", text[a:b], id=f"word_{at}") for at, (a, b) in enumerate(words_of(text))]
    levels = defaultdict(list)
    for key, (own, (_, _, label)) in enumerate(zip(on_words(text, spans), spans, strict=True)):
        span = f"word_{own[0]}..word_{own[-1]}"
        levels[label].append(element("markable", id=f"markable_{key}", span=span, mmax_level=label))
    listed = [element("level", f"$_{label}_level.xml", name=label) for label in levels]
    project = [element("words", f"{doc}_words.xml"), element("annotations", listed)]
    paths = [element("basedata_path", "Basedata/"), element("markable_path", "Markables/")]
    return {
        "common_paths.xml": element("common_paths", paths),
        f"{doc}.mmax": element("mmax_project", project),
        f"Basedata/{doc}_words.xml": '<!DOCTYPE words SYSTEM "words.dtd">\n' + element("words", words),
        **{f"Markables/{doc}_{label}_level.xml": element("markables", own) for label, own in levels.items()},
    }


def catma(name, doc, text, spans):
    keys = iter(range(len(spans)))
    body = marked_up(text, spans, lambda _, words: element("seg", words, ana=f"#CATMA_{next(keys)}"))
    labels = sorted({label for *_, label in spans})
    tags = [element("fsDecl", element("fsDescr", one), xml__id=f"CATMA_{one}") for one in labels]
    header = element("teiHeader", element("encodingDesc", element("fsdDecl", tags, xml__id="CATMA_T")))
    author = element("f", element("string", name), name="catma_markupauthor")
    marks = [
        element("fs", author, xml__id=f"CATMA_{key}", type=f"CATMA_{label}")
        for key, (_, _, label) in enumerate(sorted(spans))
    ]
    parts = [header, element("text", [element("body", element("ab", body, type="catma")), *marks])]
    return {f"{doc}.xml": element("TEI", parts, xmlns="http://www.tei-c.org/ns/1.0")}


def corefannotator(name, doc, text, spans):
    """Each mention has an entity of its own, named after its label. Every span is read as MENTION."""
    found = [element("cas:Sofa", xmi__id=1, **SOFA, sofaString=text.replace("\n", "&#10;"))]
    for key, (a, b, label) in enumerate(spans):
        found.append(element("v1:Entity", xmi__id=2 * key + 2, Label=label))
        found.append(element("v1:Mention", xmi__id=2 * key + 3, sofa=1, begin=a, end=b, Entity=2 * key + 2))
    namespaces = {
        "xmlns:xmi": "http://www.omg.org/XMI",
        "xmlns:cas": "http:///uima/cas.ecore",
        "xmlns:v1": "http:///de/unistuttgart/ims/coref/annotator/api/v1.ecore",
    }
    return {f"{doc}.xmi": element("xmi:XMI", found, **namespaces)}


def anafora(name, doc, text, spans):
    fields = (
        {"id": f"{key}@e@{doc}@{name}", "span": f"{a},{b}", "type": label, "parentsType": "Names"}
        for key, (a, b, label) in enumerate(spans)
    )
    marks = [element("entity", [element(*field) for field in own.items()]) for own in fields]
    saved = element("data", [element("annotations", marks)])
    return {f"d{doc}/d{doc}": text, f"d{doc}/d{doc}.Names.{name}.completed.xml": saved}


def mapped_xml(name, doc, text, spans):
    marks = [element("entity", start=a, end=b, label=label) for a, b, label in spans]
    return {f"{doc}.xml": element("record", [element("text", text), element("entities", marks)])}


def write_folders(files_of, folder, annotators):
    for name, documents in annotators:
        files = {path: text for document in documents for path, text in files_of(name, *document).items()}
        for path, text in files.items():
            (folder / name / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / name / path).write_text(text)


def write_inception(folder, annotators):
    """A project export with CAS JSON, which is INCEpTION's usual secondary format."""
    works = []
    with zipfile.ZipFile(folder / "project.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, documents in annotators:
            for doc, text, spans in documents:
                (content,) = cas_json(name, doc, text, spans).values()
                archive.writestr(f"annotation/{doc}.txt/{name}.json", content)
                works.append({"name": f"{doc}.txt", "user": name, "state": "FINISHED"})
        archive.writestr("exportedproject.json", json.dumps({"annotation_documents": works}))


XML_WRITERS = {
    files_of.__name__.replace("_", "-"): partial(write_folders, files_of)
    for files_of in (
        cas_json,
        tcf,
        gate,
        tei,
        inline,
        knowtator,
        mmax2,
        catma,
        corefannotator,
        anafora,
        mapped_xml,
    )
} | {"inception": write_inception}
