"""The checks spare a dataset's own conventions, and put the likeliest faults first."""

import json
import random
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nerdiag
from nerdiag.analyses.audit.analysis import audit
from nerdiag.analyses.audit.checks import look_alike_label
from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.analyses.audit.settings import Settings, Thresholds
from nerdiag.core.label_spelling import one_slip_apart
from tests.analyses.audit.support import PEOPLE, WORDS, clean_lines, marked_up
from tests.analyses.audit.test_preparing import write_tokenizer
from tests.support import run

CLEAN = clean_lines(random.Random(1), 120)


def found(lines, test=None, **settings):
    splits = {"train": marked_up(lines), "test": marked_up(test)} if test else {"corpus": marked_up(lines)}
    return {one.check.name: one for one in audit(**splits, settings=Settings(**settings)).findings}


def bare(line):
    return marked_up([line]).text.strip()


def test_a_label_that_the_context_explains_is_information_and_has_no_fix():
    teams = [f"Fans cheer [{name}|TEAM] on" for name in ("Ajax", "Celtic", "Lazio", "Benfica", "Oslo")]
    findings = found([*CLEAN, *teams, CLEAN[0].replace("|PLACE", "|TEAM")])
    (slip,), (team,) = (findings[name].locations for name in ("several-labels", "ambiguous-strings"))
    assert (slip.document, slip.fix[0].label, team.document, team.fix) == ("d125", "PLACE", "d124", None)


def test_neither_side_of_a_tie_is_a_warning():
    findings = found(["We saw [Kim|PER] there", "We saw [Kim|LOC] there"])
    assert "several-labels" not in findings
    assert findings["ambiguous-strings"].count == 2


@pytest.mark.parametrize("line", ["An Oslo-born cook", "He read the Oslo Times"])
def test_part_of_a_longer_name_is_no_likely_miss(line):
    findings = found([*CLEAN, line])
    assert "unmarked-in-corpus" not in findings
    assert [at.fix for at in findings["sometimes-unmarked"].locations] == [None]


def test_a_convention_of_leaving_hashtags_bare_is_learnt():
    findings = found([*CLEAN, *(f"so # {name}" for name in PEOPLE), "so near Porto today."])
    assert [at.document for at in findings["unmarked-in-corpus"].locations] == ["d125"]


@pytest.mark.parametrize(
    "lines",
    [
        ["[서울|LOC]에서 왔다"],
        ["הוא גר ב[ירושלים|LOC]"],
        ["Take [5|DOSE]mg"],
        ["[Ankara|LOC]da ve [Adana|LOC]da ve [Bursa|LOC]da"],
    ],
)
def test_particles_and_units_are_cut_off_on_purpose(lines):
    assert {"mid-word", "word-parts"} & set(found(lines)) == {"word-parts"}


@pytest.mark.parametrize(("inside", "reported"), [(12, 1), (3, 4)])
def test_the_comma_after_an_apposition_may_be_a_convention(inside, reported):
    closed = [f"so [the mayor, Kim{n},|PER] left" for n in range(inside)]
    others = [f"so [the judge, Lee{n}|PER], left" for n in range(14)]
    assert found([*closed, *others, "so [Bo,|PER] left"])["edge-punctuation"].count == reported


def test_a_long_vowel_mark_ends_a_word():
    assert not {"mid-word", "word-parts"} & set(found(["新しいスポーツカー[ZQX|PRODUCT]を買った。"]))


def test_a_slip_is_found_among_deliberate_cuts():
    findings = found(["[Ankara|LOC]da ve [Adana|LOC]da ve [Bursa|LOC]da", "[Izmi|LOC]r ve [Izmir|LOC]"])
    assert [(at.document, at.fix[0].end) for at in findings["mid-word"].locations] == [("d1", 5)]


@pytest.mark.parametrize(
    "line",
    [
        "[Salomon Bros .|ORG] rose",
        "[Буря: „Конец“|WORK] вышел",
        "Шоу «[Голос. Дети|WORK]» идёт",
        "[Tom &quot;|PER] sang",
    ],
)
def test_abbreviations_and_titles_keep_their_punctuation(line):
    assert not {"edge-punctuation", "across-sentences"} & set(found([line]))


@pytest.mark.parametrize(
    ("labels", "uses"),
    [
        (("GPE.NAM", "GPE.NOM"), 1),
        (("ORG-owner", "ORG-owned", "LOC-owned"), 1),
        (("Employer", "Employee"), 4),
        (("1.12", "11.2"), 1),
        (("国家机关名", "国家机构名"), 1),
    ],
)
def test_labels_that_differ_on_purpose(labels, uses):
    usual, *rare = labels
    lines = [f"[a{n}|{usual}]" for n in range(50)] + [f"[b{n}|{one}]" for one in rare for n in range(uses)]
    assert "look-alike-label" not in found(lines)


@given(st.lists(st.text("ABC", min_size=4, max_size=6), min_size=2, max_size=8, unique=True))
def test_the_index_of_labels_finds_the_typos_that_all_pairs_would(labels):
    common, rare = labels[::2], labels[1::2]
    data = Dataset(marked_up([f"[x|{label}]" for label in common * 3 + rare]))
    pairs = [pair for pair in combinations(common + rare, 2) if pair[0] in common and pair[1] in rare]
    typos = {at.spans[0].label for at in look_alike_label.find(data).locations}
    assert typos == {second for first, second in pairs if one_slip_apart(first, second)}


def test_only_the_odd_copy_of_a_sentence_is_listed():
    findings = found([CLEAN[0], CLEAN[0].replace("|PLACE", "|PERSON"), CLEAN[0]])
    assert [at.document for at in findings["conflicting-duplicates"].locations] == ["d1"]


@pytest.mark.parametrize("wrong", ["We like [Oslo|PERSON]", "We like Oslo", "[We|PERSON] like [Oslo|PLACE]"])
@pytest.mark.parametrize("step", [1, -1])
def test_of_two_copies_the_one_that_the_other_sentences_speak_against_is_listed(wrong, step):
    lines = [*[wrong, "We like [Oslo|PLACE]"][::step], "We left [Oslo|PLACE]", "We came"]
    (at,) = found(lines)["conflicting-duplicates"].locations
    assert (at.document, at.other.document) == ("d0", "d1")[::step]


def test_a_conflict_names_the_other_copy_and_a_baseline_accepts_either_side(tmp_path):
    path, baseline = tmp_path / "a.conll", tmp_path / "baseline.txt"
    copies = "In O\nOslo B-PER\n\nIn O\nOslo B-LOC\n\n"
    for label, other, lines in ("LOC", "PER", (1, 4)), ("PER", "LOC", (4, 1)):
        path.write_text(f"{copies}To O\nOslo B-{label}\n")
        result = nerdiag.audit(path, **{"baseline" if baseline.exists() else "write_baseline": baseline})
        (finding,) = (one for one in result.findings if one.check.name == "conflicting-duplicates")
        (at,) = finding.locations
        assert at.line == lines[0]
        assert at.note.startswith(f"“Oslo” {other} here, against “Oslo” {label} in the copy in ")
        assert at.note.endswith(f"a.conll:{lines[1]})")
    assert finding.accepted


def test_a_leak_is_an_error_once_it_can_move_the_score():
    test = clean_lines(random.Random(2), 150)
    copied = " ".join(CLEAN[:2])
    severities = [
        found(CLEAN, [*test, *leaks], **settings)["leakage"].check.severity
        for leaks, settings in [
            (CLEAN[:1], {}),
            (CLEAN[:2], {}),
            (CLEAN[:1], {"thresholds": Thresholds(leak_share=0)}),
            ([copied], {"thresholds": Thresholds(leak_share=0.5)}),
        ]
    ]
    assert severities == ["warning", "error", "error", "error"]


def test_short_lines_leak_where_they_are_much_of_the_split():
    line = "[Oslo|PLACE] 1996"
    assert "leakage" not in found([*CLEAN, line], [*clean_lines(random.Random(2), 30), line])
    assert found([*CLEAN, line], [line, "[Ulm|PLACE] froze"])["leakage"].check.severity == "error"


def test_the_rest_of_a_document_that_was_given_up_is_one_place():
    findings = found([*CLEAN[:100], " ".join([*CLEAN[100:105], *map(bare, CLEAN[105:])])])
    (at,) = findings["unannotated-stretch"].locations
    assert (at.document, at.start) == ("d100", len(bare(" ".join(CLEAN[100:105]))) + 1)
    assert not [name for name in findings if "unmarked" in name]


def test_a_long_passage_without_names_is_no_stretch():
    chance = random.Random(3)
    assert "unannotated-stretch" not in found(CLEAN + [" ".join(chance.sample(WORDS, 9)) for _ in range(300)])


def test_a_long_sentence_says_how_many_spans_a_cut_loses():
    line = f"[Ada|PER] {'and ' * 508}[Bo|PER] [Cy|PER] [Di|PER]"
    (at,) = found([line])["long-sentence"].locations
    assert at.note == "About 514 pieces; a cut at 512 loses 2 spans"
    assert "long-sentence" not in found([line], thresholds=Thresholds(max_length=514))


def test_a_long_sentence_is_a_warning_only_if_it_loses_a_span():
    harmless, cut = f"[Ada|PER] {'and ' * 600}", f"{'and ' * 600}[Bo|PER]"
    assert found([harmless])["long-sentence"].check.severity == "info"
    finding = found([harmless, cut])["long-sentence"]
    assert (finding.check.severity, [at.document for at in finding.locations]) == ("warning", ["d1"])
    assert "loses 1 span, and none in 1 more long sentence." in finding.message


def test_a_named_tokenizer_counts_the_pieces(tmp_path):
    tokenizer = write_tokenizer(tmp_path / "tokenizer.json")
    (tmp_path / "a.conll").write_text("Berg B-PER\n" + "left O\n" * 600)
    result = nerdiag.audit(tmp_path / "a.conll", tokenizer=str(tokenizer))
    (finding,) = (one for one in result.findings if one.check.name == "long-sentence")
    assert finding.locations[0].note == "604 pieces; a cut at 512 loses 0 spans"


@pytest.mark.parametrize("together", [False, True])
def test_a_models_invalid_tags_do_not_count_against_the_dataset(tmp_path, together):
    files = {"gold": "Ada B-PER\nin O\nUlm B-LOC\n", "pred": "Ada B-PER\nin O\nUlm I-LOC\n"}
    if together:
        files = {"both": "token gold pred\nAda B-PER B-PER\nin O O\nUlm B-LOC I-LOC\n"}
    for name, rows in files.items():
        (tmp_path / f"{name}.conll").write_text(rows)
    result = nerdiag.audit(sorted(tmp_path.iterdir()), model=["pred"], scheme="iob2")
    assert "invalid-tag-sequence" in [notice.code for notice in result.notices]
    assert "invalid-tags" not in [one.check.name for one in result.findings]


@pytest.mark.parametrize("given", ["c", "--train c/train.conll --test c/test.conll"])
def test_splits_stand_side_by_side_however_they_were_given(tmp_path, monkeypatch, given):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "c").mkdir()
    (tmp_path / "c/train.conll").write_text("Ada B-PER\nin O\nUlm B-LOC\n\nBo B-PER\nand O\nCy B-PER\n")
    (tmp_path / "c/test.conll").write_text("Rome B-LOC\nfell O\n")
    data = json.loads(run("audit", *given.split(), "--json").stdout)
    assert [(row["split"], row["tokens"], row["spans"]) for row in data["split_sizes"]] == [
        ("train", 6, 4),
        ("test", 2, 1),
    ]
    assert [row["share"] for row in data["split_labels"]] == [0.75, 0.25, 0, 1]
    assert "PER 3 75.0% 0 0.0%" in " ".join(run("audit", *given.split()).stdout.split())


OTHERS = clean_lines(random.Random(2), 60)
SIGN_OFF = "Prepared by our own reporter{} [{}|PERSON] in [Oslo|PLACE]{}"


def test_a_sign_off_is_no_leak_however_often_the_test_has_it():
    lines = [SIGN_OFF.format(comma, "Kim Vo", stop) for comma, stop in (("", "."), (",", "."), (",", ""))]
    findings = found([*CLEAN, *lines], [*OTHERS, *lines[:1] * 9])
    assert "leakage" not in findings
    assert findings["shared-lines"].count == 9


@pytest.mark.parametrize("copies", [1, 2, 3])
@pytest.mark.parametrize("leak", [OTHERS[0], SIGN_OFF.format("", "Kim Vo", ".")])
def test_a_copy_is_a_leak_even_if_repeated_or_in_a_common_frame(leak, copies):
    frames = [SIGN_OFF.format("", name, ".") for name in PEOPLE]
    train = [f"{line} {leak}" for line in CLEAN[:copies]]
    finding = found([*train, *CLEAN[copies:], *frames], [" ".join([*OTHERS[1:], leak])])["leakage"]
    assert (finding.count, finding.check.severity) == (1, "error")


FOOTER = (
    "this page was signed under the rules of the court in [Oslo|PLACE] and may be checked on its own site."
)


@pytest.mark.parametrize(("settings", "check"), [(2, "leakage"), (4, "shared-lines")])
def test_a_footer_that_runs_into_unlike_sentences_is_no_leak(settings, check):
    pages = [f"{line.rstrip('. ')} {FOOTER}" for line in CLEAN[:settings]]
    findings = found([*CLEAN[settings:], *pages, f"See {FOOTER}"], [*OTHERS, f"See {FOOTER}"])
    assert {"leakage", "shared-lines"} & set(findings) == {check}


@pytest.mark.parametrize(
    ("marked", "left"), [("PAN),", "PAN"), ("PAN (Jawa) ,", "PAN (Jawa)"), (", (PAN", "PAN")]
)
def test_a_fix_takes_off_every_stray_mark(marked, left):
    corpus = marked_up([f"Then [{marked}|ORG] won"])
    (finding,) = (one for one in audit(corpus=corpus).findings if one.check.name == "edge-punctuation")
    assert [span.text_in(corpus.text) for span in finding.locations[0].fix] == [left]


def test_a_repeat_is_a_likely_miss_unless_its_own_sentence_marks_the_string():
    usual = [f"{word} met [Kim Vo|PERSON] there." for word in WORDS[:6]]
    assert "unmarked-in-document" in found(
        [*CLEAN, *usual, "We saw [Kim Vo|PERSON] go. Then came Kim Vo too."]
    )
    assert "unmarked-in-document" not in found([*CLEAN, *usual, "We saw [Kim Vo|PERSON] drink a Kim Vo too."])


def test_skipped_copies_do_not_outvote_a_marked_one():
    (at,) = found([*CLEAN, bare(CLEAN[0]), bare(CLEAN[0])])["conflicting-duplicates"].locations
    assert not at.spans


def test_a_headline_over_another_story_is_no_leak():
    headline = "Results of the [Oslo|PLACE] league games. "
    train, test = [headline + CLEAN[0], *CLEAN[1:]], [headline + " ".join(OTHERS)]
    assert {"leakage", "shared-lines"} & set(found(train, test)) == {"shared-lines"}


STORY = "The court heard that [{}|PERSON] had sold the boat twice before the {} storm came"
LINE_UP = ", ".join(f"[{name}|PERSON]" for name in PEOPLE)


@pytest.mark.parametrize(
    ("train", "test", "check"),
    [
        (STORY.format("Kim", "big"), STORY.format("Kim", "big") + " in", "near-leakage"),
        (STORY.format("Kim", "big"), STORY.format("Jo", "big"), "similar-lines"),
        (STORY.format("Ada Berg", "1990"), STORY.format("Ada Berg", "2004"), "similar-lines"),
        (LINE_UP, LINE_UP + ", [Jo|PERSON]", "similar-lines"),
        ("现任[武商集团|ORG]副总经理。", "现任[武商集团|ORG]副总经理；", "similar-lines"),
    ],
)
def test_only_a_near_copy_about_the_same_things_is_a_warning(train, test, check):
    assert {"near-leakage", "similar-lines"} & set(found([*CLEAN, train], [test])) == {check}


def test_the_edge_that_goes_against_the_labels_habit_is_reported_though_it_is_commoner():
    habit = [f"in [{name} East|LOC]" for name in ("Java", "Timor", "Kent")]
    lines = ["to [Africa East|LOC]", "of [Africa|LOC] East", "by [Africa|LOC] East", *habit]
    places = found(lines)["inconsistent-edges"].locations
    assert [(at.document, at.fix[0].end) for at in places] == [("d1", 14), ("d2", 14)]


def test_a_tie_of_edges_has_a_fix_only_with_a_habit():
    lines = ["[Pope Leo|PER] came", "Pope [Leo|PER] left"]
    (at,) = found(lines)["inconsistent-edges"].locations
    assert at.fix is None
    (at,) = found([*lines, "Pope [Pius|PER] sat", "Pope [Paul|PER] sat"])["inconsistent-edges"].locations
    assert (at.document, at.fix[0].start) == ("d0", 5)


def test_a_character_that_begins_another_word_is_no_other_edge():
    lines = ["[札幌市|LOC]に住む", "[札幌|LOC]市長が来た"]
    assert "inconsistent-edges" not in found(lines)
    assert "inconsistent-edges" in found([*lines, "[大阪市|LOC]長も来た"])
    assert "inconsistent-edges" in found([lines[0], "[札幌|LOC]市は寒い"])


def test_no_fix_cuts_off_a_word_that_other_names_take_in():
    lines = ["[Old Ulm|LOC] fell", *["Old [Ulm|LOC] rose"] * 2, *(f"Old [{one}|LOC]" for one in "ABC")]
    assert [bool(at.fix) for at in found(lines)["inconsistent-edges"].locations] == [True]
    assert [at.fix for at in found([*lines, "[Old Goa|LOC]"])["inconsistent-edges"].locations] == [None]


def test_no_fix_takes_in_another_nouns_determiner():
    lines = [*["[the library|FAC] was shut"] * 4, "on the [library|FAC] steps", "the [library|FAC] was old"]
    places = found([*lines, "[the hall|FAC] fell"])["inconsistent-edges"].locations
    assert [(at.document, bool(at.fix)) for at in places] == [("d5", True), ("d4", False)]


def test_a_stop_that_most_numbers_of_its_shape_have_is_their_own():
    dates = [f"on [{day}.4 .|DATE]" for day in (7, 9, 28)] + [f"in [{year}|DATE]" for year in (1990, 1991)]
    places = found([*dates, "in [1992 .|DATE]"])["edge-punctuation"].locations
    assert [at.document for at in places] == ["d5"]


@pytest.mark.parametrize("join", [" ", ""])
def test_another_days_table_is_no_near_copy(join):
    towns = " ".join(f"[{word.title()}ton|PLACE] {word} in {word}ish air" for word in WORDS)
    train, test = (
        f"{towns} {' to '.join(map(join.join, day))}" for day in (["12", "34", "56"], ["21", "43", "65"])
    )
    assert {"near-leakage", "similar-lines"} & set(found([train], [test])) == {"similar-lines"}


def test_a_reworded_headline_is_no_near_copy():
    headline = "{}Leading prize money winners on the [Nordic Tour|EVENT]. "
    findings = found([headline.format("") + CLEAN[0]], [headline.format("Golf ") + OTHERS[0]])
    assert {"near-leakage", "similar-lines"} & set(findings) == {"similar-lines"}


@pytest.mark.parametrize(("stop", "check"), [("", "shared-lines"), (".", "leakage")])
def test_a_short_line_with_no_stop_among_other_text_is_a_credit(stop, check):
    credit = f" For the board [Kim Vo|PERSON] its member{stop}"
    findings = found([CLEAN[0] + credit, *CLEAN[1:]], [" ".join(OTHERS) + credit])
    assert {"leakage", "shared-lines"} & set(findings) == {check}


@pytest.mark.parametrize(
    "line", ["Then [Oslo|TEAM] and [Ajax|TEAM] won", "Then [Oslo|TEAM] won at home in [Oslo|PLACE]"]
)
def test_a_list_or_a_contrast_shows_that_a_label_was_meant(line):
    usual = ["Then [Oslo|PLACE] " + rest for rest in ("and more", "won twice")]
    assert "several-labels" in found([*CLEAN, *usual, "Then [Oslo|TEAM] won"])
    assert "several-labels" not in found([*CLEAN, *usual, line])


def test_labels_that_share_many_strings_are_a_convention():
    towns = [f"Town{letter}" for letter in "abcdefg"]
    usual = [f"{word} in [{town}|PLACE] then" for town in [*towns, "Lima"] for word in WORDS[:8]]
    teams = [f"{word} beat [{town}|TEAM] twice" for town in towns for word in WORDS[:2]]
    odd = "so in [Lima|TEAM] now"
    assert "several-labels" in found([*CLEAN, *usual, odd])
    assert "several-labels" not in found([*CLEAN, *usual, *teams, odd])
    # The same phrase under the other label still shows a slip.
    assert found([*CLEAN, *usual, *teams, f"{WORDS[0]} in [Lima|TEAM] then"])["several-labels"].count == 1


def test_a_label_that_recurs_on_a_string_is_a_second_sense():
    usual = [f"{word} in [Lima|PLACE] then" for word in WORDS[:12]]
    odd = [f"{word} in [Lima|PERSON] then" for word in WORDS[:2]]
    assert "several-labels" in found([*CLEAN, *usual, odd[0]])
    assert "several-labels" not in found([*CLEAN, *usual, *odd])


def test_a_note_names_only_the_commonest_labels_of_a_string():
    lines = [f"{word} [Lima|{word.upper()}]" for word in WORDS[:11]]
    assert found(lines)["ambiguous-strings"].locations[0].note.endswith(" ×1 and 3 more")


def test_an_everyday_noun_may_have_several_labels():
    lines = [*CLEAN, *(f"{word} in [the house|FAC] then" for word in WORDS), "so in [the house|PERSON] then"]
    assert "several-labels" in found(lines)
    assert "several-labels" not in found([*lines, "drinks on the house"])


def test_a_string_that_is_no_name_is_a_likely_miss_only_beside_a_known_word():
    lines = [f"{word} met [a boy|PER] today" for word in WORDS]
    findings = found([*lines, "when a boy , he swam"])
    assert {"unmarked-in-corpus", "sometimes-unmarked"} & set(findings) == {"sometimes-unmarked"}
    assert "unmarked-in-corpus" in found([*lines, "she met a boy there"])


def test_capitals_alone_make_no_stretch():
    names = [f"we saw [Name{number}|PERSON] there" for number in range(200)]
    assert "unannotated-stretch" not in found([*names, *(f"see Annex{n} and Part{n}" for n in range(30))])


def test_a_repeated_line_votes_once_on_a_label_and_other_cases_vote_too():
    slip = "so said [REUTER|ORG] then"
    varied = [f"so said [REUTER|PER] then {word}" for word in WORDS[:5]]
    assert "several-labels" in found([*varied, slip])
    assert "several-labels" not in found([*varied[:1] * 5, slip])
    assert "several-labels" not in found([*varied, slip, *(f"{word} [Reuter|ORG]" for word in WORDS[:5])])


@pytest.mark.parametrize("lines", [["член [думы|ORG]от партии", "от имени думы"], ["[Yamaga FC|ORG]vs Oita"]])
def test_a_missing_space_is_information(lines):
    findings = found(lines)
    assert "mid-word" not in findings
    assert [at.fix for at in findings["word-parts"].locations] == [None]


def test_no_fix_joins_what_may_be_two_words():
    (at,) = found(["[Ulm|LOC]from here", "far from it"])["mid-word"].locations
    assert at.fix is None


def test_one_sentence_of_names_is_no_stretch():
    names = [f"{name} and {place}" for name in PEOPLE for place in ("Oslo", "Ulm")]
    assert "unannotated-stretch" not in found([*CLEAN, ", ".join(names)])
    assert "unannotated-stretch" in found([*CLEAN, *names])


def test_characters_that_open_names_are_not_names():
    marked = [
        f"他在[{name}|ORG]工作"
        for name in ("北京大学", "中国银行", "天津港", "上海电气", "南方航空", "东风汽车")
    ]
    assert "unannotated-stretch" not in found(marked * 9 + ["北风中的天上有南来东去的云"] * 3)
    assert "unannotated-stretch" in found(marked * 9 + [bare(line) for line in marked * 3])


def test_another_mix_of_labels_is_information_until_one_is_nearly_absent():
    places = [f"[Oslo|PLACE] {first} {second}" for first, second in combinations(WORDS, 2)]
    severities = [found(CLEAN, test)["label-shift"].check.severity for test in (OTHERS + places, places)]
    assert severities == ["info", "warning"]


def short_labels(tmp_path, sentence, common="PER", uses=120):
    path = tmp_path / "a.conll"
    usual = "".join(f"Name{n} B-{common}\nleft O\n\n" for n in range(uses))
    path.write_text(usual + sentence.replace(" ", "\n").replace("/", " ") + "\n")
    places = nerdiag.audit(path).places
    return places[places.check == "look-alike-label"]


@pytest.mark.parametrize("typo", ["PRE", "PERS", "PE", "PWR", "PERSON"])
@pytest.mark.parametrize(
    ("sentence", "line", "fixed"),
    [
        ("Name7/B-{} came/O", 361, (0, 5)),
        ("Ada/B-PER Berg/I-{} came/O", 362, (0, 8)),
        ("Ada/B-PER von/I-{} Berg/I-PER", 362, (0, 12)),
        ("Name1/B-PER Name2/B-{}", 362, (6, 11)),
    ],
)
def test_a_slip_in_a_short_label_is_found_by_its_words_or_neighbours(tmp_path, typo, sentence, line, fixed):
    (place,) = short_labels(tmp_path, sentence.format(typo)).itertuples()
    assert (place.severity, place.file, place.line) == ("error", str(tmp_path / "a.conll"), line)
    assert [(span["start"], span["end"], span["label"]) for span in place.fix] == [(*fixed, "PER")]


@pytest.mark.parametrize(
    ("common", "sentence", "uses"),
    [
        ("PER", "Other/B-PRE came/O", 120),
        ("PER", "Other/B-PERSON came/O", 120),
        ("PER", "Name7/B-PERSON came/O", 20),
        ("PER", "Name7/B-PRO came/O", 120),
        ("GPE", "Name7/B-GPE.NOM came/O", 120),
        ("DNA", "Name7/B-RNA binds/O", 60),
        ("DNA", "Name7/B-RNA and/O p53/B-RNA", 300),
    ],
)
def test_a_rare_short_label_is_no_slip_without_evidence(tmp_path, common, sentence, uses):
    assert short_labels(tmp_path, sentence, common, uses).empty


def test_a_slip_that_two_labels_share_needs_the_words_of_the_label_meant(tmp_path):
    slips = "{}/B-PERSN.NAME met/O him/B-PERSN.PRONOUN"
    assert short_labels(tmp_path, slips.format("Name7"), "PERSON.NAME").text.tolist() == ["Name7"]
    assert short_labels(tmp_path, slips.format("Other"), "PERSON.NAME").empty


def test_the_table_of_places_has_every_place_of_every_finding(tmp_path):
    result = nerdiag.audit(marked_up([*CLEAN, CLEAN[0], "We saw [Oslo,|PLACE] late"]))
    assert result.places.groupby("check").size().to_dict() == {f.check.name: f.count for f in result.findings}
    (place,) = result.places.query("check == 'edge-punctuation'").itertuples()
    assert (place.text, place.label, place.document, place.accepted) == ("Oslo,", "PLACE", "d121", False)
    assert place.fix == [{"start": 7, "end": 11, "label": "PLACE", "text": "Oslo"}]
    result.places.to_parquet(tmp_path / "places.parquet")
