import json

import pytest

from nerdiag.cli.console import print_json


def test_long_lists_and_iterators_are_printed_as_json_would_print_them(capsys):
    value = {"empty": [], "é": [{"n": [n]} for n in range(1001)], "other": {"a": None}}
    print_json(value | {"lazy": iter(range(1000))})
    assert capsys.readouterr().out == json.dumps(value | {"lazy": list(range(1000))}) + "\n"


def test_nothing_is_printed_of_what_cannot_be_encoded(capsys):
    with pytest.raises(OverflowError):
        print_json({"a": 1, "b": [float("nan")]})
    assert not capsys.readouterr().out
