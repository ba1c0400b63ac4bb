"""The lines under the queue: how much of gold is right, or the check that would tell."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from nerdiag.api.adjudication import estimates
from nerdiag.core.errors import Cancelled
from nerdiag.core.wording import count
from nerdiag.project.checks.estimate import Estimate, NoEstimate
from nerdiag.project.checks.sample import NOUNS, SIZES, Population, draw, members, unchecked
from nerdiag.project.cursor import View
from nerdiag.project.records import Step
from nerdiag.project.state import AdjudicationState
from nerdiag.reports.content.gold_quality import figure, in_words
from nerdiag_ui.project.controller import ProjectController
from nerdiag_ui.widgets.key_names import native
from nerdiag_ui.widgets.parts import button, column, label, row, set_look, tooltip
from nerdiag_ui.worker.client import Latest

# Longer than the gap between two quick decisions, so that the estimate seldom competes with a key.
_PAUSE_MS = 1200
_LINK_PADDING = 6
_MEANING = (
    "The share of all sites that gold has right, if the open ones take the suggestion, with a 95% interval. "
    "Sites that you decided one by one count as right. Further decisions are taken to be the least certain."
)
_TIPS: dict[Population, str] = {
    "sites": native(
        "Decide random sites without the suggestion, to learn how often it is right (Ctrl+Shift+K)"
    ),
    "unanimous": "Read random spans that everyone gave, since everyone can be wrong",
}


class CheckLine(QWidget):
    """Figures come from the worker, in pauses. After a step, none is given as present until they have."""

    def __init__(
        self,
        controller: ProjectController,
        adjudication: Callable[[], AdjudicationState],
        show_view: Callable[[View], object],
        tell: Callable[[str, bool], None],
    ) -> None:
        super().__init__()
        self._controller, self._adjudication, self._show_view, self._tell = (
            controller,
            adjudication,
            show_view,
            tell,
        )
        self._job, self._pause = Latest(controller.worker), QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._found: dict[Population, Estimate | NoEstimate] = {}
        self._totals: dict[Population, int] = {}
        self._is_current, self._in_view = True, ""
        self.sentence = label(wrap=True)
        self.sentence.setIndent(_LINK_PADDING)
        self._links = {of: button("", partial(self._follow_link, of), "link", tip=_TIPS[of]) for of in NOUNS}
        self.setLayout(column(self.sentence, *(row(link, None) for link in self._links.values()), gap=0))
        self._pause.timeout.connect(self._work_out)
        controller.stepped.connect(self._on_stepped)
        controller.session.corpus_changed.connect(self._stop)

    def start(self) -> None:
        self._stop()
        self._totals = {of: len(members(self._adjudication().inputs, of)) for of in NOUNS}
        self.setVisible(any(self._totals.values()))
        self._work_out()

    def open(self, of: Population) -> None:
        """Go to the sample's queue. One is drawn if there is none, or it is out of date."""
        if of in self._adjudication().ledger.samples and not self._is_outdated(of):
            self._show_view({"sample": of})
        else:
            self._draw(of)

    def show_view(self, view: View) -> None:
        if self._in_view != (sample := view.get("sample", "")):
            self._in_view = sample
            self._show()

    def _is_outdated(self, of: Population) -> bool:
        found = self._found.get(of)
        return self._is_current and isinstance(found, NoEstimate) and found.code == "sample-outdated"

    def _follow_link(self, of: Population) -> None:
        (self.open if unchecked(self._adjudication(), of) else self._draw)(of)

    def _draw(self, of: Population) -> None:
        def make(adjudication: AdjudicationState) -> Step | None:
            if not (step := draw(adjudication, of)):
                self._tell(f"There is no {NOUNS[of]} that you have not decided one by one.", True)
            return step

        def drawn(effect: Step) -> None:
            self._show_view({"sample": of})
            how = "Choose each version by its number." if of == "sites" else "Enter keeps a span."
            self._tell(f"Drew a random sample. {how}", False)

        if self._totals.get(of):
            self._controller.take(make, drawn)
        else:
            self._tell(f"There are no {NOUNS[of]}s to check.", True)

    def _stop(self) -> None:
        self._job.drop()
        self._pause.stop()
        self._found, self._totals = {}, {}
        self.sentence.clear()

    def _on_stepped(self, effect: Step) -> None:
        if self._totals and (effect.samples or any(at.subject == "spans" for at in effect.decisions)):
            self._job.drop()
            self._found, self._is_current = {} if effect.samples else self._found, False
            self._pause.start()
            self._show()

    def _work_out(self) -> None:
        if self._controller.busy:
            return self._pause.start()
        state = self._adjudication()
        if state.ledger.samples or (state.ledger.decisions and not len(state.open_sites)):
            self._is_current = False
            job = partial(estimates, self._controller.session.inputs)
            self._job.run("Estimating gold", job, self._on_done, self._on_error)
            self._show()
        else:
            self._on_done(())

    def _on_done(self, found: Sequence[Estimate | NoEstimate]) -> None:
        self._found, self._is_current = {each.of: each for each in found}, True
        self._show()

    def _on_error(self, error: BaseException) -> None:
        self._on_done(())
        if not isinstance(error, Cancelled):
            self._controller.context.fail(error)

    def _show(self) -> None:
        if not self._totals or self._controller.busy:
            return
        said = []
        for of, link in self._links.items():
            sentence, offer = self._words(of)
            said.append(sentence)
            link.setText(offer)
            link.setVisible(bool(offer))
        text = "\n".join(filter(None, said))
        has_figure = self._is_current and any(isinstance(found, Estimate) for found in self._found.values())
        self.sentence.setText(text)
        self.sentence.setVisible(bool(text))
        self.sentence.setToolTip(tooltip(f"{text} {_MEANING}" if said[0] else text))
        if self.sentence.property("look") != (look := "" if has_figure else "muted"):
            set_look(self.sentence, look)

    def _words(self, of: Population) -> tuple[str, str]:
        """What is known, and the link's text."""
        state, noun, found = self._adjudication(), NOUNS[of], self._found.get(of)
        if not self._totals[of]:
            return "", ""
        if (left := len(unchecked(state, of))) and not self._is_outdated(of):
            size = len(state.ledger.samples[of].expected)
            offer = f"Go on checking {noun}s" * (self._in_view != of)
            return f"{size - left:,} of {count(size, f'random {noun}')} checked.", offer
        if isinstance(found, Estimate) and not found.checked and self._is_current:
            return in_words(found), ""
        if of not in state.ledger.samples:
            size = min(SIZES[of], self._totals[of])
            question = "How much of gold is right?" * (of == "sites")
            return question, f"Check {count(size, 'random site' if of == 'sites' else noun)}"
        if self._is_current:
            sentence = in_words(found) if found else ""
        elif of == "sites":
            sentence = (
                f"Gold was {figure(found)}. Updating…" if isinstance(found, Estimate) else "Estimating…"
            )
        else:
            sentence = ""
        return sentence, f"Check new {noun}s"
