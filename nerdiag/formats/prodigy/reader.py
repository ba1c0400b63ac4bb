"""Reading Prodigy's tasks. A document has a line for each person who answered it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from nerdiag.core.questions import Choice, accepting
from nerdiag.core.wording import count
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Span
from nerdiag.formats.common.bookkeeping import declare_bookkeeping
from nerdiag.formats.common.contract import ID_FIELD, Entry, RawRelation, Reading, Record
from nerdiag.formats.common.field_choice import annotator_field, keep_other_fields, offer_as_labels
from nerdiag.formats.common.json_input import (
    get_float,
    get_int,
    get_list,
    get_name,
    get_str,
    guarded,
    json_items,
)
from nerdiag.formats.common.offsets import RawSpan
from nerdiag.formats.common.records import finish, plain_fields
from nerdiag.formats.common.rejections import rejecting
from nerdiag.formats.common.token_text import given_ranges
from nerdiag.formats.prodigy.choices import (
    Choices,
    document_labels,
    is_verdict,
    joined_labels,
    only_labels,
    subject,
)

BARE_TOKEN = "token"
_REVIEWER = "review"
_BY_FILE = "file"
_NAMES = frozenset({"_annotator_id", "_session_id"})
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d$")
SPAN_KEYS = ("start", "end", "token_start", "token_end", "label", "text", "score", "input_hash", "answer")
RELATION_KEYS = ("head", "child", "head_span", "child_span", "label", "color")
# What recipes and patterns write on a span.
_BOOKKEEPING = ("source", "pattern", "rank", "priority", "ws", "disabled")
# What Prodigy writes on a task, besides the keys that start with an underscore.
_TASK_KEYS = frozenset(
    {"text", "meta", "tokens", "spans", "relations", "answer", "accept", "options", "config", "label"}
    | {"user_input", "flagged", "versions", "sessions", "view_id", "default", "score", "priority", "html"}
    | {"image", "audio", "video", "field_id", "field_label", "field_placeholder", "field_rows"}
    | {"field_autofocus", "field_suggestions"}
)


class Place(NamedTuple):
    """A task's position in its file. In a review, also that of a version, and of a name in its sessions.

    An entry's `place` lists all that it stems from, with the one that has its spans last.
    """

    position: int
    version: int | None = None
    session: int = 0


@dataclass
class _Input:
    """One text and every answer to it, each with its time.

    `asked` has what each answer that could mark no spans was about, by the answer's `id()`.
    """

    record: Record
    answers: list[tuple[float, Entry]] = field(default_factory=list)
    asked: dict[int, str] = field(default_factory=dict)


def read(reading: Reading) -> list[Record]:
    inputs: dict[object, _Input] = {}
    copies: Counter[object] = Counter()
    rejected = 0
    items = list(json_items(reading))
    person = annotator_field(
        reading,
        [
            (task.get("text"), task)
            for _, task in items
            if isinstance(task, dict) and not _NAMES & task.keys()
        ],
        is_export=False,
    )
    choices = Choices.of([task for _, task in items if isinstance(task, dict)])
    for position, (line, task) in enumerate(items):
        with guarded(reading, line):
            if person in task:
                task["_annotator_id"] = task[person]
            text = get_str(task, reading.options.text_field or "text")
            meta = dict(task["meta"]) if isinstance(task.get("meta"), dict) else {}
            name = str(meta.pop(ID_FIELD, "")) or get_name(task, "_input_hash", "")
            answers = list(_answers(reading, task, line, position))
            if choices.is_about_span(task):
                for _, work in answers:
                    choices.move_to_span(work)
            # Without a hash, a person's k-th copy of a text goes with a colleague's k-th.
            copies[text, _author(task)] += 1
            key = (text, name or copies[text, _author(task)])
            if key not in inputs:
                document = Document(name, text, _tokens(task, text), meta=meta)
                inputs[key] = _Input(Record(document, [], line))
            inputs[key].answers += answers
            inputs[key].record.positions += (position,)
            keep_other_fields(reading, inputs[key].record, _own_fields(task))
            if only_labels(task) and not choices.is_about_span(task):
                inputs[key].asked |= {id(work): subject(task) for _, work in answers}
            rejected += task.get("answer") == "reject" and not is_verdict(task)
    if rejected:
        message = (
            f"The answer is 'reject' on {count(rejected, 'line')}. Those count as skipped, not as empty."
        )
        reading.note("info", "rejected-tasks", message)
    _join_unnamed_sessions(reading, list(inputs.values()))
    for one in inputs.values():
        one.record.entries = _latest(reading, one)
    records = [one.record for one in inputs.values()]
    declare_bookkeeping(reading, records, _BOOKKEEPING)
    reading.attributes += choices.declared
    return finish(reading, records, declared=True)


def _author(task: dict[str, Any]) -> str | None:
    return get_name(task, "_annotator_id", None) or get_name(task, "_session_id", None)


def _own_fields(task: dict[str, Any]) -> dict[str, Any]:
    """The keys that a team added to the task, or that its own interface wrote."""
    return {key: value for key, value in task.items() if key not in _TASK_KEYS and not key.startswith("_")}


def _tokens(task: dict[str, Any], text: str) -> Any:
    tokens = task.get("tokens")
    if not isinstance(tokens, list) or not all(isinstance(token, dict) for token in tokens):
        return None
    return given_ranges(text, [(token.get("start"), token.get("end"), token.get("text")) for token in tokens])


def _answers(
    reading: Reading, task: dict[str, Any], line: int | None, position: int
) -> Iterator[tuple[float, Entry]]:
    time = get_float(task, "_timestamp", 0.0)
    versions = get_list(task, "versions", [])
    if not versions:
        yield time, _work(reading, task, Entry(annotator=_author(task), place=[Place(position)]), line)
        return
    for at, version in enumerate(versions):
        for turn, session in enumerate(get_list(version, "sessions", []) or [_author(version)]):
            name = get_name({"sessions": session}, "sessions", None)
            yield (
                time,
                _work(reading, version, Entry(annotator=name, place=[Place(position, at, turn)]), line),
            )
    # The session named at the top is whoever's version was shown first, not the reviewer.
    yield time, _work(reading, task, Entry(annotator=_REVIEWER, role="gold", place=[Place(position)]), line)


def _work(reading: Reading, task: dict[str, Any], work: Entry, line: int | None) -> Entry:
    if (answer := get_str(task, "answer", "accept")) not in ("accept", "reject", "ignore"):
        message = "The answer is none of accept, reject and ignore, so the task counts as skipped."
        reading.note("warning", "unknown-answer", message, line)
    if answer != "accept" and not is_verdict(task):
        work.status = "skipped"
        return work
    tokens = get_list(task, "tokens", [])
    # The binary interface asks about one span, and says nothing about the rest of the text.
    work.covers_spans_only = task.get("_view_id") == "ner"
    work.meta = plain_fields(
        {"flagged": task.get("flagged"), "timestamp": task.get("_timestamp")}, besides=()
    )
    work.document_labels = document_labels(task)
    offer_as_labels(reading, [work], _own_fields(task))
    if task.get("answer") == "reject":
        return work
    for value in get_list(task, reading.options.label_field or "spans", []):
        with rejecting(reading, line, "span", value, work.rejected):
            if is_unmarked(value):
                continue
            raw = span_of(value, tokens, line)
            work.add(raw, raw.span)
    for value in get_list(task, "relations", []):
        with rejecting(reading, line, "relation", value, work.rejected):
            ends = [end_of(value, side, tokens, line) for side in ("head", "child")]
            for raw in ends:
                if raw.span not in work.keys:
                    work.add(raw, raw.span, anchor=True)
            attributes = plain_fields(value, besides=RELATION_KEYS) or None
            work.relations.append(
                RawRelation(get_name(value, "label"), ends[0].span, ends[1].span, attributes)
            )
    return work


def is_unmarked(span: Any) -> bool:
    """A span that was turned down, or words that a pattern highlights without proposing a label."""
    return isinstance(span, dict) and (
        span.get("answer") in ("reject", "ignore") or ("pattern" in span and not span.get("label"))
    )


def span_of(value: Any, tokens: list[Any], line: int | None) -> RawSpan:
    first, last = get_int(value, "token_start", -1), get_int(value, "token_end", -1)
    own = tokens[first : last + 1] if 0 <= first <= last < len(tokens) else []
    edges = (own[0].get("start"), own[-1].get("end")) if own and all(type(t) is dict for t in own) else None
    if edges and "start" not in value:
        value = value | {"start": edges[0], "end": edges[1]}
    start, end = get_int(value, "start"), get_int(value, "end")
    quote = value.get("text")
    if not isinstance(quote, str):
        quote = _joined(own) if edges == (start, end) else None
    # The relations interface marks each span as one.
    own_keys = (*SPAN_KEYS, "type") if value.get("type") == "span" else SPAN_KEYS
    attributes = plain_fields(value, besides=own_keys) or None
    span = Span(((start, end),), get_name(value, "label"), None, get_float(value, "score", None), attributes)
    return RawSpan(span, quote, line)


def _joined(tokens: list[dict[str, Any]]) -> str:
    gaps = [" " * (after.get("start") != before.get("end")) for before, after in pairwise(tokens)]
    return "".join(get_str(token, "text") + gap for token, gap in zip(tokens, [*gaps, ""], strict=True))


def end_of(relation: Any, side: str, tokens: list[Any], line: int | None) -> RawSpan:
    """A relation may end on a bare token, which has no label."""
    if f"{side}_span" in relation:
        value = relation[f"{side}_span"]
    else:
        value = dict.fromkeys(("token_start", "token_end"), get_int(relation, side))
    return span_of(value | {"label": value.get("label") or BARE_TOKEN}, tokens, line)


def _join_unnamed_sessions(reading: Reading, inputs: list[_Input]) -> None:
    """Prodigy names an unnamed session by its start time, so one person appears as many."""
    timed = [[work for _, work in one.answers if _TIMESTAMP.search(work.annotator or "")] for one in inputs]
    sessions = {work.annotator for entries in timed for work in entries}
    shared = sum(len({work.annotator for work in entries}) > 1 for entries in timed)
    if shared and reading.options.fields.get("annotator") != _BY_FILE:
        reading.ask(
            "unnamed-sessions",
            f"{count(len(sessions), 'session')} in {reading.source.path.name} are named only by their start "
            f"time, and share {shared:,} of its {count(len(inputs), 'text')}. Whose are they?",
            Choice("One person's, whose newest answer counts", {"fields": {"annotator": _BY_FILE}}),
            accepting("unnamed-sessions", "Each is another annotator's"),
        )
        return
    for work in (work for entries in timed for work in entries):
        work.annotator = None
    if len(sessions) > 1:
        message = (
            f"{count(len(sessions), 'session')} named only by their start time were read as one annotator."
        )
        reading.note("info", "unnamed-sessions", message)


def _latest(reading: Reading, one: _Input) -> list[Entry]:
    by_author: dict[str | None, list[Entry]] = defaultdict(list)
    for _, work in sorted(one.answers, key=lambda answer: answer[0]):
        by_author[work.annotator].append(work)
    kept = []
    for name, entries in by_author.items():
        done = [work for work in entries if work.status == "done"]
        columns = {key: cells for work in done for key, cells in (work.columns or {}).items()}
        newest = {one.asked[id(work)]: work for work in done if id(work) in one.asked}
        done = [work for work in done if id(work) not in one.asked] or done[-1:]
        whole = [work for work in done if not work.covers_spans_only]
        if len(whole) > 1 and any(_spans(work) != _spans(whole[-1]) for work in whole):
            message = (
                f"{name or 'The annotator'} gave {len(whole)} answers to this text. The newest was kept."
            )
            reading.note("warning", "repeated-annotation", message, one.record.line)
        if done and not whole:
            done[-1].raws += [raw for work in reversed(done[:-1]) for raw in work.raws]
        kept.append((whole or done or entries)[-1])
        if len(entries) > 1:
            others = [*newest.values(), *(() if whole else done)]
            kept[-1].place[:0] = [work.place[-1] for work in others if work is not kept[-1]]
        kept[-1].columns, kept[-1].columns_on_spans = columns or None, False
        if newest:
            kept[-1].document_labels = joined_labels([kept[-1], *newest.values()])
    return kept


def _spans(work: Entry) -> set[Span]:
    return {raw.span for raw in work.raws}
