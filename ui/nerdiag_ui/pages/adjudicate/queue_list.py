"""The rows of the queue."""

from typing import TYPE_CHECKING

from nerdiag.project.cursor import QueueCursor
from nerdiag.project.state import AdjudicationState, Status
from nerdiag.reports.palette import KIND_COLORS
from nerdiag_ui.pages.adjudicate.opinion_tags import ANSWERED
from nerdiag_ui.widgets.rows import Row, Run, words_of

if TYPE_CHECKING:
    from nerdiag.analyses.disagreements.analysis import Disagreements

ICONS = {
    Status.OPEN: Run("○", "icon", "edge"),
    Status.DEFERRED: Run("…", "icon", "muted"),
    Status.CHANGED: Run("↻", "icon", "warning"),
    Status.SETTLED: Run("✓", "icon", "good"),
}
FLAG = Run("⚑", "icon", "error")


def queue_row(
    adjudication: AdjudicationState, cursor: QueueCursor, found: "Disagreements | None", position: int
) -> Row:
    queue, status = cursor.queue, cursor.status_at(adjudication, position)
    site = int(queue.sites[position]) if position < len(queue.sites) else None
    if queue.is_check:
        site = adjudication.inputs.site_of(queue.places[position])
    if site is not None:
        sites = adjudication.inputs.sites
        words, flagged = sites.text_of(site)[sites.start[site] : sites.end[site]], adjudication.flagged[site]
        kind = kind_of(found, site)
        tags = [Run(kind, "dot", KIND_COLORS.get(kind, ""))]
    else:
        place = queue.place(adjudication, position)
        # A finding names its own words, which need not be the first of the site that it falls in.
        meant = (span for item in queue.proposals.get(place, ()) for span in (*item.remove, *item.add))
        span = next(meant, place.spans[0])
        words, flagged = (
            words_of(span, adjudication.inputs.text(place.document)),
            adjudication.remark(place).flagged,
        )
        tags = [Run(span.label, "label")] if span.label else []
    if position < len(queue.sites) and adjudication.answered[queue.sites[position]]:
        tags.insert(0, ANSWERED)
    shown = Run(words.strip(), "muted" if status == Status.SETTLED else "text")
    return Row([ICONS[status], shown], [FLAG, *tags] if flagged else tags)


def kind_of(found: "Disagreements | None", site: int) -> str:
    return str(found.sites["kind"].iat[site]) if found else ""
