"""The verdict of a gate, with which a report opens."""

from collections.abc import Iterable
from dataclasses import replace

from nerdiag.core.messages import free_text
from nerdiag.reports.model import Report, Section, Takeaway, Takeaways

GATES = "gates"


def led_by_gate(
    report: Report, verdict: str, refusal: str | None, checks: Iterable[tuple[bool, str]]
) -> Report:
    """`checks` are whether each passed, and its message. A command prints them itself, after the summary."""
    ordered = [(False, free_text(refusal))] if refusal else sorted(checks, key=lambda check: check[0])
    items = [
        Takeaway("info", text, tag="passed") if passed else Takeaway("error", text, tag="not passed")
        for passed, text in ordered
    ]
    return replace(
        report, sections=[Section(GATES, verdict, [Takeaways(items)], in_summary=False), *report.sections]
    )
