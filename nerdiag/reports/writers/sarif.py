"""An audit's places as SARIF 2.1.0, which code scanning shows on a pull request."""

import json
import os
from collections import Counter
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from nerdiag import __version__
from nerdiag.core.notices import Notice
from nerdiag.reports.model import Report

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"error": "error", "warning": "warning", "info": "note"}
# GitHub refuses a run with more.
_MOST_RESULTS = 25_000
_QUOTED = 80


def write(report: Report, path: Path) -> list[Notice]:
    """`report.data` is the audit's JSON, with each check's `title` and each example's `fingerprint`."""
    findings, artifact = report.data["findings"], cache(_artifact)
    copies: Counter[tuple[Any, ...]] = Counter()
    results: list[dict[str, Any]] = []
    total = 0
    for index, finding in enumerate(findings):
        for example in () if finding["accepted"] else finding["examples"]:
            uri, member = artifact(example["file"]) if example["file"] else ("", "")
            copies[key := (index, uri, example["fingerprint"])] += 1
            total += not example["accepted"]
            if not example["accepted"] and total <= _MOST_RESULTS:
                results.append(_result(finding, index, example, uri, member, copies[key]))
    driver = {"name": "nerdiag", "semanticVersion": __version__, "rules": list(map(_rule, findings))}
    log = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results}]}
    path.write_text(json.dumps(log) + "\n", encoding="ascii", newline="")
    notices = []
    if total > len(results):
        message = f"GitHub takes {_MOST_RESULTS:,} results of the {total:,}. The least severe are left out."
        notices.append(Notice("warning", "sarif-shortened", message))
    if lost := sum("locations" not in result for result in results):
        message = (
            f"Results without a file, which code scanning refuses: {lost:,}. "
            "It needs the files as they were read, and no option that hides their paths."
        )
        notices.append(Notice("warning", "sarif-without-files", message))
    return notices


def _rule(finding: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "id": finding["check"],
        "name": finding["check"].title().replace("-", ""),
        "shortDescription": {"text": finding["title"]},
        "fullDescription": {"text": finding["why"]},
        "help": {"text": finding["why"]},
        "defaultConfiguration": {"level": _LEVELS[finding["severity"]]},
    }


def _result(
    finding: Mapping[str, Any], rule: int, example: Mapping[str, Any], uri: str, member: str, copy: int
) -> dict[str, Any]:
    words = " ".join((example.get("text") or "").split())
    words = words if len(words) <= _QUOTED else f"{words[: _QUOTED - 1]}…"
    line = example["line"] or 1
    parts = member and f"{member}:{line}", words and f"“{words}”", example["note"] or finding["title"]
    said = ": ".join(filter(None, parts))
    result = {
        "ruleId": finding["check"],
        "ruleIndex": rule,
        "level": _LEVELS[finding["severity"]],
        # Square brackets would make a link.
        "message": {"text": said.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")},
    }
    if uri:
        place = {"artifactLocation": {"uri": uri}, "region": {"startLine": 1 if member else line}}
        result["locations"] = [{"physicalLocation": place}]
        # The only fingerprint that GitHub reads.
        result["partialFingerprints"] = {"primaryLocationLineHash": f"{example['fingerprint']}:{copy}"}
    return result


def _artifact(file: str) -> tuple[str, str]:
    """The path from the top of the repository, or else from here; and the member of an archive."""
    whole = Path(os.path.abspath(file))  # noqa: PTH100 (links keep the names that the repository has)
    on_disk = next((one for one in (whole, *whole.parents) if os.path.isfile(one)), whole)  # noqa: PTH113
    here = Path.cwd()
    tops = [top for top in (here, *here.parents, *on_disk.parents) if top in on_disk.parents]
    top = next((top for top in tops if (top / ".git").exists()), here)
    relative = os.path.relpath(on_disk, top) if top.anchor == on_disk.anchor else on_disk.name
    member = whole.relative_to(on_disk).as_posix() if whole != on_disk else ""
    return quote(os.fsencode(Path(relative).as_posix())), member
