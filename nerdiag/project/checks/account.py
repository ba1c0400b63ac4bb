"""How an export's gold came about, and what the check samples say about it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from nerdiag.corpus.corpus import Corpus
from nerdiag.project.checks.estimate import Estimate, NoEstimate, Suggested, estimate
from nerdiag.project.checks.sample import NOUNS, Population, members
from nerdiag.project.redone import redone_work
from nerdiag.project.state import AdjudicationState


@dataclass(frozen=True)
class Account:
    """`sites` counts them by their decision's basis, or as "open". `open_sites` is what became of those.

    Without `is_whole`, the export leaves out documents that have sites or unanimous spans. In `redone`
    documents, everyone came round to a decision. The spans so `adopted` do not count as `unanimous`.
    """

    annotators: int
    unanimous: int
    sites: Mapping[str, int]
    open_sites: str
    is_whole: bool
    estimates: Sequence[Estimate | NoEstimate]
    redone: int = 0
    adopted: int = 0


def account_of(
    adjudication: AdjudicationState, gold: Corpus, open_sites: str, suggest: Callable[[], Suggested]
) -> Account:
    """An estimate is given only where it describes this very `gold`."""
    inputs, left_open = adjudication.inputs, len(adjudication.open_sites)
    unanimous, documents = members(inputs, "unanimous"), inputs.corpus.documents
    compared = np.union1d(inputs.sites.doc, inputs.spans.doc[unanimous]).tolist()
    is_whole = all(documents[doc].id in gold.document_index for doc in compared)

    def fitting(of: Population) -> Estimate | NoEstimate:
        if not is_whole:
            cause = "is of the whole project, and this export leaves documents out"
        elif of == "sites" and left_open and open_sites != "consensus":
            cause = "holds only where open sites take the consensus model's suggestion"
        else:
            return estimate(adjudication, of, suggest)
        if of not in adjudication.ledger.samples:
            return NoEstimate.unsampled(of)
        return NoEstimate(of, "other-gold", f"The check of {NOUNS[of]}s {cause}.")

    decisions = adjudication.ledger.decisions.items()
    sites = Counter[str](made.basis for place, made in decisions if inputs.site_of(place) is not None)
    annotators, estimates = len(inputs.sites.corpus.layers), list(map(fitting, NOUNS))
    redone, adopted = redone_work(adjudication.ledger), 0
    if redone.spans:
        agreed = zip(inputs.spans.doc[unanimous].tolist(), inputs.spans.spans(unanimous), strict=True)
        adopted = sum((documents[doc].id, span) in redone.spans for doc, span in agreed)
    fates, own = {**sites, "open": left_open}, len(unanimous) - adopted
    return Account(annotators, own, fates, open_sites, is_whole, estimates, len(redone.documents), adopted)
