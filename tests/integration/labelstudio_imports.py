"""Import what nerdiag writes into a real Label Studio, export it again, and compare.

python -m tests.integration.labelstudio_imports TOOLS [EXPORT...]

TOOLS is a folder for the tool's environment. Further exports are tried besides the saved ones.
"""

import json
import sys
import tempfile
from pathlib import Path

import nerdiag
from nerdiag.corpus.edits import set_roles
from tests.formats.exports import marked
from tests.formats.test_labelstudio_patch import EXPORTS, other_media
from tests.integration.team import CONFIG, WORK, regions
from tests.integration.team import TEXTS as TEAM_TEXTS
from tests.integration.tools import Person, label_studio
from tests.writing_back import said

SAVED = ("default-json.json", "default-json_min.json", "default-csv.csv", "drawn-json.json")
SAVED += ("nested-json.json", "perregion-json.json", "taxlabel-json.json", "api-tasks.json")


class Trial:
    def __init__(self, lead, folder):
        self.lead, self.folder = lead, folder

    def project(self, config, path):
        number = self.lead("POST", "/api/projects/", {"title": "Trial", "label_config": config})["id"]
        self.send(number, path)
        return number

    def send(self, number, path):
        reply = self.lead.http.post(
            f"/api/projects/{number}/import", files={"file": (path.name, path.read_bytes())}
        )
        assert reply.is_success, (path, reply.text[:500])

    def exported(self, number, name="back.json"):
        tasks = self.lead("GET", f"/api/projects/{number}/export", exportType="JSON")
        (self.folder / name).write_text(json.dumps(tasks))
        return self.folder / name

    def ordinary(self, corpus):
        """One layer as an annotator's work and as gold. Gives the config."""
        name = corpus.names("annotator")[0]
        for role in ("annotator", "gold"):
            layer = set_roles(corpus.select(layers=[name]), {name: role})
            nerdiag.save(layer, out := self.folder / "out.json", "labelstudio")
            config = out.with_suffix(".config.xml").read_text()
            back = nerdiag.load(self.exported(self.project(config, out)), accept="label-fields")
            assert [one.role for one in back.layers] == [role]
            assert {fact[1:] for fact in said(back)} == {fact[1:] for fact in said(layer)}
        nerdiag.save(corpus, out, "labelstudio")
        self.project(config := out.with_suffix(".config.xml").read_text(), out)
        return config

    def source(self, path, config):
        nerdiag.merge(path, method="vote", to="source", output=(copy := self.folder / f"copy-{path.stem}"))
        # The tool fails on predictions that are only numbers, even in its own export.
        tasks = json.loads((copy / path.name).read_bytes())
        if any(type(one) is int for task in tasks for one in task.get("predictions", ())):
            (copy / path.name).write_text(json.dumps([task | {"predictions": []} for task in tasks]))
        back = self.exported(self.project(config, copy / path.name))
        assert said(nerdiag.load(back)) == said(nerdiag.load(copy / path.name))

    def return_trip(self, people):
        """Rework and gold are imported as files into the project that the work came from."""
        (tasks := self.folder / "tasks.json").write_text(json.dumps([{"body": TEAM_TEXTS[1]}]))
        number = self.project(CONFIG, tasks)
        [task] = self.lead("GET", "/api/tasks/", project=number)["tasks"]
        for name, person in people.items():
            person("POST", f"/api/tasks/{task['id']}/annotations/", {"result": regions(1, WORK[name][1])})
        cai, export = (
            str(people["cai"]("GET", "/api/current-user/whoami")["id"]),
            self.exported(number, "team.json"),
        )
        with nerdiag.Project.create(self.folder / "p.nerdiag", export) as project:
            site = project.next_site()
            project.decide(site, [nerdiag.Span.at(5, 12, "PER")])
            project.flag(site, defer=False)
            nerdiag.rework(project, output=self.folder / "rework")
            nerdiag.merge(project, output=self.folder / "gold.json", to="labelstudio")
            before = marked(nerdiag.load(export))
            self.send(number, self.folder / "gold.json")
            self.send(number, self.folder / f"rework/{cai}/{cai}.json")
            gold = {"ground_truth": next(iter(before.values()))}
            assert marked(nerdiag.load(self.exported(number, "team.json"))) == before | gold
            [copy] = json.loads(export.read_bytes())[-1]["annotations"]
            people["cai"]("PATCH", f"/api/annotations/{copy['id']}/", {"result": copy["result"]})
            after = nerdiag.load(self.exported(number, "team.json"))
            assert marked(after) == before | gold | {cai: gold["ground_truth"]} != before | gold
            assert len(after.documents) == 1
            print(*project.reload())
            assert project.next_site() is None


def run(server, folder, more, page="signup"):
    trial = Trial(Person.of_label_studio(server, "lead", "login"), folder)
    people = {name: Person.of_label_studio(server, name, page) for name in WORK}
    for kind in ("paragraphlabels", "hypertextlabels"):
        other_media(folder / f"{kind}.json", kind)
    for path in [*(EXPORTS / name for name in SAVED), *folder.glob("*labels.json"), *more]:
        corpus = nerdiag.load(path)
        config = trial.ordinary(corpus)
        # An import may credit only members, and the tool takes no flat export or API page for annotations.
        is_export = path.suffix == ".json" and not any(word in path.name for word in ("_min", "api-"))
        if is_export := is_export and {"1", "2"} <= set(corpus.names("annotator")) <= {"1", "2", "3", "4"}:
            trial.source(path, config)
        print(f"{path.name}: imported as --to labelstudio{' and --to source' * is_export}")
    trial.return_trip(people)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, label_studio(Path(sys.argv[1]), Path(scratch)) as address:
        run(address, Path(scratch), list(map(Path, sys.argv[2:])))
