"""Adding raw answers to a corpus, as model layers."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from nerdiag.analyses.evaluation.answer_terms import COMMON_POLICY, POLICIES, RECORD, Policy
from nerdiag.analyses.evaluation.label_history import NOTHING, LabelHistory
from nerdiag.analyses.evaluation.llm.answers import answers_in_memory, own_id, read_answers
from nerdiag.analyses.evaluation.llm.excerpts import Answer, Excerpt
from nerdiag.analyses.evaluation.llm.joining import by_document
from nerdiag.core.messages import Message, named
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, silent, tracked
from nerdiag.core.wording import count, listing, quote
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Layer
from nerdiag.corpus.joining import free_name, joined
from nerdiag.corpus.span import Annotation
from nerdiag.formats.common.source import Source
from nerdiag.loading.added.names import path_names
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.paths import is_path, parse_input


def attach_answers(
    corpus: Corpus,
    gold: str,
    given: Sequence[Any],
    policy: Policy,
    options: LoadOptions,
    progress: Progress = silent,
    inherited: LabelHistory = NOTHING,
) -> Corpus:
    """One model layer for each path or list. The known types are the schema's, and those that gold uses."""
    if not given:
        return corpus
    from nerdiag.analyses.evaluation.llm.annotation import annotate

    corpus.require_text("Placing a language model's answers")
    used = corpus.select(layers=[gold]).labels
    known = sorted({*used, *(corpus.declared_schema.labels if corpus.declared_schema else ())})
    parts, taken = [corpus], set(corpus.names())
    for name, source in _named(given):
        layer = Layer(free_name([name], taken), "model")
        taken.add(layer.name)
        notices, sources = list[Notice](), list[Source]()
        if is_path(source):
            answers = read_answers(parse_input(source).path, corpus, notices, sources)
        else:
            answers = answers_in_memory(layer.name, source, corpus, notices)
        work = {
            at: annotate(at.text_in(corpus), answers[at].content or "", known, policy, options, inherited)
            for at in tracked(answers, progress, f"Grounding {layer.name}")
        }
        notices += _notices(layer.name, answers, work, policy)
        origins = [source.origin("answers") for source in sources]
        annotations = ((doc, 0, annotation) for doc, annotation in by_document(work, corpus).items())
        parts.append(Corpus.build(corpus.documents, [layer], annotations, notices=notices, origins=origins))
    return joined(parts)


def _named(given: Sequence[Any]) -> Iterator[tuple[str, Any]]:
    names = iter(path_names([parse_input(each).path for each in given if is_path(each)]))
    for each in given:
        if is_path(each):
            name = next(names)
            yield parse_input(each).name or name, each
        elif isinstance(each, Mapping):
            yield from ((str(key), items) for key, items in each.items())
        else:
            yield "llm", each


def _notices(
    name: str, answers: Mapping[Excerpt, Answer], work: Mapping[Excerpt, Annotation], policy: Policy
) -> list[Notice]:
    records = {at: annotation.meta[RECORD] for at, annotation in work.items() if annotation.meta}
    totals = sum((Counter(record["counts"]) for record in records.values()), Counter[str]())
    notices = [
        Notice(
            "info",
            "grounding",
            Message("{} was grounded. {} {}", named(name), POLICIES[policy], COMMON_POLICY),
        )
    ]
    if broken := [at for at, record in records.items() if record["problem"]]:
        broken.sort(key=lambda at: answers[at].line or 0)
        first = answers[broken[0]]
        ids = listing([quote(own) for at in broken if (own := own_id(answers[at]))], 4)
        which = (
            f"id{'s' * (len(broken) > 1)} {ids}" if all(answers[at].ids for at in broken) else "first here"
        )
        message = (
            f"{name} has {count(len(broken), 'answer')} with bad syntax ({which}). "
            f"{records[broken[0]]['problem']}"
        )
        notices.append(Notice("warning", "answer-syntax", message, first.file, first.line))
    if totals["repaired"]:
        message = (
            f"{name}: quotes or commas were mended in the JSON of {count(totals['repaired'], 'answer')}."
        )
        notices.append(Notice("warning", "answer-repaired", message))
    if totals["recased"]:
        message = (
            f"{name}: {count(totals['recased'], 'type')} differed from gold's only by case, and took its "
            "spelling."
        )
        notices.append(Notice("warning", "type-recased", message))
    return notices


def grounded_layers(corpus: Corpus) -> list[str]:
    """The layers that were made from answers."""
    layers = {layer for (_, layer), meta in corpus.annotation_meta.items() if RECORD in meta}
    return [corpus.layers[layer].name for layer in sorted(layers)]
