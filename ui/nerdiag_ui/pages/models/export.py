"""The Models page's reports, each with the `nerdiag evaluate` command that makes it again."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from nerdiag.analyses.evaluation.inputs.systems import reading_options
from nerdiag.analyses.evaluation.spans.result import Evaluation
from nerdiag.analyses.evaluation.suite import Suite
from nerdiag.analyses.evaluation.tuples.result import TaskEvaluation
from nerdiag.analyses.evaluation.tuples.tasks import task_of
from nerdiag.core.progress import Progress
from nerdiag.loading.options import LoadOptions
from nerdiag.reports.content.evaluation import evaluation_report
from nerdiag.reports.content.evaluation_suite import suite_report
from nerdiag.reports.content.grounded import grounded_report
from nerdiag.reports.content.tuples import tuples_report
from nerdiag.reports.model import Report
from nerdiag.reports.provenance import Provenance
from nerdiag_ui.export.provenance import inputs_of, open_arguments
from nerdiag_ui.pages.models.choices import Choices, Opened, bucket_fields
from nerdiag_ui.pages.page import Export
from nerdiag_ui.shell.session import Session

Arguments = tuple[Sequence[str], Mapping[str, Any]]
"""The inputs as the command line takes them, and the options by name."""


@dataclass(frozen=True)
class Reports:
    """`dataset` is the one in view."""

    session: Session
    opened: Opened
    choices: Choices
    suite: Suite
    dataset: str

    def of_datasets(self, group: str | None) -> Export:
        make = partial(suite_report, self.suite, group)
        flags = {"group": group, **self._span_flags}
        return self._offer("Models", make, lambda: ([self.choices.manifest], flags))

    def of_spans(self, pair: Sequence[str] = ()) -> Export:
        """`pair` are the systems to compare, in place of the best two."""

        def make() -> Report:
            comparison = self._result.compare(*pair) if pair else None
            return evaluation_report(self._result, self.dataset, comparison)

        def arguments() -> Arguments:
            corpus = self._result.corpus
            # Answers that hold tuples are read only by --task, whose report is the other one.
            inputs = [] if task_of(corpus, corpus.layers[0].name) else self._inputs(with_annotators=True)
            inputs += ["--compare", *pair] if inputs and pair else []
            return inputs, {"by": bucket_fields(corpus), **self._span_flags}

        return self._offer("Models", make, arguments)

    def of_tuples(self, result: TaskEvaluation, options: Mapping[str, Any]) -> Export:
        """`options` are those that `evaluate_task` was given."""

        make = partial(grounded_report if result.task == "gmner" else tuples_report, result, self.dataset)

        flags = {name: value for name, value in options.items() if name != "train"}
        return self._offer("Links and boxes", make, lambda: (self._inputs(with_annotators=False), flags))

    @property
    def _result(self) -> Evaluation:
        return self.suite.evaluations[self.dataset]

    @property
    def _span_flags(self) -> dict[str, Any]:
        grounding = self.choices.grounding
        return {"critical": list(self._result.critical), "grounding": grounding != "first" and grounding}

    def _inputs(self, *, with_annotators: bool) -> list[str]:
        """The paths and load flags, or none where the command line cannot name these inputs."""
        choices, own, corpus = self.choices, self.opened.inherited.options, self.opened.corpus
        paths, flags = open_arguments(self.session)
        added = [*choices.predictions, *_repeated("--llm", choices.llm), *_repeated("--train", choices.train)]
        if choices.manifest:
            return []
        if not choices.gold:
            if self.session.project:
                return [*paths, *added]
            # A flag such as --format would hold for the added files too.
            read_alike = not added or reading_options(own) == LoadOptions(repair=own.repair)
            return [*paths, *added, *flags] if len(paths) == 1 and read_alike else []
        train = self.suite.train
        shared = self.opened.inherited.as_options(
            {*self._result.corpus.labels, *(train.labels if train else ())}
        )
        if shared is None:
            return []
        lent = corpus and (corpus.names("model") or (with_annotators and corpus.names("annotator")))
        if corpus and lent and set(corpus.origins) & set(self.suite.origins):
            alike = replace(own, schema=None, map=shared.map, labels=shared.labels) == shared
            if self.session.project or corpus.names() != corpus.names("annotator") or not alike:
                return []
            added += _repeated("--annotators", paths)
        return [choices.gold, *added, *shared.to_flags()]

    def _offer(
        self,
        name: str,
        make: Callable[[], Report],
        arguments: Callable[[], Arguments],
    ) -> Export:
        def build(progress: Progress) -> Report:
            inputs, options = arguments()
            given = {key: value for key, value in options.items() if value}
            command = ["nerdiag", "evaluate", *inputs, *map(_flag, given, given.values())] if inputs else []
            cited = Provenance(inputs_of(self.suite.origins), given, command)
            return replace(make(), provenance=cited)

        return Export(name, build)


def _repeated(flag: str, paths: Sequence[str]) -> list[str]:
    return [word for path in paths for word in (flag, path)]


def _flag(option: str, value: bool | str | list[str]) -> str:
    flag = f"--{option.replace('_', '-')}"
    return (
        flag if isinstance(value, bool) else f"{flag}={value if isinstance(value, str) else ','.join(value)}"
    )
