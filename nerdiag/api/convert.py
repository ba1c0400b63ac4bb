"""The `convert` job: annotations in any format, or a new project."""

from dataclasses import dataclass
from pathlib import Path

from nerdiag.api.inputs import open_inputs
from nerdiag.api.jobs import cite
from nerdiag.api.options import InputOptions, Source, option, output_option
from nerdiag.api.result import Written
from nerdiag.core.errors import InputError
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.core.project_suffix import PROJECT_SUFFIX
from nerdiag.core.wording import count
from nerdiag.corpus.tag_options import MidToken, OutputScheme
from nerdiag.formats.options import WriteOptions

SOURCE = "source"
"""The output that is a copy of the inputs, each in its own format."""
_BY_SUFFIX = {
    ".jsonl": "jsonl",
    ".conll": "conll",
    ".csv": "csv",
    ".spacy": "spacy",
    PROJECT_SUFFIX: "project",
}


@dataclass(frozen=True, kw_only=True)
class ConvertOptions(InputOptions):
    output: str | None = output_option()
    to: str | None = option(
        None, "source, jsonl, conll, project or another. By default, by suffix.", "FORMAT"
    )
    output_scheme: OutputScheme = option("iob2", "The tag scheme to write; bio is iob2.", name="--scheme")
    mid_token: MidToken = option("split", "What to do with a span edge inside a token.")
    flat: bool = option(False, "Write one tag column, and list the spans lost.")
    comments: bool = option(False, "CoNLL: keep ids in # lines, which some trainers cannot read.")
    join_splits: bool = option(False, "Write train, dev and test together, not a file for each.")

    def __post_init__(self) -> None:
        object.__setattr__(self, "output_scheme", self.writing.scheme)
        super().__post_init__()

    @property
    def writing(self) -> WriteOptions:
        return WriteOptions(
            scheme=self.output_scheme,
            mid_token=self.mid_token,
            flat=self.flat,
            comments=self.comments,
            join_splits=self.join_splits,
        )

    @property
    def output_format(self) -> str | None:
        return self.to or _BY_SUFFIX.get(Path(self.output or "").suffix.lower())


def run(inputs: Source, options: ConvertOptions, progress: Progress = silent) -> Written:
    """The result's `analysis` is the corpus."""
    from nerdiag.loading.output import placed, render, write_output

    if not (options.output and (to := options.output_format)):
        raise InputError("Say which format to write, as in --to jsonl, and where.", code="bad-option")
    step = portion(progress, 0, 0.3 if to == SOURCE else 1)
    opened, target = open_inputs(inputs, options, step), Path(options.output)
    corpus, cited = opened.corpus, cite("convert", opened, options, [opened])
    read = f"{count(len(corpus.documents), 'document')} and {count(len(corpus.layers), 'layer')}"
    counts = {"format": to, "documents": len(corpus.documents), "layers": corpus.names()}
    if to == SOURCE:
        from nerdiag.api import write_back

        wish = write_back.Wish(trim=bool(options.trim))
        copy = write_back.written_back(opened, wish, target, portion(progress, 0.3, 1))
        losses, files = [*copy.losses, *copy.write(target)], list(copy.placed(target))
        done, counts = (
            f"Read {read}. {write_back.summary(copy, target)}",
            counts | write_back.counts(copy, target),
        )
        return Written(corpus, cited, tuple(files), done, counts, (*corpus.notices, *losses))
    if to == "project":
        from nerdiag.project.project import create_project

        create_project(target, corpus, opened.paths, opened.options, opened.plan)
        losses, files = [], [target]
    else:
        output = render(corpus, to, options.writing, options.output)
        losses, files = [*output.losses, *write_output(output, target, corpus)], list(placed(output, target))
    done = f"Read {read}. Wrote {count(len(files), 'file')} as {to}: {target}"
    return Written(corpus, cited, tuple(files), done, counts, (*corpus.notices, *losses))
