"""Changes grouped by what was done, so that a thousand of them read as a few decisions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from nerdiag.analyses.diff.change import KINDS, SPAN_KINDS, Change
from nerdiag.core.messages import Message, user_value
from nerdiag.core.wording import count, listing, quote
from nerdiag.corpus.attributes import Attribute
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.stand_ins import known_words

# The same words at an edge, or the same two values, are a pattern of their own from this many places.
_RECURRING = 3
_EXAMPLES = 3
_TITLES = {
    "added": "{new} added",
    "removed": "{old} removed",
    "relabelled": "{old} → {new}",
    "link_added": "{new} links added",
    "link_removed": "{old} links removed",
    "link_relabelled": "Links: {old} → {new}",
    "document_added": "Documents added",
    "document_removed": "Documents removed",
    "text_changed": "Text edited",
    "in_added_text": "Spans in added text",
    "in_removed_text": "Spans in removed text",
    "newly_read": "Spans in text that their layer had not read",
    "no_longer_read": "Spans in text that their layer no longer covers",
}


@dataclass(frozen=True)
class Pattern:
    """`changes` are positions in the list of all changes, and `examples` their commonest words."""

    kind: str
    title: str
    changes: Sequence[int]
    examples: Sequence[str]

    @property
    def such_as(self) -> str:
        return listing([quote(words, 40) for words in self.examples])

    @property
    def description(self) -> str:
        said = Message("{}, {}", self.title, count(len(self.changes), "place"))
        return Message("{}, such as {}", said, self.such_as) if self.examples else said


def words_of(change: Change, old: Corpus, new: Corpus) -> str | None:
    """The words that a change is about, in the new version if it has them."""
    corpus, doc, span = (new, change.new_doc, change.new) if change.new else (old, change.old_doc, change.old)
    return known_words(corpus.documents[doc].text, span.fragments) if span else None


def find_patterns(changes: Sequence[Change], old: Corpus, new: Corpus) -> list[Pattern]:
    """Every change is in one pattern. Those of spans come first, the largest at the top."""
    resized = [one for one in changes if one.kind == "resized"]
    parts = Counter((one.layer, one.old_doc, one.old) for one in resized)
    wholes = Counter((one.layer, one.new_doc, one.new) for one in resized)
    titles = []
    for one in changes:
        if one.kind == "resized":
            pieces = parts[one.layer, one.old_doc, one.old], wholes[one.layer, one.new_doc, one.new]
            titles.append(_resizing(one, new.documents[one.new_doc].text, *pieces))
        else:
            titles.append(_titles(one))
    uses = Counter(narrow for narrow, _ in titles)
    groups: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, (one, (narrow, broad)) in enumerate(zip(changes, titles, strict=True)):
        groups[one.kind, narrow if uses[narrow] >= _RECURRING else broad].append(number)
    patterns = []
    for (kind, title), own in groups.items():
        words = Counter(filter(None, (words_of(changes[number], old, new) for number in own)))
        patterns.append(Pattern(kind, title, own, [text for text, _ in words.most_common(_EXAMPLES)]))
    return sorted(
        patterns, key=lambda p: (0 if p.kind in SPAN_KINDS else KINDS.index(p.kind), -len(p.changes), p.title)
    )


def shown_value(value: str | None) -> str:
    return "unset" if value is None else quote(value, 30, "metadata")


def _titles(change: Change) -> tuple[str, str]:
    """The title if it recurs, and the title if not."""
    if change.kind in _TITLES:
        old, new = change.labels
        title = _TITLES[change.kind].format(old=old, new=new)
        return title, title
    if change.kind == "split_changed":
        title = Message("Moved from {} to {}", *(user_value("metadata", str(one)) for one in change.values))
        return title, title
    name = Attribute(change.name).cited
    return Message("{}: {} → {}", name, *map(shown_value, change.values)), Message("{} changed", name)


def _resizing(change: Change, text: str, parts: int, wholes: int) -> tuple[str, str]:
    was, now = change.moved, change.new
    assert was and now
    label = now.label if was.label == now.label else f"{was.label} → {now.label},"
    grows = now.start <= was.start and was.end <= now.end
    shrinks = was.start <= now.start and now.end <= was.end
    if parts > 1 or wholes > 1 or grows == shrinks:
        how = "redrawn" if (parts > 1) == (wholes > 1) else "split" if parts > 1 else "merged"
        return f"{label} {how}", f"{label} {how}"
    broad = f"{label} {'extended' if grows else 'shortened'}"
    if was.start != now.start and was.end != now.end:
        return broad, broad
    side, edges = ("end", (was.end, now.end)) if was.start == now.start else ("start", (was.start, now.start))
    if not (words := (known_words(text, ((min(edges), max(edges)),)) or "").strip()):
        return broad, broad
    verb = "gains" if grows else "loses"
    return Message("{} {} {} at the {}", label, verb, quote(words.lower(), 30), side), broad
