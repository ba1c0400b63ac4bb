"""Steps as the log stores them. Every key is spelt out, so that renaming a field changes no file."""

from collections.abc import Iterable, Mapping
from typing import Any

from nerdiag.analyses.disagreements.answers.answer import Answer
from nerdiag.analyses.disagreements.answers.link_answer import LinkAnswer
from nerdiag.analyses.disagreements.answers.value_answer import ValueAnswer
from nerdiag.core.messages import Message, UserValue
from nerdiag.corpus.json_form import link_from_json, link_to_json, span_from_json, span_to_json
from nerdiag.corpus.span import Span, Spans
from nerdiag.project.records import (
    AgendaExample,
    AgendaItem,
    Asked,
    CheckSample,
    CorpusConfig,
    Decision,
    Opinion,
    Option,
    Place,
    Reading,
    Remark,
    Rule,
    RuleAnswer,
    Step,
)

Json = dict[str, Any]
# By the key "subject", which an answer about spans does not have.
_ANSWERS: dict[str, type[RuleAnswer]] = {"spans": Answer, "attribute": ValueAnswer, "links": LinkAnswer}


def step_to_json(step: Step) -> Json:
    return _present(
        decisions=[[_place(place), made and _decision(made)] for place, made in step.decisions.items()],
        marks=[[_place(place), remark and _remark(remark)] for place, remark in step.remarks.items()],
        rules={identifier: rule and _rule(rule) for identifier, rule in step.rules.items()},
        setup=step.config and _config(step.config),
        agenda={id: item and _item(item) for id, item in step.agenda.items()},
        finished=dict(step.finished),
        samples={name: sample and _sample(sample) for name, sample in step.samples.items()},
    )


def step_from_json(action: str, summary: str, body: Mapping[str, Any]) -> Step:
    return Step(
        action,
        summary,
        {_read_place(place): made and _read_decision(made) for place, made in body.get("decisions", ())},
        {
            _read_place(place): None if remark is None else _read_remark(remark)
            for place, remark in body.get("marks", ())
        },
        {identifier: rule and _read_rule(rule) for identifier, rule in body.get("rules", {}).items()},
        _read_config(body["setup"]) if "setup" in body else None,
        {id: item and _read_item(item) for id, item in body.get("agenda", {}).items()},
        body.get("finished", {}),
        {name: sample and _read_sample(sample) for name, sample in body.get("samples", {}).items()},
    )


def _present(**values: Any) -> Json:
    return {key: value for key, value in values.items() if value}


def _spans(spans: Iterable[Span]) -> list[Json]:
    return [span_to_json(span) for span in spans]


def _read_spans(values: Iterable[Json]) -> Spans:
    return tuple(map(span_from_json, values))


def _place(place: Place) -> Json:
    links = [link_to_json(link) for link in place.links]
    subject = place.subject != "spans" and place.subject
    return {
        "document": place.document,
        "spans": _spans(place.spans),
        **_present(subject=subject, links=links, attribute=place.attribute),
    }


def _read_place(value: Json) -> Place:
    links = tuple(map(link_from_json, value.get("links", ())))
    spans, subject = _read_spans(value["spans"]), value.get("subject", "spans")
    return Place(value["document"], spans, subject, links, value.get("attribute", ""))


def _decision(made: Decision) -> Json:
    return {
        "spans": _spans(made.spans),
        "inputs": {name: _spans(spans) for name, spans in made.inputs.items()},
        "basis": made.basis,
        **_present(
            reason=made.reason, rule=made.rule, changed=made.changed, author=made.author, time=made.time
        ),
        **_present(links=[link_to_json(link) for link in made.links]),
        **_present(
            link_inputs={name: list(map(link_to_json, own)) for name, own in made.link_inputs.items()}
        ),
        # 0 and False are values.
        **({} if made.value is None else {"value": made.value}),
        **_present(value_inputs=dict(made.value_inputs)),
    }


def _read_decision(value: Json) -> Decision:
    inputs = {name: _read_spans(spans) for name, spans in value["inputs"].items()}
    links = tuple(map(link_from_json, value.get("links", ())))
    link_inputs = {
        name: tuple(map(link_from_json, own)) for name, own in value.get("link_inputs", {}).items()
    }
    return Decision(
        _read_spans(value["spans"]),
        inputs,
        basis=value["basis"],
        reason=value.get("reason", ""),
        rule=value.get("rule"),
        links=links,
        link_inputs=link_inputs,
        changed=value.get("changed", False),
        author=value.get("author", ""),
        time=value.get("time", ""),
        value=value.get("value"),
        value_inputs=value.get("value_inputs", {}),
    )


def _remark(remark: Remark) -> Json:
    return _present(
        flagged=remark.flagged,
        deferred=remark.deferred,
        note=remark.note,
        kind=remark.kind,
        opinions=list(map(_opinion, remark.opinions)),
    )


def _read_remark(value: Json) -> Remark:
    return Remark(
        value.get("flagged", False),
        value.get("deferred", False),
        value.get("note", ""),
        value.get("kind"),
        tuple(map(_read_opinion, value.get("opinions", ()))),
    )


def _opinion(opinion: Opinion) -> Json:
    spans = None if opinion.spans is None else _spans(opinion.spans)
    return {
        "author": opinion.author,
        "spans": spans,
        **_present(comment=opinion.comment, links=list(map(link_to_json, opinion.links))),
        **_present(value=opinion.value, time=opinion.time, changed=opinion.changed),
    }


def _read_opinion(value: Json) -> Opinion:
    spans = None if value["spans"] is None else _read_spans(value["spans"])
    return Opinion(
        value["author"],
        spans,
        value.get("comment", ""),
        tuple(map(link_from_json, value.get("links", ()))),
        tuple(value.get("value", ())),
        value.get("time", ""),
        value.get("changed", False),
    )


def _sample(sample: CheckSample) -> Json:
    expected = [[_place(at), None if held is None else _spans(held)] for at, held in sample.expected.items()]
    return {"expected": expected, "pool": sample.pool, "seed": sample.seed}


def _read_sample(value: Json) -> CheckSample:
    expected = {
        _read_place(at): None if held is None else _read_spans(held) for at, held in value["expected"]
    }
    return CheckSample(expected, value["pool"], value["seed"])


def _rule(rule: Rule) -> Json:
    exceptions = [_place(place) for place in rule.exceptions]
    return {
        "answer": rule.answer.to_json(),
        **_present(note=rule.note, fixes_undisputed=rule.fixes_undisputed, exceptions=exceptions),
    }


def _read_rule(value: Json) -> Rule:
    exceptions = tuple(map(_read_place, value.get("exceptions", ())))
    answer = _read_answer(value["answer"])
    return Rule(answer, value.get("note", ""), value.get("fixes_undisputed", False), exceptions)


def _read_answer(value: Json) -> RuleAnswer:
    return _ANSWERS[value.get("subject", "spans")].from_json(value)


def _item(item: AgendaItem) -> Json:
    return {
        "patterns": [
            {"id": one.id, "question": _message(one.text), "options": list(map(_option, one.options))}
            for one in item.asked
        ],
        "examples": list(map(_example, item.examples)),
        **_present(position=item.position, wording=item.wording, dismissed=item.dismissed),
        **_present(answer=item.answer and _option(item.answer)),
    }


def _read_item(value: Json) -> AgendaItem:
    return AgendaItem(
        tuple(
            Asked(one["id"], _read_message(one["question"]), tuple(map(_read_option, one["options"])))
            for one in value["patterns"]
        ),
        tuple(map(_read_example, value["examples"])),
        value.get("position", 0),
        value.get("wording", ""),
        _read_option(value["answer"]) if "answer" in value else None,
        value.get("dismissed", False),
    )


def _option(option: Option) -> Json:
    return {"title": _message(option.title), "rules": [rule.to_json() for rule in option.rules]}


def _read_option(value: Json) -> Option:
    return Option(_read_message(value["title"]), tuple(map(_read_answer, value["rules"])))


def _message(text: str) -> list[str | list[str]]:
    """With its parts, so that a private report can still leave out the documents' words."""
    return [
        part if isinstance(part, str) else [part.kind, part.value, part.shown, part.frame]
        for part in Message(text).parts
    ]


def _read_message(parts: Iterable[Any]) -> Message:
    return Message.of_parts([part if isinstance(part, str) else UserValue(*part) for part in parts])


def _example(example: AgendaExample) -> Json:
    return {
        "document": example.document,
        "start": example.start,
        "end": example.end,
        "context": example.context,
        "context_start": example.context_start,
        "versions": [
            {"votes": one.votes, "spans": _spans(one.spans), **_present(value=one.value)}
            for one in example.readings
        ],
        "readers": example.readers,
        **_present(attribute=example.attribute),
    }


def _read_example(value: Json) -> AgendaExample:
    readings = tuple(
        Reading(one["votes"], _read_spans(one["spans"]), tuple(one.get("value", ())))
        for one in value["versions"]
    )
    passage = (value[key] for key in ("document", "start", "end", "context", "context_start"))
    document, start, end, context, first = passage
    return AgendaExample(
        document, start, end, context, first, readings, value["readers"], value.get("attribute", "")
    )


def _config(config: CorpusConfig) -> Json:
    return {
        "snapshot": config.snapshot,
        "label_changes": config.label_changes,
        "roles": config.roles,
        "schema": config.schema,
    }


def _read_config(value: Json) -> CorpusConfig:
    changes = tuple((old, new) for old, new in value["label_changes"])
    return CorpusConfig(value["snapshot"], changes, value["roles"], value["schema"])
