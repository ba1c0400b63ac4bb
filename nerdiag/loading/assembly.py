"""One corpus from files that have been read, and whose annotators are known. Nothing is guessed here.

The shared text and its document breaks are gold's. Without gold, an original text goes before one rebuilt
from tokens, then a source with ids, a complete one, and the first by name. The order of the arguments has
no say.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, portion, tracked
from nerdiag.core.wording import count, listing
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Layer, Role
from nerdiag.corpus.edits import rename_layers, set_roles
from nerdiag.loading.documents.metadata import MetadataVote
from nerdiag.loading.documents.parallel import parallel_corpus
from nerdiag.loading.documents.pool import IncomingRecord, Pool
from nerdiag.loading.documents.textless import share_texts
from nerdiag.loading.extra_columns import settle_extra_columns
from nerdiag.loading.files import ReadFile, known_keys, origins
from nerdiag.loading.labels import apply_label_choices, combined_schema, declaring
from nerdiag.loading.layers import ROLE_OPTIONS, decide_layers, sources_of, without_absent
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.paths import natural_order
from nerdiag.loading.schema_file import read_schema
from nerdiag.loading.span_layers import layered_labels, with_span_layers
from nerdiag.loading.traces import Traces, apply_reading_choices

_ROLE_ORDER = ("gold", "annotator", "model", "excluded")
# A source with less than this share of the longest one's text is taken to be incomplete.
_CUT_SHORT = 0.9
_TEXT_FROM_TOKENS = ("conll", "huggingface", "token-spans")

Matched = Callable[[Sequence[IncomingRecord], Pool, Mapping[int, int]], None]
"""Takes the records in the order in which they land, the pool, and each of its documents' final position."""
Landing = tuple[Sequence[IncomingRecord], Pool, Mapping[int, int]]
WITNESS: ContextVar[Callable[[Sequence[ReadFile], Corpus, Landing | None], None] | None] = ContextVar(
    "witness", default=None
)
"""Is shown each corpus with its files, and what `Matched` takes unless record n of each is document n."""


def assemble(
    files: Sequence[ReadFile],
    roles: Mapping[str, Role],
    options: LoadOptions,
    assumed: Sequence[Notice],
    unread: Sequence[Notice],
    progress: Progress,
    *,
    borrowed: bool = False,
    review: Callable[[Traces, LoadOptions], None] = lambda traces, options: None,
    matched: Matched | None = None,
) -> Corpus:
    """The corpus's notices begin with what was `assumed` about the files, and why others are `unread`.

    A survey may `review` who marked which documents, before any label is left out, and settle what was read.
    `matched` is told where each record went.
    """
    schema = read_schema(Path(options.schema)) if options.schema else None
    notices = list(assumed)
    layers = decide_layers(files, roles, options, notices, borrowed=borrowed)
    notices += [*unread, *dict.fromkeys(notice for file in files for notice in file.notices)]
    tools = combined_schema([file.reading.schema for file in files if file.reading.schema])
    declared = [*dict.fromkeys(one for file in files for one in file.reading.attributes)]
    declared += settle_extra_columns(files)
    schema = declaring(schema or tools, [*(tools.attributes if tools else ()), *declared])
    witness, landings = WITNESS.get(), list[Landing]()
    corpus, given = (not matched and parallel_corpus(files, layers)) or _matched_corpus(
        files,
        layers,
        options,
        notices,
        progress,
        matched or (witness and (lambda *own: landings.append(own))),
    )
    if witness:
        witness(files, corpus, landings.pop() if landings else None)
    notices += _repeated_spans(corpus, given)
    corpus = replace(corpus, declared_schema=schema, notices=tuple(notices), origins=tuple(origins(files)))
    traces = Traces(corpus, files)
    review(traces, options)
    corpus = apply_reading_choices(traces, options)
    corpus = with_span_layers(files[0].reading.roles.applied(corpus), layered_labels(files))
    return apply_label_choices(corpus, options)


def _matched_corpus(
    files: Sequence[ReadFile],
    layers: Sequence[Layer],
    options: LoadOptions,
    notices: list[Notice],
    progress: Progress,
    matched: Matched | None,
) -> tuple[Corpus, list[int]]:
    """The corpus, and how many spans each layer gave before repeats were pooled."""
    # Files with the same tokens never come here, and need not wait for the aligners to be imported.
    from nerdiag.loading.documents.matcher import DocumentMatcher
    from nerdiag.loading.documents.placement import Placement

    sources = sources_of(files, options, notices, several=len(layers) > 1)
    share_texts(sources, notices)
    newer = sorted((items for items in sources if items[0].turn), key=lambda items: items[0].turn)
    sources = [*_in_precedence([items for items in sources if not items[0].turn], layers), *newer]
    matcher = DocumentMatcher(known_keys(files[0]), trust_ids=options.match_ids)
    for items in tracked(sources, portion(progress, 0, 0.5), "Matching documents"):
        matcher.add(items)
    everything = [item for items in sources for item in items]
    models = {layer.name for layer in layers if layer.role == "model"}
    work = Placement(matcher.pool, notices, options.strict, models).run(
        everything, portion(progress, 0.5, 0.9)
    )
    active = {name for _, name in work}
    layers = [layer for layer in layers if layer.name in active]
    order = matcher.pool.input_order()
    doc_at = {doc: position for position, doc in enumerate(order)}
    if matched:
        matched(everything, matcher.pool, doc_at)
    for file in files:
        file.documents = {}
    for item in everything:
        if item.doc >= 0:
            item.file.documents[doc_at[item.doc]] = item.id
    layer_at = {layer.name: position for position, layer in enumerate(layers)}
    annotations = [(doc_at[doc], layer_at[name], annotation) for (doc, name), annotation in work.items()]
    given = [0] * len(layers)
    for _, layer, annotation in annotations:
        given[layer] += len(annotation.spans)
    vote = MetadataVote(layers)
    documents = matcher.pool.documents(order, vote.of)
    notices += vote.notices()
    return Corpus.build(documents, vote.layers(), annotations), given


def _in_precedence(
    sources: list[list[IncomingRecord]], layers: Sequence[Layer]
) -> list[list[IncomingRecord]]:
    """The sources, ordered by whose text and document breaks become the shared ones.

    The order of the arguments has no say.
    """
    if len(sources) < 2:
        return sources
    roles = {layer.name: _ROLE_ORDER.index(layer.role) for layer in layers}
    # Another measure could pick another text, and so move a project's offsets on reloading the same files.
    size_of = cache(lambda text: len(text) - sum(map(text.count, " \r\n\t")))
    sizes = [sum([size_of(item.document.text) for item in items]) for items in sources]
    largest = max(sizes)

    def rank(items: list[IncomingRecord], size: int) -> tuple[int, bool, bool, int, list[str]]:
        names = {name for item in items for name in item.work}
        return (
            min(map(roles.__getitem__, names), default=len(_ROLE_ORDER)),
            items[0].file.format.name in _TEXT_FROM_TOKENS,
            not items[0].id,
            # Words that the shared text lacks cannot be annotated, so a file cut short must not lead.
            -size if size < _CUT_SHORT * largest else -largest,
            [part for name in sorted(names) for part in natural_order(name)],
        )

    return [items for items, _ in sorted(zip(sources, sizes, strict=True), key=lambda pair: rank(*pair))]


def _repeated_spans(corpus: Corpus, given: Sequence[int]) -> list[Notice]:
    once = np.bincount(corpus.spans.layer, minlength=len(given))
    if once.tolist() == list(given):
        return []
    kept = np.bincount(corpus.spans.layer, corpus.spans.times, len(given)).astype(np.int64)
    messages = {
        "repeated-spans": (given - kept, "One annotator's identical spans count once, which leaves out {}."),
        "repeated-with-values": (
            kept - once,
            "A span that one annotator marked again with other attributes counts once, and is compared by "
            "the set of all its values. That concerns {}.",
        ),
    }
    notices = []
    for code, (numbers, message) in messages.items():
        if repeats := +Counter(dict(zip(corpus.names(), numbers.tolist(), strict=True))):
            shares = listing([f"{name} {number:,}" for name, number in repeats.most_common()])
            notices.append(
                Notice("info", code, message.format(f"{count(repeats.total(), 'repeat')} ({shares})"))
            )
    return notices


def apply_choices(corpus: Corpus, options: LoadOptions, *, borrowed: bool = False) -> Corpus:
    """The choices about layers and labels, for a corpus that is already open."""
    if options == LoadOptions():
        return corpus
    absent: list[Notice] = []
    if borrowed:
        options = without_absent(options, corpus.names(), absent)
    for name in options.rename:
        corpus.layer_index(name)
    corpus = rename_layers(corpus, options.rename)
    roles = {
        name if name in corpus.names() else options.rename.get(name, name): role
        for option, role in ROLE_OPTIONS.items()
        for name in getattr(options, option)
    }
    schema = read_schema(Path(options.schema)) if options.schema else corpus.declared_schema
    schema = declaring(schema, corpus.schema.attributes)
    if schema:
        schema = replace(schema, span_layers={**corpus.schema.span_layers, **schema.span_layers})
    notices = (*(notice for notice in corpus.notices if notice.code != "similar-labels"), *absent)
    return apply_label_choices(
        replace(set_roles(corpus, roles), declared_schema=schema, notices=notices), options
    )
