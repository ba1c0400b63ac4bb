"""What the editing keys and the mouse do. Each starts a draft from the highlighted version, if need be."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from nerdiag.corpus.span import Fragment, Span
from nerdiag.project.choices import SiteChoices, usual_label
from nerdiag.project.draft import Draft, Edge, word_beside
from nerdiag.project.records import Place
from nerdiag.project.state import AdjudicationState
from nerdiag_ui.pages.adjudicate.site_view import Prompt, SiteView
from nerdiag_ui.widgets.rows import Row, Run

# Characters on each side in which a join looks for a settled span: about a line of text.
_JOIN_REACH = 80


class Editor:
    """Edits the draft in view. `visit` takes a place to show, and whether it is a span being added."""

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
    def _choices(self) -> SiteChoices:
        assert self._site_view.choices is not None
        return self._site_view.choices

    @property
    def _text(self) -> str:
        assert self._site_view.document is not None
        return self._adjudication().inputs.text(self._site_view.document)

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
            place, span = self._choices.place, draft.span
            near = span.start - _JOIN_REACH, span.end + _JOIN_REACH
            if not draft.join(self._adjudication().gold_near(place.document, *near, without=place)):
                self._tell("There is no settled span nearby to join this one with.")

        self._edit(join)

    def relabel(self, typed: str = "") -> None:
        if not self._site_view.draft and not self._choices.chosen.spans:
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
        site_view, draft = self._site_view, self._site_view.draft
        after = site_view.choices.place.end if site_view.choices else site_view.excerpt.view.first_in_view
        if not self._text.strip():
            return
        edges = word_beside(self._text, draft.span.end if draft else after)
        if draft:
            self._edit(lambda draft: draft.add(Span((edges,), draft.span.label)))
        else:
            self._add_alone(edges)

    def _add_alone(self, edges: Fragment) -> None:
        choices, document = self._site_view.choices, self._site_view.document
        assert document is not None
        span = Span((edges,), usual_label(self._adjudication(), choices.place.spans if choices else ()))
        self._visit(Place(document, (span,)), True)
        self._site_view.draft = Draft(self._text, [span])
        self._site_view.redraw()

    def _edit(self, change: Callable[[Draft], object]) -> None:
        site_view, choices = self._site_view, self._choices
        site_view.draft = site_view.draft or choices.draft(self._adjudication())
        change(site_view.draft)
        if not site_view.draft.spans:
            site_view.draft = None
            choices.cursor = next(n for n, option in enumerate(choices.options) if not option.spans)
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
        choices, draft = self._site_view.choices, self._site_view.draft
        edges = Span.at(start, end, "").trimmed(self._text).fragments[0]
        if choices and QApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._edit(lambda draft: draft.add_fragment(edges))
        elif draft or (choices and start < choices.place.end and choices.place.start < end):
            self._edit(lambda draft: draft.set_edges(*edges))
        else:
            self._add_alone(edges)
        if self._site_view.draft:
            self._site_view.draft.dragged = True

    def _on_clicked(self, position: int) -> None:
        if self._site_view.draft:
            self._edit(lambda draft: draft.stretch_to(position))
