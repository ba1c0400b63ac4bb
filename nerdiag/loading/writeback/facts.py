"""How the work that was read back differs from what was wanted."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from nerdiag.core.wording import quote
from nerdiag.corpus.attribute_kinds import is_id_field
from nerdiag.corpus.attributes import KB_ID, KB_RECORD, Value, compared
from nerdiag.corpus.span import Annotation, Fragment, Link, Span, shared_length
from nerdiag.formats.common.contract import Entry
from nerdiag.loading.writeback.drafts import Values, is_same_work


class _Fact(NamedTuple):
    """A span or link; or, with a `name`, a value of one or of the document."""

    owner: Span | Link | None
    name: str = ""
    value: Value = ()


class Difference(NamedTuple):
    """`is_harmless` if it is only a value that has stayed as it was, or did not come with a new span."""

    words: str
    is_harmless: bool


def differences(
    text: str,
    before: Sequence[Annotation],
    wanted: Sequence[Annotation],
    found: Sequence[Entry],
    *,
    is_lossy: bool,
) -> Iterator[Difference]:
    """Where losses are listed, a change may be missing or bent, but nothing else."""
    works = [entry.annotation for entry in found]
    if len(works) == len(wanted) and all(map(is_same_work, works, wanted)):
        return
    was, should, got = _facts(text, before), _facts(text, wanted), _facts(text, works)
    # Only the loader makes a document label of a record's field.
    cells = (column for entry in found for column in (entry.columns or {}).items())
    got |= should & {_Fact(None, name, compared(own[0])) for name, own in cells if own}
    # A format spells a changed linking id anew in the fields that it was read from.
    relinked = {fact.owner for fact in was ^ should if fact.name == KB_ID}
    was, should, got = (
        {fact for fact in own if not (fact.owner in relinked and _is_id_record(fact.name))}
        for own in (was, should, got)
    )
    changed = was ^ should
    places = [edges for fact in changed if not fact.name for edges in _ranges(fact.owner)]
    asked = {fact[:2] for fact in changed}
    for fact in sorted(got ^ should, key=repr):
        is_near = fact[:2] in asked or shared_length(_ranges(fact.owner), places)
        # A format may fill in what it keeps about a new span, or about a change.
        is_filled_in = fact.name and fact in got and fact not in was and fact[:2] not in asked
        if not is_filled_in and not (is_lossy and is_near):
            words = f"{'have' if fact in got else 'lack'} {_in_words(fact, text)}"
            yield Difference(words, bool(fact.name) and fact in changed)


def _is_id_record(name: str) -> bool:
    return name == KB_RECORD or is_id_field(name)


def _facts(text: str, works: Iterable[Annotation]) -> set[_Fact]:
    facts: set[_Fact] = set()

    def add(owner: Span | Link | None, values: Values | None) -> None:
        facts.update(_Fact(owner, name, own) for name, v in (values or {}).items() if (own := compared(v)))

    for work in works:
        add(None, work.document_labels)
        for span in work.spans:
            facts.add(_Fact(owner := span.joined(text)))
            add(owner, span.attributes)
        for given in work.links:
            link = (given.map_spans(lambda span: span.joined(text)) or given).in_order()
            facts.add(_Fact(link))
            add(link, link.attributes)
    return facts


def _ranges(owner: Span | Link | None) -> list[Fragment]:
    spans = [one.span for one in owner.arguments] if isinstance(owner, Link) else [owner] if owner else []
    return [edges for span in spans for edges in span.fragments]


def _in_words(fact: _Fact, text: str) -> str:
    owner = fact.owner
    words = quote(" ".join(text[start:end] for start, end in _ranges(owner)))
    what = f"the {owner.label} {'link' if isinstance(owner, Link) else 'span'} {words}" if owner else ""
    return f"a value of {fact.name} for {what or 'the document'}" if fact.name else what
