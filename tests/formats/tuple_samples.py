"""One small file in each format of links and boxes. An arrow stands for a tab."""

import json

TEXT = "Ada joined Acme Labs"
TOKENS = TEXT.split()
_ADA, _ACME = {"type": "per", "offset": [0]}, {"type": "org", "offset": [2, 3]}
_BYRON = {"start": 0, "end": 1, "phrase": "Ada Byron", "entity_type": "PER"}

JSON_SAMPLES = {
    "uie": {
        "text": TEXT,
        "tokens": TOKENS,
        "entity": [_ADA, _ACME],
        "relation": [{"type": "works for", "args": [_ADA, _ACME]}],
        "event": [{"type": "hire", "offset": [1], "args": [{"type": "employee", "offset": [0]}]}],
    },
    "dygie": {
        "doc_key": "d1",
        "sentences": [["News", "."], TOKENS],
        "ner": [[], [[2, 2, "per"], [4, 5, "org"]]],
        "relations": [[], [[2, 2, 4, 5, "works for"]]],
        "events": [[], [[[3, "hire"], [2, 2, "employee"]]]],
    },
    "spert": {
        "tokens": TOKENS,
        "entities": [{"type": "per", "start": 0, "end": 1}, {"type": "org", "start": 2, "end": 4}],
        "relations": [{"type": "works for", "head": 0, "tail": 1}],
    },
    "instructuie": {
        "sentence": TEXT,
        "entities": [{"name": "Ada", "type": "per"}, {"name": "Acme Labs", "type": "org"}],
        "relations": [{"type": "works for", "head": {"name": "Ada"}, "tail": {"name": "Acme Labs"}}],
        "events": [{"type": "hire", "trigger": "joined", "arguments": [{"name": "Ada", "role": "employee"}]}],
    },
    "casie": {
        "content": TEXT,
        "cyberevent": {
            "hopper": [
                {
                    "events": [
                        {
                            "subtype": "hire",
                            "nugget": {"startOffset": 4, "endOffset": 10, "text": "joined"},
                            "argument": [{"startOffset": 0, "endOffset": 3, "role": {"type": "employee"}}],
                        }
                    ]
                }
            ]
        },
    },
    "gts": {
        "sentence": "Great hot soup",
        "triples": [
            {
                "target_tags": r"Great\O hot\B soup\I",
                "opinion_tags": r"Great\B hot\O soup\O",
                "sentiment": "positive",
            }
        ],
    },
    "sake": {
        "img_id": "42.jpg",
        "tokens": ["Ada", "Byron"],
        "gt_entities": [{**_BYRON, "region_box": [0, 0, 10, 10]}, {**_BYRON, "region_box": [20, 0, 30, 10]}],
    },
}
TRIPLETS = "Great hot soup####[([1, 2], [0], 'POS')]\nWe left early####[]\n"
POSTS = (
    "IMGID:42\nAda→B-PER\nByron→I-PER\nin→O\nOslo→B-LOC\nis→O\nAda→B-PER\nByron→I-PER\n\n"
    "IMGID:43\nUlm→B-LOC\n#→O\n\n"
)
BOXES = (
    "<annotation><size><width>200</width><height>100</height></size>"
    + "".join(
        f"<object><name>Ada Byron</name><bndbox><xmin>{left}</xmin><ymin>0</ymin>"
        f"<xmax>{left + 10}</xmax><ymax>10</ymax></bndbox></object>"
        for left in (0, 20)
    )
    + "</annotation>"
)
SAMPLES = {name: (f"{name}.json", json.dumps(value)) for name, value in JSON_SAMPLES.items()}
SAMPLES["aste"] = ("aste.txt", TRIPLETS)
