"""A paragraph for a paper's methods section, naming each measure and setting."""

from collections.abc import Iterator

from nerdiag import __version__
from nerdiag.analyses.agreement.result import Agreement
from nerdiag.analyses.bootstrap import MAX_BUNDLES, Estimate
from nerdiag.core.messages import Message, joined
from nerdiag.core.wording import count, listing, score

_SENTENCES = (
    (
        "Span-level F1 was",
        {
            "f1_exact": "with exact matching (equal offsets and label), pooled over annotator pairs",
            "f1_exact_pair_mean": "as the unweighted mean over pairs",
            "f1_overlap": "with overlap matching (equal label, any overlap, one to one)",
            "f1_untyped": "with equal offsets and labels ignored",
            "f1_overlap_untyped": "with overlap matching and labels ignored",
        },
    ),
    (
        "With each token as an item whose value is its set of labels, agreement was",
        {
            "token_agreement": "uncorrected",
            "cohen_kappa": "by Cohen's κ (Cohen, 1960; mean over pairs)",
            "fleiss_kappa": "by Fleiss' κ (Fleiss, 1971)",
            "alpha_token": "by Krippendorff's nominal α (Krippendorff, 2004)",
        },
    ),
    (
        "Over the tokens that at least one annotator marked, it was",
        {
            "cohen_kappa_entity": "by Cohen's κ",
            "fleiss_kappa_entity": "by Fleiss' κ",
            "alpha_token_entity": "by α",
        },
    ),
    (
        "Krippendorff's α was",
        {
            "alpha_mention": "over aligned mentions (nominal, with an unmarked mention as a value)",
            "alpha_unitizing": "for unitizing (the 2004 form, in characters, documents joined end to end)",
        },
    ),
)
_ATTRIBUTE_OPENINGS = {
    "span": "On the attributes of spans with equal offsets and label",
    "link": "On the attributes of equal links",
    "document": "On document labels",
}
_REDONE = (
    " Some work was redone after adjudication, possibly from files prefilled with its decisions, so these "
    "figures do not measure independent agreement."
)
_DISTANCES = {
    "nominal": "the nominal distance",
    "ordinal": "the ordinal distance, for which unset is missing",
    "masi": "the MASI distance of Passonneau, 2006",
}


def methods_paragraph(agreement: Agreement) -> str:
    """A paragraph for a paper's methods section, with each defined measure. Empty if there is none."""
    if agreement.problem:
        return ""
    if agreement.without_spans:
        return joined(
            " ", filter(None, [_material(agreement), *_attributes(agreement), _intervals(agreement)])
        )
    sentences = [_material(agreement)]
    if any(notice.code == "trimmed" for notice in agreement.corpus.notices):
        sentences.append("Whitespace at the edges of spans was trimmed first.")
    if agreement.sharing.lacks_text:
        sentences.append("The texts were not at hand, so documents were matched by id and spans by offsets.")
    for opening, phrases in _SENTENCES:
        known = [name for name in phrases if agreement.measures[name].value is not None]
        if known:
            parts = [f"{_figure(agreement.measures[name])} {phrases[name]}" for name in known]
            sentences.append(f"{opening} {'; '.join(parts)}.")
    sentences += [_gamma(agreement), *_attributes(agreement), _intervals(agreement)]
    return joined(" ", filter(None, sentences))


def _material(agreement: Agreement) -> str:
    readers, labels = agreement.documents["annotators"], agreement.labels[agreement.labels["spans"] > 0]
    depth = f"{readers.min()}" if readers.min() == readers.max() else f"{readers.min()} to {readers.max()}"
    people = len({*agreement.sharing.a.tolist(), *agreement.sharing.b.tolist()})
    inventory = f" ({listing(labels['label'].tolist(), 12)})" if len(labels) else ""
    spans = (
        f", holding {count(int(labels['spans'].sum()), 'span')} with {count(len(labels), 'label')}{inventory}"
    )
    return (
        f"We measured agreement among {people:,} annotators with nerdiag {__version__}, on "
        f"{agreement.shared_documents:,} of {count(len(agreement.corpus.documents), 'document')} ({depth} "
        f"annotators each){spans * (not agreement.without_spans)}. "
        "Annotators were compared only on text that both had read."
        f"{_REDONE * any(notice.code == 'redone' for notice in agreement.corpus.notices)}"
    )


def _attributes(agreement: Agreement) -> Iterator[str]:
    found = [one for one in agreement.by_attribute if one.where_set.items]
    for target, opening in _ATTRIBUTE_OPENINGS.items():
        parts = []
        for one in (one for one in found if one.attribute.target == target):
            raw, alpha = score(one.overall.agreement.value), one.overall.alpha
            corrected = "" if alpha.value is None else f", α {_figure(alpha)} with {_DISTANCES[one.distance]}"
            items = count(one.overall.items, target)
            parts.append(Message("{} for {} ({}{})", raw, one.attribute.cited, items, corrected))
        if parts:
            yield Message(
                "{}, the share of annotator pairs with equal values was {}.", opening, joined("; ", parts)
            )
    if found:
        yield "An attribute or label left unset counted as a value."
    if (f1 := agreement.f1_attributes) and f1.value is not None:
        yield f"With all attributes required to match, exact F1 was {_figure(f1)}."


def _gamma(agreement: Agreement) -> str:
    details = agreement.gamma
    if details is None or agreement.measures["gamma"].value is None:
        return ""
    pairwise = f"; {count(details.pairwise_spans, 'span')} aligned pairwise" if details.pairwise_spans else ""
    return (
        f"Gamma (Mathet et al., 2015) was {_figure(agreement.measures['gamma'])}, with equal positional and "
        f"categorical weights, exact alignment within documents{pairwise}, and chance estimated from "
        f"{details.samples} circular shifts (seed {agreement.bootstrap.seed}; expected disorder "
        f"{score(details.expected_disorder)}, SD {score(details.spread)})."
    )


def _intervals(agreement: Agreement) -> str:
    used = agreement.bootstrap
    if not used.n:
        return ""
    # Only spans are ever resampled by sentence.
    by_document = count(agreement.shared_documents, "document")
    units = agreement.shared_documents if agreement.without_spans else used.units
    drawn = by_document if agreement.without_spans else count(units, used.unit)
    if units > MAX_BUNDLES:
        drawn += f", dealt at random into {MAX_BUNDLES:,} groups"
    if used.unit == "sentence" and {one.attribute.target for one in agreement.by_attribute} - {"span"}:
        drawn += "" if agreement.without_spans else f", or {by_document} for links and document labels"
    return (
        f"Brackets give 95% expanded percentile intervals from {count(used.n, 'bootstrap replicate')} over "
        f"{drawn} (seed {used.seed})."
    )


def _figure(estimate: Estimate) -> str:
    interval = "" if estimate.low is None else f" [{score(estimate.low)}, {score(estimate.high)}]"
    return score(estimate.value) + interval
