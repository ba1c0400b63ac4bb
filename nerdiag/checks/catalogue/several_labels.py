"""One string with several labels."""

from nerdiag.base.wording import count, quote
from nerdiag.checks.check import Check, Hits
from nerdiag.checks.dataset import Dataset
from nerdiag.checks.statistics import inconsistent_strings


def find(data: Dataset) -> Hits:
    """The spans that do not carry their string's most common label; on a tie, all of them."""
    spans, locations = data.corpus.spans, []
    strings = inconsistent_strings(data.corpus.span_texts, spans.label, spans.labels)
    for row, (string, code) in enumerate(zip(data.corpus.span_texts, spans.label.tolist(), strict=True)):
        if labels := strings.get(string):
            (usual, most), (_, second) = labels.most_common(2)
            if spans.labels[code] != usual or most == second:
                tally = ", ".join(f"{label} ×{number}" for label, number in labels.most_common())
                # A second label on the very same words is deliberate, so there is nothing to propose.
                clear = most > second and not data.structure.shapes["stacked"][row]
                locations.append(
                    data.relabelled(row, f"{quote(string)} is {tally}", usual if clear else None)
                )
    return Hits(
        locations, f"That concerns {len(strings):,} of {count(len(data.strings[1]), 'distinct string')}."
    )


CHECK = Check(
    name="several-labels",
    title="Strings with several labels",
    group="Consistency",
    severity="warning",
    noun="span",
    claim="with a label other than the usual one for the string",
    why="Some of these are real ambiguity, such as a town and its team. The rest teach a model two "
    "answers to one question.",
    find=find,
)
