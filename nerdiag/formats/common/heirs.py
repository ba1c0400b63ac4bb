"""What each span and link of an entry becomes, where a file gives every one a line or element of its own."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from nerdiag.corpus.attributes import compared
from nerdiag.corpus.span import Link, Span
from nerdiag.formats.common.edits import successors


def span_heirs(
    given: Sequence[Span], wanted: Sequence[Span], renamed: Mapping[str, str]
) -> tuple[list[Span | None], list[Span]]:
    """An heir or None for each given span, and the wanted ones that are new.

    A span that is there twice, or that a renaming makes equal to another, stays twice.
    """
    copies: dict[Span, list[Span]] = defaultdict(list)
    for span in wanted:
        copies[span].append(span)
    after = [replace(span, label=renamed[span.label]) if span.label in renamed else span for span in given]
    found, uses, seen = successors(after, copies), Counter(after), Counter[Span]()
    heirs: list[Span | None] = []
    for old, span in zip(given, after, strict=True):
        own = copies[heir] if (heir := found[span]) else []
        if len(own) == uses[span]:
            own = own[seen[span] :][:1]
        seen[span] += 1
        heirs.append(
            min(own, key=lambda new: (new.id != old.id, new.attributes != old.attributes), default=None)
        )
    taken = set(heirs)
    return heirs, [span for span in copies if span not in taken]


def link_heirs(
    given: Sequence[Link], wanted: Sequence[Link], heir_of: Callable[[Span], Span]
) -> tuple[list[Link | None], list[Link]]:
    """The same for links. An heir is the same link, else one with its ends, its id or its trigger."""
    moved = [(link.map_spans(heir_of) or link).in_order() for link in given]
    ordered = [link.in_order() for link in wanted]
    heirs: list[Link | None] = [None] * len(given)
    free = dict(enumerate(ordered))
    for key in _LIKENESSES:
        waiting: dict[Hashable, list[int]] = defaultdict(list)
        for at, link in reversed(free.items()):
            waiting[key(link)].append(at)
        for position, link in enumerate(moved):
            if heirs[position] is None and key(link) and (own := waiting.get(key(link))):
                heirs[position] = wanted[at := own.pop()]
                del free[at]
    taken = {link.in_order() for link in heirs if link}
    return heirs, list({link: wanted[at] for at, link in free.items() if link not in taken}.values())


_LIKENESSES: tuple[Callable[[Link], Hashable], ...] = (
    lambda link: link,
    lambda link: (link.kind, link.arguments),
    lambda link: link.id and (link.kind, link.id),
    lambda link: (trigger := link.span("trigger")) and trigger.fragments,
)


def changed_values(before: Mapping[str, Any] | None, after: Mapping[str, Any] | None) -> dict[str, Any]:
    """The values that are to be set, with None for those to be unset."""
    before, after = before or {}, after or {}
    names = {**before, **after} if before != after else ()
    return {
        name: after.get(name) for name in names if compared(before.get(name)) != compared(after.get(name))
    }
