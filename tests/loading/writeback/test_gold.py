"""Where gold goes, and how the loader's work is undone on the way."""

import json
from dataclasses import replace

import pytest

import nerdiag
from nerdiag import InputError, Span
from nerdiag.api.inputs import open_inputs
from nerdiag.api.write_back import written_back
from nerdiag.core.progress import silent
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.writeback.wishes import Wish
from nerdiag.project.project import ProjectFile, create_project
from nerdiag.project.reload import revisions
from tests.support import corpus_of, run, spans_of
from tests.writing_back import files_in

TEXT = "Ada Berg left Oslo Bank in May"
ADA, OSLO, BANK, MAY = [0, 8, "PER"], [14, 18, "LOC"], [14, 23, "ORG"], [27, 30, "DATE"]


def line(*spans, **more):
    return {"id": "d1", "text": TEXT, "spans": list(spans), **more}


@pytest.fixture
def team(tmp_path):
    """Writes a file for each name: JSON lines, or columns."""

    def write(**files):
        (tmp_path / "in").mkdir(exist_ok=True)
        for name, own in files.items():
            text = own if isinstance(own, str) else "".join(json.dumps(one) + "\n" for one in own)
            (tmp_path / "in" / f"{name}.{'conll' if isinstance(own, str) else 'jsonl'}").write_text(text)
        return tmp_path / "in"

    return write


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def lines(path):
    return [json.loads(one) for one in path.read_text().splitlines()]


def merge(source, out, *flags):
    result = run("merge", source, "--to", "source", "-o", out, *flags)
    assert result.exit_code == 0, result.stderr
    return result.stdout + result.stderr


def changed(source, out):
    before = files_in(source)
    return [name for name, content in files_in(out).items() if content != before[name]]


def test_without_a_place_for_gold_each_copy_is_corrected(team, out):
    other = line([0, 2, "PER"], id="d2", text="Bo stayed")
    source = team(kim=[line(ADA, BANK), other], lee=[line(ADA, BANK)], mo=[line([0, 3, "PER"], OSLO, MAY)])
    said = merge(source, out, "--method", "vote")
    assert "no place for gold" in said and "kim, lee and mo" in said and "2 resized and 1 removed" in said
    assert changed(source, out) == ["mo.jsonl"] and lines(out / "mo.jsonl") == [line(ADA, BANK)]


def test_a_gold_layer_takes_it_and_what_it_lacks_is_listed(team, out):
    both = [line(ADA, BANK), line([0, 2, "PER"], id="d2", text="Bo stayed")]
    source = team(kim=both, lee=[line(BANK, ADA, MAY), both[1]], gold=[line(OSLO)])
    said = merge(source, out, "--method", "vote")
    assert changed(source, out) == ["gold.jsonl"] and lines(out / "gold.jsonl") == [line(ADA, BANK)]
    assert "gold lacks 1 document (d2)" in said


def test_a_file_of_several_people_gets_gold_beside_them(team, out):
    source = team(all=[line(ADA, OSLO, annotator="kim"), line(ADA, annotator="lee")])
    assert "beside the annotators' work (1 document)" in merge(source, out, "--method", "vote")
    assert lines(out / "all.jsonl")[:2] == lines(source / "all.jsonl")
    assert spans_of(nerdiag.load(out).with_role("gold"), "gold") == [tuple(ADA)]


def test_kept_and_redrawn_spans_keep_their_own_details(team, out):
    def span(edges, **more):
        return dict(zip(("start", "end", "label"), edges, strict=True), **more)

    sure = [line(span(ADA, attributes={"sure": "yes"}), BANK, document_labels={"topic": "work"})]
    own = [span(ADA, id="a", score=0.5, attributes={"sure": "no", "note": "hm"}), span(OSLO, id="b")]
    merge(
        team(kim=sure, lee=sure, mo=[line(*own, document_labels={"topic": "play"})]), out, "--method", "vote"
    )
    own = [span(ADA, id="a", score=0.5, attributes={"sure": "yes", "note": "hm"}), span(BANK, id="b")]
    assert lines(out / "mo.jsonl") == [line(*own, document_labels={"topic": "work"})]
    assert lines(out / "kim.jsonl") == sure


def test_a_document_label_in_a_column_is_changed_on_every_row(tmp_path, out):
    def table(*rows):
        return "doc_id,text,start,end,label,topic\n" + "".join(f"d1,{TEXT},{row}\n" for row in rows)

    (source := tmp_path / "in").mkdir()
    good = table("0,8,PER,work", "14,18,LOC,work", "27,30,DATE,work")
    given = {"a": good, "b": good, "c": table("0,8,PER,play", "14,18,LOC,play"), "d": table("0,8,PER,work")}
    for name, content in (given | {"e": good}).items():
        (source / f"{name}.csv").write_text(content)
    merge(source, out, "--method", "vote")
    assert set(files_in(out).values()) == {good.encode()}


def test_repeats_with_other_details_are_no_change(team, out):
    twice = [{"start": 0, "end": 8, "label": "PER", "attributes": {name: "x"}} for name in ("sure", "note")]
    source = team(kim=[line(*twice)])
    nerdiag.save(source, out, "source")
    assert changed(source, out) == []


def test_span_layers_keep_their_labels_apart(team, out):
    def spans(*own):
        return [dict(zip(("start", "end", "label", "span_layer"), one, strict=True)) for one in own]

    good = [line(*spans([*ADA, "names"], [*MAY, "times"], [*OSLO, "names"]))]
    source = team(a=good, b=good, c=[line(*spans([0, 8, "LOC", "names"], [19, 23, "PER", "times"]))])
    merge(source, out, "--method", "vote", "--map", "DATE=DAY")
    found = [
        [*map(one.get, ("start", "end", "label", "span_layer"))] for one in lines(out / "c.jsonl")[0]["spans"]
    ]
    assert sorted(found) == [[*ADA, "names"], [*OSLO, "names"], [27, 30, "DAY", "times"]]


def test_links_follow_gold_and_their_spans(team, out):
    def link(label, tail, **more):
        ends = [dict(zip(("start", "end", "label"), end, strict=True)) for end in (ADA, tail)]
        roles = [{"role": "head", **ends[0]}, {"role": "tail", **ends[1]}]
        return {"kind": "relation", "label": label, "arguments": roles, **more}

    good = [line(ADA, BANK, MAY, links=[link("at", BANK)])]
    source = team(
        kim=good, lee=good, mo=[line(ADA, OSLO, MAY, links=[link("at", OSLO, id="r"), link("on", MAY)])]
    )
    merge(source, out, "--method", "vote")
    [found] = nerdiag.load(out / "mo.jsonl").links[0, 0]
    assert (found.id, found.label, found.span("tail")) == ("r", "at", Span.at(*BANK))


def test_padding_stays_unless_convert_trims(team, out):
    padded = [line([0, 9, "PER"], [13, 18, "ORG"])]
    source = team(kim=[line(ADA, OSLO)], lee=[line(ADA, OSLO)], mo=padded)
    merge(source, out, "--method", "vote")
    assert lines(out / "mo.jsonl") == [line([0, 9, "PER"], [13, 18, "LOC"])]
    nerdiag.convert(source, output=out, to="source")
    assert changed(source, out) == []
    nerdiag.convert(source, output=out, to="source", trim=True)
    assert lines(out / "mo.jsonl") == [line(ADA, [14, 18, "ORG"])]


def test_gold_finds_its_way_into_a_respaced_text(team, out):
    spaced = "  Ada  Berg left\nOslo   Bank in May"
    merge(team(a=[line(ADA, BANK)], b=[line(ADA, BANK)], c=[line(text=spaced)]), out, "--method", "vote")
    [found] = lines(out / "c.jsonl")
    assert [spaced[one["start"] : one["end"]] for one in found["spans"]] == ["Ada  Berg", "Oslo   Bank"]


def test_gold_finds_its_way_into_records_that_are_cut_otherwise(team, out):
    parts = [
        "Ada Berg has left the old town of Oslo for good",
        "Bank staff in Ulm were told so only in late May",
    ]
    whole = [{"text": " ".join(parts), "spans": [ADA, [34, 52, "ORG"], [62, 65, "LOC"]]}]
    cut = [{"text": parts[0], "spans": [[34, 38, "LOC"]]}, {"text": parts[1], "spans": [[14, 17, "ORG"]]}]
    said = merge(team(a=whole, b=whole, c=cut), out, "--method", "vote")
    assert [sorted(one["spans"]) for one in lines(out / "c.jsonl")] == [
        [ADA, [34, 38, "LOC"]],
        [[14, 17, "LOC"]],
    ]
    assert "ORG span “Oslo for good Bank”" in said and "has no place" in said


def test_a_copy_gets_nothing_on_text_that_it_does_not_cover(team, out):
    source = team(a=[line(ADA, MAY)], b=[line(ADA, MAY)], c=[line([0, 3, "PER"], covered=[[0, 13]])])
    assert "no place in" not in merge(source, out, "--method", "vote")
    assert lines(out / "c.jsonl") == [line(ADA, covered=[[0, 13]])]


def test_what_was_not_read_stays_but_for_its_labels(team, out):
    source = team(a=[line(ADA)], b=[line(ADA)], c=[line(MAY, OSLO)], old=[line([0, 3, "PER"], MAY)])
    flags = ["--exclude", "old", "--map", "PER=NAME", "--labels", "NAME,LOC", "--method", "vote"]
    assert "are removed: 1 span (DATE 1)" in merge(source, out, *flags)
    assert sorted(lines(out / "c.jsonl")[0]["spans"]) == [[0, 8, "NAME"]]
    assert lines(out / "old.jsonl") == [line([0, 3, "NAME"], MAY)]


def test_two_labels_can_swap(team, out):
    nerdiag.convert(team(a=[line(ADA, OSLO)]), output=out, to="source", map={"PER": "LOC", "LOC": "PER"})
    assert lines(out / "a.jsonl") == [line([0, 8, "LOC"], [14, 18, "PER"])]


def test_a_repeated_record_changes_with_its_twin(team, out):
    merge(team(a=[line(ADA)], b=[line(ADA)], c=[line(MAY), line(OSLO), line(OSLO)]), out, "--method", "vote")
    assert lines(out / "c.jsonl") == [line(MAY), line(ADA), line(ADA)]


def test_a_projects_decisions_and_labels_go_back_and_open_documents_stay(team, out, tmp_path):
    undecided = {"id": "d2", "text": "Bo stayed"}
    source = team(kim=[line(ADA, OSLO), line([0, 2, "PER"], **undecided)], lee=[line(ADA), line(**undecided)])
    with nerdiag.Project.create(path := tmp_path / "work.nerdiag", source) as project:
        project.decide(next(site for site in project.open_sites() if site.document == "d1"), [Span.at(*BANK)])
    with ProjectFile.open(path) as file:
        file.revise(revisions.change_label(file.adjudication, file.snapshot, "PER", "NAME"))
    merge(path, out, "--open-sites", "skip-documents")
    named = [0, 8, "NAME"]
    assert lines(out / "kim.jsonl") == [line(named, BANK), line([0, 2, "NAME"], **undecided)]
    assert lines(out / "lee.jsonl") == [line(named, BANK), line(**undecided)]
    with nerdiag.Project.open(path) as project:
        nerdiag.save(project.gold("skip-documents"), tmp_path / "saved", "source", source=project)
    assert files_in(tmp_path / "saved") == files_in(out)


def test_a_project_that_stored_no_plan_is_written_back(team, out, tmp_path):
    source = team(kim="Ada B-PER\nleft O\n", lee="Ada B-PER\nleft O\n", mo="Ada B-LOC\nleft O\n")
    create_project(tmp_path / "old.nerdiag", nerdiag.load(source), [source], LoadOptions())
    merge(tmp_path / "old.nerdiag", out, "--open-sites", "vote")
    assert set(files_in(out).values()) == {b"Ada B-PER\nleft O\n"} and len(files_in(out)) == 3


def test_one_layer_is_a_dataset_to_correct(team, out, tmp_path):
    source = team(all=[line(ADA, OSLO, annotator="kim")])
    nerdiag.Project.create(path := tmp_path / "work.nerdiag", source).close()
    with ProjectFile.open(path) as file:
        file.revise(revisions.change_label(file.adjudication, file.snapshot, "LOC", "GPE"))
    assert "The work of kim is corrected to gold" in merge(path, out)
    assert lines(out / "all.jsonl") == [line(ADA, [14, 18, "GPE"], annotator="kim")]


def test_a_corpus_that_a_script_changed_goes_back(team, out):
    source = team(kim=[line(ADA, OSLO)], lee=[line(ADA)])
    assert nerdiag.save(corpus_of(TEXT, kim=[tuple(ADA), tuple(BANK)]), out, "source", source=source) == []
    assert changed(source, out) == ["kim.jsonl"] and lines(out / "kim.jsonl") == [line(ADA, BANK)]
    with pytest.raises(InputError, match="no place for mo"):
        nerdiag.save(corpus_of(TEXT, mo=[]), out, "source", source=source)
    corpus = nerdiag.load(source)
    with pytest.raises(InputError, match="source=PATH"):
        nerdiag.save(corpus, out, "source")
    team(lee=[line(MAY)])
    with pytest.raises(InputError, match="has changed since it was read"):
        nerdiag.save(corpus, out, "source", source=source)


def test_documents_are_dropped_from_every_file(team, out):
    other = line(id="d2", text="Bo stayed")
    source = team(kim=[line(ADA), other], lee=[other, line(OSLO)])
    written_back(open_inputs(source), Wish(dropped=frozenset({"d1"})), out, silent).write(out)
    assert lines(out / "kim.jsonl") == lines(out / "lee.jsonl") == [other]


def test_data_in_memory_has_no_files(out):
    with pytest.raises(InputError, match="not read from files"):
        nerdiag.convert(corpus_of(TEXT, kim=[]), output=out, to="source")


def test_labels_that_are_left_out_go_with_their_links(team, out):
    ends = [dict(zip(("start", "end", "label"), one, strict=True)) for one in (ADA, MAY)]
    link = {
        "kind": "relation",
        "label": "when",
        "arguments": [ends[0] | {"role": "head"}, ends[1] | {"role": "tail"}],
    }
    source = team(a=[line(ADA, OSLO, MAY, links=[link])])
    result = json.loads(
        run("convert", source, "--to", "source", "-o", out, "--labels", "PER,LOC", "--json").stdout
    )
    assert lines(out / "a.jsonl") == [line(ADA, OSLO, links=[])] and result["changed_spans"]["removed"] == 1


def test_a_project_is_copied_with_only_the_chosen_labels(team, out, tmp_path):
    nerdiag.convert(team(a=[line(ADA, OSLO, MAY)]), output=tmp_path / "p.nerdiag", map={"PER": "NAME"})
    nerdiag.convert(tmp_path / "p.nerdiag", to="source", output=out, labels=["NAME"])
    assert lines(out / "a.jsonl") == [line([0, 8, "NAME"])]


def test_a_renamed_span_keeps_the_link_that_was_chosen_in_prodigy(team, out):
    def task(label):
        asked = {
            "_input_hash": 1,
            "_task_hash": 2,
            "_view_id": "choice",
            "options": [{"id": "Q41"}, {"id": "Q42"}],
        }
        span = {"start": 0, "end": 8, "label": label}
        return {"text": TEXT, "spans": [span], **asked, "accept": ["Q42"], "answer": "accept"}

    nerdiag.convert(team(a=[task("PER")]), to="source", output=out, map={"PER": "NAME"})
    assert lines(out / "a.jsonl") == [task("NAME")]


def test_the_count_of_spans_includes_their_repeats(team, out):
    twice = [{"start": 0, "end": 8, "label": "PER", "attributes": {"role": role}} for role in "ab"]
    written = run("merge", team(kim=[line(*twice)], lee=[line(*twice)]), "--to", "jsonl", "-o", out)
    assert "1 span (2 with their repeats)" in written.output


def test_superseded_work_is_named_as_it_is_not_gold(tmp_path, out):
    def write(folder, name, *labels):
        (tmp_path / folder / name).mkdir(parents=True)
        (tmp_path / folder / name / "d.txt").write_text(TEXT)
        (tmp_path / folder / name / "d.ann").write_text(
            "".join(f"T1\t{one} 0 8\tAda Berg\n" for one in labels)
        )

    write("in", "kim", "PER")
    write("in", "lee", "ORG")
    write("rework", "lee", "PER")
    nerdiag.convert(tmp_path / "in", to="project", output=(path := tmp_path / "work.nerdiag"))
    with ProjectFile.open(path) as project:
        sources = project.sources
        project.revise(
            project.plan_reload(replace(sources, paths=(*sources.paths, str(tmp_path / "rework"))))
        )
    said = json.loads(run("merge", path, "--to", "source", "-o", out, "--json").stdout)
    assert json.dumps([str(tmp_path / "in" / "lee" / "d.ann")]) in json.dumps(said)
