"""The base of every page.

A page is `pages/<name>.py` or `pages/<name>/__init__.py`, listed in `registry.py`, and defines `PAGE`:

    class CountsPage(Page[Counts]):
        def __init__(self, context: Context) -> None:
            super().__init__(context)
            self.table = TableWidget(context.worker, "Counts")
            self.table.activated.connect(lambda row: context.go("disagreements", label=...))
            self.content.addWidget(self.table, 1)

        def work(self) -> Job[Counts]:
            return partial(counts.run, self.session.inputs, counts.CountsOptions())

        def present(self, result: Counts) -> None:
            self.conclusion.setText(result.summary)
            self.table.set_frame(result.table)

    PAGE = CountsPage

The page is made on its first visit. Its job runs in the worker when it is in view and the corpus has
changed, and shows progress, Cancel, failures and what it lacks by itself.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Generic, TypeVar

from PySide6.QtWidgets import QStackedWidget

from nerdiag_ui.export.offer import Export
from nerdiag_ui.pages.empty_states import after_failure
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.actions import Command
from nerdiag_ui.widgets.parts import column, label, panel, selectable
from nerdiag_ui.widgets.states import Busy, EmptyState, Need
from nerdiag_ui.worker.client import Job, Latest

T = TypeVar("T")


class Page(QStackedWidget, Generic[T]):
    needs_corpus: ClassVar[bool] = True
    failure_title: ClassVar[str] = "This cannot be worked out"

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.session = context.session
        self.result: T | None = None
        """What `work` gave, once it has been presented."""
        self.conclusion = selectable(label("", "lead", wrap=True))
        self.content = column(self.conclusion)
        self.empty = EmptyState()
        self._job = Latest(context.worker)
        self._body, self._busy = panel(self.content), Busy(lambda: self._job.task)
        for widget in (self._busy, self._body, self.empty):
            self.addWidget(widget)
        self._stale, self._in_view = True, False
        self._wanted: Mapping[str, Any] | None = None
        self.session.opened.connect(self._on_opened)
        self.session.corpus_changed.connect(self.invalidate)

    # What a page defines

    def need(self) -> Need | None:
        """What is lacking, if anything. With `needs_corpus`, it is asked only when there is a corpus."""
        return None

    def work(self) -> Job[T]:
        """The job to run in the worker."""
        raise NotImplementedError

    def present(self, result: T) -> None:
        """Fill the widgets. `restore` follows."""
        raise NotImplementedError

    def remedies(self) -> Mapping[str, Callable[[], object]]:
        """What to offer when the work fails or is cancelled."""
        return {"Try again": self.invalidate}

    def state(self) -> Mapping[str, Any]:
        """The tab, filter and selection, in the form that `restore` takes. Back returns to it."""
        return {}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Show what `Context.go` asked for. Keys that are absent take their defaults."""

    def commands(self) -> Sequence[Command]:
        """The page's own menu and keys, which work while it is in view. Asked once."""
        return ()

    def export(self) -> Export | None:
        """The report behind File > Export. Asked whenever the menus are refreshed, so keep it cheap.

        There is a result, but the corpus may just have been closed.
        """
        return None

    def accept_drop(self, paths: Sequence[str]) -> bool:
        """Return True to take files dropped on this page, which otherwise open in place of the corpus."""
        return False

    # What a page may use

    def invalidate(self) -> None:
        """Work again: now if the page is in view, else on the next visit. Its state is kept."""
        self._wanted = self.current_state()
        self._job.drop()
        self.result, self._stale = None, True
        if self._in_view:
            self._start()

    # What the window calls

    def current_state(self) -> Mapping[str, Any]:
        return (self._wanted or {}) if self.result is None else self.state()

    def enter(self, state: Mapping[str, Any]) -> None:
        self._in_view, self._wanted = True, state
        if self._stale:
            self._start()
        elif self.result is not None:
            self.restore(state)

    def leave(self) -> None:
        self._in_view = False

    def _on_opened(self) -> None:
        self.result = self._wanted = None

    def _start(self) -> None:
        if self.needs_corpus and self.session.corpus is None:
            text = "Drop annotators' files, a folder or a zip on this window."
            need: Need | None = Need("Nothing is open", text, {"Open files…": self.context.choose_files})
        else:
            need = self.need()
        if need:
            self._show_need(need)
        else:
            self._stale = False
            self._run()
        self.context.refresh()

    def _run(self) -> None:
        self._job.run("Analysing", self.work(), self._on_done, self._on_error)
        self.setCurrentWidget(self._busy)

    def _on_done(self, result: T) -> None:
        try:
            self.result = result
            self.present(result)
            self.setCurrentWidget(self._body)
            self.restore(self._wanted or {})
        except Exception as error:
            self.result = None
            self._on_error(error)
        self.context.refresh()

    def _on_error(self, error: BaseException) -> None:
        self._show_need(after_failure(error, self.context, self.failure_title, self.remedies()))

    def _show_need(self, need: Need) -> None:
        self._stale = True
        self.empty.show_need(need)
        self.setCurrentWidget(self.empty)
