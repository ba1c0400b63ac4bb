"""Taking in a colleague's decisions from their copy of the project."""

from functools import partial
from pathlib import Path

from nerdiag.api.adjudication import compare_copy
from nerdiag.core.wording import count, listing
from nerdiag.project.records import Step
from nerdiag.project.reload.colleague import ColleagueWork, take_from
from nerdiag_ui.project.controller import PROJECT_FILES, ProjectController
from nerdiag_ui.project.excerpt import Excerpt
from nerdiag_ui.widgets.dialog import ActionDialog
from nerdiag_ui.widgets.files import ask_files
from nerdiag_ui.widgets.parts import button, label, row
from nerdiag_ui.widgets.rows import Row, Rows, Run, in_context, link_runs, span_runs, tick, value_runs
from nerdiag_ui.widgets.text_view.lanes import Lane


def merge_copy(controller: ProjectController) -> None:
    for path in ask_files(controller.window, "Your colleague's copy of the project", PROJECT_FILES)[:1]:
        MergeDialog(controller, Path(path)).open()


class MergeDialog(ActionDialog):
    def __init__(self, controller: ProjectController, path: Path) -> None:
        super().__init__(controller.window, controller.worker, f"Merge {path.name}", "Merge")
        self._controller, self._adjudication = controller, controller.project.adjudication
        self._comparison: ColleagueWork | None = None
        self._theirs: set[int] = set()
        self.summary = label("", wrap=True)
        self.conflicts, self._text = Rows("Conflicts"), Excerpt()
        for view in (self.conflicts, self._text.view):
            view.set_labels(self._adjudication.corpus.labels)
        self.conflicts.divide_at = 0.4
        self.conflicts.toggled.connect(lambda number: self._choose(self._theirs ^ {number}))
        self.conflicts.moved.connect(self._show_conflict)
        hint = label(
            "Tick a conflict to take their version. Otherwise yours stays, and is flagged.", "caption"
        )
        every = button("Take all theirs", lambda: self._choose(set(range(len(self.conflicts)))), "link")
        self.lay_out(
            self.summary, (self.conflicts, 1), row(hint, None, every), (self._text, 1), size=(940, 600)
        )
        self.work_out("Comparing", partial(compare_copy, controller.session.inputs, path), self._show)

    def _show(self, found: ColleagueWork) -> None:
        self._comparison = found
        new = _counted(
            decision=len(found.new),
            rule=len(found.rules),
            remark=len(found.remarks),
            question=len(found.agenda),
        )
        sentences = [
            f"New to you: {new or 'nothing'}.",
            f"You decided {count(found.same, 'place')} alike and {len(found.conflicts):,} differently.",
        ]
        if found.finished:
            sentences.append(
                f"They have finished {count(len(found.finished), 'more document')}; one in which a "
                "conflict stays yours is not marked so."
            )
        if unplaced := _counted(decision=found.unplaced, remark=found.unplaced_remarks):
            sentences.append(f"Left out: {unplaced} on text or labels that you do not have.")
        if found.agenda_differs:
            differing = count(found.agenda_differs, "question")
            sentences.append(f"They worded, answered or dismissed {differing} otherwise; your agenda stands.")
        self.summary.setText(" ".join(sentences))
        self.conflicts.empty_text = "No conflicts."
        self._text.setVisible(bool(found.conflicts))
        self.conflicts.fill(len(found.conflicts), self._conflict_row)
        self.conflicts.setFocus()
        self.action.setEnabled(
            bool(
                found.new or found.rules or found.remarks or found.agenda or found.conflicts or found.finished
            )
        )

    def _conflict_row(self, number: int) -> Row:
        assert self._comparison is not None
        conflict = self._comparison.conflicts[number]
        place, text = conflict.place, self._adjudication.inputs.text(conflict.place.document)
        ours, theirs = span_runs(conflict.ours.spans, text), span_runs(conflict.theirs.spans, text)
        if place.subject == "links":
            ours, theirs = link_runs(conflict.ours.links, text), link_runs(conflict.theirs.links, text)
        elif place.subject == "attribute":
            ours, theirs = (
                value_runs(place.attribute, made.value) for made in (conflict.ours, conflict.theirs)
            )
        return Row(
            [tick(number in self._theirs), *in_context(text, place.start, place.end, 16)],
            [Run("yours", "accent"), *ours, Run("theirs", "accent"), *theirs],
        )

    def _show_conflict(self, number: int) -> None:
        assert self._comparison is not None
        conflict = self._comparison.conflicts[number]
        self._text.show_place(
            self._adjudication,
            conflict.place,
            blind=self._controller.blind,
            extra=Lane("theirs", conflict.theirs.spans, links=conflict.theirs.links),
        )

    def _choose(self, theirs: set[int]) -> None:
        self._theirs = theirs
        self.conflicts.viewport().update()

    def act(self) -> None:
        found, controller = self._comparison, self._controller
        assert found is not None
        theirs_at = {found.conflicts[number].place for number in self._theirs}

        def done(effect: Step) -> None:
            controller.context.announce(effect.summary)

        self.accept()
        controller.take(partial(take_from, comparison=found, theirs_at=theirs_at), done, many=True)


def _counted(**sizes: int) -> str:
    return listing([count(size, noun) for noun, size in sizes.items() if size])
