import json
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerdiag import load
from nerdiag.core.errors import InputError
from nerdiag.corpus.span import Span
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.offsets import RawSpan, offset_converter, place, place_all
from nerdiag.formats.common.source import Source
from nerdiag.formats.options import ReadOptions
from tests.formats.exports import only, opened
from tests.support import answers, assert_plan_repeats


def reading_with(**options):
    return Reading(Source(Path("a.ann")), ReadOptions(**options))


def raw(start, end, quote=None):
    return RawSpan(Span.at(start, end, "X"), quote, 7)


def placed(text, *raws, unit="codepoints", **options):
    reading = reading_with(**options)
    spans = place(reading, text, [raw(*values) for values in raws], unit=unit)
    return [span and (span.start, span.end) for span in spans], [notice.code for notice in reading.notices]


@pytest.mark.parametrize(
    ("text", "given_span", "right", "codes"),
    [
        ("🙂 Ada left", (3, 6, "Ada"), (2, 5), ["offset-drift"]),
        ("🙂 Ada left", (3, 6), (2, 5), ["offset-drift"]),
        ("🙂🙂 to Oslo", (8, 12), (6, 10), ["offset-drift"]),
        ("Hi.\r\nAda left", (4, 7, "Ada"), (5, 8), ["offset-drift"]),
        ("Hi.\nAda left", (5, 8, "Ada"), (4, 7), ["offset-drift"]),
        ("é in Oslo", (6, 10, "Oslo"), (5, 9), ["offset-drift"]),
        ("é in Oslo", (5, 9, "Oslo"), (5, 9), []),
        ("IL-1β rose", (0, 5, "IL-1b"), (0, 5), ["quote-mismatch"]),
        ("IL-1β rose, IL-1b fell", (0, 5, "IL-1b"), (0, 5), ["quote-mismatch"]),
        ("Ada left Oslo froze", (8, 12, "Oslo"), (9, 13), ["offset-moved"]),
        ("Zoë met Bo", (9, 11, "Bo"), (8, 10), ["offset-drift"]),
        ("Zoe\u0308 left Oslo", (9, 13, "Oslo"), (10, 14), ["offset-drift"]),
        ("Zoe\u0308 left Oslo", (4, 8), (5, 9), ["offset-drift"]),
        ("Ελένη left Oslo", (12, 16, "Oslo"), (11, 15), ["offset-drift"]),
        ("Ada left", (1, 4, "Ada"), (0, 3), ["offset-drift"]),
        ("\ufeffAda left", (0, 3, "Ada"), (1, 4), ["offset-drift"]),
        ("Ada left", (0, 4, "Ada"), (0, 4), []),
        ("Ada\nBerg", (0, 8, "Ada\\nBerg"), (0, 8), []),
        ("Oslofjord froze", (0, 4), (0, 4), []),
        ("Ada left", (1, 6, "Paris"), None, ["quote-mismatch"]),
        ("我在北京住", (1, 3, "上海"), None, ["quote-mismatch"]),
        ("Ada left", (0, 3, "[NAME]"), (0, 3), ["quote-mismatch"]),
        ("Ada left", (4, 9), None, ["offset-outside-text"]),
        ("Ada left", (-1, 3), None, ["offset-outside-text"]),
        ("é left", (0, 10**30), None, ["offset-outside-text"]),
        ("Ada left", (0, 10**30, "x"), None, ["offset-outside-text"]),
        ("Ada left", (3, 3), None, ["empty-span"]),
        ("Ada left", (3, 0), None, ["offsets-reversed"]),
    ],
)
def test_one_span(text, given_span, right, codes):
    assert placed(text, given_span) == ([right], codes)


def test_the_usual_unit_is_stated_when_nothing_confirms_it():
    assert placed("🙂🙂 to Oslo", (8, 12), unit="utf16") == ([(6, 10)], ["offset-unit-assumed"])
    assert placed("🙂🙂 to Oslo", (6, 10), unit="utf16") == ([(6, 10)], ["offset-drift"])


def test_the_users_unit_is_not_second_guessed():
    assert placed("🙂 Ada left", (3, 6), offsets="codepoints") == ([(3, 6)], [])


def test_inclusive_ends_show_in_word_edges():
    spans, codes = placed("Ada met Berg near Oslo and Ulm", (0, 2), (8, 11), (18, 21), (27, 29))
    assert (spans, codes) == ([(0, 3), (8, 12), (18, 22), (27, 30)], ["offset-drift"])


def test_a_growing_shift_is_followed_past_repeated_words():
    text = "Ada and Bo and Ada and Bo and Ada"
    spans, _ = placed(text, (2, 5, "Ada"), (14, 16, "Bo"), (24, 27, "Ada"))
    assert spans == [(0, 3), (8, 10), (15, 18)]


def test_fragments_move_together():
    span = Span(((4, 9), (20, 24)), "LOC", id="T1")
    [found] = place(reading_with(), "north and south Oslo", [RawSpan(span, "north Oslo")])
    assert (found.fragments, found.id) == (((0, 5), (16, 20)), "T1")


def test_a_text_without_evidence_follows_its_file():
    texts = [("🙂 Ada left", [raw(3, 6)]), ("🙂我在北京住", [raw(4, 6)])]
    assert place_all(reading_with(), texts)[1][0] == [Span.at(3, 5, "X")]


def test_one_odd_span_does_not_make_a_sound_file_count_bytes():
    texts = [("Zoë met Bo", [raw(8, 10)])] * 5 + [("Zoë met Bo", [raw(5, 8)])]
    assert place_all(reading_with(), texts)[-1][0] == [Span.at(5, 8, "X")]


def test_strict_refuses_with_the_line():
    with pytest.raises(InputError, match="line 7"):
        placed("Ada", (0, 9), strict=True)


WORDS = st.lists(
    st.sampled_from(["Ada", "Zoë", "🙂", "北京", "ran\r\nfar", "up\nhill"]), min_size=1, max_size=8
)
MEASURES = {
    "codepoints": len,
    "utf16": lambda text: len(text.encode("utf-16-le")) // 2,
    "bytes": lambda text: len(text.encode()),
}


@given(WORDS, st.sampled_from(sorted(MEASURES)), st.booleans(), st.booleans())
def test_quotes_undo_any_drift(words, unit, crlf_as_one, bom):
    words = [f"{word}{number}" for number, word in enumerate(words)]
    text = " ".join(words)
    true = [(text.index(word), text.index(word) + len(word)) for word in words]

    def measured(position):
        before = "\ufeff" * bom + text[:position]
        return MEASURES[unit](before.replace("\r\n", "\n") if crlf_as_one else before)

    assert placed(text, *[(measured(a), measured(b), text[a:b]) for a, b in true])[0] == true


@given(st.text(), st.sampled_from(sorted(MEASURES)))
def test_writers_offsets_match_the_codecs(text, unit):
    convert = offset_converter(text, unit)
    assert all(convert(at) == MEASURES[unit](text[:at]) for at in range(len(text) + 1))


def test_spans_that_cut_words_at_random_are_left_alone():
    chance = random.Random(0)
    for size in (5, 20, 100) * 20:
        text = " ".join(chance.choices(["Ada", "Zoë", "left\n", "Oslofjord", "🙂", "in"], k=size * 2))
        starts = chance.choices(range(len(text) - 9), k=size)
        spans = [(start, start + chance.randint(1, 9)) for start in starts]
        assert placed(text, *spans) == (spans, [])


def test_one_shift_is_applied_to_all_where_words_repeat():
    text = "Bo and Bo and Bo and Ada"
    true = [(0, 2), (7, 9), (14, 16), (21, 24)]
    assert placed(text, *[(a + 5, b + 5, text[a:b]) for a, b in true]) == (true, ["offset-moved"])


@pytest.mark.parametrize(
    ("text", "span", "words"),
    [
        ("👩‍🔬 Pavo Lind joined.", (2, 11), "Pavo Lind"),
        ("श्री राम जोशी आए", (3, 8), "राम जोशी"),
        ("Zoe\u0308 left", (0, 3), "Zoe\u0308"),
    ],
)
@pytest.mark.parametrize("extra", [{}, {"Comments": []}])
def test_half_a_grapheme_shows_the_unit(tmp_path, text, span, words, extra):
    corpus = opened(tmp_path, "a.jsonl", [{"text": text, "label": [[*span, "X"]], **extra}])
    assert only(corpus) == [(words, "X")]
    assert_plan_repeats(tmp_path, tmp_path / "a.jsonl")


def test_a_text_decomposed_after_it_was_written(tmp_path):
    line = {"text": "Zoe\u0308 left", "label": [[0, 3, "X"]], "nerdiag_offsets": "utf16"}
    assert only(opened(tmp_path, "a.jsonl", [line])) == [("Zoe\u0308", "X")]


@pytest.mark.parametrize(("sound", "unit"), [(4, "graphemes"), (5, None)])
def test_a_rare_cut_mark_does_not_make_a_file_count_graphemes(sound, unit):
    texts = [("กินข้าวมากมากมาก", [raw(start, 7)]) for start in [1] + [3] * sound]
    place_all(reading := reading_with(), texts)
    assert reading.settled.get("offsets") == unit


def test_units_that_fit_alike_are_a_question(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text(json.dumps({"text": "🙂我在北京住", "label": [[4, 6, "LOC"]], "Comments": []}))
    assert {flags: only(corpus) for flags, corpus in answers(path).items()} == {
        "--offsets utf16": [("北京", "LOC")],
        "--offsets codepoints": [("京住", "LOC")],
    }
    assert only(opened(tmp_path, "b.jsonl", [{"text": "🙂我在北京住", "spans": [[3, 5, "LOC"]]}])) == [
        ("北京", "LOC")
    ]


def test_the_plan_holds_the_unit_and_repeats_its_notice(tmp_path):
    opened(tmp_path, "a.jsonl", [{"text": "🙂🙂 to Oslo", "label": [[6, 10, "LOC"]]}])
    assert_plan_repeats(tmp_path, tmp_path / "a.jsonl")
    assert 'offsets = "codepoints"' in (tmp_path / "plan.toml").read_text()
    assert "offset-drift" in {notice.code for notice in load(plan=tmp_path / "plan.toml").notices}


@pytest.mark.parametrize(("lost", "kept"), [(2, [(0, 3), (95, 99)]), (3, [None, None])])
def test_spans_made_on_another_text_are_not_placed_by_chance(lost, kept):
    text = "Ada wandered " + "on " * 27 + "-Oslo"
    strangers = [(5, 9, "Bern"), (6, 10, "Kyiv"), (7, 11, "Lima")][:lost]
    assert placed(text, (0, 3, "Tim"), (8, 12, "Oslo"), *strangers)[0] == kept + [None] * lost


def test_spans_after_a_deleted_passage_still_move_together():
    text = "Ada wandered " + "on " * 27 + "-Oslo, Rome"
    gone = [(5, 9, "Bern"), (6, 10, "Kyiv"), (7, 11, "Lima")]
    assert placed(text, *gone, (295, 299, "Oslo"), (301, 305, "Rome"))[0][3:] == [(95, 99), (101, 105)]
