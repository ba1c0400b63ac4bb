"""The report of the sites, whole or as filtered."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from nerdiag.core.messages import Message, free_text
from nerdiag.core.progress import Progress
from nerdiag.core.wording import count
from nerdiag.corpus.arrays import Ints
from nerdiag.reports.content.disagreements import disagreements_report
from nerdiag.reports.model import Report
from nerdiag_ui.export.provenance import with_settings
from nerdiag_ui.pages.analyses import disputes
from nerdiag_ui.pages.page import Export
from nerdiag_ui.project.controller import with_manual_kinds
from nerdiag_ui.shell.session import Results, Session


@dataclass(frozen=True)
class Narrowed:
    """The arguments of `Disagreements.select`, how to put them in words, and the sites that they leave."""

    chosen: Mapping[str, Any]
    describe: Callable[[Mapping[str, Any]], str]
    sites: Ints


def disagreements_export(session: Session, results: Results, shown: Narrowed | None = None) -> Export:
    def build(only: Narrowed | None, words: str, progress: Progress) -> Report:
        found = with_manual_kinds(session, results.get(disputes, progress))
        if only is None:
            return disagreements_report(found)
        report = with_settings(disagreements_report(found, only.sites), **only.chosen)
        return replace(report, subtitle=Message("{}. Only: {}", report.subtitle, free_text(words)))

    whole = Export("Disagreements", partial(build, None, ""), command=["disagreements"])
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


def _flags(chosen: Mapping[str, Any]) -> list[str]:
    return [
        word
        for key, value in chosen.items()
        for word in (
            f"--{key.replace('_', '-')}",
            value if isinstance(value, str) else ",".join(part or "none" for part in value),
        )
    ]
