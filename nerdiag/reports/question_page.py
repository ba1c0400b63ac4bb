"""The page of questions for a second opinion: one file that needs nothing installed and makes no request."""

import base64
import hashlib
import json
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np
from markupsafe import Markup

from nerdiag.core.answers_mark import MARK
from nerdiag.core.atomic import refuse_inputs, write_bytes
from nerdiag.core.errors import InputError
from nerdiag.core.wording import count
from nerdiag.corpus.span import Fragment
from nerdiag.corpus.tokenizer import tokenize
from nerdiag.project.opinions.answers_file import VERSION, answer_json, place_json
from nerdiag.project.opinions.editions import present_edition
from nerdiag.project.opinions.questions import Question, Questionnaire, questionnaire
from nerdiag.project.project import ProjectFile
from nerdiag.project.state import AdjudicationState
from nerdiag.reports import palette


class WrittenPage(NamedTuple):
    """What a page holds and leaves out."""

    sentences: list[str]
    counts: dict[str, int]


def write_question_page(project: ProjectFile, path: Path, *, notes: bool, message: str) -> WrittenPage:
    adjudication = project.adjudication
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"The questions are a web page, so {path.name} must end in .html.", code="bad-option"
        )
    refuse_inputs(path, [project.path, *(origin.path for origin in adjudication.corpus.origins)])
    asked = questionnaire(adjudication)
    if not asked.questions:
        advice = "Flag the places to ask about first: F on the Adjudicate page, or Project.flag in Python."
        raise InputError(
            " ".join(["There is nothing to ask.", *asked.left_out, advice]), code="nothing-flagged"
        )
    schema, colors = adjudication.corpus.schema, palette.label_colors(adjudication.corpus.labels)
    labels = dict.fromkeys(label for question in asked.questions for label in _labels_in(question))
    data = {
        "format": [MARK, VERSION],
        "edition": present_edition(project),
        "name": path.stem,
        "labels": [[name, schema.labels.get(name, ""), colors.get(name, palette.NEUTRAL)] for name in labels],
        "questions": [_question(adjudication, question, notes) for question in asked.questions],
    }
    write_bytes(path, _page(data, message.strip()).encode(errors="replace"))
    unsent = 0 if notes else sum(bool(question.note) for question in asked.questions)
    sentences = [
        f"Wrote {path}.",
        *disclosure(asked),
        *[f"Left out: {count(unsent, 'note')} of yours."] * bool(unsent),
    ]
    left_out = {"places_left_out": asked.boxes + asked.without_text, "notes_left_out": unsent}
    return WrittenPage(sentences, {"places": len(asked.questions), **left_out})


def disclosure(asked: Questionnaire) -> list[str]:
    """What a sender should know before the page leaves their machine."""
    documents = count(len({question.place.document for question in asked.questions}), "document")
    return [
        f"The page asks about {asked.contents}, and holds text: the passage around each, from {documents}. "
        "It names no annotator and no document.",
        *asked.left_out,
    ]


def _labels_in(question: Question) -> list[str]:
    offered = (span for version in question.versions for span in version.opinion.spans or ())
    return [*question.labels, *(span.label for span in (*question.place.spans, *offered))]


def _question(adjudication: AdjudicationState, question: Question, notes: bool) -> dict[str, Any]:
    place, inputs = question.place, adjudication.inputs
    text, opinions = inputs.text(place.document), [version.opinion for version in question.versions]
    spans = [*place.spans, *(span for one in opinions for span in one.spans or ())]
    spans += [argument.span for one in opinions for link in one.links for argument in link.arguments]
    edges = {edge for span in spans for fragment in span.fragments for edge in fragment}
    return {
        "place": place_json(place, inputs.doc(place.document)),
        "heading": question.heading,
        "passages": [_passage(text, passage, edges) for passage in question.passages],
        "ends": question.passages[-1][1] == len(text),
        "versions": [{"answer": answer_json(one.opinion), "words": one.words} for one in question.versions],
        "labels": question.labels,
        "several": place.subject == "attribute" and inputs.values.attribute(place).kind == "multiple",
        "note": question.note if notes else "",
    }


def _passage(text: str, passage: Fragment, edges: set[int]) -> dict[str, Any]:
    """Its `words` are cut at every version's edges. All offsets are the document's, in code points."""
    start, end = passage
    cuts = np.array([edge - start for edge in edges if start <= edge <= end], dtype=np.int64)
    return {
        "start": start,
        "text": text[start:end],
        "words": (tokenize(text[start:end], cuts) + start).tolist(),
    }


def _page(data: dict[str, Any], message: str) -> str:
    templates = files("nerdiag_resources") / "templates"
    page, style, script = (
        (templates / f"questions.{suffix}").read_text(encoding="utf-8") for suffix in ("html", "css", "js")
    )
    light, dark = (
        " ".join(f"--{name}: {getattr(theme, name)};" for name in ("paper", "ink", "muted", "rule", "accent"))
        for theme in (palette.LIGHT, palette.DARK)
    )
    style = f":root {{ {light} }}\n@media (prefers-color-scheme: dark) {{ :root {{ {dark} }} }}\n{style}"
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    return environment.from_string(page).render(
        style=Markup(style),
        script=Markup(script),
        allowed=_allowed,
        data=Markup(json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")),
        message=message,
        questions=count(len(data["questions"]), "question"),
    )


def _allowed(source: str) -> Markup:
    """What lets the Content-Security-Policy run this inline source and no other."""
    return Markup(f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'")
