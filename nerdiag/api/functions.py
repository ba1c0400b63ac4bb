"""The functions of `import nerdiag`. Each runs the job of its command, with the options as keywords.

An input is a path (a file, folder, zip or project, optionally as `NAME=PATH`), a `Project`, a `Corpus`, or
annotations in memory. `progress(stage, share)` is called as the work goes on, and may raise `Cancelled`.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack, cast, overload

from nerdiag.api import keywords
from nerdiag.api.inputs import open_inputs
from nerdiag.api.jobs import job
from nerdiag.api.keywords import PathLike
from nerdiag.api.options import InputOptions, Source
from nerdiag.api.result import Reported, Written
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, silent
from nerdiag.corpus.corpus import Corpus
from nerdiag.loading.memory.inputs import are_paths
from nerdiag.loading.output import save as save_corpus

if TYPE_CHECKING:
    from nerdiag.api.agree import AgreeResult
    from nerdiag.api.audit import AuditResult
    from nerdiag.api.compare import CompareResult
    from nerdiag.api.curve import CurveResult
    from nerdiag.api.diff import DiffResult
    from nerdiag.api.disagreements import DisagreementsResult
    from nerdiag.api.evaluate import EvaluateResult, TaskResult
    from nerdiag.api.fix import FixResult
    from nerdiag.api.forecast import ForecastResult
    from nerdiag.api.inspect import InspectResult
    from nerdiag.api.pull import Fetched
    from nerdiag.api.push import Push
    from nerdiag.api.split import SplitResult
    from nerdiag.api.subwords import SubwordsResult
    from nerdiag.api.suspects import SuspectsResult


def load(*inputs: Source, progress: Progress = silent, **options: Unpack[keywords.LoadKeywords]) -> Corpus:
    """Open files, folders, zips, one project or annotations in memory as one corpus.

    Args:
        inputs: Paths, or data. `"NAME=PATH"` and `{name: data}` name an annotator.
        options: The load flags, which every other function takes too. The commonest are `gold`, `model` and
            `exclude` (layers' roles), `map` and `labels` (labels to rename and to keep), and `trim`: True
            strips whitespace from spans now, and False keeps the analyses from doing so.

    Returns:
        The corpus. Every repair, assumption and skip is in its `notices`.

    Example:
        >>> nerdiag.load("annotators", map={"LOC": "PLACE"}).names()
        ['A', 'B', 'C']
    """
    return open_inputs(_sources(*inputs), InputOptions.of(**options), progress).corpus


def inspect(
    *inputs: Source, progress: Progress = silent, **options: Unpack[keywords.InspectKeywords]
) -> "InspectResult":
    """Say what `load` would read, as whose work, and what it would ask. No question is raised as an error.

    Args:
        inputs: As for `load`.
        output: A `.toml` file to write the plan to, for the `plan` keyword of any function.

    Returns:
        The likeliest reading, with its `questions`. A choice's `options` are the keywords that answer one.

    Example:
        >>> nerdiag.inspect("annotators")
        <Inspection: 3 layers, 0 questions>
    """
    return cast("InspectResult", _run("inspect", _sources(*inputs), options, progress))


def save(
    corpus: Source,
    path: PathLike,
    format: str = "jsonl",
    *,
    source: Source = None,
    read_with: Mapping[str, Any] | None = None,
    on_losses: Callable[[Sequence[Notice]], None] | None = None,
    **options: Unpack[keywords.SaveKeywords],
) -> list[Notice]:
    """Write a corpus in any format. An input file is never replaced.

    Args:
        corpus: What to write.
        path: It becomes a folder if the format holds one layer and the corpus has several. Files that only
            an earlier export to `path` had are removed.
        format: Such as "jsonl", "conll" or "brat". "source" makes `path` a copy of the files, in which only
            the changed annotations differ.
        source, read_with: For "source": the paths or project that the corpus came from, and the options of
            `load` that read them. Their layers are corrected, and gold goes where they keep it.
        on_losses: Called before anything is written, and may raise to prevent it.
        scheme, mid_token, flat, comments: For token formats, as for `convert`.
        join_splits: Write train, dev and test together. Otherwise a folder gets a file for each.

    Returns:
        What the format could not hold.

    Example:
        >>> nerdiag.save(nerdiag.load("annotators"), "all.jsonl")
        []
    """
    if format != "source":
        return save_corpus(load(corpus), path, format, on_losses=on_losses, **options)
    from nerdiag.api.write_back import save_back

    reading = InputOptions.of(**read_with or {})
    opened = open_inputs(_sources(corpus if source is None else source), reading)
    return save_back(opened.corpus if source is None else load(corpus), opened, Path(path), on_losses)


def agree(
    corpus: Source, *more: Source, progress: Progress = silent, **options: Unpack[keywords.AgreeKeywords]
) -> "AgreeResult":
    """Measure how well annotators agree on the text that they share, and explain the figures.

    Args:
        corpus, more: The annotators' work. Gold and model layers do not count.
        bootstrap, seed: Replicates behind the 95% intervals (1000; 0 for none), and their seed.
        gamma: Also measure gamma, which is slower than all the others together.
        min, config: Gates, as `{"f1_exact": 0.8}` or in a TOML file. The outcome is in `verdict`.
        if_merged, if_without: Also measure with these groups of labels as one, or without these annotators.
        patterns: Whether the findings draw on the disagreements' patterns. By default, up to 100,000 spans.
        width: Estimate how many more documents an F1 interval this wide needs.

    Returns:
        `measures`, `findings` and the tables `pairs`, `labels`, `documents`, `confusion`, `attributes`,
        `link_attributes` and `document_labels`; `attribute(name)` has one of those in detail. With one
        annotator or no shared text, every measure is undefined and `problem` says what to do.

    Example:
        >>> round(nerdiag.agree("annotators").measures["f1_exact"].value, 3)
        0.766
    """
    return cast("AgreeResult", _run("agree", _sources(corpus, *more), options, progress))


def disagreements(
    corpus: Source,
    *more: Source,
    progress: Progress = silent,
    **options: Unpack[keywords.DisagreementsKeywords],
) -> "DisagreementsResult":
    """Find every place where annotators differ, and class it as boundary, type, missing or schema.

    Args:
        corpus, more: The work of at least two annotators.
        kind, surface, label, pattern, document, text: Keep only the sites that have this.
        label_pair: Keep only one label against another. None stands for no span.
        annotator, pair: Keep only the sites where one annotator is outvoted, or where two differ.
        attribute: Keep only the disputes about this attribute or document label.
        suggest, seed: Add the consensus model's suggestion for each site.

    Returns:
        The tables `sites` and `patterns`, `counts` by kind, `pattern(id)` and `select(...)`. For attributes,
        the tables `attribute_sites`, `link_attribute_sites`, `document_sites` and `attribute_patterns`.

    Example:
        >>> set(nerdiag.disagreements("annotators", kind="missing").sites["kind"])
        {'missing'}
    """
    return cast("DisagreementsResult", _run("disagreements", _sources(corpus, *more), options, progress))


def compare(
    before: Source,
    after: Source = None,
    *later: Source,
    progress: Progress = silent,
    **options: Unpack[keywords.CompareKeywords],
) -> "CompareResult":
    """Follow agreement and the guideline's questions over rounds, allowing for harder documents.

    Args:
        before, after, later: Each round's work, in order. A list of paths is one round.
        by: Divide one corpus instead: "date", "day", "week", "month", "folder", "batch:50", or a field.
        bootstrap, seed: Replicates behind the intervals (1000), and their seed.
        width: Estimate how many more documents the last round needs for an F1 interval this wide.

    Returns:
        The `trend`, the `questions` and a project's `rules` over all rounds. For the first and the last,
        the agreement as `before` and `after`, the `changes`, and the tables `labels` and `patterns`.

    Example:
        >>> nerdiag.compare(["annotators/A.jsonl", "annotators/B.jsonl"], "annotators").after.annotators
        ['A', 'B', 'C']
    """
    if options.get("by") or after is None:
        return cast("CompareResult", _run("compare", _sources(before, after, *later), options, progress))
    first, *between, last = map(_sources, (before, after, *later))
    inputs = tuple(own[0] if len(own) == 1 else own for own in between)
    return cast(
        "CompareResult", _run("compare", inputs, {**options, "before": first, "after": last}, progress)
    )


def diff(
    old: Source, new: Source, *, progress: Progress = silent, **options: Unpack[keywords.DiffKeywords]
) -> "DiffResult":
    """Say what changed between two versions of a dataset, whatever their order, tokens or format.

    Args:
        old, new: The versions. A list of paths is one version.
        layer: Compare only these layers. Layers are paired by name.
        predictions: Models' output, to score against both versions.
        adjudicated: Take a project as its gold so far.

    Returns:
        The counts `spans` and `documents`, the `patterns`, the table `changes`, and the models' `scores`.

    Example:
        >>> nerdiag.diff([["B-LOC", "O", "O"]], [["B-ORG", "O", "B-PER"]]).spans
        {'unchanged': 0, 'added': 1, 'removed': 0, 'relabelled': 1, 'resized': 0}
    """
    versions = tuple(own[0] if len(own) == 1 else own for own in map(_sources, (old, new)))
    return cast("DiffResult", _run("diff", versions, options, progress))


def merge(
    corpus: Source, *more: Source, progress: Progress = silent, **options: Unpack[keywords.MergeKeywords]
) -> Corpus:
    """Merge annotators into one gold layer, or give a project's gold.

    Args:
        corpus, more: The annotators' work, or one project.
        method, seed: "consensus" (the default) takes a model's suggestion at each site, and "vote" the spans
            that most of the annotators gave.
        open_sites, no_single, trace: For a project: what becomes of undecided sites (by default they are an
            error), whether to leave out text that one annotator read, and a file for each span's origin.
        finished: For a project: take only the documents that are marked as finished.
        output, to, output_scheme, mid_token, flat, comments, join_splits: Also write the gold, as
            `convert` does.

    Returns:
        The same documents with one layer, `gold`. Its `notices` say what was left out.

    Example:
        >>> nerdiag.merge("annotators", method="vote").names()
        ['gold']
    """
    return cast(Corpus, _run("merge", _sources(corpus, *more), options, progress).analysis)


def convert(
    corpus: Source,
    *more: Source,
    output: PathLike,
    progress: Progress = silent,
    **options: Unpack[keywords.ConvertKeywords],
) -> Written:
    """Write annotations in another format, or as a project. An input is never replaced.

    Args:
        corpus, more: What to write.
        output, to: The file or folder, and its format, which by default goes by the suffix.
        join_splits: Write train, dev and test together. Otherwise a folder gets a file for each.
        output_scheme, mid_token, flat, comments: For token formats: the tag scheme, what to do with a span
            edge inside a token, whether to write one tag column only, and whether to keep ids in # lines.

    Returns:
        The `files`, and `notices` that say what the format could not hold.

    Example:
        >>> len(nerdiag.convert("annotators", output="all.jsonl").files)
        1
    """
    return cast(Written, _run("convert", _sources(corpus, *more), {**options, "output": output}, progress))


def audit(
    corpus: Source = None,
    *more: Source,
    progress: Progress = silent,
    **options: Unpack[keywords.AuditKeywords],
) -> "AuditResult":
    """Describe a dataset, and find what would hurt a model or inflate its score.

    Args:
        corpus, more: The dataset. Documents with `split` metadata count as splits.
        train, dev, test: The splits, in place of `corpus`.
        adjudicated: Audit a project's gold so far.
        predictions, system_scores: Systems' output on test, or their F1, for model differentiation.
        tokenizer: A `tokenizer.json` or a model's name, to count each sentence's pieces.
        config, settings: Thresholds and accepted findings, in a TOML file or as an object.
        fail_on: A gate on findings this severe. The outcome is in `verdict` and `failed`.
        baseline, write_baseline: A file of accepted places, to read or to write.
        baseline_words: False leaves the documents' words out of a baseline that is written.

    Returns:
        `findings`, most severe first, statistics in `splits`, the table `metrics`, and `card()`.

    Example:
        >>> nerdiag.audit("reference/gold.jsonl", fail_on="error").verdict.passed
        True
    """
    return cast("AuditResult", _run("audit", _sources(corpus, *more), options, progress))


def fix(
    corpus: Source = None,
    *more: Source,
    check: str | Sequence[str],
    output: PathLike,
    progress: Progress = silent,
    **options: Unpack[keywords.FixKeywords],
) -> "FixResult":
    """Write a copy of the files in which the audit's fixes are made. An input is never replaced.

    Args:
        corpus, more: The dataset's files, or a project.
        train, dev, test: The splits, in place of `corpus`.
        check: The checks whose fixes are made. Those of leakage and duplicates drop sentences.
        output: The folder for the copy.
        baseline: A file of accepted places, which stay as they are.
        config, settings: The audit's thresholds, in a TOML file or as an object.

    Returns:
        The `changes`, each with its file and line in `at`, each check's `outcomes`, and the `files`.

    Example:
        >>> nerdiag.fix("annotators", check="edge-whitespace", output="fixed").outcomes[0].left
        0
    """
    chosen = {**options, "check": check, "output": output}
    return cast("FixResult", _run("fix", _sources(corpus, *more), chosen, progress))


def suspects(
    corpus: Source, *more: Source, progress: Progress = silent, **options: Unpack[keywords.SuspectsKeywords]
) -> "SuspectsResult":
    """Rank likely label errors: the places where a cross-validated tagger and the data contradict a label.

    Args:
        corpus, more: The dataset.
        layer, adjudicated: The layer to examine if there are several, or a project's gold so far.
        train: More labelled data for the tagger to learn from.
        encoder: A Hugging Face model to add to the tagger.
        probabilities: Your own model's, in place of both: a file or DataFrame with a row for each token, a
            column `token`, and one for each tag.
        seed: For the folds.

    Returns:
        `items`, the most likely error first, each with a fix and a reason.

    Example:
        >>> 0 < nerdiag.suspects("annotators/C.jsonl").items[0].score <= 1
        True
    """
    return cast("SuspectsResult", _run("suspects", _sources(corpus, *more), options, progress))


def split(
    corpus: Source, *more: Source, progress: Progress = silent, **options: Unpack[keywords.SplitKeywords]
) -> "SplitResult":
    """Divide a dataset into train, dev and test, without leaks and with the labels spread evenly.

    Args:
        corpus, more: The dataset.
        adjudicated: Divide a project's gold so far.
        by, field: What stays together, and the metadata field with the source or the date.
        shares, seed: Of train, dev and test (80, 10, 10), and the seed of the shuffle.
        output, to: Also write the parts into this folder, in this format.

    Returns:
        `parts`, a corpus for each split, and a `table` of what they hold.

    Example:
        >>> list(nerdiag.split("reference/gold.jsonl", shares=(60, 20, 20)).parts)
        ['train', 'dev', 'test']
    """
    return cast("SplitResult", _run("split", _sources(corpus, *more), options, progress))


def subwords(
    corpus: Source,
    *more: Source,
    tokenizer: PathLike,
    progress: Progress = silent,
    **options: Unpack[keywords.SubwordsKeywords],
) -> "SubwordsResult":
    """Count the entities that a subword tokenizer splits or cuts off.

    Args:
        corpus, more: The dataset.
        adjudicated: Take a project's gold so far.
        tokenizer: A tokenizer.json, a folder with one, or a model's name on the Hugging Face hub.
        max_length: The model's longest input, in pieces (512).
        sentence: The sentence whose pieces the report shows, from 1.

    Returns:
        The `truncated` and `split` entities, and `table(n)` with the pieces of sentence n, from 0.

    Example:
        >>> nerdiag.subwords("reference/gold.jsonl", tokenizer="tokenizer.json").truncated
        ()
    """
    chosen = {**options, "tokenizer": tokenizer}
    return cast("SubwordsResult", _run("subwords", _sources(corpus, *more), chosen, progress))


@overload
def evaluate(
    corpus: Source,
    *predictions: Source,
    task: Literal["ner"] = ...,
    progress: Progress = ...,
    **options: Unpack[keywords.EvaluateKeywords],
) -> "EvaluateResult": ...
@overload
def evaluate(
    corpus: Source,
    *predictions: Source,
    task: Literal["ie", "gmner"],
    progress: Progress = ...,
    **options: Unpack[keywords.EvaluateKeywords],
) -> "TaskResult": ...
def evaluate(
    corpus: Source,
    *predictions: Source,
    task: str = "ner",
    progress: Progress = silent,
    **options: Unpack[keywords.EvaluateKeywords],
) -> Any:
    """Score systems against gold, and show where they fail.

    Args:
        corpus: The gold, a corpus that also has model layers, or a manifest (.toml) of several datasets.
        predictions: Each system's output. `"NAME=PATH"` and `{name: data}` name the systems.
        task: "ner" for spans, "ie" for tuples, "gmner" for spans with boxes.
        gold, systems: The layers to take for gold and to score, where roles do not say.
        train: What the systems were trained on, for the attributes that depend on it.
        llm, grounding: A language model's raw answers (paths, records, or `{name: [answer, ...]}` in gold's
            order), and which occurrences a listed string marks.
        bootstrap, seed: Replicates behind the intervals (1000), and their seed.
        min, baseline, no_drop: ner: gates, as `{"f1.PER": 0.8}`; a system's name, path or data, and the
            measures that must not drop from it. The outcome is in `verdict` and `gates`.
        critical, compare, annotators: ner: the labels that matter most, two systems to compare, and the work
            behind the gold, to score disputed spans apart.
        by, by_all, buckets: ner: also bucket by these or all metadata fields; buckets for each attribute.
        group: A field by which to group a manifest's systems.
        mode, duplicates, unseen, symmetric: ie: what is compared, whether repeats count, the types to score
            apart, and the relations without direction.
        boxes, box_scale, iou_inclusive, types: gmner: the gold boxes, the range of predicted ones, whether an
            IoU of 0.5 counts, and which types do.

    Returns:
        The tables `systems`, `labels` and `errors`, with `buckets` for spans and `subtasks` otherwise. A
        manifest gives `evaluations` by dataset, and the table `scores`.

    Example:
        >>> result = nerdiag.evaluate([["B-PER", "O", "B-LOC"]], [["B-PER", "O", "O"]])
        >>> result.systems[["precision", "recall"]].to_dict("records")
        [{'precision': 1.0, 'recall': 0.5}]
    """
    return _run("evaluate", (corpus, *_sources(*predictions)), {**options, "task": task}, progress)


def load_systems(
    gold: Source,
    *predictions: Source,
    task: Literal["ner", "ie", "gmner"] = "ner",
    progress: Progress = silent,
    **options: Any,
) -> Corpus:
    """Open gold and each system's predictions as one corpus, to `evaluate` it more than once.

    Args:
        gold, predictions, task, llm, grounding, annotators, boxes: As for `evaluate`.
        options: The load options.

    Returns:
        Gold's documents, with a gold layer and a model layer for each system.

    Example:
        >>> nerdiag.load_systems("reference/gold.jsonl", "models/baseline.jsonl").names("model")
        ['baseline']
    """
    from nerdiag.api import evaluate as evaluation

    chosen = evaluation.EvaluateOptions.of(**options, task=task)
    return evaluation.load(gold, _sources(*predictions), chosen, progress).corpus


def learning_curve(
    corpus: Source, *more: Source, progress: Progress = silent, **options: Unpack[keywords.CurveKeywords]
) -> "CurveResult":
    """Train a CPU tagger on growing shares of a dataset, and forecast its exact F1 on more data.

    Args:
        corpus, more: The dataset.
        layer, adjudicated: The layer to learn from (gold, or the largest), or a project's gold so far.
        test: What to score on. By default, the dev or test split, or else documents held out in turn.
        times, seed: Multiples of today's size to forecast (2, 4, 8), and the seed of the samples.

    Returns:
        The tables `points`, which are measured, and `forecasts`; and a `conclusion`.

    Example:
        >>> nerdiag.learning_curve("reference/gold.jsonl", times=[2]).layer
        'gold'
    """
    return cast("CurveResult", _run("curve", _sources(corpus, *more), options, progress))


def forecast(
    table: Source, *more: Source, progress: Progress = silent, **options: Unpack[keywords.ForecastKeywords]
) -> "ForecastResult":
    """Predict the missing scores in a table of results, with intervals whose coverage is measured.

    Args:
        table, more: A DataFrame, or CSV or XLSX files, with one result in each row.
        target, features: The column to predict, and those to predict it from.
        new, complete: Also predict a new system or dataset, as in `{"system": "ours"}`, or the grid's gaps.
        audits: Each dataset's audit, its JSON or the JSON's file, by name. The statistics become features.
        method, compare, hold_out: The predictor, more to validate, and the columns that validation holds out.
        level, intervals, bootstrap, seed: The intervals' coverage (0.95) and kind. They are conformal, unless
            `bootstrap` gives a number of refits.
        encoding: The files' encoding, if it is misread.

    Returns:
        The tables `predictions` and `methods`.

    Example:
        >>> len(nerdiag.forecast("results.csv", target="f1").predictions)
        1
    """
    kind = {"intervals": "bootstrap"} if options.get("bootstrap") else {}
    return cast("ForecastResult", _run("forecast", _sources(table, *more), {**kind, **options}, progress))


def feedback(
    corpus: Source,
    *more: Source,
    output: PathLike,
    progress: Progress = silent,
    **options: Unpack[keywords.FeedbackKeywords],
) -> Written:
    """Write a sheet for each annotator, with their scores against gold and their most costly habits.

    Args:
        corpus, more: A project with decisions, or the annotators' work and a gold layer.
        output, to: The folder for the sheets, and their format (html).
        no_text: Leave out the documents' words.

    Returns:
        The `files`.

    Example:
        >>> [path.name for path in nerdiag.feedback("annotators", "reference", output="sheets").files]
        ['A.html', 'B.html', 'C.html']
    """
    return cast(Written, _run("feedback", _sources(corpus, *more), {**options, "output": output}, progress))


def rework(
    project: Source,
    *,
    output: PathLike,
    to: str | None = None,
    notes: bool = False,
    progress: Progress = silent,
) -> Written:
    """Write for each annotator the documents that a rule or a flag touches, with the settled spans in.

    Args:
        project: A project, or its path.
        output, to: The folder for the packages, and a format for all instead of each annotator's own.
        notes: Send your note on each flagged place to every annotator who read it.

    Returns:
        The `files`.

    Example:
        >>> nerdiag.rework("work.nerdiag", output="redo").files[0].parts[0]
        'redo'
    """
    return cast(Written, _run("rework", project, {"output": output, "to": to, "notes": notes}, progress))


def pull(
    address: str, *, output: PathLike, token: str | None = None, progress: Progress = silent
) -> "Fetched":
    """Fetch a project from a running Label Studio or doccano. A project made of the file reloads from there.

    Args:
        address: The project's address, as your browser shows it.
        output: A `.json` file for Label Studio, or a `.zip` for doccano. Only an earlier pull is replaced.
        token: By default it comes from the environment, or else from the keyring. It is not kept.

    Returns:
        The `files`, and a `summary`. It can stand wherever the file's path can.

    Example:
        nerdiag.agree(nerdiag.pull("http://localhost:8080/projects/3/data", output="tasks.json"))
    """
    from nerdiag.api import pull as jobs

    return jobs.pull(address, output, jobs.logins_of(token), progress)


def push(
    project: Source,
    *,
    yes: bool = False,
    only: Literal["gold", "rework"] | None = None,
    open_sites: Literal["skip-documents", "vote", "consensus"] = "skip-documents",
    no_single: bool = False,
    finished: bool = False,
    incomplete: bool = False,
    notes: bool = False,
    seed: int = 0,
    token: str | None = None,
    progress: Progress = silent,
) -> "Push":
    """Put gold and rework onto the Label Studio tasks that a project was pulled from.

    Args:
        project: A project, or its path.
        yes: Whether to do it. Without this, nothing is written, and the result says what would be.
        only: Push this, and leave the other as it is.
        open_sites, no_single, finished, seed: As for `merge`. By default, open sites keep gold off a task.
        incomplete: Put gold also on tasks that wait for annotators. Label Studio counts it as one of them.
        notes: Send your note on each flagged place with the rework.
        token: As for `pull`.

    Returns:
        A result to print, with its `changes`.
    """
    from nerdiag.api import push as jobs
    from nerdiag.api.pull import logins_of

    options = jobs.PushOptions(
        only=only,
        open_sites=open_sites,
        no_single=no_single,
        finished=finished,
        incomplete=incomplete,
        notes=notes,
        seed=seed,
    )
    planned = jobs.plan(project, options, logins_of(token), progress)
    return jobs.send(planned, logins_of(token), progress) if yes else planned


def agenda(project: Source, *, progress: Progress = silent) -> Reported:
    """Make the agenda of a guideline meeting: the questions that were picked, with no annotator named.

    Args:
        project: A project, or its path.

    Returns:
        A result to `write` as a report, or to read with `to_json()`.

    Example:
        >>> nerdiag.agenda("work.nerdiag").to_json()["agenda"]
        []
    """
    return cast(Reported, _run("agenda", project, {}, progress))


def guideline(project: Source, *, notes: bool = False, progress: Progress = silent) -> Reported:
    """Make an addendum to the guideline: a project's rules with examples, and the open questions.

    Args:
        project: A project, or its path.
        notes: Include your notes on flagged places.

    Returns:
        A result to `write` as a report, or to read with `to_json()`.

    Example:
        >>> len(nerdiag.guideline("work.nerdiag").to_json()["rules"])
        3
    """
    return cast(Reported, _run("guideline", project, {"notes": notes}, progress))


def log(project: Source, *, progress: Progress = silent) -> Reported:
    """List a project's steps, and the decisions in force.

    Args:
        project: A project, or its path.

    Returns:
        A result to `write` as a report, or to read with `to_json()`.

    Example:
        >>> nerdiag.log("work.nerdiag").to_json()["steps"][0]["number"]
        1
    """
    return cast(Reported, _run("log", project, {}, progress))


def _run(name: str, inputs: Source, options: Mapping[str, Any], progress: Progress) -> Any:
    chosen = job(name)
    return chosen.run(inputs, chosen.options.of(**options), progress)


def _sources(*given: Any) -> tuple[Source, ...]:
    """A list of paths stands for its items. Any other list is data."""
    lists = (each if isinstance(each, list | tuple) and are_paths(each) else [each] for each in given)
    return tuple(source for each in lists for source in each if source is not None)
