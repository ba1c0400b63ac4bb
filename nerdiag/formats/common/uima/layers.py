"""A UIMA document's annotations, sorted into layers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nerdiag.corpus.arrays import Ints
from nerdiag.formats.common.uima.cas import (
    DKPRO,
    NAMED_ENTITY,
    SENTENCE,
    TOKEN,
    Cas,
    FeatureStructure,
    short_name,
)

ENDS = ("Governor", "Dependent")
PHRASE_LAYERS = (
    f"{DKPRO}.syntax.type.chunk.Chunk",
    f"{DKPRO}.semantics.type.SemPred",
    f"{DKPRO}.semantics.type.SemArg",
)
"""Built-in layers that some projects annotate by hand. They are read for want of others."""
_MACHINERY = (
    "uima.",
    "org.dkpro.",
    "org.apache.uima.",
    "de.tudarmstadt.ukp.clarin.",
    "de.tudarmstadt.ukp.inception.",
    *(f"{DKPRO}.{part}." for part in ("segmentation", "metadata", "structure", "transform")),
)

Layers = dict[str, list[FeatureStructure]]


def is_linguistic(type_name: str) -> bool:
    """Parts of speech, syntax and the like, which are read only when asked for."""
    others = (f"{DKPRO}.ner.", f"{DKPRO}.coref.", *PHRASE_LAYERS)
    return type_name.startswith(DKPRO) and not type_name.startswith(others)


@dataclass(frozen=True)
class LayeredText:
    """`cas` is without its annotations, and `chains` name some of `spans`.

    `unread` layers were not kept. Each has the number of its spans that have each feature.
    `metadata` are the layers that describe the whole document.
    """

    cas: Cas
    tokens: Ints
    sentences: Ints
    spans: Layers
    relations: Layers
    chains: set[str]
    unread: dict[str, Counter[str]]
    metadata: Layers

    @classmethod
    def of(cls, cas: Cas, wanted: str) -> "LayeredText":
        """A whole input is held at once, so layers that mark every token are kept only if `wanted`."""
        found: Layers = defaultdict(list)
        for member in cas.annotations:
            if member.type != NAMED_ENTITY and member.type.startswith(f"{DKPRO}.ner."):
                # DKPro's taggers write a subtype for each label.
                member.values.setdefault("value", short_name(member.type))
                member.type = NAMED_ENTITY
            found[member.type].append(member)
        layers = {name: members for name, members in found.items() if not name.startswith(_MACHINERY)}
        relations = {name: own for name, own in layers.items() if any(ENDS[0] in m.refs for m in own)}
        spans = {
            name: own for name, own in layers.items() if name not in relations and any(m.end for m in own)
        }
        linguistic = {
            name: Counter(feature for member in members for feature in member.values)
            for name, members in spans.items()
            if is_linguistic(name)
        }
        unread = {
            name: features
            for name, features in linguistic.items()
            if not any(word in wanted for word in (short_name(name), *features))
        }
        return cls(
            replace(cas, annotations=[], tokens=()),
            _edges(found[TOKEN], cas.tokens),
            _edges(found[SENTENCE]),
            {name: members for name, members in spans.items() if name not in unread},
            {name: members for name, members in relations.items() if not is_linguistic(name)},
            {name for name, members in spans.items() if name not in unread and _is_chain(name, members)},
            unread,
            {
                name: members
                for name, members in layers.items()
                if name not in relations and not name.startswith(DKPRO)
                if not any(member.has_offsets for member in members)
            },
        )


def _edges(members: list[FeatureStructure], more: Sequence[int] | Ints = ()) -> Ints:
    """In order, and without those that are empty or repeated."""
    own = [edge for member in members for edge in (member.begin, member.end)]
    edges = np.concatenate([np.array(own, np.int64), np.array(more, np.int64)]).reshape(-1, 2)
    edges = edges[edges[:, 0] < edges[:, 1]]
    return edges if (edges[:-1, 0] < edges[1:, 0]).all() else np.unique(edges, axis=0)


def _is_chain(name: str, members: list[FeatureStructure]) -> bool:
    return name.endswith("Link") and any("next" in m.refs or "referenceType" in m.values for m in members)
