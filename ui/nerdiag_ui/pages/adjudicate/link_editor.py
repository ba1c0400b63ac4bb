"""What the editing keys do to links. Each starts a draft from the highlighted version, if need be."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from nerdiag.corpus.link_edits import is_reversible, reversed_link
from nerdiag.corpus.span import Argument, Link, Span
from nerdiag.project.document_links import DocumentLinks
from nerdiag.project.draft import Draft, Edge
from nerdiag.project.link_draft import (
    LinkDraft,
    LinkVocabulary,
    linkable_spans,
    nearest_first,
    trigger_places,
)
from nerdiag.project.state import AdjudicationState
from nerdiag_ui.pages.adjudicate.link_pane import Answers, LinkPane
from nerdiag_ui.pages.adjudicate.site_view import Prompt
from nerdiag_ui.widgets.key_names import native
from nerdiag_ui.widgets.rows import Row, Run, in_context

_HOW = "press its number, or type"
_CONTEXT = 30


class LinkEditor:
    """Edits the draft in a pane. `warn` takes a sentence on why a key did nothing."""

    def __init__(
        self, pane: LinkPane, adjudication: Callable[[], AdjudicationState], warn: Callable[[str], None]
    ) -> None:
        self._pane, self._adjudication, self._warn = pane, adjudication, warn

    def begin(self) -> LinkDraft | None:
        pane = self._pane
        if pane.question:
            return None
        if not pane.draft:
            links = DocumentLinks(self._adjudication(), pane.place.document).all_in_gold(pane.chosen.links)
            if not links:
                self._warn(
                    native("There is no link to edit here. Highlight a version, or add one with Ctrl+K.")
                )
                return None
            pane.draft = LinkDraft(links)
            pane.redraw()
        return pane.draft

    def relabel(self, typed: str = "") -> None:
        """The type of the link, or the role of an event's argument."""
        if not (draft := self.begin()):
            return
        link, argument, known = draft.link, draft.argument, LinkVocabulary(self._adjudication())
        if argument and link.kind == "event" and argument.role != "trigger":
            self._ask_role(link, lambda role: draft.put_argument(replace(argument, role=role)), typed)
        else:
            labels = [label for label, other in known.examples.items() if other.kind == link.kind]
            answers = partial(_names, labels, "type")
            self._pane.ask(
                Prompt(f"Type: {_HOW} its name", lambda to: draft.put(known.typed(link, to)), answers, typed)
            )

    def begin_type(self, typed: str) -> None:
        """`relabel`, with the first letters typed. "No link" has no type, so the first version stands in."""
        pane = self._pane
        if pane.question:
            return pane.entry.setFocus()
        if not (pane.draft or pane.chosen.links):
            pane.options.select(0)
        self.relabel(typed)

    def reverse(self) -> None:
        if (draft := self.begin()) and is_reversible(draft.link):
            draft.put(reversed_link(draft.link))
            self._pane.redraw()
        elif draft:
            self._warn("This link has no direction to reverse. In an event, L changes an argument's role.")

    def change_argument(self) -> None:
        if not (draft := self.begin()):
            return
        if (argument := draft.argument) is None:
            text = self._pane.text.text
            rows = [
                Row([Run(a.role, "muted"), Run(a.span.text_in(text), "words")]) for a in draft.link.arguments
            ]

            def chosen(part: int) -> None:
                draft.go_to(part)
                self.change_argument()

            self._pane.ask(
                Prompt(f"Which argument: {_HOW} its role", chosen, partial(_fitting, [*enumerate(rows)]))
            )
        else:
            self._ask_argument(argument.role, argument.span, draft.put_argument)

    def move(self, edge: Edge, step: int, words: bool) -> None:
        """A trigger's edge moves like a span's. Any other argument goes to the span before or after it."""
        if not (draft := self.begin()):
            return
        if draft.argument is None:
            draft.go_to(0 if draft.link.kind == "event" else len(draft.link.arguments) - 1)
        argument = draft.argument
        assert argument is not None
        if argument.role == "trigger":
            trigger = Draft(self._pane.text.text, [argument.span])
            trigger.move(edge, step, words=words)
            span = trigger.span
        else:
            taken = {other.span for other in draft.link.arguments}
            free = [span for span in self._spans()[::step] if span not in taken]
            span = next((span for span in free if (span > argument.span) == (step > 0)), argument.span)
        draft.put_argument(replace(argument, span=span))
        self._pane.redraw()

    def add_argument(self) -> None:
        if (draft := self.begin()) and draft.link.kind == "event":
            near = draft.link.arguments[0].span
            self._ask_role(
                draft.link, lambda role: self._ask_argument(role, near, draft.add_argument, [near])
            )
        elif draft:
            self._warn("Only an event takes more arguments. C changes one.")

    def remove(self) -> None:
        pane = self._pane
        if draft := self.begin():
            draft.remove()
            pane.draft = draft if draft.links else None
            pane.redraw()
            if not pane.draft:
                pane.options.select(len(pane.versions) - 1)

    def add(self) -> None:
        """Ask for a new link's type and then its spans, and put it into the draft."""
        known = LinkVocabulary(self._adjudication())

        def types(typed: str) -> Answers:
            found = _fitting(
                (
                    (link, Row([Run(label)], [Run(link.kind, "muted")]))
                    for label, link in known.examples.items()
                ),
                typed,
            )
            ends = Link.relation(typed, *[self._pane.place.spans[0]] * 2)
            new = (ends, Link("event", typed, ())) if typed and typed not in known.examples else ()
            return [*found, *((link, Row([Run(typed)], [Run(f"new {link.kind}", "accent")])) for link in new)]

        def begin(example: Link) -> None:
            roles = ["trigger"] if example.kind == "event" else [a.role for a in example.arguments]
            self._complete(known.typed(Link(example.kind, example.label, ()), example.label), roles)

        self._pane.ask(Prompt(f"Type of the new link: {_HOW} its name", begin, types))

    def _complete(self, link: Link, roles: list[str]) -> None:
        pane, taken = self._pane, [argument.span for argument in link.arguments]
        if not roles:
            pane.draft = pane.draft or LinkDraft(())
            return pane.draft.add(link)

        def go_on(argument: Argument) -> None:
            self._complete(replace(link, arguments=(*link.arguments, argument)), roles[1:])

        near = (taken or pane.place.spans)[0]
        self._ask_argument(
            roles[0], replace(near, label=link.label) if roles[0] == "trigger" else near, go_on, taken
        )

    def _ask_role(self, link: Link, then: Callable[[str], object], typed: str = "") -> None:
        roles = LinkVocabulary(self._adjudication()).roles(link)
        self._pane.ask(Prompt(f"Role: {_HOW} its name", then, partial(_names, roles, "role"), typed))

    def _ask_argument(
        self, role: str, near: Span, then: Callable[[Argument], object], taken: Iterable[Span] = ()
    ) -> None:
        """The spans closest to `near` come first. A trigger gets its label."""
        text = self._pane.text.text
        spans = [] if role == "trigger" else [s for s in nearest_first(self._spans(), near) if s not in taken]

        def answers(typed: str) -> Answers:
            if role == "trigger":
                found = [Span((edges,), near.label) for edges in trigger_places(text, typed, near)]
            else:
                found = [span for span in spans if typed.casefold() in span.text_in(text).casefold()]
            return [
                (s, Row(in_context(text, s.start, s.end, _CONTEXT), [Run(s.label, "label")])) for s in found
            ]

        placeholder = f"{role.capitalize()}: {_HOW} its words"
        self._pane.ask(Prompt(placeholder, lambda span: then(Argument(role, span)), answers))

    def _spans(self) -> list[Span]:
        return linkable_spans(self._adjudication(), self._pane.place.document)


def _fitting(answers: Iterable[tuple[object, Row]], typed: str) -> Answers:
    """Those whose first words hold what was typed, the exact and the beginning ones first."""
    sought = typed.casefold()
    named = [(answer[1].left[0].text.casefold(), answer) for answer in answers]
    named.sort(key=lambda pair: (pair[0] != sought, not pair[0].startswith(sought)))
    return [answer for name, answer in named if sought in name]


def _names(known: list[str], noun: str, typed: str) -> Answers:
    new = [(typed, Row([Run(typed)], [Run(f"new {noun}", "accent")]))] * bool(typed and typed not in known)
    return [*_fitting(((name, Row([Run(name)])) for name in known), typed), *new]
