"""What an evaluation shows, in sentences. Each names the part of the result that is its evidence."""

import math
from collections.abc import Iterator
from operator import itemgetter
from typing import Any, NamedTuple

from nerdiag.analyses.evaluation.answer_terms import FAILURES
from nerdiag.analyses.evaluation.spans.attributes import ATTRIBUTES, TOKEN_ATTRIBUTES, title_of
from nerdiag.analyses.evaluation.spans.buckets import range_in_words
from nerdiag.analyses.evaluation.spans.result import Evaluation
from nerdiag.analyses.evaluation.spans.weakness import costliest
from nerdiag.core.messages import Message, named
from nerdiag.core.wording import count, score
from nerdiag.corpus.attributes import KB_ID

_F1 = itemgetter("f1", "low", "high")
_ERRORS = {
    "boundary": "a span with the wrong edges",
    "type": "a span with another label than gold's",
    "missed": "a span that it misses",
    "spurious": "a span where gold has none",
}


class Conclusion(NamedTuple):
    section: str
    text: str
    attribute: str | None = None


def with_interval(value: Any, low: Any, high: Any) -> str:
    known = low is not None and not math.isnan(low)
    return f"{score(value)} (likely {score(low)} to {score(high)})" if known else score(value)


def headline(result: Evaluation, baseline: str | None = None) -> str:
    best = result.scores[result.position(result.candidate(baseline))]
    rivals, noun = (len(result.names) - 1, "candidate") if baseline else (len(result.names), "system")
    if math.isnan(best["f1"]):
        return f"F1 is undefined: neither gold nor any {noun} has a span."
    verb = "scores" if rivals == 1 else f"is the best of {rivals} {noun}s, with"
    return Message(
        "{} {} F1 {}.", named(best["name"]), verb, with_interval(best["f1"], best["low"], best["high"])
    )


def size(result: Evaluation) -> str:
    return f"{count(result.dataset['spans'], 'span')} in {count(result.dataset['documents'], 'document')}"


def conclusions(result: Evaluation, baseline: str | None = None) -> list[Conclusion]:
    """About the best system other than the baseline, but for the suspects and the answers."""
    system = result.position(result.candidate(baseline))
    parts = (_commonest_error, _weakest_bucket, _slices, _values, _suspects, _answers)
    return [*_lead(result, baseline), *(one for part in parts for one in part(result, system))]


def _lead(result: Evaluation, baseline: str | None) -> Iterator[Conclusion]:
    if len(result.names) > 1:
        pair = result.pair(result.candidate(baseline), baseline) if baseline else result.pair_rows[0]
        yield Conclusion("comparison", Message("It {}", verdict(pair)))


def verdict(pair: Any) -> str:
    """The rest of a sentence about system `a` of a pair."""
    difference, low, high = pair["difference"], pair["low"], pair["high"]
    if not difference or math.isnan(difference):
        return Message("is level with {}.", named(pair["b"]))
    if difference < 0:
        difference, low = -difference, -high
    side = "leads" if pair["difference"] > 0 else "trails"
    doubt = "" if math.isnan(low) else ", more than chance explains" if low > 0 else ", which may be chance"
    return Message("{} {} by {:.1f} points{}.", side, named(pair["b"]), 100 * difference, doubt)


def _commonest_error(result: Evaluation, system: int) -> Iterator[Conclusion]:
    errors = result.scores[system]["errors"]
    if total := sum(errors.values()):
        kind = max(errors, key=errors.__getitem__)
        yield Conclusion("errors", f"Its commonest error is {_ERRORS[kind]}: {errors[kind]:,} of {total:,}.")


def _weakest_bucket(result: Evaluation, system: int) -> Iterator[Conclusion]:
    """The attributes of words are left out: their F1 is of tokens, so their costs are on another scale."""
    names = {*ATTRIBUTES, "tag"}.difference(TOKEN_ATTRIBUTES)
    if found := costliest((b for name, b in result.breakdowns.items() if name in names), system):
        text = (
            f"It is hurt most by {title_of(found.attribute)}: F1 is {score(found.inside.f1)} on the "
            f"{count(found.inside.spans, 'span')} where that is {range_in_words(found.bucket)}, and "
            f"{score(found.outside.f1)} on the other {found.outside.spans:,}."
        )
        yield Conclusion("buckets", text, found.attribute)


def gap_in_words(attribute: str, diagnosis: Any) -> str:
    """The end of a sentence: an attribute, with a system's worst and best bucket."""
    noun = "token" if attribute in TOKEN_ATTRIBUTES else "span"
    worst, best = (
        f"{score(diagnosis[f'{key}_f1'])} on the {count(diagnosis[f'{key}_support'], noun)} where that is "
        f"{range_in_words(diagnosis[key])}"
        for key in ("worst", "best")
    )
    return f"{title_of(attribute)}: F1 is {worst}, and {best}."


def _slices(result: Evaluation, system: int) -> Iterator[Conclusion]:
    if "agreement" in result.breakdowns:
        agreed, disputed = result.breakdowns["agreement"].cells(system)
        if agreed["support"] and disputed["support"]:
            yield Conclusion(
                "labels_or_model",
                Message(
                    "{} scores {} where the annotators agreed, and {} on the {} that they disputed.",
                    named(result.names[system]),
                    score(agreed["f1"]),
                    score(disputed["f1"]),
                    count(disputed["support"], "gold span"),
                ),
                "agreement",
            )
    if leaked := result.dataset["leaked_sentences"]:
        clean = result.breakdowns["leakage"].cells(system)[0]
        yield Conclusion(
            "labels_or_model",
            Message(
                "Without the {} also found in training, {} scores {}.",
                count(leaked, "sentence"),
                named(result.names[system]),
                score(clean["f1"]),
            ),
            "leakage",
        )


def _values(result: Evaluation, system: int) -> Iterator[Conclusion]:
    """Linking, and the weakest of the other attributes and of the document labels."""
    name = result.names[system]
    rows = [row for row in result.values.rows if row["system"] == name]
    spans = [row for row in rows if row["target"] != "document" and row["given_span"]["f1"] is not None]
    linking = [row for row in spans if row["name"] == KB_ID]
    others = sorted((row for row in spans if row["name"] != KB_ID), key=lambda row: row["given_span"]["f1"])
    for row in linking + others[:1]:
        given, whole = (with_interval(*_F1(row[key])) for key in ("given_span", "end_to_end"))
        what = "linking" if row["name"] == KB_ID else Message("the values of {}", row["name"])
        template = "On {}, {} scores F1 {} given the {}, and {} end to end."
        yield Conclusion("values", Message(template, what, named(name), given, row["target"], whole))
    for row in sorted((row for row in rows if row["target"] == "document"), key=itemgetter("f1"))[:1]:
        template = "On the document label{}, {} is right for {:.0%} of the documents, with micro F1 {}."
        which = "" if row["name"].casefold() == "label" else Message(" {}", row["name"])
        text = Message(template, which, named(name), row["accuracy"], with_interval(*_F1(row)))
        yield Conclusion("values", text, row["name"])


def _suspects(result: Evaluation, system: int) -> Iterator[Conclusion]:
    """A span that most systems miss is left out: weak systems share their misses even where gold is right."""
    if number := sum(row["predicted_label"] is not None for row in result.suspect_rows):
        message = (
            f"At {count(number, 'place')}, most systems mark the same span, and gold differs. "
            "Check the labels there."
        )
        yield Conclusion("labels_or_model", message)


def _answers(result: Evaluation, system: int) -> Iterator[Conclusion]:
    for row in result.scores:
        stages = {
            k: v for k, v in row.get("failures", {}).items() if v["count"] and k not in ("boundary", "type")
        }
        if row.get("grounding") and stages:
            told = ", ".join(
                f"{FAILURES[k][0].lower()} {v['count']:,} of {v['of']:,}" for k, v in stages.items()
            )
            yield Conclusion("answers", Message("In the answers of {}: {}.", named(row["name"]), told))
