"""Taking in a colleague's decisions from their copy of the project."""

from functools import partial
from pathlib import Path

from nerdiag.adjudication.records import Step
from nerdiag.adjudication.revising.colleague import Comparison, compare_with, take_from
from nerdiag.adjudication.workbench import Workbench
from nerdiag.base.progress import Progress, portion
from nerdiag.base.wording import count, listing
from nerdiag.project.project import Project
from nerdiag_ui.project.desk import PROJECT_FILES, Desk
from nerdiag_ui.project.excerpt import Excerpt
from nerdiag_ui.widgets.dialog import Sheet
from nerdiag_ui.widgets.files import ask_files
from nerdiag_ui.widgets.parts import button, label, row
from nerdiag_ui.widgets.rows import Row, Rows, Run, in_context, span_runs, tick
from nerdiag_ui.widgets.text_view.lanes import Lane


def merge_copy(desk: Desk) -> None:
    for path in ask_files(desk.window, "Your colleague's copy of the project", PROJECT_FILES)[:1]:
        MergeDialog(desk, Path(path)).open()


class MergeDialog(Sheet):
    def __init__(self, desk: Desk, path: Path) -> None:
        super().__init__(desk.window, desk.context.tasks, f"Merge {path.name}", "Merge")
        self._desk, self._bench = desk, desk.project.bench
        self._comparison: Comparison | None = None
        self._theirs: set[int] = set()
        self.summary = label("", wrap=True)
        self.conflicts, self._text = Rows("Conflicts"), Excerpt()
        for view in (self.conflicts, self._text.view):
            view.set_labels(self._bench.corpus.labels)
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
        self.work_out("Comparing", partial(_compare, self._bench, path), self._show)

    def _show(self, found: Comparison) -> None:
        self._comparison = found
        new = _counted(decision=len(found.new), rule=len(found.rules), remark=len(found.marks))
        sentences = [
            f"New to you: {new or 'nothing'}.",
            f"You decided {count(found.same, 'place')} alike and {len(found.conflicts):,} differently.",
        ]
        if unplaced := _counted(decision=found.unplaced, remark=found.unplaced_marks):
            sentences.append(f"Left out: {unplaced} on text or labels that you do not have.")
        self.summary.setText(" ".join(sentences))
        self.conflicts.empty_text = "No conflicts."
        self._text.setVisible(bool(found.conflicts))
        self.conflicts.fill(len(found.conflicts), self._conflict_row)
        self.conflicts.setFocus()
        self.action.setEnabled(bool(found.new or found.rules or found.marks or found.conflicts))

    def _conflict_row(self, number: int) -> Row:
        assert self._comparison is not None
        conflict = self._comparison.conflicts[number]
        place, text = conflict.place, self._bench.inputs.text(conflict.place.document)
        ours, theirs = span_runs(conflict.ours.spans, text), span_runs(conflict.theirs.spans, text)
        return Row(
            [tick(number in self._theirs), *in_context(text, place.start, place.end, 16)],
            [Run("yours", "accent"), *ours, Run("theirs", "accent"), *theirs],
        )

    def _show_conflict(self, number: int) -> None:
        assert self._comparison is not None
        conflict = self._comparison.conflicts[number]
        self._text.show_place(
            self._bench, conflict.place, blind=self._desk.blind, extra=Lane("theirs", conflict.theirs.spans)
        )

    def _choose(self, theirs: set[int]) -> None:
        self._theirs = theirs
        self.conflicts.viewport().update()

    def act(self) -> None:
        found, desk = self._comparison, self._desk
        assert found is not None
        theirs_at = {found.conflicts[number].place for number in self._theirs}

        def done(effect: Step) -> None:
            desk.context.announce(effect.summary)

        self.accept()
        desk.take(partial(take_from, comparison=found, theirs_at=theirs_at), done, many=True)


def _counted(**sizes: int) -> str:
    return listing([count(size, noun) for noun, size in sizes.items() if size])


def _compare(ours: Workbench, path: Path, progress: Progress) -> Comparison:
    with Project.open(path, read_only=True, progress=portion(progress, 0, 0.5)) as theirs:
        return compare_with(ours, theirs.bench, progress=portion(progress, 0.5, 1))
