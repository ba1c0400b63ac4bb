"""Folders as research repositories have them are read right, or the right choice is among the first three."""

from pathlib import Path

import pytest

import nerdiag
from nerdiag.loading.options import LoadOptions
from tests.loading.folders import team, write

DOCS = ["d1", "d2", "d3"]
MORE = ["e1", "e2", "e3"]
PEOPLE = ["kim", "lee", "max"]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def work_in(corpus):
    """Each annotator's marks, whatever they are called and however the documents are cut."""
    marks = {corpus.layer_index(name): set() for name in corpus.names("annotator")}
    for doc, layer, annotation in corpus.annotations():
        own = marks.get(layer if isinstance(layer, int) else corpus.layer_index(layer), set())
        own.update(corpus.documents[doc].text[span.start : span.end] for span in annotation.spans)
    return sorted(map(sorted, marks.values()))


def outcomes(options, depth=0):
    """What the first three choices lead to. No choice may be refused."""
    found = nerdiag.inspect("in", **options.to_json())
    if not found.questions:
        return [work_in(found.analysis)]
    choices = found.questions[0].choices if depth < 2 else ()
    return [
        work
        for each in [outcomes(options.adding(c.options), depth + 1) for c in choices][:3]
        for work in each
    ]


def files(people=PEOPLE, docs=DOCS, **paths):
    for person in people:
        write(f"in/{paths[person]}", docs, person)


def ehost(folder, signatures, shift=0):
    """A file for each document, with a span for each signature."""
    marks = "".join(
        f'<annotation><mention id="m{n}"/><annotator>{name}</annotator><span start="{n}" end="{n + 1}"/>'
        f'</annotation><classMention id="m{n}"><mentionClass id="PER"/></classMention>'
        for n, name in enumerate(signatures, shift)
    )
    Path(folder).mkdir(parents=True)
    for doc in DOCS:
        xml = f'<annotations textSource="{doc}.txt">{marks}</annotations>'
        Path(folder, f"{doc}.txt.knowtator.xml").write_text(xml)


def name_at_either_end():
    files(kim="kim_news.jsonl", lee="news_lee.jsonl", max="news_max_done.jsonl")
    files(docs=MORE, kim="web_kim.jsonl", lee="lee_web.jsonl", max="max_web.jsonl")
    return DOCS + MORE


def name_as_folder_or_in_file():
    team("in/{a}/{d}.ann", ["kim", "lee"])
    team("in/late/{d}_{a}.ann", ["max"])


def names_in_different_case():
    files(kim="news_Kim.jsonl", lee="news_Lee.jsonl", max="news_Max.jsonl")
    files(docs=MORE, kim="web_kim.jsonl", lee="web_LEE.jsonl", max="web_max.jsonl")
    return DOCS + MORE


def a_name_with_a_slip():
    files(kim="kimberly_news.jsonl", lee="lee_news.jsonl", max="max_news.jsonl")
    files(docs=MORE, kim="kimberley_web.jsonl", lee="lee_web.jsonl", max="max_web.jsonl")
    return DOCS + MORE


def a_series_among_strays():
    files(kim="UserA.jsonl", lee="UserB.jsonl", max="UserC.jsonl")
    write("in/Demo.jsonl", DOCS, "kim")
    for name in ("English", "English1"):
        write(f"in/{name}.jsonl", MORE, name)
    write("in/Sample.jsonl", ["f1"], "x")


def pilot_and_main():
    team("in/pilot/{a}/{d}.ann", ["kim", "lee"], DOCS[:2], version="p")
    team("in/main/{a}/{d}.ann", PEOPLE)


def rounds_on_other_documents():
    team("in/round1/{a}_r1.conll", PEOPLE)
    team("in/round2/second_{a}.conll", PEOPLE, MORE)
    return DOCS + MORE


def initials_and_adjudication():
    for person, initials in zip(PEOPLE, ("KB", "LS", "MM"), strict=True):
        for doc in DOCS:
            write(f"in/{doc}/{doc}_{initials}.ann", [doc], person)
    team("in/adjudicated/{d}.ann", ["judge"])


def predictions_beside():
    team("in/annotations/{a}.conll", PEOPLE)
    team("in/results/{a}/predictions.conll", ["spacy", "flair", "stanza", "bert"])


def splits_beside():
    for name, docs in {"dataset1": DOCS, "dataset2": MORE}.items():
        team(f"in/{name}/{{a}}.conll", PEOPLE, docs)
        for path in ("train", "seen/train", "unseen/train"):
            write(f"in/{name}/{path}.conll", ["f1", "f2", "f3", "f4"], "gold", spans=20, length=30)
        write(f"in/{name}/test.conll", docs, "gold")
    return DOCS + MORE


def an_export_among_conversions():
    for person in PEOPLE:
        write(f"in/tool_output/{person}_IAA_feb.ann", ["d1"], person)
        for folder in ("processed", "old/json", "old/json 2"):
            write(f"in/{folder}/{person}-lines.jsonl", ["d1"], person + folder)
    return ["d1"]


def dated_exports():
    files(kim="2021-03-04_kim.jsonl", lee="lee_export_0305.jsonl", max="project_7_max_2021-03-09.jsonl")


def a_folder_for_each_document():
    team("in/{d}/{a}.conll", PEOPLE)
    team("in/{d}/merged.conll", ["judge"])
    team("in/{d}/old/{a}.conll", ["kim"], version="o")


def different_depths():
    team("in/kim/{d}.ann", ["kim"])
    team("in/lee/export/brat/{d}.ann", ["lee"])
    team("in/max/done/{d}.ann", ["max"])
    team("in/max/practice/{d}.ann", ["max"], ["d1"], version="p")


def pairs_with_their_merges():
    team("in/iaa/{a}.conll", PEOPLE)
    team("in/iaa/{a}.conll", ["kim_lee", "lee_max"])
    write("in/corpus/all.conll", DOCS + MORE, "judge")


def one_in_another_format():
    files(kim="kim.conll", lee="lee_annotations.jsonl", max="sent by max/admin.jsonl")


def one_without_a_name():
    team("in/{d}.ann", ["kim"])
    team("in/{d}_{a}.ann", ["lee", "max"])


def names_without_a_separator():
    team("in/news{a}.conll", PEOPLE)
    team("in/web{a}.conll", PEOPLE, MORE)
    return DOCS + MORE


def models_among_the_people():
    team("in/{a}.jsonl", [*PEOPLE, "claude", "llama3"])


def two_with_one_first_name():
    files(kim="anna_k.jsonl", lee="anna_m.jsonl", max="max.jsonl")


def numbers_for_people_beside_strays():
    news, posts = ([f"{kind}{number}" for number in range(12)] for kind in "np")
    for source, docs in (("news", news), ("social-media", posts), ("final", news + posts)):
        for number, person in enumerate(PEOPLE, 1):
            write(f"in/{source}-{number}.conll", docs, person)
    for name in ("processed_tagalog_dataset", "welsh_corpus", "breton_sample"):
        write(f"in/{name}.conll", [f"{name}{number}" for number in range(12)], "someone")
    return news + posts


def numbered_downloads():
    files(kim="admin.jsonl", lee="admin (1).jsonl", max="admin (2).jsonl")


@pytest.mark.parametrize(
    "make",
    [
        name_at_either_end,
        name_as_folder_or_in_file,
        names_in_different_case,
        a_name_with_a_slip,
        a_series_among_strays,
        pilot_and_main,
        rounds_on_other_documents,
        initials_and_adjudication,
        predictions_beside,
        splits_beside,
        an_export_among_conversions,
        dated_exports,
        a_folder_for_each_document,
        different_depths,
        pairs_with_their_merges,
        one_in_another_format,
        one_without_a_name,
        names_without_a_separator,
        models_among_the_people,
        two_with_one_first_name,
        numbers_for_people_beside_strays,
        numbered_downloads,
    ],
)
def test_the_team_is_found(make):
    team("plain/{a}.jsonl", PEOPLE, make() or DOCS)
    assert work_in(nerdiag.load(*Path("plain").iterdir())) in outcomes(LoadOptions())


def questions():
    return nerdiag.inspect("in").questions


@pytest.mark.parametrize("kinds", [("ner", "events"), ("before", "after"), ("seen", "unseen")])
def test_tasks_and_stages_are_not_offered_as_people(kinds):
    for kind in kinds:
        team(f"in/{{a}}/{kind}/{{d}}.ann", PEOPLE, version=kind)
    offered = [choice.description for choice in questions()[0].choices if "layout" in choice.options]
    assert [one.partition(", from")[0] for one in offered] == ["3 annotators: kim, lee and max"] * 2


def test_a_second_download_of_some_is_not_offered_as_the_team():
    team("in/export/{a}_feb.conll", PEOPLE, spans=20, length=40)
    team("in/export/{a}_feb-2.conll", PEOPLE[:2], spans=20, length=40)
    team("in/processed/{a}.conll", PEOPLE, version="p", length=40)
    offered = [choice.description for choice in questions()[0].choices if "layout" in choice.options]
    assert {one.partition(", from")[0] for one in offered} == {"3 annotators: kim, lee and max"}


def test_a_signature_in_a_colleagues_folder_is_no_further_annotator():
    for shift, (folder, names) in enumerate({"Kim": ["Kim", "Lee"], "Lee": ["Lee"], "Max": ["Lee"]}.items()):
        ehost(f"in/saved_group_{folder}", names, 5 * shift)
    (question,) = questions()
    assert "signed by another: saved_group_Kim/Lee" in question.message
    counts = [len(nerdiag.load("in", **choice.options).names("annotator")) for choice in question.choices]
    assert counts == [3, 3, 4]


def test_listed_names_match_whole_words_in_any_case():
    for path in ("KIM/a", "b_lee_2", "kimono/c"):
        write(f"in/{path}.jsonl", DOCS, path)
    assert sorted(nerdiag.load("in", layout="**{annotator=kim,lee}**.jsonl").names()) == ["kim", "lee"]
    with pytest.raises(nerdiag.InputError, match="empty name"):
        nerdiag.load("in", layout="{annotator=kim,}")


@pytest.mark.parametrize(
    ("first", "second", "is_asked"),
    [
        ("Kim", "kim", True),
        ("martin", "marrtin", True),
        ("maria", "marria", False),
        ("personA", "personB", False),
    ],
)
def test_names_that_never_meet_may_be_one_misspelt(first, second, is_asked):
    team("in/{a}/{d}.jsonl", ["lee"], DOCS + MORE)
    team("in/{a}/{d}.jsonl", [first])
    if Path("in", second).exists():
        pytest.skip("this file system does not tell cases apart")
    team("in/{a}/{d}.jsonl", [second], MORE)
    assert ("name-spellings" in [question.code for question in questions()]) == is_asked


def test_a_collection_is_not_taken_for_the_person_whose_name_comes_last():
    write("in/kim_news_a.jsonl", DOCS, "kim")
    write("in/news_b_kim.jsonl", MORE, "kim")
    write("in/lee_a.jsonl", DOCS, "lee")
    write("in/lee_b.jsonl", MORE, "lee")
    team("plain/{a}.jsonl", docs=DOCS + MORE)
    assert outcomes(LoadOptions())[0] == work_in(nerdiag.load("plain"))


@pytest.mark.parametrize(("spans", "changed", "is_copy"), [(20, 1, True), (20, 2, False), (12, 0, False)])
def test_a_copy_has_fifty_spans_and_three_quarters_of_them_untouched(spans, changed, is_copy):
    for name in ("north", "south"):
        write(f"in/{name}.jsonl", [*DOCS, "d4"], "kim", spans, length=40)
    write("other.jsonl", [*DOCS, "d4"], "lee", spans, length=40)
    lines = [Path(name).read_text().splitlines(keepends=True) for name in ("other.jsonl", "in/south.jsonl")]
    Path("in/south.jsonl").write_text("".join(lines[0][:changed] + lines[1][changed:]))
    team("in/x/{d}{a}.ann", ["A", "B"], MORE)
    offered = [choice.description for choice in questions()[0].choices]
    assert any(one.startswith("2 annotators: north and south") for one in offered) != is_copy


def test_a_copy_of_one_of_two_is_not_called_their_majority():
    for name, person in {"kim": "kim", "lee": "lee", "reviews": "kim"}.items():
        write(f"in/{name}.conll", DOCS, person, 12, length=40)
    assert "majority" not in questions()[0].message


@pytest.mark.parametrize("names", [[], ["Lee"]])
def test_the_default_name_of_ehost_is_nobody(names):
    for person, signed in {"kim": [], "lee": names}.items():
        ehost(f"in/{person}/saved", [*signed, *["Extensible_Human_Oracle_Suite_of_Tools"] * 2])
    assert sorted(map(str.lower, nerdiag.load("in").names())) == ["kim", "lee"]


def test_a_table_of_a_team_is_offered_under_its_own_names():
    for stage in ("pilot", "main"):
        team(f"in/{stage}/{{a}}.conll", PEOPLE, version=stage)
    rows = [f"Oslo {row},0,4,LOC,{name}\n" for name in ("uwe", "ute") for row in range(3)]
    Path("in/table.csv").write_text("text,start,end,label,annotator\n" + "".join(rows))
    assert any(one.description.startswith("2 annotators: uwe and ute") for one in questions()[0].choices)


def test_each_persons_own_batch_does_not_name_them():
    for number, person in enumerate(PEOPLE):
        team(f"in/{{a}}/batch{number}/{{d}}.ann", [person])
    assert nerdiag.load("in").names() == PEOPLE
