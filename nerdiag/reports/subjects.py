"""The people, systems and documents that a report is about. A private report numbers them in this order."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nerdiag.corpus.corpus import Corpus

# Any other name of a gold layer may be that of whoever made it.
_IMPERSONAL = ("gold", "reference", "curation", "curated", "consensus", "adjudicated")


@dataclass(frozen=True, slots=True, kw_only=True)
class Subjects:
    """What `privacy.redacted` must know of the data behind a report. No writer shows it.

    `people` are annotators and those who decided, and `gold` the gold layers that may bear a person's name.
    `others` are the names of systems, datasets and groups. `splits` are names of splits that come from
    documents' metadata, and `fields` the attributes of an evaluation whose buckets do.
    """

    people: tuple[str, ...] = ()
    gold: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    documents: tuple[str, ...] = ()
    splits: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()

    @classmethod
    def of(cls, corpus: "Corpus") -> "Subjects":
        """The layers and documents of a corpus."""
        gold = tuple(name for name in corpus.names("gold") if name.lower() not in _IMPERSONAL)
        return cls(
            people=(*corpus.names("annotator"), *corpus.names("excluded")),
            gold=gold,
            others=(*corpus.names("model"), *(name for name in corpus.names("gold") if name not in gold)),
            documents=tuple(document.id for document in corpus.documents),
        )

    def __add__(self, more: "Subjects") -> "Subjects":
        return Subjects(**{f.name: getattr(self, f.name) + getattr(more, f.name) for f in fields(self)})
