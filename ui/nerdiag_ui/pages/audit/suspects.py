"""Likely label errors, found on request since a tagger has to be trained for it."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from nerdiag.analyses.audit.beside import load_beside
from nerdiag.analyses.audit.dataset import Location
from nerdiag.analyses.audit.result import Audit
from nerdiag.analyses.evaluation.inputs.label_history import NOTHING
from nerdiag.analyses.suspects.analysis import suspects
from nerdiag.analyses.suspects.result import Suspects
from nerdiag.core.progress import Progress, portion
from nerdiag.core.wording import count
from nerdiag.corpus.edits import for_comparison
from nerdiag.loading.options import LoadOptions
from nerdiag_ui.pages.audit.locations import Locations
from nerdiag_ui.shell.apart import run_apart
from nerdiag_ui.shell.context import Context
from nerdiag_ui.shell.tasks import Latest
from nerdiag_ui.widgets.files import ask_files
from nerdiag_ui.widgets.parts import button, column, label, row
from nerdiag_ui.widgets.states import Busy

_ADVICE = (
    "A tagger learns from the rest of the data and points at the spans that it doubts most. It takes "
    "about a minute for 300,000 tokens."
)


class SuspectsTab(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.flags: list[str] = []
        self._context, self._job = context, Latest(context.tasks)
        self._audit: Audit | None = None
        self._train: list[str] = []
        self.result: Suspects | None = None
        self.summary = label(_ADVICE, "muted", wrap=True)
        self.encoder = QLineEdit(
            placeholderText="Optional: a Hugging Face encoder to download, such as bert-base-cased"
        )
        self.encoder.setAccessibleName("Encoder")
        self.train = button("Learn from more files…", self._choose_train)
        self.fix = button("Fix in the queue", self._open_queue)
        self.locations, self._busy = Locations(context.tasks, "Suspects"), Busy(lambda: self._job.task)
        controls = row(button("Find suspects", self._run, "primary"), self.train, (self.encoder, 1), self.fix)
        self.setLayout(column(controls, self.summary, (self.locations, 100), (self._busy, 100), None))
        self.setContentsMargins(0, 12, 0, 0)

    def present(self, audit: Audit) -> None:
        self._audit = audit
        self._job.drop()
        self._show(None)

    def _choose_train(self) -> None:
        self._train = ask_files(self, "Choose more labelled data to learn from")
        self.train.setText(
            f"Also learning from {count(len(self._train), 'file')}"
            if self._train
            else "Learn from more files…"
        )

    def _run(self) -> None:
        audit, train, encoder = self._audit, self._train, self.encoder.text().strip() or None
        if audit is None:
            return
        self.flags = [word for path in train for word in ("--train", path)]
        self.flags += ["--encoder", encoder] if encoder else []
        session = self._context.session
        inherited = session.project.inherited() if session.project else NOTHING
        options = (not session.project and session.options) or LoadOptions()
        options, trim = options.without_layer_choices(), session.corpus.trim if session.corpus else None

        def work(progress: Progress) -> Suspects:
            more = load_beside(train, options, inherited, portion(progress, 0, 0.05)) if train else None
            # A plain copy, since the cached tables would triple what goes through the pipe.
            find = partial(
                suspects, replace(audit.corpus), layer=audit.main.name, train=more, encoder=encoder, trim=trim
            )
            size = sum(int(corpus.lengths.sum()) for corpus in (audit.corpus, more) if corpus)
            return run_apart(find, size, portion(progress, 0.05, 1))

        self._show(None)
        self._job.run("Finding suspects", work, self._show, self._on_error)
        self._busy.show()

    def _on_error(self, error: BaseException) -> None:
        self._show(None)
        self._context.fail(error)

    def _show(self, result: Suspects | None) -> None:
        self.result = result
        self._busy.hide()
        self.locations.setVisible(result is not None)
        self.fix.setVisible(bool(result and result.items))
        self.summary.setText(_ADVICE)
        if result is None or self._audit is None:
            return
        notes = [notice.message for notice in result.notices if notice not in self._audit.corpus.notices]
        self.summary.setText(
            " ".join(
                [
                    f"{count(len(result.items), 'suspect')} in {self._audit.main.name}, the most "
                    "likely first.",
                    *(note.replace("--train", "“Learn from more files”") for note in notes[:2]),
                ]
            )
        )
        places = []
        for proposal in result.proposals():
            span = (proposal.remove or proposal.add)[0]
            places.append(
                Location(
                    self._audit.main.name,
                    proposal.document,
                    span.start,
                    span.end,
                    proposal.reason,
                    proposal.remove,
                    proposal.add,
                )
            )
        self.locations.show_locations(for_comparison(self._audit.corpus, result.corpus.trim), places)

    def _open_queue(self) -> None:
        if self.result:
            self._context.go("adjudicate", proposals=self.result.proposals(), title="Suspected label errors")
