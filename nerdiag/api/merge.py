"""The `merge` job: one gold layer from many annotators, or a project's gold."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from nerdiag.api.convert import SOURCE, ConvertOptions
from nerdiag.api.inputs import Opened, is_one_project, open_inputs, open_project
from nerdiag.api.jobs import cite
from nerdiag.api.options import Source, as_sources, option, seed_option
from nerdiag.api.result import Written
from nerdiag.core.atomic import refuse_inputs, replacing
from nerdiag.core.errors import InputError
from nerdiag.core.file_systems import folded
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.core.wording import count

if TYPE_CHECKING:
    from nerdiag.corpus.corpus import Corpus
    from nerdiag.loading.writeback.copies import Copy
    from nerdiag.project.outcomes.gold import Gold


@dataclass(frozen=True, kw_only=True)
class MergeOptions(ConvertOptions):
    """Without an `output`, nothing is written."""

    to: str | None = option(None, "source, jsonl, conll, brat or another. By default, by suffix.", "FORMAT")
    method: Literal["consensus", "vote"] | None = option(
        None, "By default, consensus. For a project, it fills the sites that are still open."
    )
    open_sites: Literal["stop", "skip-documents", "omit", "vote", "consensus"] | None = option(
        None, "Project: what becomes of open sites. By default they stop it."
    )
    no_single: bool = option(False, "Project: leave out text that only one annotator covers.")
    finished: bool = option(False, "Project: take only the documents that are marked as finished.")
    trace: str | None = option(None, "Project: write where each gold span and value comes from.", "FILE.csv")
    seed: int = seed_option("the consensus model's folds")


def run(inputs: Source, options: MergeOptions, progress: Progress = silent) -> Written:
    """The result's `analysis` is the merged corpus."""
    from nerdiag.corpus.repeats import further_copies, spans_in_words
    from nerdiag.formats.registry import get_format
    from nerdiag.project.outcomes.automatic_gold import merge_with_omissions

    to, gold = options.output_format or "jsonl", None
    whole, progress = progress, portion(progress, 0, 0.7 if to == SOURCE else 1)
    if to != SOURCE:
        get_format(to)
    if is_one_project(as_sources(inputs)):
        opened = open_project(inputs, options, "gold")
        gold = project_gold(opened, options, progress)
        merged, omissions, made = gold.corpus, gold.omissions, "the project's gold"
    elif options.open_sites or options.no_single or options.finished or options.trace:
        message = "--open-sites, --no-single, --finished and --trace need a .nerdiag project."
        raise InputError(message, code="bad-option")
    else:
        opened, method = (
            open_inputs(inputs, options, portion(progress, 0, 0.1)),
            options.method or "consensus",
        )
        merged, omissions = merge_with_omissions(
            opened.compared, method, options.seed, portion(progress, 0.1, 1), with_origins=to == "jsonl"
        )
        made = f"the {method} of {count(len(opened.corpus.names('annotator')), 'annotator')}"
    cited = cite("merge", opened, options, [opened], seed=options.seed)
    for path in filter(None, (options.output, options.trace)):
        refuse_inputs(Path(path), [*opened.paths, *(origin.path for origin in opened.origins)])
    target, copy = Path(options.output or ""), None
    if options.output and to == SOURCE:
        from nerdiag.api import write_back

        copy = write_back.written_back(opened, write_back.Wish(gold=merged), target, portion(whole, 0.7, 1))
    files, losses = _write(merged, gold, copy or to, target, options) if options.output else ([], [])
    documents, spans = len(merged.coverage.assignments[0]), len(merged.spans)
    repeats = further_copies(merged.spans.spans(slice(0, spans))) if len(merged.spans.details) else 0
    done = f"{made}, {spans_in_words(spans, repeats)} in {count(documents, 'document')}"
    done = f"Wrote {done}, as {to}: {target}" if options.output and not copy else f"Made {done}"
    counts = {"format": to, "documents": documents, "spans": spans, **omissions.to_json()}
    counts |= {"repeats": repeats} if repeats else {}
    if copy:
        done, counts = f"{done}. {write_back.summary(copy, target)}", counts | write_back.counts(copy, target)
    if omissions.dropped:
        done += f"\nThe vote dropped {count(len(omissions.dropped), 'span')}; --json lists them all."
    if account := gold and gold.account:
        from nerdiag.reports.content.gold_quality import methods, summary

        counts["estimates"] = {found.of: found.to_json() for found in account.estimates}
        counts["methods"] = methods(account)
        done = "\n".join([done, *summary(account.estimates), f"Methods: {counts['methods']}"])
    return Written(merged, cited, tuple(files), done, counts, (*merged.notices, *losses))


def project_gold(project: Opened, options: MergeOptions, progress: Progress) -> "Gold":
    """The gold that the decisions add up to. For JSONL, each span says where it comes from."""
    from nerdiag.project.checks.account import account_of
    from nerdiag.project.outcomes.gold import consensus_of, derive_gold
    from nerdiag.reports.output import check_extension

    if options.method and options.open_sites and options.method != options.open_sites:
        raise InputError("--method and --open-sites contradict each other. Give one.", code="bad-option")
    if options.trace:
        if not options.output:
            raise InputError("A trace is written together with the gold. Give an output.", code="bad-option")
        check_extension(Path(options.trace))
        if folded(str(Path(options.trace).resolve())) == folded(str(Path(options.output).resolve())):
            raise InputError("--trace and -o name the same file. Choose another name.", code="bad-option")
    adjudication, open_sites = project.adjudication(), options.open_sites or options.method or "stop"
    gold = derive_gold(
        adjudication,
        open_sites=open_sites,
        single=not options.no_single,
        finished=options.finished,
        seed=options.seed,
        with_origins=(options.output_format or "jsonl") == "jsonl",
        progress=portion(progress, 0, 0.9),
    )
    suggest = partial(consensus_of, adjudication, options.seed, portion(progress, 0.9, 1))
    return replace(gold, account=account_of(adjudication, gold.corpus, open_sites, suggest))


def _write(
    merged: "Corpus", gold: "Gold | None", to: "str | Copy", target: Path, options: MergeOptions
) -> tuple[list[Path], list[Notice]]:
    from nerdiag.loading.output import placed, render, write_output

    if isinstance(to, str):
        output = render(merged, to, options.writing, options.output)
        files, notices = list(placed(output, target)), list(output.losses)
        write = partial(write_output, output, target, merged)
    else:
        files, notices, write = list(to.placed(target)), list(to.losses), partial(to.write, target)
    # The trace is written aside first, so that a failure of either leaves both as they were.
    with ExitStack() as stack:
        if gold and options.trace:
            from nerdiag.reports.content.gold_trace import trace_report, values_report
            from nerdiag.reports.output import write_report

            files.append(Path(options.trace))
            notices += write_report(trace_report(gold), stack.enter_context(replacing(files[-1])))
            if gold.values:
                files.append(files[-1].with_stem(f"{files[-1].stem}-values"))
                refuse_inputs(files[-1], [target, *(origin.path for origin in merged.origins)])
                notices += write_report(values_report(gold), stack.enter_context(replacing(files[-1])))
        return files, notices + write()
