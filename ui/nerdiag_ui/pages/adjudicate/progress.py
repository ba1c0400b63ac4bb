"""How far the queue has come, and how its count differs from the number of disputes."""

from collections.abc import Callable

from PySide6.QtWidgets import QLabel, QProgressBar, QWidget

from nerdiag.core.wording import count
from nerdiag.corpus.arrays import Ints
from nerdiag.project.cursor import QueueCursor
from nerdiag.project.documents.progress import DocumentProgress
from nerdiag.project.state import AdjudicationState, Status
from nerdiag_ui.widgets.parts import button, label, row, tooltip

_UNDISPUTED = (
    "Disagreements counts only places where the annotators differ. The queue also keeps every place with a "
    "decision or a mark: a span that you changed or added, or a dispute that a trim, a merge of labels or a "
    "resubmission has since ended."
)


class QueueProgress(QWidget):
    """The count and its bar. `asides` is what the count leaves out or adds, for the page to place."""

    def __init__(self, conclusion: QLabel, lift_filters: Callable[[], object]) -> None:
        super().__init__()
        self._conclusion, self._bar = conclusion, QProgressBar(textVisible=False)
        conclusion.setWordWrap(False)
        conclusion.setMinimumWidth(40)
        self._bar.setMaximumWidth(140)
        self._bar.setMinimumWidth(30)
        self._bar.setAccessibleName("Settled")
        self._outside = button("", lift_filters, "link", tip="Lift the filters")
        self._undisputed = label("", "muted")
        self.asides = row(self._undisputed, self._outside, gap=10)
        self.setLayout(row(conclusion, (self._bar, 99), None, gap=10))

    def show_statuses(self, status: Ints) -> None:
        self._show(status, 0, 0)

    def show_queue(self, adjudication: AdjudicationState, cursor: QueueCursor) -> None:
        waiting, sites, others = (
            adjudication.status != Status.SETTLED,
            cursor.queue.sites,
            cursor.queue.places,
        )
        outside = 0 if cursor.queue.is_check else int(waiting.sum() - waiting[sites].sum())
        self._show(cursor.statuses(adjudication), outside, len(others) if len(sites) else 0)

    def show_documents(self, progress: DocumentProgress, doc: int) -> None:
        waiting, sites = int(progress.waiting[doc]), int(progress.sites[doc])
        here = f"{waiting:,} of {max(sites, waiting):,} open" if waiting else "None open"
        finished, documents = int(progress.finished.sum()), len(progress.finished)
        self._say(f"{here}  ·  {finished:,} of {documents:,} finished", finished, documents)
        self._outside.hide()
        self._undisputed.clear()

    def _say(self, words: str, done: int, of: int) -> None:
        self._conclusion.setText(words)
        self._conclusion.setToolTip(words)
        self._bar.setMaximum(max(of, 1))
        self._bar.setValue(done)

    def _show(self, status: Ints, outside: int, undisputed: int) -> None:
        self._say(_in_words(status), int((status == Status.SETTLED).sum()), len(status))
        self._outside.setText(f"{outside:,} more open outside this queue")
        self._outside.setVisible(bool(outside))
        self._undisputed.setText(f"includes {undisputed:,} undisputed" * bool(undisputed))
        parts = f"{count(len(status) - undisputed, 'dispute')} and {count(undisputed, 'undisputed place')}"
        self._undisputed.setToolTip(tooltip(f"{parts}. {_UNDISPUTED}" * bool(undisputed)))


def _in_words(status: Ints) -> str:
    if not len(status):
        return "Nothing to settle"
    settled = int((status == Status.SETTLED).sum())
    parts = [f"{'All' if settled == len(status) else f'{settled:,} of'} {len(status):,} settled"]
    for state, words in ((Status.DEFERRED, "deferred"), (Status.CHANGED, "to look at again")):
        if number := int((status == state).sum()):
            parts.append(f"{number:,} {words}")
    return ", ".join(parts)
