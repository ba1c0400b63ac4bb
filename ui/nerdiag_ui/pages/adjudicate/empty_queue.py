"""What to do when a queue is empty or done."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from nerdiag.core.wording import count
from nerdiag.project.link_actions import open_link_places
from nerdiag.project.state import Status
from nerdiag_ui.pages.adjudicate.filters import SAMPLE_SIZE
from nerdiag_ui.project.gold_dialog import export_gold
from nerdiag_ui.widgets.states import Need

if TYPE_CHECKING:
    from nerdiag_ui.pages.adjudicate.page import AdjudicatePage


def what_next(page: "AdjudicatePage") -> Need:
    adjudication = page.adjudication()
    spans, deferred = len(adjudication.open_sites), int((adjudication.status == Status.DEFERRED).sum())
    links = len(open_link_places(adjudication))
    remedies: dict[str, Callable[[], object]] = {}
    if spans > deferred:
        remedies["Show the open sites"] = partial(page.show_view, {"status": "open"})
    if deferred:
        remedies["Show the deferred sites"] = partial(page.show_view, {"status": "deferred"})
    if links:
        remedies["Settle the links and boxes"] = page.toggle_links
    remedies["Export the gold…"] = partial(export_gold, page.controller)
    left = f"{count(spans + links, 'site')} still open in the project. " if spans + links else ""
    whole = not left and "proposals" not in page.navigator.view
    title = "Every site is settled" if whole else "That was the last of this queue"
    return Need(title, f"{left}K goes back; Ctrl+Shift+E exports gold.", remedies)


def why_empty(page: "AdjudicatePage") -> Need:
    if set(page.navigator.view) - {"order"}:
        return Need("Nothing matches", "", {"Show all sites": partial(page.show_view, {})})
    if page.navigator.found is None:
        text = "With one annotator there are no disagreements. Findings of the audit can be fixed here."
        return Need("Nobody to disagree with", text, {"Go to Audit": partial(page.context.go, "audit")})
    sample = {"Check a sample of unanimous spans": partial(page.show_view, {"sample": SAMPLE_SIZE})}
    return Need("The annotators agree on every span", "They could still all be wrong.", sample)
