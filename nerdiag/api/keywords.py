"""The keywords of each public function, for editors and type checkers. They mirror the options records."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

from nerdiag.analyses.audit.settings import Settings

Names = str | Sequence[str]
PathLike = str | os.PathLike[str]


class LoadKeywords(TypedDict, total=False):
    plan: PathLike | None
    layout: str | None
    one_annotator: bool
    texts: PathLike | None
    skip: Names
    accept: Names
    only_for: Names
    gold: Names
    model: Names
    exclude: Names
    as_annotator: Names
    rename: Mapping[str, str]
    drafts: bool
    empty_unannotated: bool
    empty_read: bool
    match_ids: bool
    rework_of: str | None
    map: Mapping[str, str]
    labels: Names
    triggers_as_spans: bool
    layers_apart: bool
    span_layer: str | None
    schema: PathLike | None
    trim: bool | None
    strict: bool
    format: str | None
    encoding: str | None
    offsets: Literal["codepoints", "utf16", "bytes", "graphemes"] | None
    document_unit: Literal["file", "sentence"] | None
    columns: Literal["annotators", "levels"] | None
    empty_cells: Literal["outside", "unread"] | None
    token_column: int | None
    tag_columns: Sequence[int]
    scheme: str | None
    repair: Literal["conlleval", "discard"]
    tag_names: Sequence[str] | Mapping[int, str] | Mapping[str, int]
    text_field: str | None
    label_field: str | None
    fields: Mapping[str, str]


class InspectKeywords(LoadKeywords, total=False):
    output: PathLike | None


class _Resampling(LoadKeywords, total=False):
    bootstrap: int
    seed: int


class CompareKeywords(_Resampling, total=False):
    by: str | None
    width: float


class DiffKeywords(LoadKeywords, total=False):
    layer: Names
    predictions: Any
    adjudicated: bool


class AgreeKeywords(_Resampling, total=False):
    width: float
    gamma: bool
    min: Mapping[str, float]
    config: PathLike | None
    if_merged: Sequence[Sequence[str]]
    if_without: Names
    patterns: bool | None


class DisagreementsKeywords(LoadKeywords, total=False):
    kind: Literal["boundary", "type", "missing", "schema"] | None
    surface: str | None
    label: str | None
    label_pair: Sequence[str | None] | None
    annotator: str | None
    pair: Sequence[str] | None
    pattern: str | None
    document: str | None
    text: str | None
    attribute: str | None
    suggest: bool
    seed: int


class _Writing(TypedDict, total=False):
    mid_token: Literal["split", "widen", "drop"]
    flat: bool
    comments: bool
    join_splits: bool


class SaveKeywords(_Writing, total=False):
    scheme: str


class ConvertKeywords(LoadKeywords, _Writing, total=False):
    to: str | None
    output_scheme: str


class MergeKeywords(ConvertKeywords, total=False):
    output: PathLike | None
    method: Literal["consensus", "vote"] | None
    open_sites: Literal["stop", "skip-documents", "omit", "vote", "consensus"] | None
    no_single: bool
    finished: bool
    trace: PathLike | None
    seed: int


class FeedbackKeywords(LoadKeywords, total=False):
    to: Literal["html", "md", "xlsx", "json"]
    no_text: bool


class _Dataset(LoadKeywords, total=False):
    adjudicated: bool


class AuditKeywords(_Dataset, total=False):
    train: Any
    dev: Any
    test: Any
    fail_on: Literal["info", "warning", "error"] | None
    baseline: PathLike | None
    write_baseline: PathLike | None
    baseline_words: bool
    predictions: Any
    tokenizer: str | None
    config: PathLike | None
    settings: Settings | None
    system_scores: Sequence[float] | None


class FixKeywords(LoadKeywords, total=False):
    train: Any
    dev: Any
    test: Any
    baseline: PathLike | None
    config: PathLike | None
    settings: Settings | None


class SuspectsKeywords(_Dataset, total=False):
    train: Any
    layer: str | None
    probabilities: Any
    encoder: str | None
    seed: int


class CurveKeywords(_Dataset, total=False):
    test: Any
    layer: str | None
    times: Sequence[float]
    seed: int


class SplitKeywords(_Dataset, total=False):
    output: PathLike | None
    by: Literal["document", "source", "time", "entity"]
    shares: Sequence[float]
    field: str | None
    to: str
    seed: int


class SubwordsKeywords(_Dataset, total=False):
    max_length: int
    sentence: int


class EvaluateKeywords(_Resampling, total=False):
    annotators: Any
    llm: Any
    grounding: Literal["first", "all"]
    boxes: PathLike | None
    train: Any
    systems: Sequence[str] | None
    min: Mapping[str, float]
    baseline: Any
    no_drop: Names
    critical: Names
    by: Names
    by_all: bool
    buckets: int
    compare: Sequence[str]
    group: str | None
    mode: Literal["offsets", "strings"] | None
    duplicates: Literal["multiset", "set", "multi-match"] | None
    unseen: Names
    symmetric: Names
    box_scale: float | None
    iou_inclusive: bool
    types: Literal["coarse", "fine"] | None


class ForecastKeywords(TypedDict, total=False):
    target: str | None
    features: Sequence[str] | None
    new: Mapping[str, str] | None
    complete: bool
    audits: Mapping[str, Any] | None
    method: str
    compare: Names
    hold_out: Names | None
    level: float
    intervals: Literal["conformal", "bootstrap"]
    bootstrap: int
    seed: int
    encoding: str | None
