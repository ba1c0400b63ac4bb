"""Rework and gold that come back, by hand or in a tool's export, and newer exports."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

import nerdiag
from nerdiag.analyses.agreement.analysis import agree
from nerdiag.analyses.agreement.diagnosis.profiles import annotator_profiles
from nerdiag.analyses.disagreements.answers.answer import Answer
from nerdiag.analyses.disagreements.patterns.conditions import Condition
from nerdiag.core.errors import InputError
from nerdiag.corpus.gold_sources import fingerprint
from nerdiag.corpus.remarks import as_remark, without_remarks
from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.formats.labelstudio.own_work import SEALS, rework_version
from nerdiag.formats.registry import all_formats
from nerdiag.project import rules
from nerdiag.project.outcomes.feedback import FeedbackReference, feedback
from nerdiag.project.outcomes.gold import derive_gold
from nerdiag.project.state import AdjudicationState
from tests.formats.exports import marked
from tests.project.support import reloaded
from tests.support import corpus_of
from tests.writing_back import files_in

EXPORTS = Path(__file__).parents[1] / "fixtures/tool-exports"
TEXT = "Mira Olsen works at Tarnwick Mills in Dovely ."
OTHER = "Nobody disputes what Edda said ."
MIRA, OLSEN, MILLS, DOVELY = (0, 4, "PER"), (0, 10, "PER"), (20, 34, "ORG"), (38, 44, "LOC")


def team(folder, format):
    """Two people in a file each, who dispute two places of the first document."""
    edda = [[21, 25, "PER"]]
    for name, spans in {"kim": [MIRA], "lee": [OLSEN, MILLS]}.items():
        corpus = nerdiag.load(
            {
                name: [
                    {
                        "id": id,
                        "text": text,
                        "spans": [dict(zip(("start", "end", "label"), s, strict=True)) for s in own],
                    }
                    for id, text, own in [("a", TEXT, spans), ("b", OTHER, edda)]
                ]
            }
        )
        suffix = {"brat": "", "webanno": "", "xmi": "", "conll": ".conll"}.get(format, ".jsonl")
        nerdiag.save(corpus, folder / "team" / f"{name}{suffix}", format)
    return folder / "team"


def settled(folder, *inputs):
    """A project with the whole name decided, and flagged so that everyone gets rework."""
    project = nerdiag.Project.create(folder / "p.nerdiag", *inputs)
    site = min(project.open_sites(), key=lambda one: (one.document, one.start))
    project.decide(site, [Span.at(*OLSEN)])
    project.flag(site, defer=False)
    return project


def corpus_in(project):
    return project._file.adjudication.corpus


def words(project):
    return {name: [word for word, _ in own] for name, own in marked(corpus_in(project)).items()}


def decided(project):
    return [list(made.spans) for made in project._file.adjudication.ledger.decisions.values()]


def answer(project, *inputs):
    with pytest.raises(InputError) as raised:
        project.reload(*inputs)
    [question] = raised.value.questions
    return question.code, [dict(choice.options) for choice in question.choices]


@pytest.mark.parametrize("format", ["conll", "brat", "doccano", "prodigy", "jsonl", "webanno", "xmi"])
@pytest.mark.parametrize("into", ["back/kim", "team/returned/kim"])
def test_a_package_returned_by_hand_updates_its_annotator(tmp_path, format, into):
    with settled(tmp_path, folder := team(tmp_path, format)) as project:
        nerdiag.rework(project, output=tmp_path / "rework")
        shutil.copytree(tmp_path / "rework/kim", tmp_path / into)
        inputs = [folder, tmp_path / into] if into.startswith("back") else []
        for given in (inputs, []):
            project.reload(*given)
            assert words(project) == {
                "kim": ["Mira Olsen", "Edda"],
                "lee": ["Mira Olsen", "Tarnwick Mills", "Edda"],
            }
            assert len(corpus_in(project).documents) == 2
            assert not [one for one in corpus_in(project).notices if one.level == "error"]
            assert decided(project) == [[Span.at(*OLSEN)]]
        assert all("nerdiag_rework" not in one.meta for one in corpus_in(project).documents)


@pytest.mark.parametrize("format", ["brat", "jsonl", "conll", "doccano", "prodigy"])
def test_an_unchanged_package_leaves_gold_as_it_was(tmp_path, format):
    def sure(span, value):
        return Span.at(*span, attributes={"sure": value})

    def gold():
        spans = project.gold(open_sites="vote").annotation(0, 0).spans
        return [(span.text_in(TEXT), span.attributes["sure"]) for span in spans]

    works = {
        "kim": [sure(MIRA, "no"), sure(DOVELY, "yes")],
        "lee": [sure(OLSEN, "no"), sure(MILLS, "yes"), sure(DOVELY, "yes")],
    }
    for name, spans in works.items():
        nerdiag.save(corpus_of(TEXT, **{name: spans}), tmp_path / "team" / f"{name}.jsonl")
    with settled(tmp_path, tmp_path / "team") as project:
        project.decide(project.open_sites()[0], [Span.at(*MILLS)])
        before = gold()
        nerdiag.rework(project, output=tmp_path / "rework", to=format)
        assert "Tarnwick Mills" in (tmp_path / "rework/kim/notes.html").read_text(encoding="utf-8")
        for inputs in ([tmp_path / "team", tmp_path / "rework/kim"], []):
            project.reload(*inputs)
            assert words(project)["kim"] == ["Mira Olsen", "Tarnwick Mills", "Dovely"]
            assert gold() == before
        assert before == [("Mira Olsen", "no"), ("Tarnwick Mills", "yes"), ("Dovely", "yes")]


def test_a_rule_keeps_its_span_when_returned_work_regroups_nested_sites():
    def nested(kim):
        return corpus_of(TEXT, kim=[(0, kim, "PER")], lee=[MIRA, (0, 34, "PER")], noor=[OLSEN])

    state = AdjudicationState.of(nested(16))
    shorter = Answer("exclude", (Condition(None, "any", "", "right", False),), "Leave out the words.")
    state.apply(rules.apply_preview(state, rules.preview_rule(state, shorter)))
    state.apply(rules.apply_preview(state, rules.preview_majority(state, state.open_sites)))
    assert derive_gold(state).trace["text"].tolist() == ["Mira Olsen"]
    assert derive_gold(reloaded(state, nested(10))).trace["text"].tolist() == ["Mira Olsen"]


def test_no_remark_of_rework_comes_back_in_any_format(tmp_path):
    carrying = set()
    with settled(tmp_path, team(tmp_path, "jsonl")) as project:
        project.flag(project.open_sites()[0], "Private [see p. 3]\nand private")
        for format in (one.name for one in all_formats() if one.write):
            nerdiag.rework(project, output=tmp_path / format, to=format, notes=True)
            package = tmp_path / format / "lee"
            if any(b"[nerdiag: Private" in content for content in files_in(package).values()):
                carrying.add(format)
            spans = [span for *_, work in nerdiag.load(package).annotations() for span in work.spans]
            assert [span.attributes or None for span in spans] == [None, None], format
    assert carrying >= {"jsonl", "brat", "labelstudio", "prodigy", "webanno", "xmi", "csv", "bioc"}


def test_an_annotators_words_around_a_remark_stay():
    said = f"Sure? {as_remark('Leave out “]”.')} No [p. 3] {as_remark('Flagged.')}"
    span = Span.at(*MIRA, attributes={"comment": said, "age": 3})
    link = Link.relation("knows", span, Span.at(*MILLS), attributes={"note": as_remark("Flagged.")})
    work = without_remarks(Annotation([span], [link]))
    assert work.spans[0].attributes == {"comment": "Sure? No [p. 3]", "age": 3}
    assert (work.links[0].attributes, work.links[0].arguments[0].span.attributes) == (
        None,
        work.spans[0].attributes,
    )


def region(start, end, label, name="a"):
    value = {"start": start, "end": end, "text": TEXT[start:end], "labels": [label]}
    return {"id": f"{name}{start}", "from_name": "ner", "to_name": "story", "type": "labels", "value": value}


def submitted(user, *spans, **more):
    work = {"completed_by": user, "updated_by": user, "lead_time": 3.5, "updated_at": "2026-03-01"}
    return {**work, "result": [region(*span) for span in spans], **more}


def study(*annotations, **more):
    given = annotations or (submitted(2, MIRA), submitted(3, OLSEN, MILLS))
    return {"id": 60, "data": {"body": TEXT}, "annotations": list(given), **more}


def exported(path, *tasks):
    path.write_text(json.dumps(tasks))
    return path


def imported(package, **changes):
    """As Label Studio exports a task that its user 1 has imported."""
    [task] = json.loads(package.read_bytes())
    kept = {key: task["annotations"][0].get(key) for key in ("result", "ground_truth", "lead_time")}
    return task | {"id": 61, "annotations": [kept | {"completed_by": 1, "updated_by": None} | changes]}


def test_imported_rework_counts_for_its_annotator_once_someone_has_worked_on_it(tmp_path):
    path = exported(tmp_path / "export.json", study())
    with settled(tmp_path, path) as project:
        nerdiag.rework(project, output=tmp_path / "rework")
        package, theirs = tmp_path / "rework/2/2.json", ["Mira Olsen", "Tarnwick Mills"]
        exported(path, study(), imported(package))
        project.reload()
        assert words(project) == {"2": ["Mira"], "3": theirs}
        assert "rework-waiting" in {one.code for one in corpus_in(project).notices}
        exported(path, study(), imported(package, updated_by=2, lead_time=8))
        project.reload()
        assert words(project) == {"2": ["Mira Olsen"], "3": theirs}
        own = imported(package, updated_by=1)
        own["annotations"].append(submitted(2, OLSEN, DOVELY))
        exported(path, study(), own)
        project.reload()
        assert words(project) == {"2": ["Mira Olsen", "Dovely"], "3": theirs}
        assert [one.id for one in corpus_in(project).documents] == ["60"]
        assert decided(project) == [[Span.at(*OLSEN)]]


@pytest.mark.parametrize("beside", [False, True])
def test_an_unsigned_copy_in_label_studio_is_asked_about(tmp_path, beside):
    path = Path(shutil.copy(EXPORTS / "labelstudio/rework-before-json.json", tmp_path / "export.json"))
    with settled(tmp_path, path) as project:
        before = words(project)
        after = shutil.copy(
            EXPORTS / "labelstudio/rework-after-json.json", tmp_path / "b.json" if beside else path
        )
        inputs = [path, after] * beside
        choices = [{"rework_of": "1"}, {"rework_of": "2"}, {"accept": ("rework-of",)}]
        assert answer(project, *inputs) == ("rework-of", choices)
        with pytest.raises(InputError, match="names '22', but the layers are 1 and 2"):
            project.reload(*inputs, rework_of="22")
        project.reload(*inputs, rework_of="2")
        project.reload()
        assert words(project) == before | {"2": ["Mira Olsen"]}
        assert (len(corpus_in(project).documents), decided(project)) == (
            1,
            [[Span.at(*OLSEN)]],
        )
    assert marked(nerdiag.load(after, accept="rework-of"))["2"] == [(before["2"][0], "PER")]


@pytest.mark.parametrize("beside", [False, True])
def test_a_copy_in_doccano_is_asked_about_and_empties_nobodys_document(tmp_path, beside):
    path = Path(shutil.copy(EXPORTS / "doccano/plain.zip", tmp_path / "export.zip"))
    with settled(tmp_path, path) as project:
        before, documents = words(project), len(corpus_in(project).documents)
        after = shutil.copy(EXPORTS / "doccano/rework-after.zip", tmp_path / "b.zip" if beside else path)
        inputs = [path, after] * beside
        code, choices = answer(project, *inputs)
        assert (code, choices[:2]) == ("rework-of", [{"rework_of": "bo"}, {"rework_of": "cy.k"}])
        project.reload(*inputs, rework_of="cy.k")
        assert words(project) == before | {"cy.k": ["Mira Olsen", *before["cy.k"][1:]]}
        assert (sorted(corpus_in(project).names("annotator")), len(corpus_in(project).documents)) == (
            ["bo", "cy.k"],
            documents,
        )
        assert decided(project) == [[Span.at(*OLSEN)]]


def test_gold_that_doccano_credits_to_its_importer_is_gold(tmp_path):
    original = {"id": 1, "text": TEXT, "Comments": []}
    nerdiag.save(corpus_of(TEXT, {"gold": "gold"}, gold=[OLSEN]), tmp_path / "gold.jsonl", "doccano")
    copy = json.loads((tmp_path / "gold.jsonl").read_bytes()) | original
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for name, own, new in [("kim", [MIRA], [OLSEN]), ("lee", [MILLS], [])]:
            lines = original | {"label": own}, copy | {"label": new}
            archive.writestr(f"{name}.jsonl", "\n".join(map(json.dumps, lines)))
    corpus = nerdiag.load(tmp_path / "export.zip")
    assert marked(corpus) == {
        "kim": [("Mira", "PER")],
        "lee": [("Tarnwick Mills", "ORG")],
        "gold": [("Mira Olsen", "PER")],
    }
    assert (corpus.names("gold"), corpus.documents[0].meta) == (["gold"], {})


def doccano_export(path, *copies):
    """Each copy is its fields, and the spans of those who have any on it. The lead annotates nothing."""
    original = {"id": 1, "text": TEXT, "Comments": []}
    with zipfile.ZipFile(path, "w") as archive:
        for name, own in {"kim": [MIRA], "lee": [OLSEN, MILLS], "lead": []}.items():
            lines = [original | {"label": own}]
            for fields, spans in copies:
                lines.append(original | fields | {"nerdiag_offsets": "utf16", "label": spans.get(name, [])})
            if any(line["label"] for line in lines):
                archive.writestr(f"{name}.jsonl", "\n".join(map(json.dumps, lines)))
    return path


@pytest.mark.parametrize(
    ("written", "found", "gold", "lee"),
    [
        ([], {}, [], ["Mira Olsen", "Tarnwick Mills"]),
        ([], {"lee": [DOVELY]}, [], ["Dovely"]),
        ([OLSEN], {"lead": [OLSEN], "lee": [DOVELY]}, ["Mira Olsen"], ["Dovely"]),
        ([OLSEN], {"lead": [MIRA]}, ["Mira"], ["Mira Olsen", "Tarnwick Mills"]),
    ],
)
def test_gold_in_doccano_is_told_from_a_members_work_on_the_same_copy(tmp_path, written, found, gold, lee):
    fields = {"nerdiag_gold": fingerprint(Span.at(*span) for span in written)}
    corpus = nerdiag.load(doccano_export(tmp_path / "export.zip", (fields, found)))
    given = {name: [word for word, _ in own] for name, own in marked(corpus).items()}
    assert given == {"kim": ["Mira"], "lee": lee, "gold": gold}
    assert ("gold-edited" in {one.code for one in corpus.notices}) == (gold == ["Mira"])


def test_gold_that_is_changed_in_a_doccano_export_is_still_told_from_a_members_work(tmp_path):
    fields = {"nerdiag_gold": fingerprint([Span.at(*OLSEN)])}
    path = doccano_export(tmp_path / "export.zip", (fields, {"lead": [OLSEN], "lee": [DOVELY]}))
    nerdiag.convert(path, to="source", output=tmp_path / "out", map={"PER": "NAME"})
    corpus = nerdiag.load(tmp_path / "out/export.zip")
    assert marked(corpus)["gold"] == [("Mira Olsen", "NAME")]
    assert "gold-edited" not in {one.code for one in corpus.notices}


def test_a_colleagues_spans_on_someones_rework_in_doccano_are_the_colleagues(tmp_path):
    copy = {"nerdiag_rework": "kim"}, {"lead": [OLSEN], "lee": [DOVELY]}
    corpus = nerdiag.load(doccano_export(tmp_path / "export.zip", copy), rework_of="kim")
    assert marked(corpus) == {"kim": [("Mira Olsen", "PER")], "lee": [("Dovely", "LOC")]}


@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("first", [{"rework_of": "kim"}, {"accept": "rework-of"}])
def test_an_answer_holds_for_the_copies_that_it_was_about_and_no_later_ones(tmp_path, signed, first):
    kims, lees = (
        ({"nerdiag_rework": name} if signed else {}, {"lead": [span]})
        for name, span in {"kim": OLSEN, "lee": DOVELY}.items()
    )
    with settled(tmp_path, path := doccano_export(tmp_path / "export.zip")) as project:
        doccano_export(path, kims)
        project.reload(**first)
    with nerdiag.Project.open(tmp_path / "p.nerdiag") as project:
        project.reload()
        doccano_export(path, kims, lees)
        assert answer(project)[0] == "rework-of"
        project.reload(rework_of="lee")
        project.reload()
        assert words(project) == {"kim": ["Mira" if "accept" in first else "Mira Olsen"], "lee": ["Dovely"]}
        project.reload(rework_of="kim")
        assert words(project) == {"kim": ["Mira Olsen"], "lee": ["Dovely"]}
        nerdiag.merge(project, to="source", output=tmp_path / "out", open_sites="vote")


def test_an_answer_does_not_count_signed_rework_that_nobody_has_touched(tmp_path):
    path = exported(tmp_path / "export.json", study())
    with settled(tmp_path, path) as project:
        nerdiag.rework(project, output=tmp_path / "rework")
        exported(path, study(), imported(tmp_path / "rework/2/2.json"))
        project.reload(rework_of="3")
        assert words(project)["2"] == ["Mira"]


def test_each_newer_export_updates_the_same_people_whatever_it_is_called(tmp_path):
    (folder := tmp_path / "exports").mkdir()
    with settled(tmp_path, exported(folder / "c.json", study()).parent) as project:
        for name, spans in [("b.json", [OLSEN]), ("a.json", [OLSEN, DOVELY])]:
            exported(folder / name, study(submitted(2, *spans), submitted(3, OLSEN), submitted(4)))
            project.reload()
        assert words(project) == {"2": ["Mira Olsen", "Dovely"], "3": ["Mira Olsen"], "4": []}
        assert decided(project) == [[Span.at(*OLSEN)]]


def test_user_1_of_another_project_is_another_person(tmp_path):
    kim, lee, new = (
        exported(tmp_path / f"{name}.json", study(submitted(1, span, updated_at=name)))
        for name, span in {"kim": MIRA, "lee": OLSEN, "noor": MILLS}.items()
    )
    with settled(tmp_path, kim, lee) as project:
        project.reload(kim, lee, new)
        assert list(words(project).values()) == [["Mira"], ["Mira Olsen"], ["Tarnwick Mills"]]


@pytest.mark.parametrize("way", ["source", "imported", "pushed"])
def test_gold_that_comes_back_is_nobodys_work_and_reopens_nothing(tmp_path, way):
    people = submitted(1, MIRA), submitted(3, OLSEN)
    path = exported(tmp_path / "export.json", study(*people))
    with settled(tmp_path, path) as project:
        project.finish("60")
        before, f1 = words(project), nerdiag.agree(path, bootstrap=0).to_json()["measures"]
        if way == "source":
            nerdiag.merge(project, output=tmp_path / "out", to="source")
            shutil.copy(tmp_path / "out/export.json", path)
        elif way == "imported":
            nerdiag.merge(project, output=tmp_path / "gold.json", to="labelstudio")
            exported(path, study(*people), imported(tmp_path / "gold.json"))
        else:
            gold = submitted(1, OLSEN, ground_truth=True, import_id=SEALS + 5, updated_at="2026-04-01")
            exported(
                path, study(*people, gold, predictions=[{"model_version": rework_version("1"), "result": []}])
            )
        said = project.reload()
        assert "1 document stays finished." in said
        assert not any("another look" in line for line in said)
        assert words(project) == before | {"ground_truth": ["Mira Olsen"]}
        assert nerdiag.agree(path, bootstrap=0).to_json()["measures"] == f1


def test_gold_of_the_earlier_release_replaces_nobodys_work():
    corpus = nerdiag.load(EXPORTS / "labelstudio/gold-into-study-json.json")
    before = nerdiag.load(EXPORTS / "labelstudio/default-json.json")
    assert marked(corpus.with_role("annotator")) == marked(before.with_role("annotator"))
    assert len(corpus.documents) == len(before.documents)


def test_an_older_export_that_is_added_later_undoes_nothing(tmp_path):
    path = exported(tmp_path / "export.json", study())
    older = study(submitted(2, DOVELY, updated_at="2026-01-01"), submitted(3, OLSEN, MILLS))
    with settled(tmp_path, path) as project:
        project.reload(path, exported(tmp_path / "old.json", older))
        assert words(project)["2"] == ["Mira"]


def test_a_project_is_scored_on_its_decisions_and_not_on_gold_that_it_pushed_earlier(tmp_path):
    gold = submitted(1, MIRA, ground_truth=True, import_id=SEALS)
    path = exported(tmp_path / "export.json", study(submitted(2, MIRA), submitted(3, OLSEN), gold))
    with settled(tmp_path, path) as project:
        [system] = nerdiag.evaluate(project, model="3").to_json()["systems"]
    assert system["f1"] == 1


@pytest.fixture
def stars(tmp_path):
    """Each of two people has the star on one task. On the other, they have one of its two spans."""
    first = study(submitted(2, OLSEN, MILLS, ground_truth=True), submitted(3, OLSEN))
    second = study(submitted(2, MIRA, DOVELY), submitted(3, OLSEN, DOVELY, ground_truth=True))
    return exported(tmp_path / "export.json", first, second | {"id": 61, "data": {"body": TEXT + " ."}})


def test_a_starred_annotation_counts_in_agreement_but_not_against_itself(stars):
    result = nerdiag.agree(stars, bootstrap=0)
    assert result.to_json()["measures"]["f1_exact"]["value"] == pytest.approx(4 / 7)
    table = annotator_profiles(agree(nerdiag.load(stars), bootstrap=0)).table
    assert table["gold_f1"].tolist() == pytest.approx([1 / 2, 2 / 3])


def test_feedback_leaves_out_the_documents_where_gold_is_ones_own(stars, tmp_path):
    with nerdiag.Project.create(tmp_path / "p.nerdiag", stars, rename={"2": "kim"}) as project:
        standard = FeedbackReference.of(project._file.adjudication)
    assert [feedback(standard, name).scores["f1"][0] for name in ("kim", "3")] == pytest.approx(
        [1 / 2, 2 / 3]
    )


def test_nobody_is_evaluated_on_their_own_annotation(stars):
    result = nerdiag.evaluate(stars, model="2", bootstrap=0).to_json()
    assert (result["systems"][0]["f1"], result["documents"]) == (1 / 2, 1)
    with pytest.raises(InputError, match="nobody is scored against themselves"):
        nerdiag.evaluate(stars, model=["2", "3"])


def test_gold_in_one_persons_export_leaves_their_name(tmp_path):
    (folder := tmp_path / "team").mkdir()
    for name, spans in {"kim": [OLSEN], "lee": [OLSEN, MILLS]}.items():
        exported(folder / f"{name}.json", study(submitted(1, *spans)))
    nerdiag.merge(folder, method="vote", to="source", output=tmp_path / "out")
    assert set(nerdiag.load(tmp_path / "out").names()) == {"kim", "lee", "ground_truth"}


@pytest.mark.parametrize("format", ["conll", "doccano", "labelstudio"])
def test_files_are_written_back_after_rework_has_returned(tmp_path, format):
    folder = tmp_path / "team"
    if format == "labelstudio":
        folder.mkdir()
        exported(folder / "export.json", study(submitted(2, MIRA), submitted(3, OLSEN, MILLS)))
    with settled(tmp_path, folder if format == "labelstudio" else team(tmp_path, format)) as project:
        nerdiag.rework(project, output=folder / "returned")
        project.reload()
        project.decide(project.next_site(), [Span.at(*MILLS)])
        before = files_in(folder)
        nerdiag.merge(project, to="source", output=tmp_path / "out")
        after = files_in(tmp_path / "out")
    assert after.keys() == before.keys()
    assert sum(one.count(b"ORG") for one in after.values()) > sum(
        one.count(b"ORG") for one in before.values()
    )


@pytest.mark.parametrize("has_gold", [False, True])
def test_gold_is_written_back_into_the_newer_export(tmp_path, has_gold):
    gold = [submitted(1, MIRA, ground_truth=True)] * has_gold
    (folder := tmp_path / "in").mkdir()
    exported(folder / "march.json", study(submitted(2, MIRA), submitted(3, OLSEN, MILLS), *gold))
    with settled(tmp_path, folder) as project:
        later = submitted(2, MIRA, MILLS, updated_at="2026-04-01")
        gold = [submitted(1, MIRA, MILLS, ground_truth=True, updated_at="2026-04-01")] * has_gold
        exported(folder / "april.json", study(later, submitted(3, OLSEN, MILLS), *gold))
        project.reload()
        nerdiag.save(project.gold(open_sites="consensus"), tmp_path / "out", "source", source=project)
    before, after = files_in(folder), files_in(tmp_path / "out")
    assert [name for name in before if before[name] != after[name]] == ["april.json"]
    truth = json.loads(after["april.json"])[0]["annotations"][-1]
    assert [one["value"]["text"] for one in truth["result"]] == ["Mira Olsen", "Tarnwick Mills"]
