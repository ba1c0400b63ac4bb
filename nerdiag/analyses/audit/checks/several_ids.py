"""One string linked to several ids."""

from collections import Counter, defaultdict

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.analyses.audit.owners import values_of
from nerdiag.core.messages import Message
from nerdiag.core.wording import count, listing, quote
from nerdiag.corpus.attribute_kinds import is_linking_id
from nerdiag.corpus.attributes import KB_ID, Value, compared


def find(data: Dataset) -> Hits | None:
    """The linked spans that lack their string's most common id; on a tie, all of them. The rarest first."""
    if (ids := _ids(data)) is None:
        return None
    tallies: dict[str, Counter[Value]] = defaultdict(Counter)
    for string, value in zip(data.corpus.span_texts, ids, strict=True):
        if value:
            tallies[string][value] += 1
    verdicts = {string: _verdict(string, tally) for string, tally in tallies.items() if len(tally) > 1}
    found = [
        (tallies[string][value] / tallies[string].total(), row, verdicts[string][1])
        for row, (string, value) in enumerate(zip(data.corpus.span_texts, ids, strict=True))
        if value and string in verdicts and value != verdicts[string][0]
    ]
    locations = [data.at_span(row, note) for _, row, note in sorted(found)]
    return Hits(locations, f"That concerns {len(verdicts):,} of {count(len(tallies), 'linked string')}.")


def _ids(data: Dataset) -> list[Value] | None:
    """Each span's `kb_id`. Without that attribute, a team's own field for ids stands in."""
    spans = [one for one in data.corpus.attributes if one.target == "span" and one.is_compared]
    for attribute in sorted(spans, key=lambda one: one.name != KB_ID):
        given = ((span.attributes or {}).get(attribute.name) for span in data.corpus.spans.details)
        if is_linking_id(attribute.name, {item for value in given for item in compared(value)}):
            return [value for _, _, value in values_of(data, [attribute])]
    return None


def _verdict(string: str, tally: Counter[Value]) -> tuple[Value | None, str]:
    """The usual id, unless two tie, and a note with the counts."""
    (usual, most), (_, second), *_ = ranked = tally.most_common()
    told = [Message("{} ×{}", quote(", ".join(value), kind="metadata"), times) for value, times in ranked]
    return usual if most > second else None, Message("{} is linked to {}", quote(string), listing(told))


CHECK = Check(
    name="several-ids",
    title="Strings with several ids",
    group="Consistency",
    severity="info",
    noun="span",
    claim="linked to an id other than the usual one for the string",
    why="Some of these are real ambiguity, such as two towns of one name. The rest are slips, or two ids "
    "for one concept.",
    needs="linking ids",
    reads="quotes",
    on_attributes=True,
    find=find,
)
