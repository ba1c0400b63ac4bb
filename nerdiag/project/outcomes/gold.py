"""The gold standard that the inputs and the decisions add up to."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Literal

import numpy as np

from nerdiag.analyses.disagreements.sites import SINGLE, Sites
from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, portion, silent, tracked
from nerdiag.core.wording import count, listing
from nerdiag.corpus.arrays import Ints, Mask
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document, Layer
from nerdiag.corpus.repeats import with_repeats
from nerdiag.corpus.span import Annotation, Fragment, Span, Spans, bare
from nerdiag.project.checks.account import Account
from nerdiag.project.link_actions import open_link_places
from nerdiag.project.outcomes.gold_links import GoldLinks, closest
from nerdiag.project.outcomes.gold_values import GoldValues, Settled, TracedValue
from nerdiag.project.outcomes.majorities import decided_attributes, redrawn_from, voted_attributes
from nerdiag.project.outcomes.omissions import Omissions
from nerdiag.project.records import Decision, Place
from nerdiag.project.state import AdjudicationState
from nerdiag.project.suggestions import suggestions_after, training_decisions
from nerdiag.project.values.owners import Owners

if TYPE_CHECKING:
    import pandas as pd

    from nerdiag.analyses.consensus.suggestions import Suggestions

OpenSites = Literal["stop", "skip-documents", "omit", "vote", "consensus"]
OPEN_SITES: dict[OpenSites, str] = {
    "skip-documents": "Leave out the documents that have open sites",
    "omit": "Mark nothing at open sites",
    "consensus": "Take the consensus model's suggestion",
    "vote": "Keep the spans that more than half of the annotators gave",
}
TRACE_COLUMNS = ["document", "start", "end", "label", "text", "origin", "reason", "rule", "author", "time"]


@dataclass(frozen=True, slots=True)
class Traced:
    """A gold span and why it is there.

    `origin` is unanimous, attributes-differ (unanimous but for those), single, decided, rule or model.
    `blend_of` is set on a suggested span that nobody gave, and has the annotators' spans that it redraws.
    """

    span: Span
    origin: str
    reason: str = ""
    decision: Decision | None = None
    blend_of: Spans = ()


@dataclass(frozen=True)
class Gold:
    """`corpus` has the one layer `gold`, and `trace` one row for each of its spans.

    `values` has every compared attribute and document label that is set, was decided or is in dispute.
    An export of a project adds the `account`.
    """

    corpus: Corpus
    trace: "pd.DataFrame"
    notices: tuple[Notice, ...]
    omissions: Omissions
    values: Sequence[TracedValue]
    account: Account | None = None


@dataclass(frozen=True)
class ExportStatus:
    """Counts of what an export of gold has to deal with: open sites, flags and singly annotated text.

    The sites of an attribute count once any of them is decided. `open_values` are the open ones among those,
    and `to_the_vote` counts the open sites of each other attribute, by its name.
    """

    sites: int
    open: int
    open_links: int
    open_documents: frozenset[int]
    changed: int
    flagged: int
    single_spans: int
    single_documents: int
    open_values: Sequence[Place]
    to_the_vote: Mapping[str, int]

    @property
    def links_in_words(self) -> str:
        """A clause for after the count of open sites, which elsewhere is of spans alone."""
        return f", {self.open_links:,} of them about links or boxes" if self.open_links else ""

    @property
    def attributes_in_words(self) -> list[str]:
        """Which attributes hold up the export, and which go to the majority."""
        held = Counter(place.attribute for place in self.open_values)
        sentences = {
            "Attributes that you have begun, whose disputes count as open sites: {}.": held,
            "Attributes that you have not begun, whose disputes go to the majority: {}.": self.to_the_vote,
        }
        return [
            sentence.format(listing([f"{name} ({number:,})" for name, number in counts.items()], 8))
            for sentence, counts in sentences.items()
            if counts
        ]


def export_status(adjudication: AdjudicationState, *, finished: bool = False) -> ExportStatus:
    """With `finished`, of the finished documents alone."""
    inputs, ledger = adjudication.inputs, adjudication.ledger
    sites, wanted = inputs.sites, _wanted(adjudication, finished)

    def among(places: Iterable[Place]) -> list[Place]:
        return [place for place in places if not finished or adjudication.is_finished(place)]

    readers = np.bincount(sites.corpus.coverage.assignments[0], minlength=len(wanted))[wanted]
    disputes, waiting = inputs.values.sites, among(Owners(adjudication).open_sites())
    begun = {(at.target, at.attribute) for at in ledger.decisions if at in disputes}
    values = [place for place in waiting if (place.target, place.attribute) in begun]
    docs = [doc for doc in sites.doc[adjudication.open_sites].tolist() if wanted[doc]]
    links = among(open_link_places(adjudication))
    docs += [inputs.doc(place.document) for place in (*links, *values)]
    return ExportStatus(
        sites=int(wanted[sites.doc].sum())
        + len(among(inputs.link_sites))
        + sum((at.target, at.attribute) in begun for at in among(disputes)),
        open=len(docs),
        open_links=len(links),
        open_documents=frozenset(docs),
        changed=sum(ledger.decisions[place].changed for place in among(ledger.decisions)),
        flagged=sum(
            # A flag on a box that is no longer in dispute has no row in any queue.
            ledger.remarks[place].flagged and (place.subject != "regions" or place in inputs.link_sites)
            for place in among(ledger.remarks)
        ),
        single_spans=int(wanted[inputs.spans.doc[sites.site_of_row == SINGLE]].sum()),
        single_documents=int((readers == 1).sum()),
        open_values=values,
        to_the_vote=Counter(at.attribute for at in waiting if (at.target, at.attribute) not in begun),
    )


def consensus_of(
    adjudication: AdjudicationState, seed: int = 0, progress: Progress = silent
) -> "Suggestions":
    """What fills the open sites, and so what an estimate has to judge."""
    settled = training_decisions(adjudication.inputs, adjudication.ledger.teaching)
    return suggestions_after(adjudication.inputs.sites, settled, seed=seed, progress=progress)


def _wanted(adjudication: AdjudicationState, finished: bool) -> Mask:
    """For each document, whether it is among those asked for."""
    wanted = np.full(len(adjudication.corpus.documents), not finished)
    wanted[list(map(adjudication.inputs.doc, adjudication.ledger.finished))] = True
    return wanted


def derive_gold(
    adjudication: AdjudicationState,
    *,
    open_sites: OpenSites = "stop",
    single: bool = True,
    finished: bool = False,
    suggested: Sequence[Spans] | None = None,
    seed: int = 0,
    with_origins: bool = False,
    for_links: bool = True,
    progress: Progress = silent,
) -> Gold:
    """Decisions, plus the unanimous and singly annotated spans that no decision overrules.

    `single=False` leaves out text that only one annotator covers. For `open_sites="consensus"`, the model
    is trained with `seed`, unless `suggested` holds each site's spans. `with_origins` writes each span's
    origin into its attributes, and each value's into the annotation's metadata. With `for_links`, an
    open site gets what accepted links and boxes need. `finished` leaves out every other document.
    """
    if open_sites != "stop" and open_sites not in OPEN_SITES:
        message = f"open_sites cannot be '{open_sites}'. Choose from: stop, {', '.join(OPEN_SITES)}."
        raise InputError(message, code="bad-option")
    if finished and not adjudication.ledger.finished:
        message = "No document is finished yet. Finish some in the document view, or export them all."
        raise InputError(message, code="none-finished")
    state, inputs = export_status(adjudication, finished=finished), adjudication.inputs
    wanted = _wanted(adjudication, finished)
    undecided = adjudication.open_sites[wanted[inputs.sites.doc[adjudication.open_sites]]]
    if state.open and open_sites == "stop":
        names = listing(sorted({place.attribute for place in state.open_values}))
        among = f", {len(state.open_values):,} of them about {names}" * bool(names)
        raise InputError(
            f"{count(state.open, 'site')} of {state.sites:,} still open{among}. Settle them, or say what "
            f"happens to them with --open-sites {'|'.join(OPEN_SITES)}.",
            code="open-sites",
        )
    if open_sites == "consensus" and suggested is None and len(undecided):
        suggested = consensus_of(adjudication, seed, portion(progress, 0, 0.9)).spans
        progress = portion(progress, 0.9, 1)
    traced, omissions = _undisputed_and_decided(adjudication), Omissions()
    values = GoldValues(adjudication, omissions, set(state.open_values if open_sites == "omit" else ()))
    linker = GoldLinks(adjudication, omissions, values, vote=open_sites in ("vote", "consensus"))
    needed = _needed_at_sites(adjudication, linker.accepted_spans() if for_links else ())
    _add_open_sites(traced, adjudication, undecided, open_sites, suggested or (), needed, omissions)
    skipped = state.open_documents if open_sites == "skip-documents" else ()
    documents: list[Document] = []
    annotations, rows = [], []
    for doc in tracked(range(len(inputs.corpus.documents)), progress, "Deriving gold"):
        document, here = inputs.corpus.documents[doc], traced.pop(doc, [])
        covered = _read_by(inputs.sites.corpus, doc, 1 if single else 2)
        if single:
            covered += [(item.span.start, item.span.end) for item in here]
        if doc in skipped or not wanted[doc] or not covered:
            linker.leave_out(document)
            continue
        kept = [item for item in here if single or (item.origin != "single" and _inside(item.span, covered))]
        labels = values.labels_of(doc)
        kept = with_values(adjudication, doc, kept, values)
        spans = [_exported(item, with_origins) for item in kept]
        spans, links = linker.on(doc, spans, None if single else partial(_inside, ranges=covered))
        meta = values.origins_in(document.id) if with_origins else None
        annotations.append(
            (len(documents), 0, Annotation(spans, links, covered, meta, document_labels=labels))
        )
        documents.append(document)
        rows += [
            (document.id, span.start, span.end, span.label, span.text_in(document.text), *_why(item))
            for span, item in zip(spans, kept, strict=True)
        ]
    values.finish()
    notices = (*_notices(state, open_sites, single), *omissions.notices())
    if left_out := int((~wanted).sum()):
        message = f"Only finished documents went in, and not the other {left_out:,}."
        notices = (Notice("info", "unfinished", message), *notices)
    source = inputs.corpus
    corpus = Corpus.build(
        documents,
        [Layer("gold", "gold")],
        annotations,
        schema=source.declared_schema,
        notices=notices,
        origins=source.origins,
    )
    # Here, because a vote among files uses this module and needs no table.
    import pandas as pd

    trace = pd.DataFrame(rows, columns=TRACE_COLUMNS)
    return Gold(replace(corpus, trim=source.trim), trace, notices, omissions, values.traced)


def with_values(
    adjudication: AdjudicationState, doc: int, items: Iterable[Traced], values: GoldValues
) -> list[Traced]:
    """A document's distinct gold spans, in order. Ids and scores belong to one annotator's file, and go."""
    table, document = adjudication.inputs.spans, adjudication.corpus.documents[doc]
    copies: dict[Span, list[Span]] = defaultdict(list)
    for span in table.spans(table.rows_in(doc)) if len(table.details) else ():
        copies[span].append(span)
    found = []
    for span, item in sorted({item.span: item for item in items}.items(), key=lambda pair: pair[0]):
        given, made = copies.get(span, list(item.blend_of)), item.decision
        if source := closest(span, sorted(item.blend_of)):
            values.inherit(document, span, source)
        if made is None and not given and not values.has_places:
            found.append(item)
            continue
        voted = decided_attributes(item.span, made, given) if made else voted_attributes(given or [item.span])
        if made:
            # As in the vote on values, every version of the mention counts, whatever its edges.
            others = dict.fromkeys(redrawn_from(span, made.spans, made.inputs))
            given = [*given, *(copy for one in others if one != span for copy in copies.get(one, ()))]
        found.append(_with(item, values.settled(document, Span(span.fragments, span.label), voted), given))
    return found


def _with(item: Traced, settled: Settled, given: Sequence[Span]) -> Traced:
    span = Span(item.span.fragments, item.span.label, attributes=settled.values, regions=item.span.regions)
    if any(one.repeats for one in given):
        span = with_repeats(span, given)
    if not (remark := settled.remark):
        return Traced(span, item.origin, item.reason, item.decision)
    origin = item.origin
    if origin == "unanimous":
        origin = "attributes-differ" if settled.disputed else "decided"
    return Traced(span, origin, f"{item.reason} ({remark})" if item.reason else remark, item.decision)


def _why(item: Traced) -> tuple[str, str, str | None, str, str]:
    made = item.decision
    return item.origin, item.reason, *((made.rule, made.author, made.time) if made else (None, "", ""))


def _undisputed_and_decided(adjudication: AdjudicationState) -> dict[int, list[Traced]]:
    inputs = adjudication.inputs
    traced: dict[int, list[Traced]] = defaultdict(list)
    decided = {
        place: made for place, made in adjudication.ledger.decisions.items() if place.subject == "spans"
    }
    claimed = {(inputs.doc(place.document), span) for place in decided for span in place.spans}
    rows = inputs.undisputed_rows
    alone = (inputs.sites.site_of_row[rows] == SINGLE).tolist()
    for doc, span, is_single in zip(
        inputs.spans.doc[rows].tolist(), inputs.spans.spans(rows), alone, strict=True
    ):
        if (doc, span) not in claimed:
            traced[doc].append(Traced(span, "single" if is_single else "unanimous"))
    for place, made in decided.items():
        traced[inputs.doc(place.document)] += [
            Traced(span, made.basis, made.reason, made) for span in made.spans
        ]
    return traced


def _needed_at_sites(
    adjudication: AdjudicationState, for_links: Iterable[tuple[str, Spans]]
) -> dict[int, list[Spans]]:
    """For each site, the spans that each accepted link or box has there."""
    inputs, needed = adjudication.inputs, defaultdict(list)
    for document, spans in for_links:
        homes = {span: inputs.site_of(inputs.place_of(document, span)) for span in spans}
        for site in {home for home in homes.values() if home is not None}:
            needed[site].append(tuple(span for span in spans if homes[span] == site))
    return needed


def _add_open_sites(
    traced: dict[int, list[Traced]],
    adjudication: AdjudicationState,
    undecided: Ints,
    policy: OpenSites,
    suggested: Sequence[Spans],
    needed: dict[int, list[Spans]],
    omissions: Omissions,
) -> None:
    sites = adjudication.inputs.sites
    for site in undecided.tolist():
        doc, votes, readers = int(sites.doc[site]), Counter[Span](), len(sites.layers_of(site))
        spans: Spans = ()
        if policy == "vote":
            votes.update(sites.corpus.spans.spans(sites.rows_of(site)))
            spans = bare(span for span in votes if 2 * votes[span] > readers)
        elif policy == "consensus":
            spans = suggested[site]
        here = {item.span: item for item in filled(sites, site, spans, f"Open site, filled by {policy}")}
        for wanted in needed.get(site, ()):
            # Another version of a mention will do, but not one span for two arguments.
            if len({closest(span, here) for span in wanted} - {None}) < len(wanted):
                here = {span: item for span, item in here.items() if not closest(span, wanted)}
                here |= {
                    span: Traced(span, "decided", "Needed by an accepted link or box") for span in wanted
                }
        traced[doc] += here.values()
        document = sites.corpus.documents[doc]
        omissions.dropped += [
            (document, span, votes[span], readers) for span in bare(votes) if span not in here
        ]


def filled(sites: Sites, site: int, spans: Spans, reason: str) -> list[Traced]:
    """The spans that a vote or the model puts at a site, with no decision."""
    versions = sites.versions(site) if spans else {}
    given = {span for version in versions.values() for span in version}
    return [
        Traced(span, "model", reason)
        if span in given
        else Traced(
            span,
            "model",
            f"{reason}, with a span that nobody gave exactly",
            blend_of=tuple(redrawn_from(span, spans, versions)),
        )
        for span in spans
    ]


def _read_by(corpus: Corpus, doc: int, readers: int) -> list[Fragment]:
    """The stretches of a document that at least so many annotators cover."""
    ranges = [
        edges for layer in corpus.coverage.layers_in(doc) for edges in corpus.coverage.ranges(doc, layer)
    ]
    if readers == 1:
        return ranges
    stretches: list[Fragment] = []
    for start, end in pairwise(sorted({edge for edges in ranges for edge in edges})):
        if sum(first <= start and end <= last for first, last in ranges) >= readers:
            stretches.append((stretches.pop()[0] if stretches and stretches[-1][1] == start else start, end))
    return stretches


def _inside(span: Span, ranges: list[Fragment]) -> bool:
    return any(start <= span.start and span.end <= end for start, end in ranges)


def _exported(item: Traced, with_origin: bool) -> Span:
    span = item.span
    return (
        replace(span, attributes={**(span.attributes or {}), "origin": item.origin}) if with_origin else span
    )


def _notices(state: ExportStatus, policy: OpenSites, single: bool) -> list[Notice]:
    notices = []
    if state.open:
        where = f"{count(state.open, 'open site')} in {count(len(state.open_documents), 'document')}"
        where += state.links_in_words
        notices.append(Notice("warning", "open-sites", f"{where}. Chosen: {OPEN_SITES[policy].lower()}."))
    if state.changed:
        message = (
            f"{count(state.changed, 'decision')} went in as made, although the annotators' spans have "
            "since changed."
        )
        notices.append(Notice("warning", "changed-inputs", message))
    if state.flagged:
        notices.append(Notice("info", "flagged", f"{count(state.flagged, 'place')} still flagged."))
    if state.single_spans or state.single_documents:
        what = f"{count(state.single_spans, 'span')}, and {count(state.single_documents, 'whole document')}"
        fate = "went in with their spans" if single else "was left out, with any decisions on it"
        notices.append(
            Notice("info", "single-annotator", f"Text that only one annotator covers ({what}) {fate}.")
        )
    return notices
