"""Turning one raw answer into an annotation, with a record of its failures in the metadata."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from nerdiag.analyses.evaluation.answer_terms import RECORD, Policy
from nerdiag.analyses.evaluation.label_history import NOTHING, LabelHistory
from nerdiag.analyses.evaluation.llm.entities import NamedEntity
from nerdiag.analyses.evaluation.llm.grounding import ground
from nerdiag.analyses.evaluation.llm.parser import parse_answer
from nerdiag.corpus.span import Annotation
from nerdiag.formats.common.quoted_entities import Statement
from nerdiag.formats.common.rejections import NO_WORDS
from nerdiag.loading.options import LoadOptions


def annotate(
    text: str,
    answer: str,
    known: Sequence[str],
    policy: Policy = "first",
    options: LoadOptions | None = None,
    inherited: LabelHistory = NOTHING,
) -> Annotation:
    """Parse one answer about `text`, and ground its entities as spans.

    `known` are the labels to expect; a type that differs from one only by case is that label. Types first go
    through a project's `inherited` label changes, and then the map and filter of `options`. The failures that
    `terms.FAILURES` lists are counted under `meta[RECORD]`.
    """
    options = options or LoadOptions()
    parsed = parse_answer(answer, [*known, *inherited.old_names, *options.map], text)
    spelling = {label.casefold(): label for label in known}
    mentions: list[NamedEntity] = []
    recased = 0
    for mention in parsed.mentions:
        if (label := _inherited_label(_encodable(mention.label), spelling, inherited)) is None:
            continue
        mapped = options.map.get(label, label) or "(no type)"
        label = mapped if mapped in known else spelling.get(mapped.casefold(), mapped)
        if not options.labels or label in options.labels:
            recased += label != mapped
            mentions.append(replace(mention, text=mention.text and _encodable(mention.text), label=label))
    grounded = ground(text, replace(parsed, mentions=mentions), policy)
    counts = grounded.failures + Counter(
        unknown_type=sum(mention.label not in known for mention in mentions),
        syntax=int(parsed.problem is not None),
        repaired=int(parsed.repaired),
        recased=recased,
        marked_up=int(parsed.copy is not None),
        altered=int(parsed.copy is not None and parsed.copy.split() != text.split()),
    )
    record = {
        "form": parsed.form,
        "problem": parsed.problem,
        "grounding": policy,
        "counts": dict(counts),
        "strings": [[_words(mention, text), mention.label] for mention in mentions],
    }
    lost = [Statement.entity(each.label, _words(each, text)).to_json() for each in grounded.unplaced]
    return Annotation(grounded.spans, meta={RECORD: record, **({"unplaced": lost} if lost else {})})


def _inherited_label(given: str, spelling: Mapping[str, str], inherited: LabelHistory) -> str | None:
    """A type after the project's label changes, or None if they drop it.

    A known type in another case is changed as that type is. If it is not changed, it keeps its case, so that
    the caller can count it.
    """
    meant = given if given in inherited.old_names else spelling.get(given.casefold(), given)
    label = inherited.label(meant)
    return given if label == meant else label


def _words(mention: NamedEntity, text: str) -> str:
    """What a mention is listed under: its own words, or else those at its offsets, or else the offsets."""
    if mention.text is not None:
        return " ".join(mention.text.split())
    if mention.start is None or mention.end is None:
        return NO_WORDS
    if 0 <= mention.start < mention.end <= len(text):
        return " ".join(text[mention.start : mention.end].split())
    return f"[{mention.start}-{mention.end}]"


def _encodable(text: str) -> str:
    """The text with `?` for each lone surrogate, which JSON can spell but no file can hold."""
    return text.encode("utf-8", "replace").decode()
