"""The Models page's tab for links and boxes."""

import json

from nerdiag.reports.model import Table
from tests.analyses.evaluation.tuples.support import written
from tests.formats.readback import save
from tests.formats.tuple_samples import BOXES, JSON_SAMPLES, POSTS


def tab_on(user, gold, predictions):
    user.open(gold)
    user.visit("Models")
    user.drop(predictions)
    return user.click_tab("Links and boxes").tabs["Links and boxes"]


def test_boxes_are_scored_again_when_the_threshold_changes(user, tmp_path):
    save(tmp_path, "42.xml", BOXES)
    half = {
        "img_id": "42.jpg",
        "prediction": [{"entity": "Ada Byron", "type": "PER", "box2d": [0, 0, 10, 5]}],
    }
    tab = tab_on(user, save(tmp_path, "posts.txt", POSTS), written(tmp_path, "m.json", half))
    assert list(tab.scores.model.frame["tp"]) == [1, 0, 0]
    assert tab.mistakes.model.frame["kind"].iloc[0] == "wrong box"
    assert [lane.name for lane in tab.text.lanes] == ["posts", "m"]
    user.pick("Threshold", "IoU from")
    user.pick("Table", "Groundable")
    assert list(tab.scores.model.frame["tp"]) == [1, 0, 1, 0]


def test_generated_relations_unseen_types_and_the_export(user, tmp_path):
    answer = {
        "sentence": JSON_SAMPLES["uie"]["text"],
        "response": json.dumps(JSON_SAMPLES["instructuie"]["relations"]),
    }
    tab = tab_on(
        user, written(tmp_path, "gold.json", JSON_SAMPLES["uie"]), written(tmp_path, "m.jsonl", answer)
    )
    assert (
        dict(zip(*(tab.scores.model.frame[key] for key in ("subtask", "tp")), strict=True))[
            "Relations, boundary"
        ]
        == 1
    )
    menu = tab.unseen.menu()
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == "hire").trigger()
    page = user.settle()
    assert set(tab.scores.model.frame["group"]) == {"seen", "unseen"}
    assert "Generalisation gap" in [
        table.title for table in page.export().build(lambda *_: None).blocks(Table)
    ]
