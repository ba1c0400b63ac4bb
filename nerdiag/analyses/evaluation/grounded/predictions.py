"""Predictions that name a post and its entities but hold no text: SAKE's, RiVEG's and raw responses."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from nerdiag.analyses.evaluation.grounded.boxes import post_of
from nerdiag.analyses.evaluation.llm.embedded_json import json_in
from nerdiag.analyses.evaluation.llm.envelopes import content_of
from nerdiag.core.wording import count
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Annotation, Region
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.json_input import Malformed, box_of, get_name, guarded, json_items, sample_items
from nerdiag.formats.common.quoted_entities import Statement, place_statements
from nerdiag.formats.common.rejections import NO_WORDS
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.tag_spelling import UNTYPED
from nerdiag.formats.gmner.folders import post_id
from nerdiag.formats.sake import PREDICTION_KEYS

_RESPONSE_KEYS = ("response", "raw_response", "prediction", "output", "answer")
_SEARCH = re.compile(r"<(text_search|image_search)>(?:(?!<\1>).)*?</\1>", re.DOTALL)
_IMAGE = r"(?:Imageid:)?([^#\s]+\.jpg)"
# A line of RiVEG's output: `Imageid:42.jpg###Ada(PER)###…`, perhaps ending in `###&[x1,y1,x2,y2]`.
_RIVEG = re.compile(_IMAGE + r"(?:#\w+)?###(.+?)\(([^()]+)\)###.*?(?:###((?:&\[[^\]]*\])+))?\s*")
_NO_REGION = ("", "none", "null", "n/a")


def names_posts(source: Source) -> bool:
    """Whether the file holds such predictions."""
    if items := sample_items(source):
        return any(
            "img_id" in one and any(key in one for key in (*PREDICTION_KEYS, *_RESPONSE_KEYS))
            for one in items
        )
    return any(_RIVEG.fullmatch(line[:2000]) for line in source.head.splitlines()[:5])


def read_posts(reading: Reading, corpus: Corpus) -> dict[int, Annotation]:
    """The file's predictions as annotations, by the position of their post in `corpus`."""
    stated, meta = _from_json(reading) if sample_items(reading.source) else (_from_lines(reading), {})
    position = {post_of(document): doc for doc, document in enumerate(corpus.documents)}
    if not position.keys() & stated.keys():
        raise reading.error("no-shared-documents", "None of its image ids is that of a post in the gold.")
    if others := stated.keys() - position.keys():
        message = f"Left out: {count(len(others), 'post')} that the gold does not have."
        reading.note("warning", "documents-not-in-gold", message)
    # A file with a line for each entity has no way to say that it found none.
    posts = stated.keys() & position.keys() if meta else position.keys()
    annotations = {}
    for post in sorted(posts, key=position.__getitem__):
        placed = place_statements(corpus.documents[position[post]].text, stated.get(post, ()))
        annotations[position[post]] = replace(placed, meta={**(placed.meta or {}), **meta.get(post, {})})
    return annotations


def _from_json(reading: Reading) -> tuple[dict[str, list[Statement]], dict[str, dict[str, Any]]]:
    """Each post's entities, and what else its record says: searches, image size, an unparsed answer."""
    stated: dict[str, list[Statement]] = {}
    meta: dict[str, dict[str, Any]] = {}
    for line, item in json_items(reading):
        with guarded(reading, line):
            post = post_id(get_name(item, "img_id"))
            if post in stated:
                raise Malformed("an earlier record has the same 'img_id'.")
            responses = (
                content_of(item.get(key)) for key in _RESPONSE_KEYS if not isinstance(item.get(key), list)
            )
            response = next((one for one in responses if one is not None), None)
            listed = next((item[key] for key in PREDICTION_KEYS if isinstance(item.get(key), list)), None)
            details: dict[str, Any] = {} if response is None else {"searches": searches_in(response)}
            if listed is None:
                listed = listed_in(response or "")
                details["unparsed"] = listed is None
            if "resized_width" in item and "resized_height" in item:
                details["image_size"] = [item["resized_width"], item["resized_height"]]
            stated[post], meta[post] = entities_in(reading, line, listed or []), details
    return stated, meta


def searches_in(response: str) -> int:
    """How many text or image searches a response made."""
    return len(_SEARCH.findall(response))


def final_answer(response: str) -> str:
    """What is inside the last `<answer>`, or else the whole response."""
    return response.rpartition("<answer>")[2].partition("</answer>")[0]


def listed_in(response: str) -> list[Any] | None:
    """The entity records of a response, or None if it has no list of them."""
    if _SEARCH.search(response) and "<answer>" not in response:
        return None
    value, _ = json_in(final_answer(response))
    if isinstance(value, dict):
        value = next((inner for inner in value.values() if _are_records(inner)), [value] if value else [])
    return value if isinstance(value, list) else None


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(one, dict) for one in value)


def entities_in(reading: Reading, line: int | None, records: list[Any]) -> list[Statement]:
    """The entities of JSON records. One that lacks its words or its type is kept, as a wrong prediction."""
    entities = []
    for value in records:
        record = value if isinstance(value, dict) else {"entity": value}
        words = _first(record, ("entity", "phrase", "name", "text"))
        label = _first(record, ("type", "entity_type", "label")) or UNTYPED
        regions = _regions(reading, line, record)
        entities.append(Statement.entity(str(label), "" if words is None else str(words), regions))
    return entities


def _first(record: Mapping[str, Any], keys: tuple[str, ...]) -> Any:
    return next((record[key] for key in keys if record.get(key) is not None), None)


def _regions(reading: Reading, line: int | None, record: Mapping[str, Any]) -> list[Region]:
    """A record's boxes or region id. A box that cannot be read becomes one that matches nothing."""
    given = _first(record, ("box2d", "region_box", "bbox_2d", "box_2d", "bbox", "box", "region_id", "region"))
    if given is None or (isinstance(given, str) and given.strip().lower() in _NO_REGION):
        return []
    if isinstance(given, str) and given.count(",") >= 3:
        given = given.strip("[]() ").split(",")
    if not isinstance(given, list):
        return [Region(id=str(given))]
    boxes = given if all(isinstance(one, list) for one in given) else [given]
    try:
        return [Region(box) for box in map(box_of, filter(None, boxes)) if any(box)]
    except Malformed as error:
        reading.note("warning", "bad-box", f"A predicted box counts as wrong: {error}", line)
        return [Region((0, 0, 0, 0))]


def _from_lines(reading: Reading) -> dict[str, list[Statement]]:
    """Each post's entities in RiVEG's format. A bad line that names a post is a wrong prediction."""
    stated: dict[str, list[Statement]] = defaultdict(list)
    for number, line in enumerate(reading.source.text.split("\n"), 1):
        if found := len(line) < 5000 and _RIVEG.fullmatch(line):
            regions = _regions(
                reading, number, {"box": [box.split(",") for box in re.findall(r"\[(.*?)\]", found[4] or "")]}
            )
            stated[post_id(found[1])].append(Statement.entity(found[3], found[2], regions))
        elif line.strip():
            reading.skip("bad-record", "This line is not like Imageid:42.jpg###Ada(PER)###…", number)
            if post := re.match(_IMAGE, line[:2000]):
                stated[post_id(post[1])].append(Statement.entity(UNTYPED, NO_WORDS))
    return stated


def from_response(reading: Reading, response: str, text: str) -> Annotation:
    """One raw response about `text`, as an annotation."""
    listed = listed_in(response)
    placed = place_statements(text, entities_in(reading, None, listed or []))
    details = {"searches": searches_in(response), "unparsed": listed is None}
    return replace(placed, meta={**(placed.meta or {}), **details})
