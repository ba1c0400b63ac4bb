"""Whether a key may act now, and on which side."""

from collections.abc import Callable
from typing import Any

from nerdiag_ui.pages.adjudicate.sides import Sides
from nerdiag_ui.pages.adjudicate.site_view import SiteView
from nerdiag_ui.pages.adjudicate.type_ahead import TypeAhead
from nerdiag_ui.pages.page import Page
from nerdiag_ui.project.controller import ProjectController

Run = Callable[[], object]

_HALTED = "That was not saved, so the keys are paused. Press Esc to carry on."


class KeyGate:
    """After a step that was not saved it is `halted`: keys on their way were meant for later sites."""

    def __init__(
        self,
        page: Page[Any],
        controller: ProjectController,
        site_view: SiteView,
        sides: Sides,
        tell: Callable[[str, bool], None],
    ) -> None:
        self._page, self._controller, self._site_view = page, controller, site_view
        self._sides, self._tell = sides, tell
        self.halted = False
        type_ahead = TypeAhead(page)
        controller.refused.connect(self._halt)
        controller.creating.connect(type_ahead.hold)
        controller.created.connect(lambda made: type_ahead.release(made and not self.halted))

    def run(
        self, spans: Run, links: Run | None = None, values: Run | None = None, *, needs_place: bool = True
    ) -> None:
        """Run what a key does on the side in view, unless the keys are paused."""
        if self._page.result is None or self.halted or self._controller.busy:
            return
        on_spans = spans if self._site_view.choices or not needs_place else None
        if run := {"spans": on_spans, "links": links, "values": values}[self._sides.side]:
            run()

    def resume(self) -> None:
        self.halted = False
        self._tell("", False)

    def _halt(self) -> None:
        self.halted = self._page.isVisible()
        if self.halted:
            self._tell(_HALTED, True)
