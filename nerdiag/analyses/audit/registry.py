"""Every check, in the order in which the audit lists them."""

import importlib

from nerdiag.analyses.audit.check import Check

_MODULES = (
    "several_labels",
    "ambiguous_strings",
    "several_ids",
    "unmarked_in_document",
    "unmarked_in_corpus",
    "sometimes_unmarked",
    "unannotated_stretch",
    "inconsistent_edges",
    "against_train",
    "not_flat",
    "forbidden_shape",
    "invalid_tags",
    "offset_drift",
    "edge_whitespace",
    "edge_punctuation",
    "mid_word",
    "word_parts",
    "across_sentences",
    "unknown_label",
    "look_alike_label",
    "unknown_value",
    "missing_value",
    "rare_label",
    "long_span",
    "long_sentence",
    "garbled_text",
    "leakage",
    "near_leakage",
    "shared_lines",
    "similar_lines",
    "duplicates",
    "near_duplicates",
    "templates",
    "conflicting_duplicates",
    "unseen_entities",
    "label_shift",
    "document_label_shift",
    "casing_shift",
    "vocabulary_shift",
)

CHECKS: tuple[Check, ...] = tuple(
    importlib.import_module(f"nerdiag.analyses.audit.checks.{module}").CHECK for module in _MODULES
)
