"""A made-up team's work, put into the real tools as its members would."""

TEXTS = [
    "Dr Ada Quill joined Norvik Bank in Oslo.",
    "🎉 Dr Bo Lind left Norvik Bank for Tromsø.",
    "Nothing happened that day.",
    "Dr Cy Moss flew to Bergen.",
    "Ida Frost visited Oslo.",
    "Per Holm still lives in Bodø.",
    "Nobody has opened this one.",
]
CONFIG = """<View>
  <Labels name="entity" toName="story"><Label value="PER"/><Label value="ORG"/><Label value="LOC"/></Labels>
  <Text name="story" value="$body"/>
</View>"""
_AGREED = {
    0: {"Ada Quill": "PER", "Norvik Bank": "ORG", "Oslo": "LOC"},
    1: {"Bo Lind": "PER", "Norvik Bank": "ORG", "Tromsø": "LOC"},
    2: {},
    3: {"Cy Moss": "PER", "Bergen": "LOC"},
    4: {"Ida Frost": "PER", "Oslo": "LOC"},
}
WORK = {
    "ana": _AGREED | {5: {"Per Holm": "PER", "Bodø": "LOC"}},
    "ben": _AGREED | {0: {"Ada Quill": "PER", "Norvik Bank": "LOC", "Oslo": "LOC"}},
    "cai": _AGREED
    | {
        1: {"Dr Bo Lind": "PER", "Norvik Bank": "ORG", "Tromsø": "LOC"},
        3: {"Dr Cy Moss": "PER", "Bergen": "LOC"},
    },
}
"""Each person's labels, by the text's position and the words."""


def places(position, marks):
    text = TEXTS[position]
    return sorted(
        (text.index(words), text.index(words) + len(words), label) for words, label in marks.items()
    )


def regions(position, marks):
    return [
        {
            "id": f"s{start}",
            "from_name": "entity",
            "to_name": "story",
            "type": "labels",
            "value": {"start": start, "end": end, "text": TEXTS[position][start:end], "labels": [label]},
        }
        for start, end, label in places(position, marks)
    ]


def annotate_in_label_studio(lead, people):
    """Returns the project's number and its tasks' ids.

    Each task wants three annotators. The sixth has one, a draft and a skip, and the last only a draft. On the
    fifth, the lead has made Ana's work the ground truth. A model has predicted the first.
    """
    settings = {"title": "Harbour news", "label_config": CONFIG, "maximum_annotations": 3}
    number = lead("POST", "/api/projects/", settings)["id"]
    tasks = [{"body": text} for text in TEXTS]
    ids = lead("POST", f"/api/projects/{number}/import", tasks, return_task_ids="true")["task_ids"]
    for name, work in WORK.items():
        for position, marks in work.items():
            body = {"result": regions(position, marks), "ground_truth": (name, position) == ("ana", 4)}
            people[name]("POST", f"/api/tasks/{ids[position]}/annotations/", body)
    people["ben"]("POST", f"/api/tasks/{ids[5]}/drafts", {"result": regions(5, {"Bodø": "LOC"})})
    people["ben"]("POST", f"/api/tasks/{ids[6]}/drafts", {"result": []})
    people["cai"]("POST", f"/api/tasks/{ids[5]}/annotations/", {"result": [], "was_cancelled": True})
    guess = {"task": ids[0], "model_version": "tagger-1", "result": regions(0, {"Oslo": "LOC"})}
    lead("POST", "/api/predictions/", guess)
    return number, ids


def annotate_in_doccano(lead, people):
    """Returns the project's path in the API, its documents' ids and its labels' ids."""
    settings = {"name": "Harbour news", "description": "Made up", "project_type": "SequenceLabeling"}
    number = lead("POST", "/v1/projects", settings | {"resourcetype": "SequenceLabelingProject"})["id"]
    path = f"/v1/projects/{number}"
    labels = {
        name: lead("POST", f"{path}/span-types", {"text": name})["id"] for name in ("PER", "ORG", "LOC")
    }
    ids = [lead("POST", f"{path}/examples", {"text": text})["id"] for text in TEXTS]
    role = next(one["id"] for one in lead("GET", "/v1/roles") if one["name"] == "annotator")
    for name, work in WORK.items():
        lead("POST", f"{path}/members", {"user": people[name]("GET", "/v1/me")["id"], "role": role})
        for position, marks in work.items():
            mark_in_doccano(people[name], f"{path}/examples/{ids[position]}", labels, position, marks)
            people[name]("POST", f"{path}/examples/{ids[position]}/states", {})
    return path, ids, labels


def mark_in_doccano(person, document, labels, position, marks):
    for start, end, label in places(position, marks):
        # A browser counts UTF-16 units.
        start, end = (len(TEXTS[position][:edge].encode("utf-16-le")) // 2 for edge in (start, end))
        person(
            "POST", f"{document}/spans", {"start_offset": start, "end_offset": end, "label": labels[label]}
        )
