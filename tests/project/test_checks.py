"""Check samples, and the estimates of gold that they give."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from scipy import special, stats

from nerdiag import InputError, Project, Span
from nerdiag.analyses.shares import wilson
from nerdiag.project import actions, rules
from nerdiag.project.checks.interval import errors_in_rest, terms
from nerdiag.project.outcomes.gold import consensus_of
from nerdiag.project.project import ProjectFile
from nerdiag.project.reload import colleague, revisions
from tests.project.support import LOC_IS_ORG
from tests.support import corpus_of, run

SITES = 60
ADA = (0, 3, "PER")


def towns(names=SITES):
    """In each document all mark Ada, and A and C outvote B on a town."""
    texts = [f"Ada left T{number % names:03} today ." for number in range(SITES)]
    place, firm = [[ADA, (9, 13, "LOC")]] * SITES, [[ADA, (9, 13, "ORG")]] * SITES
    return corpus_of(texts, A=place, B=firm, C=place)


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "work.nerdiag", towns()) as made:
        yield made


def truth(site):
    """The majority is wrong in every fourth document."""
    return site.spans["A" if int(site.document[1:]) % 4 else "B"]


def check(project, n=20, answer=truth, seed=1):
    sample = project.check_sample(n, seed=seed)
    for site in sample:
        project.decide(site, answer(site))
    return sample


def labels(project):
    gold = project.gold(open_sites="consensus")
    return {doc.id: gold.annotation(n, 0).spans[-1].label for n, doc in enumerate(gold.documents)}


def refusal(project, **options):
    with pytest.raises(InputError) as error:
        project.estimate(**options)
    return error.value.code


def take(project, make):
    with ProjectFile.open(project.path) as file:
        file.commit(make(file.adjudication))


def accept_b(state):
    return rules.apply_preview(state, rules.preview_annotator(state, "B", range(SITES)))


def make_rule(state):
    return rules.apply_preview(state, rules.preview_rule(state, LOC_IS_ORG))


def alike_interval(wrong, drawn, rest):
    return errors_in_rest(wrong, np.zeros((drawn, 2)), np.zeros((rest, 2)))


@pytest.mark.parametrize("wrong", [0, 1, 7, 30, 60])
def test_without_confidences_the_interval_is_a_score_test_on_every_possible_total(wrong):
    totals = np.linspace(0, 300, 300_001)
    share = totals / 300
    kept = totals[(wrong - 60 * share) ** 2 <= 1.959964**2 * 60 * share * (1 - share) * (1 - 60 / 300)]
    found = alike_interval(wrong, 60, 240)
    expected = np.clip([wrong * 4, kept[0] - wrong, kept[-1] - wrong], 0, 240)
    assert (found.value, found.low, found.high) == pytest.approx(expected, abs=0.002)


def test_in_a_large_population_it_is_wilsons():
    found, peer = alike_interval(7, 60, 100_000), stats.binomtest(7, 60).proportion_ci(method="wilson")
    assert (found.low / 100_000, found.high / 100_000) == pytest.approx(peer, abs=1e-3)
    assert wilson(7 / 60, 60) == pytest.approx(peer)


def test_its_exact_coverage_over_all_samples_is_near_95_in_100():
    found = [alike_interval(wrong, 60, 540) for wrong in range(61)]
    covered = [
        stats.hypergeom.pmf(
            [k for k, at in enumerate(found) if at.low <= total - k <= at.high], 600, total, 60
        )
        for total in range(12, 300, 6)
    ]
    coverage = [chances.sum() for chances in covered]
    assert (
        min(coverage) > 0.92 and max(coverage) < 0.985 and np.mean(coverage) == pytest.approx(0.95, abs=0.01)
    )


@pytest.mark.parametrize("slope", [1, 0, -0.3])
def test_it_covers_whether_or_not_the_confidences_say_anything(slope):
    chance = np.random.default_rng(0)
    places = terms(special.expit(chance.normal(1.5, 1, 500)), chance.random(500) < 0.2)
    wrong, covered = chance.random(500) < special.expit(-1.5 + slope * (places[:, 0] + 1.5)), 0
    for _ in range(200):
        drawn, rest = np.split(chance.permutation(500), [60])
        found = errors_in_rest(int(wrong[drawn].sum()), places[drawn], places[rest])
        covered += found.low <= wrong[rest].sum() <= found.high
    assert 0.9 <= covered / 200 <= 0.99


def test_the_sample_is_judged_by_the_gold_that_is_exported_and_teaches_it_nothing(project):
    before = labels(project)
    sample = check(project, answer=lambda site: site.spans["B"])
    found, drawn = project.estimate(), {site.document for site in sample}
    assert labels(project) == before | dict.fromkeys(drawn, "ORG") and set(before.values()) == {"LOC"}
    assert project.next_site().suggestion[0].label == "LOC"
    assert (found.checked, found.wrong, found.decided, found.total) == (20, 20, 20, SITES)
    assert found.low == found.value == pytest.approx(20 / SITES) and found.high < 0.5
    # A second sample is drawn from the rest, and the first now teaches.
    second = check(project, answer=lambda site: site.spans["B"])
    assert drawn.isdisjoint(site.document for site in second) and set(labels(project).values()) == {"ORG"}
    assert (project.estimate().value, project.estimate().draws) == (1, 2)


def test_later_decisions_teach_the_model_and_the_estimate_follows(project):
    check(project, answer=lambda site: site.spans["B"])
    for _ in range(18):
        project.decide(site := project.next_site(), site.spans["B"])
    assert set(labels(project).values()) == {"ORG"} and project.estimate().value == 1
    for _ in range(3):
        project.decide(site := project.next_site(), site.spans["B"])
    assert refusal(project) == "sample-outdated"
    while site := project.next_site():
        project.decide(site, site.spans["B"])
    assert (project.estimate().low, project.estimate().checked, project.check_sample(5)) == (1, 0, [])


def test_a_seed_repeats_a_draw_and_without_one_each_is_new(project):
    assert project.check_sample(20, seed=3) == project.check_sample(20, seed=3)
    assert project.check_sample(20) != project.check_sample(20)
    assert len(set(project.check_sample(1000))) == SITES


def test_a_check_gives_no_figure_until_it_is_whole_and_outlasts_a_restart_and_an_undo(project):
    assert refusal(project) == "no-sample"
    sample = project.check_sample(20, seed=1)
    for site in sample[:-2]:
        project.decide(site, truth(site))
    again = Project.open(project.path)
    assert refusal(again) == "sample-unfinished" and again.unchecked_sites() == sample[-2:]
    for site in sample[-2:]:
        again.decide(site, truth(site))
    found = project.estimate()
    assert found.wrong == sum(truth(site) != site.suggestion for site in sample) > 0
    assert found.low < found.value < found.after(10) < found.after(40) == pytest.approx(1)
    project.check_sample(5)
    assert project.undo() and project.estimate() == found
    assert project.undo() and refusal(project) == "sample-unfinished"


@pytest.mark.parametrize("settle", [accept_b, make_rule])
def test_what_was_settled_at_once_is_sampled_and_judged_as_it_was_settled(project, settle):
    take(project, settle)
    sample = check(project)
    assert project.estimate().wrong == sum(truth(site) != site.spans["B"] for site in sample) > 10


@pytest.mark.parametrize("settle", [accept_b, make_rule])
def test_a_later_rule_or_bulk_step_outdates_the_check_until_it_is_undone(project, settle):
    check(project)
    found = project.estimate()
    take(project, settle)
    assert refusal(project) == "sample-outdated"
    assert project.undo() and project.estimate() == found


def test_accepting_the_suggestions_changes_no_figure_and_checks_no_site(project):
    def accept(state):
        made = consensus_of(state)
        return rules.apply_preview(
            state, rules.preview_suggestions(state, made.spans, made.confidence, 0, range(SITES))
        )

    last = check(project)[-1]
    found = project.estimate()
    project.undo()
    take(project, accept)
    assert project.unchecked_sites() == [last] == project.open_sites()
    project.decide(last, truth(last))
    assert project.estimate() == found and project.estimate().outlook is None


@pytest.mark.parametrize("annotator", [None, "B"])
def test_a_document_is_not_finished_over_a_site_that_is_yet_to_be_checked(project, annotator):
    site = project.check_sample(5, seed=1)[0]
    assert project.accept(site.document, annotator) == 1
    with pytest.raises(InputError, match="1 open site"):
        project.finish(site.document)
    project.decide(site, truth(site))
    project.finish(site.document)


def test_a_rule_in_the_middle_of_a_check_outdates_it_at_once(project):
    site = project.check_sample(5, seed=1)[0]
    project.decide(site, truth(site))
    take(project, make_rule)
    assert refusal(project) == "sample-outdated"
    assert project.undo() and refusal(project) == "sample-unfinished"


def test_a_later_alike_step_is_judged_at_the_sampled_sites_that_it_passed_over(tmp_path):
    with Project.create(tmp_path / "work.nerdiag", towns(names=1)) as project:
        check(project, answer=lambda site: [])
        assert project.estimate().wrong == 20
        project.decide(project.next_site(), [], alike=True)
        assert (project.estimate().wrong, project.estimate().value) == (0, 1)


def test_a_reload_ends_the_sample_only_if_it_changes_the_spans(project):
    check(project)
    found = project.estimate()
    assert "check sample" not in " ".join(project.reload(towns())) and project.estimate() == found
    changed = towns().select(layers=["A", "B"])
    assert "The check sample ends" in " ".join(project.reload(changed, missing="drop"))
    assert refusal(project) == "no-sample"
    assert project.undo() and project.estimate() == found
    with ProjectFile.open(project.path) as file:
        file.revise(revisions.change_label(file.adjudication, file.snapshot, "LOC", "GPE"))
    assert refusal(project) == "no-sample"


def test_a_colleague_can_finish_the_check_in_a_copy(project, tmp_path):
    project.check_sample(20, seed=1)
    with Project.open(shutil.copy(project.path, tmp_path / "copy.nerdiag")) as copy:
        for site in copy.unchecked_sites():
            copy.decide(site, truth(site))
        with ProjectFile.open(copy.path) as theirs:
            take(
                project,
                lambda ours: colleague.take_from(ours, colleague.compare_with(ours, theirs.adjudication)),
            )
        assert project.estimate() == copy.estimate()


def test_unanimous_spans_are_checked_the_same_way_and_later_fixes_are_taken_off(project):
    sample = project.check_sample(20, seed=1, of="unanimous")
    for number, site in enumerate(sample):
        project.decide(site, site.suggestion if number >= 5 else [])
    found = project.estimate(of="unanimous")
    assert (found.wrong, found.value) == (5, pytest.approx(1 - 10 / SITES)) and refusal(
        project
    ) == "no-sample"
    other = min({f"d{n}" for n in range(1, SITES + 1)} - {site.document for site in sample})
    take(project, lambda state: actions.edit(state, other, remove=[Span.at(*ADA)]))
    assert project.estimate(of="unanimous").value == pytest.approx(1 - 9 / SITES)
    with pytest.raises(InputError, match="has changed"):
        project.decide(replace(sample[0], spans={}), [])


@pytest.mark.parametrize(
    "options", [{"n": 0}, {"n": 2.5}, {"n": True}, {"seed": -1}, {"seed": "a"}, {"of": "x"}]
)
def test_bad_options_are_refused(project, options):
    with pytest.raises(InputError) as error:
        project.check_sample(**options)
    assert error.value.code == "bad-option" and not project.undo()


def test_an_export_gives_the_figure_only_where_it_describes_that_gold(project, tmp_path):
    check(project)
    found, command = (
        project.estimate(),
        ("merge", project.path, "-o", tmp_path / "gold.jsonl", "--open-sites"),
    )
    data = json.loads(run(*command, "consensus", "--json").stdout)
    assert data["estimates"]["sites"] == found.to_json() and data["estimates"]["unanimous"]["value"] is None
    assert f"{found.low:.1%} to {found.high:.1%}" in data["methods"] and "(seed 1)" in data["methods"]
    assert f"gold is about {found.value:.0%} right" in run(*command, "consensus").stdout
    for policy in ("vote", "omit"):
        data = json.loads(run(*command, policy, "--json").stdout)
        assert data["estimates"]["sites"]["value"] is None and "was not estimated" in data["methods"]
