"""Edits of JSON text change what differs and nothing else."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerdiag.formats.common.json_edits import JsonText
from nerdiag.formats.common.source import Source


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    path = tmp_path_factory.mktemp("json") / "file.json"

    def opened(text):
        path.write_bytes(text.encode())
        return JsonText(Source(path))

    return opened


@pytest.mark.parametrize(
    ("before", "value", "after"),
    [
        (
            '{"b" : 1.50,"a":"\\u00e9", "c":1e2}',
            {"a": "é", "b": 1.5, "c": 7},
            '{"b" : 1.50,"a":"\\u00e9", "c":7}',
        ),
        ('{"a": "\\u00e9", "b": "é"}', {"a": "ü", "b": "ü"}, '{"a": "\\u00fc", "b": "ü"}'),
        ('{"a":"\\u00e9\\/"}', {"a": "ü/", "b": [1, 2]}, '{"a":"\\u00fc\\/","b":[1,2]}'),
        ('{"a": 1, "b": NaN,}', {"a": True, "b": None}, '{"a": true, "b": NaN,}'),
        ('{"a": [1.0], "b": 2}', {"x": [1], "b": 2}, '{"x": [1.0], "b": 2}'),
        ('{"a": 1, "a": 2}', {"a": 3}, '{"a": 1, "a": 3}'),
        ('{"s": [ [0,1],  [2.0,3], [4,5] ]}', {"s": [[2, 3]]}, '{"s": [ [2.0,3] ]}'),
        (
            '{"s": [{"b":1, "a":2}]}',
            {"s": [{"a": 2, "b": 1}, {"a": 4, "b": 3}]},
            '{"s": [{"b":1, "a":2}, {"b":3, "a":4}]}',
        ),
        ('{"s": [{"a":1,"b":1}, {"a":2.0,"b":2}]}', {"s": [{"a": 2, "b": 3}]}, '{"s": [{"a":2.0,"b":3}]}'),
        ('{\r\n\t"s": []\r\n}', {"s": [1]}, '{\r\n\t"s": [\r\n\t\t1\r\n\t]\r\n}'),
        ('```json\n{"a": 1}\n```\n', {"a": 2}, '```json\n{"a": 2}\n```\n'),
    ],
)
def test_only_what_differs_changes(opened, before, value, after):
    text = opened(before)
    text[0] = value
    assert text.text() == after


def test_blank_and_broken_lines_stay(opened):
    text = opened('{"a": 1}\r\n\r\n{"a": \r\n{"a": 2}\r\n{"a":3}')
    text[1]["a"] = 5
    text.drop(0)
    text.insert(2, {"a": 4})
    assert text.text() == '\r\n{"a": \r\n{"a": 5}\r\n{"a":3}\r\n{"a":4}'
    assert [text.line(position) for position in range(len(text))] == [1, 4, 5]


def test_values_that_may_hold_a_word(opened):
    text = opened('{"a": "Ort"}\n{"a": "St\\u00e4dte"}\n{"a": "x"}\n')
    assert text.holding(["Städte", "Ort"]) == [0, 1]
    assert text.holding([]) == []


_WORDS = st.text('ab"\\/é😀,:]\n', max_size=3)
_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | _WORDS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(_WORDS, inner, max_size=3),
    max_leaves=10,
)
_RECORDS = st.lists(_VALUES, max_size=3).map(lambda items: {"text": "é", "items": items})
_STYLES = [{}, {"separators": (",", ":")}, {"ensure_ascii": False}, {"indent": 2}, {"indent": "\t"}]


@given(
    st.lists(st.tuples(_RECORDS, st.lists(_RECORDS, max_size=2)), min_size=1, max_size=4),
    st.sampled_from(_STYLES),
    st.booleans(),
)
def test_an_edited_text_is_what_its_own_writer_would_give(opened, plan, style, as_lines):
    def dumped(records):
        if as_lines and "indent" not in style:
            return "".join(json.dumps(record, **style) + "\n" for record in records)
        return json.dumps(records, **style)

    text = opened(dumped([old for old, _ in plan]))
    for position, (_, successors) in enumerate(plan):
        if successors:
            text[position] = successors[0]
        else:
            text.drop(position)
        for successor in successors[1:]:
            text.insert(position, successor)
    wanted = [new for _, successors in plan for new in successors]
    result = text.text()
    lines = as_lines and "indent" not in style
    found = [json.loads(line) for line in result.split("\n")[:-1]] if lines else json.loads(result)
    assert json.dumps(found, sort_keys=True) == json.dumps(wanted, sort_keys=True)
    assert result == dumped(found)
