"""Dividing one corpus into rounds: by date, folder, batch or a field of its documents."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import takewhile
from pathlib import PurePath
from typing import Any

from nerdiag.analyses.agreement.counts.shared_text import SharedText
from nerdiag.analyses.rounds.counts import MIN_UNITS
from nerdiag.analyses.rounds.dates import is_date, read_dates, work_times
from nerdiag.core.errors import InputError
from nerdiag.core.messages import Message, user_value
from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing
from nerdiag.corpus.corpus import Corpus
from nerdiag.loading.paths import natural_order

PERIODS = ("day", "week", "month")
MOST_ROUNDS = 60
# `date` takes the shortest period that gives no more rounds than a chart shows well.
_READABLE = 12
_BATCH = 50
_DIGIT = re.compile(r"\d")
# The documents that are searched for times, when the ways to divide a corpus are offered.
_SAMPLED = 200


@dataclass(frozen=True, slots=True)
class Division:
    """The rounds of one corpus, in order: their `names`, and the positions of their `documents`."""

    names: tuple[str, ...]
    documents: tuple[list[int], ...]
    notes: tuple[Notice, ...]


def round_name(name: str, number: int) -> Message:
    """A round named by a path or a field's value. A private report gives its number instead."""
    return user_value("free", name, frame=f"round {number}")


def in_order(names: list[str]) -> list[str]:
    """By date or by number. Names such as "pilot" and "main" say nothing of their order, so theirs holds."""
    if all(map(is_date, names)):
        return [name for _, name in sorted(zip(read_dates(names), names, strict=True))]
    numbered = iter(sorted(filter(_DIGIT.search, names), key=natural_order))
    return [next(numbered) if _DIGIT.search(name) else name for name in names]


def folders_in_order(names: Iterable[str]) -> list[str]:
    """Folders have no order but that of their names, and a pilot has no number."""
    return in_order(sorted(names, key=lambda name: "pilot" not in name.lower()))


def divide(corpus: Corpus, by: str) -> Division:
    """The documents that two annotators read, by `by`.

    That is `date` or a period, with or without `:FIELD`; `folder`; `batch:N`; or a field.
    A field of the documents that is named `by` comes before all the others.
    """
    shared = _shared(corpus)
    if not shared:
        raise InputError("Rounds need documents that two annotators read.", code="no-shared-documents")
    values, private = _values(corpus, shared, by)
    groups: dict[str, list[int]] = defaultdict(list)
    for doc, value in zip(shared, values, strict=True):
        if value is not None:
            groups[value].append(doc)
    if len(groups) < 2 or len(groups) > MOST_ROUNDS:
        raise InputError(_refusal(corpus, by, len(groups)), code="bad-rounds")
    order = folders_in_order(groups) if by == "folder" else in_order(list(groups))
    # A bare number is a poor name in a sentence.
    titles = [f"{by} {name}" if name.isdecimal() and by != "folder" else name for name in order]
    names = [round_name(name, n) if private else name for n, name in enumerate(titles, 1)]
    notes = []
    if lacking := values.count(None):
        lacks = (
            "a date that can be read" if by.partition(":")[0] in ("date", *PERIODS) else "a value to group by"
        )
        said = Message("In no round, for lack of {}: {}.", lacks, count(lacking, "document"))
        notes.append(Notice("warning", "in-no-round", said))
    return Division(tuple(names), tuple(groups[name] for name in order), tuple(notes))


def ways_to_divide(corpus: Corpus) -> list[str]:
    """The values of `by` that give this corpus two or more rounds, with a few documents in each."""
    shared = _shared(corpus)
    timed = bool(work_times(corpus, shared[:: len(shared) // _SAMPLED + 1]))
    fields = dict.fromkeys(key for doc in shared[:_SAMPLED] for key in corpus.documents[doc].meta)
    size = next(size for size in (10, 25, _BATCH, *(10**n for n in range(2, 10))) if 10 * size >= len(shared))
    ways = [*(("date", *PERIODS) if timed else ()), "folder"]
    for field in fields:
        values = (corpus.documents[doc].meta.get(field) for doc in shared[:_SAMPLED])
        dated = is_date(next((value for value in values if value is not None), None))
        ways += [f"{period}:{field}" for period in PERIODS] if dated else [field]
    found = []
    for by in dict.fromkeys([*ways, f"batch:{size}"]):
        with suppress(InputError):
            if _tells(_values(corpus, shared, by)[0], MOST_ROUNDS):
                found.append(by)
    return found


def _tells(rounds: Sequence[str | None], most: int) -> bool:
    """Whether two or more rounds are large enough to test, and hold most of the documents."""
    sizes = Counter(filter(None, rounds))
    large = [size for size in sizes.values() if size >= MIN_UNITS]
    return len(large) > 1 and len(sizes) <= most and 2 * sum(large) > sizes.total()


def _shared(corpus: Corpus) -> list[int]:
    documents: list[int] = SharedText.of(corpus.with_role("annotator")).documents.tolist()
    return documents


def _values(corpus: Corpus, shared: list[int], by: str) -> tuple[list[str | None], bool]:
    """Each document's round, and whether those names come from the user's data."""
    documents = [corpus.documents[doc] for doc in shared]
    way, _, detail = by.partition(":")
    if any(by in document.meta for document in documents):
        return [_scalar(document.meta, by) for document in documents], True
    if way in ("date", *PERIODS):
        if detail:
            times = read_dates([_scalar(document.meta, detail) for document in documents])
        else:
            # A document's agreement is settled when the last of its annotators has done.
            worked = work_times(corpus, shared)
            times = [max(worked.get(doc, ()), default=None) for doc in shared]
        for period in PERIODS if way == "date" else (way,):
            names = [_period(time, period) if time else None for time in times]
            if _tells(names, _READABLE) or len(set(names) - {None}) < 3:
                break
        return names, bool(detail)
    if by == "folder":
        named = [document.id.rpartition("/")[0] or None for document in documents]
        return named if any(named) else _file_folders(corpus, [document.id for document in documents]), True
    if way == "batch":
        if detail and not (detail.isdecimal() and int(detail)):
            raise InputError(f"--by batch:N takes a number of documents, not '{detail}'.", code="bad-option")
        size = int(detail or _BATCH)
        starts = (n - n % size for n in range(len(shared)))
        return [f"documents {start + 1}–{min(start + size, len(shared))}" for start in starts], False
    return [None] * len(shared), False


def _file_folders(corpus: Corpus, ids: list[str]) -> list[str | None]:
    """The top folder of each document, if every document has files of its own, and those in one folder."""
    folders: dict[str, list[tuple[str, ...]]] = {id: [] for id in ids}
    for path in (PurePath(origin.path) for origin in corpus.origins):
        folders.get(path.stem, []).append(path.parent.parts)
    every = [parts for own in folders.values() for parts in own]
    depth = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*every, strict=False))))
    tops = [{"".join(parts[depth : depth + 1]) for parts in own} for own in folders.values()]
    is_clear = all(len(own) == 1 for own in tops)
    return [min(own) or None if is_clear else None for own in tops]


def _scalar(meta: Mapping[str, Any], field: str) -> str | None:
    value = meta.get(field)
    return (str(value).strip() or None) if isinstance(value, str | int | float) else None


def _period(time: datetime, period: str) -> str:
    """A week is named by its Monday."""
    if period == "week":
        return f"week of {time.date() - timedelta(days=time.weekday())}"
    return time.isoformat()[: 7 if period == "month" else 10]


def _refusal(corpus: Corpus, by: str, rounds: int) -> str:
    way, _, field = by.partition(":")
    dated = way in ("date", *PERIODS)
    field = field if dated else by
    value = next(filter(None, (_scalar(document.meta, field) for document in corpus.documents)), None)
    if rounds:
        problem = f"--by {by} gives {count(rounds, 'round')}, and there must be 2 to {MOST_ROUNDS}."
    elif dated and not field:
        problem = "These files do not say when the work was done."
    elif by == "folder":
        problem = "The documents are not in separate folders."
    elif dated and value:
        shown = user_value("metadata", value[:60])
        problem = Message("The field '{}' holds '{}', which is no date such as 2025-03-31.", field, shown)
    else:
        problem = f"No document that two annotators read has a value in the field '{field}'."
    ways = ways_to_divide(corpus)
    advice = f"These work: {listing(ways, 12)}. Or give" if ways else "Give"
    return Message("{} {} each round's path, without --by.", problem, advice)
