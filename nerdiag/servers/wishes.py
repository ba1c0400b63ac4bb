"""From a project's gold and rework to the `result` lists of the tasks as they now stand on the server."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nerdiag.core.progress import silent
from nerdiag.core.wording import count, listing
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Annotation, Span
from nerdiag.formats.common.contract import Entry, Record
from nerdiag.formats.common.losses import tallied_losses
from nerdiag.formats.common.source import Source
from nerdiag.formats.labelstudio.own_work import GOLD_ID, REWORK_ID, is_own_gold, is_pushed
from nerdiag.formats.labelstudio.setup import project_setup
from nerdiag.formats.labelstudio.spelling import LOSSES, task_results
from nerdiag.loading.files import ReadFile
from nerdiag.loading.load import read_planned
from nerdiag.loading.plan import Plan
from nerdiag.loading.writeback.labels import FileLabels
from nerdiag.loading.writeback.originals import Originals
from nerdiag.servers.changes import TEXT_CHANGED, Held, Result, Wanted
from nerdiag.servers.labelstudio import Task

_PARTIAL = Held("gold covers only a part of the text")
_REDONE = Held("they have changed their annotation since it was pulled; reload first")


class Wishes:
    """`wanted` is by task, and `notes` say what has no place on the server.

    The tasks are read as the pulled file at `path` was, and set beside the project's `corpus`.
    """

    def __init__(
        self, tasks: Sequence[Task], config: str, path: Path, originals: Originals, corpus: Corpus
    ) -> None:
        self._tasks, self._corpus, self._schema = tasks, corpus, corpus.schema
        bare = [{"id": one["id"], "data": one["data"], "annotations": _own_work(one)} for one in tasks]
        self._file, self._setup = _read_as(path, originals.plan, bare), project_setup(bare, config)
        self._labels = FileLabels([self._file], originals)
        self._new_names = originals.plan.options.rename
        self._records = self._matched()
        self.wanted = {task["id"]: Wanted(task["data"]) for task in tasks}
        self._notes: list[str] = []
        self._lost = Counter[str]()

    @property
    def notes(self) -> list[str]:
        return [*self._notes, *(loss.message for loss in tallied_losses(self._lost, LOSSES))]

    def _task(self, record: int) -> int:
        number: int = self._tasks[self._file.records[record].positions[0].task]["id"]
        return number

    def _matched(self) -> dict[str, list[int]]:
        """Each document's records. It has several if its text was imported once for each person."""
        by_id, by_text = defaultdict(list), defaultdict(list)
        for at, record in enumerate(self._file.records):
            by_id[record.document.id].append(at)
            if record.document.id not in self._corpus.document_index:
                by_text[record.document.text].append(at)
        uses = Counter(document.text for document in self._corpus.documents)
        return {
            # Among other files, a document may have got its id from one of those.
            one.id: by_id.get(one.id) or by_text.get(one.text, []) * (uses[one.text] == 1)
            for one in self._corpus.documents
        }

    def add_gold(self, gold: Corpus, *, incomplete: bool) -> None:
        edits, absent = {}, []
        for doc, _, work in gold.annotations():
            document = gold.documents[doc]
            if not (records := self._records[document.id]):
                absent.append(document.id)
            elif self._file.records[at := records[0]].document.text != document.text:
                self.wanted[self._task(at)].gold = Held(TEXT_CHANGED)
            elif work.covered not in (None, ((0, len(document.text)),)):
                self.wanted[self._task(at)].gold = _PARTIAL
            else:
                edits[at] = self._in_file_terms(work)
        # A task may show several texts.
        partial = {self._task(at) for at in range(len(self._file.records)) if at not in edits}
        for task, result in self._results(edits, GOLD_ID).items():
            self.wanted[task].gold = self.wanted[task].gold or (_PARTIAL if task in partial else result)
            self.wanted[task].incomplete = incomplete
        entries = (entry for at in edits for entry in self._file.records[at].entries)
        if unread := sorted({span.label for entry in entries for span in self._unread(entry)}):
            self._notes.append(f"Gold lacks the labels that the project leaves out: {listing(unread, 8)}.")
        if absent:
            self._notes.append(f"It has no task for {count(len(absent), 'document')}: {listing(absent, 8)}.")
        stale = [
            str(task["id"])
            for task in self._tasks
            if self.wanted[task["id"]].gold is None and any(map(is_pushed, task["annotations"]))
        ]
        if stale:
            where = f"{count(len(stale), 'task')} for which there is none now"
            self._notes.append(f"An earlier push's gold stays on {where}: {listing(stale, 8)}.")

    def add_rework(self, packages: Mapping[str, Corpus]) -> None:
        """Each package is one annotator's layer, on the documents that they should look at again."""
        due: dict[int, dict[str, Result | Held]] = defaultdict(dict)
        for layer, package in packages.items():
            edits: dict[str, dict[int, Annotation]] = defaultdict(dict)
            held, absent = {}, 0
            for doc, _, work in package.annotations():
                document = package.documents[doc]
                if not (own := self._entries(document.id, layer)):
                    absent += 1
                    continue
                at, record, entry = own[-1]
                name = str(entry.annotator)
                if record.document.text != document.text:
                    held[self._task(at), name] = Held(TEXT_CHANGED)
                elif self._is_redone(document.id, layer, entry):
                    held[self._task(at), name] = _REDONE
                else:
                    edits[name][at] = self._with_unread(self._in_file_terms(work), entry)
            for name, own_edits in edits.items():
                for task, result in self._results(self._with_other_texts(own_edits, name), REWORK_ID).items():
                    due[task][name] = result
            for (task, name), reason in held.items():
                due[task][name] = reason
            if absent:
                self._notes.append(
                    f"{layer} has no annotation there of {count(absent, 'document')} with rework."
                )
        for task, wanted in self.wanted.items():
            wanted.rework = due[task]

    def _entries(self, document: str, layer: str) -> list[tuple[int, Record, Entry]]:
        return [
            (at, record, entry)
            for at in self._records[document]
            for record in [self._file.records[at]]
            for entry in record.entries
            for name in [self._file.layers[entry.annotator]]
            if entry.status != "skipped" and self._new_names.get(name, name) == layer
        ]

    def _is_redone(self, document: str, layer: str, entry: Entry) -> bool:
        corpus = self._corpus
        work = corpus.annotation(corpus.document_index[document], corpus.layer_index(layer))
        then = (work.meta or {}).get("updated_at") if work else None
        return then is not None and then != entry.meta.get("updated_at")

    def _with_unread(self, work: Annotation, entry: Entry) -> Annotation:
        """Rework may be taken over as it is, so it must also hold the labels that the project leaves out."""
        return replace(work, spans=[*work.spans, *self._unread(entry)])

    def _unread(self, entry: Entry) -> list[Span]:
        schema = self._schema
        return [one for one in entry.annotation.spans if self._labels.in_corpus(one.label, schema) is None]

    def _with_other_texts(self, edits: Mapping[int, Annotation], name: str) -> dict[int, Annotation]:
        tasks = set(map(self._task, edits))
        return {
            at: edits.get(at, entry.annotation)
            for at, record in enumerate(self._file.records)
            if self._task(at) in tasks
            for entry in record.entries
            if entry.annotator == name
        }

    def _in_file_terms(self, work: Annotation) -> Annotation:
        def relabelled(span: Span) -> Span:
            return replace(span, label=self._labels.in_file(span.label, self._file, self._schema))

        links = filter(None, (link.map_spans(relabelled) for link in work.links))
        return Annotation(
            list(map(relabelled, work.spans)), list(links), document_labels=work.document_labels
        )

    def _results(self, edits: Mapping[int, Annotation], mark: str) -> dict[int, Result | Held]:
        """By task. Label Studio would take a label that its config lacks, and then not show it."""
        results, held = defaultdict[int, Result](list), {}
        for at, work in edits.items():
            task, lost = self._task(at), Counter[str]()
            if (found := self._spelt(at, work, mark, lost)) is None:
                held[task] = Held("the labeling config does not show this text")
            elif lost["unknown-labels"]:
                labels = sorted({span.label for span in work.spans if self._is_unknown(at, span)})
                held[task] = Held(f"the labeling config lacks {listing(labels) or 'a label'}")
            else:
                results[task] += found
                self._lost += lost
        return {**results, **held}

    def _spelt(self, at: int, work: Annotation, mark: str, lost: Counter[str]) -> Result | None:
        text, data = self._file.records[at].document.text, self.wanted[self._task(at)].data
        if len(self._setup.texts) == 1 and self._setup.texts[0].medium == "text":
            # The task may hold only the text's address.
            data = {self._setup.texts[0].key: text}
        return task_results(self._setup, data, text, work, mark, lost)

    def _is_unknown(self, at: int, span: Span) -> bool:
        self._spelt(at, Annotation([span]), "", lost := Counter[str]())
        return bool(lost["unknown-labels"])


def _own_work(task: Task) -> list[dict[str, Any]]:
    """Without any gold, so that what is made of the task does not depend on earlier pushes."""
    return [one | {"ground_truth": False} for one in task["annotations"] if not is_own_gold(one)]


def _read_as(path: Path, plan: Plan, tasks: Sequence[Task]) -> ReadFile:
    """The tasks as if they stood in that file."""
    inputs = [
        replace(one, files=files)
        for one in plan.inputs
        if (files := [file for file in one.files if (Path(one.path) / file.path).resolve() == path])
    ]
    file = read_planned(replace(plan, inputs=inputs[:1]), [], silent)[0]
    source = Source(path, "utf-8")
    source.data = json.dumps(tasks).encode()
    reading = replace(file.reading, source=source, peers=(source,), shared={}, notices=[], attributes=[])
    live = replace(file, reading=reading, records=list(file.format.read(reading)))
    live.follow_plan()
    return live
