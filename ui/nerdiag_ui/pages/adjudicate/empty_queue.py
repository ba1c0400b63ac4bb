"""What to do when a queue is empty or done."""

from collections.abc import Callable
from functools import partial

from nerdiag.core.wording import count
from nerdiag.project.checks.sample import unchecked
from nerdiag.project.cursor import View
from nerdiag.project.link_actions import open_link_places
from nerdiag.project.state import AdjudicationState, Status
from nerdiag_ui.pages.adjudicate.sides import Sides
from nerdiag_ui.project.controller import ProjectController
from nerdiag_ui.project.gold_dialog import export_gold
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.key_names import native
from nerdiag_ui.widgets.states import Need


def what_next(
    controller: ProjectController,
    adjudication: AdjudicationState,
    sides: Sides,
    view: View,
    show_view: Callable[[View], object],
    show_values: Callable[[], object] | None,
) -> Need:
    """What is offered past the last entry of a queue."""
    spans, deferred = len(adjudication.open_sites), int((adjudication.status == Status.DEFERRED).sum())
    links, values = len(open_link_places(adjudication)), sides.values.waiting
    remedies: dict[str, Callable[[], object]] = {}
    if spans > deferred:
        remedies["Show the open sites"] = partial(show_view, {"status": "open"})
    if deferred:
        remedies["Show the deferred sites"] = partial(show_view, {"status": "deferred"})
    if links:
        remedies["Settle the links and boxes"] = partial(sides.show_side, "links")
    if values and show_values:
        remedies["Settle the attributes"] = show_values
    remedies["Export the gold…"] = partial(export_gold, controller)
    left = f"{count(total, 'site')} still open in the project. " if (total := spans + links + values) else ""
    whole = not left and "proposals" not in view
    title = "Every site is settled" if whole else "That was the last of this queue"
    if "sample" in view and not unchecked(adjudication, view["sample"]):
        title, left = "The check is done", f"Its result is under the queue. {left}"
    return Need(title, left + native("K goes back; Ctrl+Shift+E exports gold."), remedies)


def why_empty(context: Context, view: View, show_view: Callable[[View], object], *, compared: bool) -> Need:
    """What is said of a queue with no entries. `compared` says that there are several annotators."""
    if set(view) - {"order"}:
        return Need("Nothing matches", "", {"Show all sites": partial(show_view, {})})
    if not compared:
        text = "With one annotator there are no disagreements. Findings of the audit can be fixed here."
        return Need("Nobody to disagree with", text, {"Go to Audit": partial(context.go, "audit")})
    sample = {"Check a sample of unanimous spans": partial(show_view, {"check": "unanimous"})}
    return Need("The annotators agree on every span", "They could still all be wrong.", sample)
