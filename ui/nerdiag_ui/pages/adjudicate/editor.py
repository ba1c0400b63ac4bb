"""What the editing keys and the mouse do. Each starts a draft from the highlighted version, if need be."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from nerdiag.corpus.span import Fragment, Span
from nerdiag.project.records import Place
from nerdiag.project.state import AdjudicationState
from nerdiag_ui.pages.adjudicate.case import Case
from nerdiag_ui.pages.adjudicate.draft import Draft, Edge, word_beside
from nerdiag_ui.pages.adjudicate.site_view import Prompt, SiteView
from nerdiag_ui.widgets.rows import Row, Run

_JOIN_REACH = 80


class Editor:
    """`visit` shows another place, which is `fresh` if it is a span that is only now being added."""

    def __init__(
        self,
        site_view: SiteView,
        adjudication: Callable[[], AdjudicationState],
        visit: Callable[[Place, bool], None],
        tell: Callable[[str], None],
    ) -> None:
        self._site_view, self._adjudication, self._visit, self._tell = site_view, adjudication, visit, tell
        site_view.excerpt.text_selected.connect(self._on_selected)
        site_view.excerpt.text_clicked.connect(self._on_clicked)

    @property
    def _case(self) -> Case:
        assert self._site_view.case is not None
        return self._site_view.case

    def begin(self) -> None:
        self._edit(lambda draft: None)

    def move(self, edge: Edge, step: int, words: bool) -> None:
        self._edit(lambda draft: draft.move(edge, step, words=words))

    def split(self) -> None:
        self._edit(Draft.split)

    def add_fragment(self) -> None:
        self._edit(Draft.add_fragment)

    def remove(self) -> None:
        self._edit(Draft.remove)

    def join(self) -> None:
        def join(draft: Draft) -> None:
            place, span = self._case.place, draft.span
            near = span.start - _JOIN_REACH, span.end + _JOIN_REACH
            if not draft.join(self._adjudication().gold_near(place.document, *near, without=place)):
                self._tell("There is no settled span nearby to join this one with.")

        self._edit(join)

    def relabel(self, typed: str = "") -> None:
        if not self._site_view.draft and not self._case.chosen.spans:
            self.begin()
        prompt = "Label: press its number, or type its name"
        self._site_view.ask(
            Prompt(prompt, lambda name: self._edit(lambda d: d.relabel(name)), self._labels, typed)
        )

    def begins_label(self, typed: str) -> bool:
        corpus = self._adjudication().corpus
        return any(
            name.casefold().startswith(typed.casefold()) for name in (*corpus.labels, *corpus.schema.labels)
        )

    def add(self) -> None:
        """Within a draft, one more span of this place. Otherwise a span of its own."""
        draft = self._site_view.draft
        edges = word_beside(self._case.text, draft.span.end if draft else self._case.place.end)
        if draft:
            self._edit(lambda draft: draft.add(Span((edges,), draft.span.label)))
        else:
            self._add_alone(edges)

    def _add_alone(self, edges: Fragment) -> None:
        span = Span((edges,), self._usual_label())
        self._visit(Place(self._case.place.document, (span,)), True)
        self._site_view.draft = Draft(self._case.text, [span])
        self._site_view.redraw()

    def _usual_label(self) -> str:
        labels = (span.label for span in self._case.place.spans if span.label)
        return next(labels, None) or next(iter(self._adjudication().corpus.schema.labels), "ENTITY")

    def _edit(self, change: Callable[[Draft], object]) -> None:
        site_view, case = self._site_view, self._case
        if site_view.draft is None:
            first = Span(case.place.spans[0].fragments, self._usual_label())
            site_view.draft = Draft(case.text, case.chosen.spans or [first])
            if proposal := case.chosen.proposal:
                site_view.draft.replacing = [span for span in proposal.remove if span not in case.place.spans]
        change(site_view.draft)
        if not site_view.draft.spans:
            site_view.draft = None
            case.cursor = next(n for n, option in enumerate(case.options) if not option.spans)
        site_view.redraw()

    def _labels(self, typed: str) -> list[tuple[str, Row]]:
        corpus, sought = self._adjudication().corpus, typed.casefold()
        known = {**dict.fromkeys(corpus.labels, ""), **corpus.schema.labels}
        names = sorted(
            (name for name in known if sought in name.casefold()),
            key=lambda name: (name != typed, not name.casefold().startswith(sought), name),
        )
        choices = [(name, Row([Run(name, "label"), Run(known[name], "muted")])) for name in names]
        if typed and typed not in known:
            choices.append((typed, Row([Run(typed, "label")], [Run("new label", "accent")])))
        return choices

    def _on_selected(self, start: int, end: int) -> None:
        case, draft = self._case, self._site_view.draft
        edges = Span.at(start, end, "").trimmed(case.text).fragments[0]
        if QApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._edit(lambda draft: draft.add_fragment(edges))
        elif draft or (start < case.place.end and case.place.start < end):
            self._edit(lambda draft: draft.set_edges(*edges))
        else:
            self._add_alone(edges)
        if self._site_view.draft:
            self._site_view.draft.dragged = True

    def _on_clicked(self, position: int) -> None:
        if self._site_view.draft:
            self._edit(lambda draft: draft.stretch_to(position))
