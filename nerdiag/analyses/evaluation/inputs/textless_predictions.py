"""Prediction files that hold no source text, and so can be read only against the gold's documents."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from nerdiag.analyses.evaluation.grounded.predictions import from_response, names_posts, read_posts
from nerdiag.analyses.evaluation.llm.answers import read_answers
from nerdiag.analyses.evaluation.llm.joining import by_document
from nerdiag.analyses.evaluation.tuples.answers import Vocabulary, annotation_from
from nerdiag.analyses.evaluation.tuples.result import Task
from nerdiag.analyses.evaluation.tuples.uie_output import read_uie_output
from nerdiag.core.notices import Notice
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Layer, Origin
from nerdiag.corpus.span import Annotation
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.json_input import sample_items
from nerdiag.formats.common.source import Source
from nerdiag.formats.options import ReadOptions
from nerdiag.formats.uie import holds_predictions

Annotations = Mapping[int, Annotation]


def _reader(source: Source) -> tuple[str, Callable[[Reading, Corpus], Annotations]] | None:
    if source.is_zip:
        return None
    if any(map(holds_predictions, sample_items(source))):
        return "uie", read_uie_output
    return ("sake", read_posts) if names_posts(source) else None


def lacks_text(path: Path) -> bool:
    """Whether the path is a file of UIE's, SAKE's or RiVEG's predictions."""
    return os.path.isfile(path) and _reader(Source(path)) is not None  # noqa: PTH113 (never raises)


def layer_without_text(path: Path, name: str, corpus: Corpus, options: ReadOptions) -> Corpus | None:
    """A model layer over the corpus's documents, or None if the path is not such a file."""
    source = Source(path, options.encoding)
    if not lacks_text(path) or (found := _reader(source)) is None:
        return None
    corpus.require_text("Placing predictions that give only words")
    reading = Reading(source, options)
    annotations = found[1](reading, corpus)
    return _layer(corpus, name, annotations, [*source.notices, *reading.notices], [source.origin(found[0])])


def layer_of_answers(path: Path, name: str, corpus: Corpus, task: Task, options: ReadOptions) -> Corpus:
    """A model layer from a file or folder of raw answers."""
    corpus.require_text("Placing a language model's answers")
    notices, sources = list[Notice](), list[Source]()
    reading, vocabulary = Reading(Source(path), options, notices=notices), Vocabulary.of(corpus)
    annotations = {}
    for at, answer in read_answers(path, corpus, notices, sources).items():
        text = at.text_in(corpus)
        annotations[at] = (
            from_response(reading, answer.content or "", text)
            if task == "gmner"
            else annotation_from(answer.content or "", text, vocabulary)
        )
    origins = [source.origin("answers") for source in sources]
    return _layer(corpus, name, by_document(annotations, corpus), notices, origins)


def answers_hold_links(path: Path, corpus: Corpus) -> bool:
    """Whether any raw answer at the path gives a relation, event or triplet."""
    vocabulary, answers = Vocabulary.of(corpus), read_answers(path, corpus, [])
    return any(
        annotation_from(one.content or "", at.text_in(corpus), vocabulary).links
        for at, one in answers.items()
    )


def _layer(
    corpus: Corpus, name: str, annotations: Annotations, notices: Sequence[Notice], origins: Sequence[Origin]
) -> Corpus:
    own = ((doc, 0, annotation) for doc, annotation in annotations.items())
    return Corpus.build(corpus.documents, [Layer(name, "model")], own, notices=notices, origins=origins)
