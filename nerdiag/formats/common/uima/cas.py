"""A UIMA document, whichever way it was stored."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.attributes import AttributeKind
from nerdiag.formats.common.offsets import Unit

DKPRO = "de.tudarmstadt.ukp.dkpro.core.api"
NAMED_ENTITY = f"{DKPRO}.ner.type.NamedEntity"
TOKEN, SENTENCE = f"{DKPRO}.segmentation.type.Token", f"{DKPRO}.segmentation.type.Sentence"
RELATION = "webanno.custom.Relation"
DOCUMENT_LABELS = "webanno.custom.DocumentLabels"
"""The layer of the document labels that name no layer of their own."""
INITIAL_VIEW = "_InitialView"


@dataclass(slots=True, eq=False)
class FeatureStructure:
    """An annotation, or something that one refers to. `values` are plain features; `refs` the others."""

    type: str
    begin: int = 0
    end: int = 0
    values: dict[str, Any] = field(default_factory=dict)
    refs: dict[str, list["FeatureStructure"]] = field(default_factory=dict)
    line: int | None = None
    has_offsets: bool = True
    key: str = ""
    """Its id, in a file that has ids."""

    def ref(self, feature: str) -> "FeatureStructure | None":
        return next(iter(self.refs.get(feature, ())), None)


@dataclass(frozen=True)
class Cas:
    """`features` lists each type's plain features, where the file declares them.

    `pointers` counts, by type and feature, the values that may be ids of other annotations.

    Tokens are many, so a reader may give each one's begin and end in `tokens`, and not in `annotations`.

    A format that is not UIMA's own may know more: the `labels` feature of a type, which types are `minor`
    and are read only for want of others, and the document's `id` and `annotator`.
    """

    text: str
    annotations: list[FeatureStructure]
    unit: Unit = "utf16"
    features: dict[str, list[str]] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    minor: frozenset[str] = frozenset()
    id: str = ""
    annotator: str | None = None
    pointers: dict[str, Counter[str]] = field(default_factory=dict)
    tokens: Sequence[int] | Ints = ()


@dataclass(frozen=True)
class FeatureSettings:
    """What a project says of a feature. With no `kind`, that is judged by the values."""

    kind: AttributeKind | None = None
    values: tuple[str, ...] = ()
    required: bool = False
    is_concept: bool = False


def short_name(type_name: str) -> str:
    return type_name.rpartition(".")[2]
