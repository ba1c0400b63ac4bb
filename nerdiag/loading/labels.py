"""The user's choices about labels and span edges, and the merges worth offering."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from nerdiag.core.errors import InputError
from nerdiag.core.label_spelling import label_family, one_slip_apart, rare_enough
from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing
from nerdiag.corpus.arrays import Ints, run_starts
from nerdiag.corpus.attributes import Attribute, pooled
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.edits import for_comparison, relabel
from nerdiag.corpus.schema import Schema
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.span_layers import keep_span_layer
from nerdiag.loading.triggers import settle_triggers


def combined_schema(schemas: Sequence[Schema]) -> Schema | None:
    """Whatever any of the files' tools allows."""
    if not schemas:
        return None
    labels: dict[str, str] = {}
    for schema in schemas:
        labels |= {name: labels.get(name) or description for name, description in schema.labels.items()}
    return Schema(
        labels,
        {alias: name for schema in schemas for alias, name in schema.aliases.items() if alias not in labels},
        any(schema.nesting for schema in schemas),
        any(schema.stacking for schema in schemas),
        any(schema.fragments for schema in schemas),
        all(schema.inferred for schema in schemas),
        pooled(one for schema in schemas for one in schema.attributes),
        {label: layer for schema in schemas for label, layer in schema.span_layers.items()},
    )


def declaring(schema: Schema | None, attributes: Sequence[Attribute]) -> Schema | None:
    """A schema with the attributes that the tools declare, where it says nothing of them itself."""
    return (schema or Schema(inferred=True)).with_attributes(attributes) if attributes else schema


def label_counts(corpus: Corpus) -> dict[str, int]:
    return dict(zip(corpus.labels, np.bincount(corpus.spans.label).tolist(), strict=True))


def uses_by_layer(corpus: Corpus) -> Ints:
    """How many spans each layer (row) has of each label (column)."""
    shape = len(corpus.layers), len(corpus.labels)
    cells = corpus.spans.layer * shape[1] + corpus.spans.label
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)


def apply_label_choices(corpus: Corpus, options: LoadOptions) -> Corpus:
    """Triggers, `map`, the aliases of the user's schema, and then `labels`, `span_layer` and `trim`."""
    corpus = settle_triggers(corpus, as_spans=options.triggers_as_spans)
    notices, schema, counts = [], corpus.declared_schema, label_counts(corpus)
    aliases = schema.aliases if schema and options.schema else {}
    final = {label: aliases.get(mapped := options.map.get(label, label), mapped) for label in corpus.labels}
    if changed := [f"{old} to {new} ({counts[old]:,})" for old, new in final.items() if old != new]:
        notices.append(Notice("info", "labels-mapped", f"Labels were mapped: {listing(changed, 12)}."))
    present = sorted(set(final.values()))
    absent = [name for name in options.map if name not in final] + [
        n for n in options.labels if n not in present
    ]
    if options.labels and present and not set(options.labels) & set(present):
        message = f"--labels names {listing(options.labels)}, but the labels are {listing(present, 12)}."
        raise InputError(message, code="unknown-label")
    if absent:
        message = f"No span has the label {listing(absent)}. The labels are {listing(corpus.labels, 12)}."
        notices.append(Notice("warning", "label-not-found", message))
    dropped = [label for label in present if options.labels and label not in options.labels]
    if dropped:
        spans = count(sum(counts[old] for old, new in final.items() if new in dropped), "span")
        notices.append(
            Notice("info", "labels-filtered", f"--labels leaves out {spans}: {listing(dropped, 12)}.")
        )
    if changed or dropped or corpus.rejected:
        final |= {
            name: aliases.get(new := options.map.get(name, name), new) for name in corpus.rejected_labels
        }
        corpus = relabel(
            corpus, final, drop=set(final.values()) - set(options.labels) if options.labels else ()
        )
    if schema and not options.schema and options.map:
        corpus = replace(corpus, declared_schema=schema.relabelled(options.map))
    elif schema and schema.span_layers:
        # The user's schema has the final names. Only the layers that the tools gave follow a renaming.
        layers = {**schema.with_span_layers_relabelled(final).span_layers, **schema.span_layers}
        corpus = replace(corpus, declared_schema=replace(schema, span_layers=layers))
    if options.span_layer is not None:
        corpus = keep_span_layer(corpus, options.span_layer)
    corpus = replace(corpus, notices=(*corpus.notices, *notices, *_merge_offer(corpus)))
    if options.trim is None:
        return corpus
    return replace(for_comparison(corpus, options.trim), trim=options.trim)


def _merge_offer(corpus: Corpus) -> list[Notice]:
    merges = merges_for(corpus)
    if not merges:
        return []
    flags = listing([f"--map {old}={new}" for old, new in merges.items()], 8)
    return [
        Notice(
            "info",
            "similar-labels",
            f"Some labels look like one label spelt two ways. To merge them: {flags}.",
        )
    ]


def merges_for(corpus: Corpus) -> dict[str, str]:
    """The merges to propose. A label that two layers gave to the very same span is no typo."""
    spans = corpus.spans
    repeated = ~run_starts(spans.doc, spans.start, spans.end, spans.label)
    agreed = {corpus.labels[code] for code in np.flatnonzero(np.bincount(spans.label[repeated]))}
    return proposed_merges(label_counts(corpus), corpus.schema, agreed)


def proposed_merges(counts: Mapping[str, int], schema: Schema, meant: Collection[str] = ()) -> dict[str, str]:
    """Labels that seem to be another's case variant, long form or rare typo, each with the one to keep."""
    declared = {} if schema.inferred else schema.labels
    usage = Counter({**dict.fromkeys(declared, 0), **counts})
    families: dict[str, list[str]] = defaultdict(list)
    for label in sorted(usage, key=lambda label: (label not in declared, -usage[label], label)):
        families[label_family(label)].append(label)
    merges = {label: family[0] for family in families.values() for label in family[1:]}
    common = [label for label, _ in usage.most_common(200) if label not in merges]
    for label in [label for label in counts if label not in merges and label not in meant]:
        for other in common:
            rare = rare_enough(usage[label], usage[other]) or (other in declared and label not in declared)
            if rare and one_slip_apart(label, other):
                merges[label] = other
                break
    merges |= schema.aliases
    return {
        old: merges.get(new, new)
        for old, new in sorted(merges.items())
        if old in counts and old not in declared
        if old in schema.aliases or schema.compares(old, new)
    }
