"""Notices that name a flag become a one-click offer in the preview."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from nerdiag.corpus.corpus import Corpus
from nerdiag.loading.options import LoadOptions

_OFFERS: dict[str, tuple[str, dict[str, Any]]] = {
    "--columns annotators": ("Read them as annotators", {"columns": "annotators"}),
    "--columns levels": ("Read them as nesting levels", {"columns": "levels"}),
    "--document-unit sentence": ("Make each sentence a document", {"document_unit": "sentence"}),
    "--trim": ("Trim the spans", {"trim": True}),
    "--empty-unannotated": ("Treat them as not annotated", {"empty_unannotated": True}),
    "--include-drafts": ("Include the drafts", {"drafts": True}),
}


@dataclass(frozen=True)
class Offer:
    message: str
    title: str
    changes: Mapping[str, Any]


def offers(corpus: Corpus, options: LoadOptions) -> list[Offer]:
    found = []
    for flag, (title, changes) in _OFFERS.items():
        message = next((notice.message for notice in corpus.notices if flag in notice.message), None)
        if message and any(getattr(options, name) != value for name, value in changes.items()):
            facts = [sentence for sentence in re.split(r"[.;] ", message) if flag not in sentence] or [
                message
            ]
            found.append(Offer(". ".join(facts).rstrip(".") + ".", title, changes))
    return found
