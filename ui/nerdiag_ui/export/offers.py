"""What the annotators' pages export: each report, its command, and the same again under pseudonyms."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from nerdiag.base.progress import Progress, portion
from nerdiag.base.wording import count
from nerdiag_ui.pages.analyses import disputes, explained, explained_with_gamma
from nerdiag_ui.pages.page import Export
from nerdiag_ui.project.desk import with_manual_kinds
from nerdiag_ui.shell.session import Results, Session

if TYPE_CHECKING:
    from nerdiag.checks.result import Audit
    from nerdiag.checks.suspects.result import Suspects
    from nerdiag.corpus.arrays import Ints
    from nerdiag.diagnosis.rounds import Rounds
    from nerdiag.diagnosis.what_if import WhatIf
    from nerdiag.reports.model import Report
    from nerdiag.reports.privacy.aliases import Aliases


@dataclass(frozen=True)
class Narrowed:
    """The arguments of `Disagreements.select`, how to put them in words, and the sites that they leave."""

    chosen: Mapping[str, Any]
    describe: Callable[[Mapping[str, Any]], str]
    sites: "Ints"


def agreement_export(name: str, session: Session, results: Results, tried: Sequence["WhatIf"] = ()) -> Export:
    """The full report: findings, agreement, charts, patterns and every site."""
    gamma = results.peek(explained_with_gamma) is not None

    def build(results: Results, aliases: "Aliases | None", progress: Progress) -> "Report":
        from nerdiag.diagnosis.what_if import what_if
        from nerdiag.reports.content.agreement import agreement_report

        overview = results.get(explained_with_gamma if gamma else explained, portion(progress, 0, 0.8))
        found, what_ifs = results.peek(disputes), tried
        if aliases is not None:
            measure = partial(what_if, results.corpus, progress=portion(progress, 0.8, 0.9))
            what_ifs = [measure(merge=t.merge, without=[aliases[n] for n in t.without]) for t in tried]
        report = agreement_report(overview, found and with_manual_kinds(session, found), what_ifs=what_ifs)
        return with_settings(report, bootstrap=1000, seed=0, gamma=gamma)

    command = ["agree", *["--gamma"] * gamma]
    for each in tried:
        command += ["--if-merged", ",".join(each.merge)] * bool(each.merge)
        command += [word for left_out in each.without for word in ("--if-without", left_out)]
    return Export(
        name,
        partial(build, results, None),
        command=command,
        again=lambda aliases: Export(name, partial(build, Results(aliases.apply(results.corpus)), aliases)),
    )


def disagreements_export(session: Session, results: Results, shown: Narrowed | None = None) -> Export:
    def build(only: Narrowed | None, words: str, progress: Progress) -> "Report":
        from nerdiag.reports.content.disagreements import disagreements_report

        found = with_manual_kinds(session, results.get(disputes, progress))
        if only is None:
            return disagreements_report(found)
        report = with_settings(disagreements_report(found, only.sites), **only.chosen)
        return replace(report, subtitle=f"{report.subtitle}. Only: {words}")

    def again(aliases: "Aliases") -> Export:
        # Sites are numbered in text order, so the same numbers hold under any names.
        narrowed = shown and replace(shown, chosen=_renamed(shown.chosen, aliases))
        return disagreements_export(session, Results(aliases.apply(results.corpus)), narrowed)

    whole = Export("Disagreements", partial(build, None, ""), command=["disagreements"], again=again)
    if shown is None:
        return whole
    words = shown.describe(shown.chosen)
    return replace(
        whole,
        build=partial(build, shown, words),
        filter=f"{words}: {count(len(shown.sites), 'site')}",
        build_all=whole.build,
        filter_flags=_flags(shown.chosen),
    )


def rounds_export(rounds: "Rounds", earlier: Sequence[str], session: Session) -> Export:
    def build(aliases: "Aliases | None", progress: Progress) -> "Report":
        from nerdiag.diagnosis.rounds import compare
        from nerdiag.reports.content.rounds import rounds_report
        from nerdiag.reports.provenance import Input

        corpora, result = (rounds.before.corpus, rounds.after.corpus), rounds
        if aliases is not None:
            result = compare(aliases.apply(corpora[0]), aliases.apply(corpora[1]), progress=progress)
        report = with_settings(rounds_report(result), bootstrap=1000, seed=0)
        inputs = [Input(origin.path, origin.sha256) for corpus in corpora for origin in corpus.origins]
        return replace(report, provenance=replace(report.provenance, inputs=inputs, command=command))

    later = [str(session.project.path)] if session.project else session.paths
    sides = [*(("--before", path) for path in earlier), *(("--after", path) for path in later)]
    flags = session.options.to_flags() if session.options and not session.project else []
    command = ["nerdiag", "compare", *(word for side in sides for word in side), *flags]
    return Export(
        "Rounds", partial(build, None), again=lambda aliases: Export("Rounds", partial(build, aliases))
    )


def audit_export(result: "Audit", *, of_files: bool) -> Export:
    """No command audits the gold so far, so only an audit `of_files` records one."""
    from nerdiag.reports.content.audit import audit_report

    return _audited("Audit", audit_report, result, ["audit"] if of_files else [])


def card_export(result: "Audit", *, of_files: bool) -> Export:
    from nerdiag.reports.content.dataset_card import dataset_card

    command = ["audit", "--card"] if of_files else []
    return replace(_audited("Dataset card", dataset_card, result, command), suffix=".md")


def suspects_export(result: "Suspects", flags: Sequence[str], *, of_files: bool) -> Export:
    from nerdiag.reports.content.suspects import suspects_report

    def again(aliases: "Aliases") -> Export:
        return suspects_export(replace(result, corpus=aliases.apply(result.corpus)), flags, of_files=of_files)

    return Export(
        "Suspects",
        lambda progress: with_settings(suspects_report(result), seed=0),
        command=["suspects", "--layer", result.corpus.layers[0].name, *flags] if of_files else [],
        again=again,
    )


def with_settings(report: "Report", **settings: Any) -> "Report":
    provenance = report.provenance
    return replace(report, provenance=replace(provenance, settings={**provenance.settings, **settings}))


def _audited(
    name: str, builder: Callable[["Audit"], "Report"], result: "Audit", command: list[str]
) -> Export:
    def anonymous(aliases: "Aliases", progress: Progress) -> "Report":
        from nerdiag.checks.analysis import audit

        # The metrics are kept, since they hold the accuracy that was reviewed in the window.
        redone = audit(aliases.apply(result.corpus), progress=progress)
        metrics = result.metrics.assign(split=[aliases[split] for split in result.metrics["split"]])
        return builder(replace(redone, metrics=metrics))

    return Export(
        name,
        lambda progress: builder(result),
        command=command,
        again=lambda aliases: Export(name, partial(anonymous, aliases)),
    )


def _renamed(chosen: Mapping[str, Any], aliases: "Aliases") -> dict[str, Any]:
    renamed = dict(chosen)
    if "annotator" in chosen:
        renamed["annotator"] = aliases[chosen["annotator"]]
    if "pair" in chosen:
        renamed["pair"] = tuple(aliases[name] for name in chosen["pair"])
    return renamed


def _flags(chosen: Mapping[str, Any]) -> list[str]:
    return [
        word
        for key, value in chosen.items()
        for word in (
            f"--{key.replace('_', '-')}",
            value if isinstance(value, str) else ",".join(part or "none" for part in value),
        )
    ]
