"""The audit's thresholds, and the findings that a team has decided to live with."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from nerdiag.core.errors import InputError
from nerdiag.core.notices import LEVELS, Level


@dataclass(frozen=True, kw_only=True)
class Thresholds:
    rare_label: int = 10
    """A label with fewer spans is rare."""
    long_span: int = 10
    """A span with more tokens is very long, if it also has four times its label's median."""
    marked_share: float = 0.8
    """A string is expected to be marked if this share of its occurrences are."""
    max_length: int = 512
    """The subword pieces that a model reads at once, special tokens included."""
    leak_share: float = 0.01
    """Leaked sentences are an error if they hold this share of a split's spans."""
    near_duplicate: float = 0.7
    """The Jaccard similarity of word pairs from which two sentences are near duplicates."""
    template: int = 5
    """Different sentences that must share a frame for it to be a template."""
    unseen_share: float = 0.3
    """The share of test entities unseen in train that is worth reporting."""
    shift: float = 0.1
    """The difference in shares between two splits or sources that is worth reporting."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`accepted` maps a check to the count up to which it fails no gate. A `tokenizer` counts pieces."""

    thresholds: Thresholds = field(default_factory=Thresholds)
    accepted: Mapping[str, float] = field(default_factory=dict)
    fail_on: Level | None = None
    tokenizer: str | None = None

    @classmethod
    def from_table(cls, table: Mapping[str, Any], checks: list[str], file: str | None = None) -> "Settings":
        """From the `[audit]` table of a config file, where `true` accepts a check at any count."""

        def checked(name: str, values: Any, known: list[str]) -> dict[str, Any]:
            if not isinstance(values, Mapping):
                raise InputError(f"[{name}] must be a table.", file=file, code="bad-config")
            for key in set(values) - set(known):
                raise InputError(
                    f"[{name}] has no '{key}'. Choose from: {', '.join(known)}.", file=file, code="bad-config"
                )
            return dict(values)

        table = checked("audit", table, ["fail_on", "tokenizer", "thresholds", "accepted"])
        thresholds = checked(
            "audit.thresholds", table.get("thresholds", {}), [f.name for f in fields(Thresholds)]
        )
        accepted = checked("audit.accepted", table.get("accepted", {}), checks)
        for key, value in (thresholds | accepted).items():
            if not isinstance(value, int | float) or value < 0:
                raise InputError(
                    f"'{key}' must be a number from 0 up, not {value!r}.", file=file, code="bad-config"
                )
        if table.get("fail_on") not in (None, *LEVELS):
            raise InputError(f"fail_on must be one of: {', '.join(LEVELS)}.", file=file, code="bad-config")
        if not isinstance(table.get("tokenizer", ""), str):
            raise InputError("tokenizer must be a file or a model's name.", file=file, code="bad-config")
        limits = {name: float("inf") if limit is True else limit for name, limit in accepted.items()}
        return cls(
            thresholds=Thresholds(**thresholds),
            accepted=limits,
            fail_on=table.get("fail_on"),
            tokenizer=table.get("tokenizer"),
        )
