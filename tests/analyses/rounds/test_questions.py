import pytest
from scipy import stats

import nerdiag
from nerdiag.analyses.disagreements.analysis import disagreements
from nerdiag.analyses.rounds.analysis import compare
from nerdiag.loading.output import save
from nerdiag.project.project import ProjectFile
from nerdiag.project.reload.revisions import change_label
from nerdiag.project.rules import apply_preview, preview_rule
from tests.analyses.agreement.diagnosis.test_next_steps import ARTICLE, team, truth
from tests.analyses.rounds.simulation import habit_round
from tests.support import corpus_of, spans_of


def article(fates):
    (fate,) = (own for own in fates if "the”" in own.description or "The article" in own.description)
    return fate


def rounds_of(*shares):
    return [habit_round(30, share, seed) for seed, share in enumerate(shares)]


@pytest.mark.parametrize(
    ("shares", "status"),
    [
        ((1, 0.4, 0), "went away"),
        ((1, 0.4), "less often"),
        ((1, 1), "still there"),
        ((0.3, 1), "more often"),
        ((0, 0, 1), "new"),
    ],
)
def test_a_planted_habit_is_followed_and_counted_as_by_brute_force(shares, status):
    corpora = rounds_of(*shares)
    fate = article(compare(*corpora, bootstrap=0).questions)
    assert fate.status == status
    for rate, corpus in zip(fate.rounds, corpora, strict=True):
        starts = ((doc, span[0]) for doc in range(30) for span in spans_of(corpus, "ann", doc))
        wide = sum(corpus.documents[doc].text.startswith("the ", start) for doc, start in starts)
        assert (rate.disputes, rate.opportunities) == (wide, corpus.text.count(" the "))
        if wide:
            wilson = stats.binomtest(wide, rate.opportunities).proportion_ci(method="wilson")
            assert rate.rate.low <= wilson.low + 1e-9 and wilson.high <= rate.rate.high + 1e-9


def test_a_question_that_hardly_came_up_has_not_gone_away():
    later = corpus_of("Firm1 left", ann=[(0, 5, "ORG")], bo=[(0, 5, "ORG")])
    assert article(compare(habit_round(30, 1, 0), later, bootstrap=0).questions).status == "too early to say"


@pytest.fixture
def ruled(tmp_path):
    """A project of one round, with a rule on the article."""
    (tmp_path / "work").mkdir()
    save(first := habit_round(30, 1, 0), tmp_path / "work" / "first.jsonl")
    nerdiag.Project.create(tmp_path / "p.nerdiag", tmp_path / "work").close()
    with ProjectFile.open(tmp_path / "p.nerdiag") as file:
        answer = article(disagreements(first).ranked).answers[0]
        file.commit(apply_preview(file.adjudication, preview_rule(file.adjudication, answer)))
    return tmp_path / "p.nerdiag"


@pytest.mark.parametrize(("share", "status"), [(0, "went away"), (1, "still there")])
def test_a_rule_is_judged_by_the_work_that_came_after_it(ruled, share, status):
    later = habit_round(30, share, 1)
    apart = nerdiag.compare(ruled, later, bootstrap=0)
    save(later, ruled.parent / "work" / "second.jsonl")
    with nerdiag.Project.open(ruled) as project:
        project.reload()
    together = nerdiag.compare(ruled, by="batch:20", bootstrap=0)
    for result in (apart, together):
        (rule,), question = result.rules, article(result.questions)
        assert (rule.status, rule.pattern) == (status, question.pattern)
        assert rule.after.opportunities == later.text.count(" the ")
        assert (question.before, question.after) == (rule.before, rule.after)


def test_a_rule_with_no_work_after_it_is_not_judged(ruled):
    result = nerdiag.compare(ruled, by="batch:15", bootstrap=0)
    assert result.rules[0].status == "too early to say"
    assert result.rule_summary.startswith("No work since")


@pytest.fixture
def project(tmp_path):
    (tmp_path / "work").mkdir()
    save(habit_round(30, 1, 0), tmp_path / "work" / "0.jsonl")
    return nerdiag.Project.create(tmp_path / "p.nerdiag", tmp_path / "work")


def go_on(project, share, seed):
    save(later := habit_round(30, share, seed), project.path.parent / "work" / f"{seed}.jsonl")
    project.reload()
    return later.text.count(" the ")


def answer(project, how):
    (question,) = (one for one in project.agenda.questions() if "the”" in one.text)
    if how == "rule":
        project.agenda.answer(question, "left out")
    else:
        project.agenda.answer_in_words(question, "Only the name.")
    return question


@pytest.mark.parametrize("how", ["rule", "words"])
def test_an_answer_on_the_agenda_dates_its_question_from_when_it_last_was_given(project, how):
    project.agenda.withdraw(answer(project, how))
    earlier = habit_round(30, 1, 0).text.count(" the ") + go_on(project, 1, 1)
    answer(project, how)
    since = go_on(project, 0, 2)
    project.agenda.reword(project.agenda.items()[0], "The article?")
    # The second batch has work from both sides of the answer.
    result = nerdiag.compare(project, by="batch:45", bootstrap=0)
    (fate,) = (own for own in result.questions if own.description == "The article?")
    assert (fate.status, fate.since_answer) == ("went away", True)
    assert (fate.before.disputes, fate.after.disputes, fate.after.opportunities) == (earlier, 0, since)
    result.write(page := project.path.with_suffix(".md"))
    assert f"| went away | {earlier} of {earlier} | 0 of {since} |" in page.read_text(encoding="utf-8")
    project.agenda.withdraw(project.agenda.items()[0])
    fate = article(nerdiag.compare(project, by="batch:45", bootstrap=0).questions)
    assert (fate.status, fate.since_answer) == ("less often", False)


def test_an_answer_in_words_outlasts_a_renamed_label_and_a_question_that_no_round_shows(project, monkeypatch):
    answer(project, "words")
    since = go_on(project, 0, 1)
    with ProjectFile.open(project.path) as file:
        file.revise(change_label(file.adjudication, file.snapshot, "ORG", "FIRM"))
    fate = article(nerdiag.compare(project, by="batch:20", bootstrap=0).questions)
    assert (fate.status, fate.after.opportunities) == ("went away", since)
    monkeypatch.setattr("nerdiag.analyses.disagreements.patterns.search.find_patterns", lambda *_: ())
    result = nerdiag.compare(project, by="batch:20", bootstrap=0)
    assert [(own.before, own.after) for own in result.questions] == [(fate.before, fate.after)]
    result.write(page := project.path.with_suffix(".md"), no_text=True)
    assert "the”" not in page.read_text(encoding="utf-8")


def test_a_dismissed_question_is_left_out_and_the_leads_wording_is_hidden_with_the_text(tmp_path):
    texts, other = truth()[0], ("lee", range(20), "PER", (21, 31, "PER"))
    project = nerdiag.Project.create(tmp_path / "p.nerdiag", corpus_of(texts, **team(ARTICLE, other)))
    first, second = project.agenda.questions()
    project.agenda.dismiss(first)
    project.agenda.reword(second, "Is Quixby a name?")
    result = nerdiag.compare(project, corpus_of(texts, **team(other)), bootstrap=0)
    assert [(own.pattern, own.description) for own in result.questions] == [(second.id, "Is Quixby a name?")]
    result.write(page := tmp_path / "rounds.md", no_text=True)
    assert "Quixby" not in page.read_text(encoding="utf-8")


def test_merged_questions_each_keep_their_own_fate(tmp_path):
    texts, other = truth()[0], ("lee", range(20), "PER", (21, 31, "PER"))
    project = nerdiag.Project.create(tmp_path / "p.nerdiag", corpus_of(texts, **team(ARTICLE, other)))
    first, second = project.agenda.questions()
    project.agenda.merge(first, second)
    project.agenda.answer(first, "left out")
    result = nerdiag.compare(project, corpus_of(texts, **team(other)), bootstrap=0)
    for fates in (result.questions, result.rules):
        found = {("PER" in own.description, own.status) for own in fates}
        assert found == {(True, "still there"), (False, "went away")}
        assert {own.pattern for own in fates} == {first.id, second.id}


def test_more_readers_do_not_make_the_same_disputes_rarer():
    rounds = [corpus_of(truth()[0], **team(ARTICLE, people=["kim", *others])) for others in ("a", "ab")]
    for corpora in (rounds, rounds[::-1]):
        fate = article(compare(*corpora, bootstrap=0).questions)
        assert (fate.before.disputes, fate.status) == (fate.after.disputes, "still there")
