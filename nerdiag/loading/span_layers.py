"""The span layers that readers found, and the choice of one."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.edits import relabel
from nerdiag.corpus.schema import Schema
from nerdiag.corpus.span_layers import only_span_layer, span_layers_of
from nerdiag.loading.files import ReadFile


def layered_labels(files: Iterable[ReadFile]) -> dict[str, tuple[str, str]]:
    """Each label that `Reading.in_span_layer` made, with its span layer and the label as it was given."""
    return {made: given for file in files for made, given in file.reading.span_layers.items()}


def shortest_names(made: Mapping[str, tuple[str, str]]) -> dict[str, str]:
    uses = Counter(label for _, label in made.values())
    return {name: label if uses[label] == 1 else name for name, (_, label) in made.items()}


def with_span_layers(corpus: Corpus, made: Mapping[str, tuple[str, str]]) -> Corpus:
    """The labels lose their prefix, unless two span layers share them, and the schema gets their layers."""
    if not made:
        return corpus
    final = shortest_names(made)
    schema = (corpus.declared_schema or Schema(inferred=True)).relabelled(final)
    layers = {final[name]: layer for name, (layer, _) in made.items()}
    schema = replace(schema, span_layers={**layers, **schema.span_layers})
    return replace(relabel(corpus, final), declared_schema=schema)


def named_as_in(corpus: Corpus, added: Corpus, made: Mapping[str, tuple[str, str]]) -> Corpus:
    """Added layers. A label keeps its prefix if it has one in `corpus`, or is of another span layer."""
    known = corpus.schema.span_layers
    final = {
        name: label
        for name, (layer, label) in made.items()
        if name not in known and known.get(label, layer) == layer
    }
    return relabel(added, final) if final else added


def keep_span_layer(corpus: Corpus, name: str) -> Corpus:
    """What `--span-layer` leaves."""
    declared = corpus.schema.span_layers.values()
    known = sorted({*declared, *span_layers_of(corpus)}) if declared else []
    if name not in known:
        advice = f"Choose from: {listing(known, 12)}." if known else "A schema file can declare some."
        raise InputError(f"There is no span layer named '{name}'. {advice}", code="unknown-span-layer")
    kept = only_span_layer(corpus, name)
    if not (dropped := len(corpus.spans) - len(kept.spans)):
        return kept
    others = listing([other for other in span_layers_of(corpus) if other != name], 12)
    notice = Notice("info", "labels-filtered", f"--span-layer leaves out {count(dropped, 'span')}: {others}.")
    return replace(kept, notices=(*kept.notices, notice))
