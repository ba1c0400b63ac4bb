"""What a reload changes, in sentences."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing
from nerdiag.corpus.corpus import Corpus
from nerdiag.project.reload.revisions import Revision


def describe_reload(before: Corpus, revision: Revision, *, dropping: bool, blind: bool = False) -> list[str]:
    """Who changed what since the import `before`, and the effect on the work.

    `dropping` says that missing work goes. With `blind`, those who changed their spans are only counted.
    """
    after = revision.snapshot
    people = [f"{name} in {count(n, 'document')}" for name, n in resubmissions(before, after).items()]
    if people and blind:
        people = [f"the work of {count(len(people), 'annotator')}"]
    lines = [f"Changed: {listing(people, 8)}." if people else "Nobody has changed a span."]
    for title, some, others in (("New", after, before), ("Gone", before, after)):
        if names := [name for name in some.names() if name not in others.names()]:
            lines.append(f"{title}: {listing(names)}.")
    if revision.missing and dropping:
        lines.append(f"⚠ This drops the work of {revision.missing}. Disputes with it will end.")
    lines.append(
        f"{count(len(after.documents), 'document')} and {count(len(after.spans), 'span')}, "
        f"against {len(before.documents):,} and {len(before.spans):,} now."
    )
    return [*lines, *revision.effect, *_new_problems(before, after)]


def _new_problems(before: Corpus, after: Corpus) -> list[str]:
    """The first new warning or error of each kind, with the last two parts of its file's path."""
    known = {(notice.message, notice.file) for notice in before.notices if notice.code != "work-kept"}
    by_kind: dict[str, list[Notice]] = {}
    for notice in after.notices:
        if notice.level != "info" and (notice.message, notice.file) not in known:
            by_kind.setdefault(notice.code, []).append(notice)
    return [
        f"⚠ {replace(first, file=first.file and '/'.join(Path(first.file).parts[-2:]))}"
        + f" ({len(rest):,} more like it)" * bool(rest)
        for first, *rest in by_kind.values()
    ]


def resubmissions(before: Corpus, after: Corpus) -> dict[str, int]:
    """By layer, the documents that it covers in both where a span's edges or label differ. Most first."""
    differing = pd.concat([_spans(before), _spans(after)]).drop_duplicates(keep=False)
    pairs = set(zip(differing["layer"], differing["document"], strict=True))
    return dict(Counter(layer for layer, _ in sorted(pairs & _read(before) & _read(after))).most_common())


def _read(corpus: Corpus) -> set[tuple[str, str]]:
    docs, layers = (column.tolist() for column in corpus.coverage.assignments)
    return {
        (corpus.layers[layer].name, corpus.documents[doc].id) for doc, layer in zip(docs, layers, strict=True)
    }


def _spans(corpus: Corpus) -> pd.DataFrame:
    spans = corpus.spans
    columns = {
        "layer": np.array(corpus.names(), dtype=object)[spans.layer],
        "document": np.array([document.id for document in corpus.documents], dtype=object)[spans.doc],
        "label": np.array(corpus.labels, dtype=object)[spans.label],
        "start": spans.start,
        "end": spans.end,
    }
    return pd.DataFrame(columns).drop_duplicates()
