"""Reference values on the CoNLL-03 outputs of Fu, Liu and Neubig (2020), and on real answers of LLMs."""

import json
import re
from collections import Counter
from functools import cache

import pytest

from nerdiag import evaluate, load_systems
from nerdiag.analyses.evaluation.inputs.systems import load_training
from nerdiag.loading.options import LoadOptions
from tests.support import corpus_of

PREDICTED_AND_CORRECT = {
    "CflairWglove_lstmCrf": (5682, 5270), "CelmoWglove_lstmCrf": (5658, 5213),
    "CelmoWnone_lstmCrf": (5648, 5176), "CbertWnon_snonMlp": (5714, 5175),
    "CcnnWglove_lstmCrf": (5672, 5121), "CcnnWglove_cnnCrf": (5619, 5078),
    "CflairWnone_lstmCrf": (5664, 5089), "CcnnWglove_lstmMlp": (5754, 5020),
    "CcnnWrand_lstmCrf": (5528, 4683), "CnoneWrand_lstmCrf": (4939, 4136), "CcnnWnone_lstmCrf": (5611, 4335),
}  # fmt: skip
# For CflairWglove: gold/predicted/correct in each bucket, Spearman and spread.
# Over all systems: ζ, ρ and Friedman's χ².
ATTRIBUTES = {
    "eLen": ("3574/3553/3334 1776/1818/1674 236/239/205 62/72/57",
             -1, 0.0386, 1.4363, 0.8364, 29.291),
    "sLen": ("1485/1502/1404 1417/1418/1314 1457/1463/1346 1289/1299/1206",
             -0.4, 0.0067, 20.3633, 0.5818, 21.873),
    "eDen": ("1416/1470/1308 1415/1418/1324 1552/1545/1466 1265/1249/1172",
             0.4, 0.0147, 0.3015, 0.8364, 25.145),
    "oDen": ("1091/1096/1017 1579/1582/1466 1547/1547/1458 1431/1457/1329",
             -0.4, 0.0080, 0.1623, 0.5273, 14.127),
    "eFre": ("2500/2535/2258 1132/1114/1054 1057/1060/1011 959/973/947",
             1, 0.0303, 19.5540, 1, 33),
    "tFre": ("2311/2350/2178 2054/2061/1932 1934/1943/1830 1813/1871/1711",
             -0.2, 0.0056, 63.9554, 0.5455, 20.782),
    "eCon": ("2618/2651/2354 111/96/81 302/315/288 2617/2620/2547",
             0.8, 0.0710, 0.5116, 0.8364, 31.036),
    "tCon": ("2725/2745/2464 1169/1224/1052 1869/1888/1814 2349/2368/2321",
             0.8, 0.0436, 0.5140, 0.8727, 28.636),
}  # fmt: skip


@pytest.fixture(scope="module")
def conll(shared_data):
    folder = shared_data / "interpreteval" / "conll03"
    files = {name: next(folder.glob(f"systems/*_{name}_*")) for name in PREDICTED_AND_CORRECT}
    corpus = load_systems(folder / "test.txt", *(f"{name}={path}" for name, path in files.items()))
    return files, evaluate(corpus, train=load_training([folder / "train.txt"], LoadOptions()), bootstrap=0)


def test_all_eleven_systems_have_their_counts(conll):
    assert {
        row["name"]: (row["tp"] + row["fp"], row["tp"]) for row in conll[1].scores
    } == PREDICTED_AND_CORRECT
    assert {row["support"] for row in conll[1].scores} == {5648}


@pytest.mark.parametrize("attribute", ATTRIBUTES)
def test_buckets_and_their_summaries(conll, attribute):
    cells, *figures, friedman = ATTRIBUTES[attribute]
    breakdown = conll[1].breakdowns[attribute]
    assert [f"{c['support']}/{c['predicted']}/{c['tp']}" for c in breakdown.cells(0)] == cells.split()
    own, profile = breakdown.diagnosis(0), breakdown.profile()
    assert [own["spearman"], own["spread"], profile["zeta"], profile["rho"]] == pytest.approx(
        figures, abs=5e-5
    )
    assert profile["friedman"] == pytest.approx(friedman, abs=5e-4)
    assert profile["p"] < 0.003


def test_seqeval_and_seqscore_count_the_same_for_each_label(conll):
    from seqeval.metrics.sequence_labeling import get_entities
    from seqscore.encoding import get_encoding

    bio, (files, result) = get_encoding("BIO"), conll

    @cache
    def chunks(tags):
        """Most sentences' tags recur, in gold and in other systems, so each is decoded once."""
        found = get_entities(list(tags))
        mentions = bio.decode_labels(bio.repair_labels(tags, "conlleval"))
        assert [(each.type, each.span.start, each.span.end - 1) for each in mentions] == found
        return set(found)

    for (name, path), ours in zip(files.items(), result.scores, strict=True):
        theirs = Counter()
        for block in re.split(r"\n\s*\n", path.read_text().strip()):
            cells = tuple(block.split())
            gold, said = chunks(cells[1::3]), chunks(cells[2::3])
            for key, found in (("tp", gold & said), ("fp", said - gold), ("fn", gold - said)):
                theirs.update((label, key) for label, *_ in found)
        assert theirs == {
            (row["label"], key): row[key] for row in ours["labels"] for key in ("tp", "fp", "fn")
        }, name


def triples(system):
    return [(s["tp"] + s["fn"], s["tp"] + s["fp"], s["tp"]) for s in system["strings"].values()]


def test_string_scores_of_marked_up_answers(shared_data):
    folder = shared_data / "llm-ner" / "mtsamples"
    answers = [folder / name for name in ("gpt35_baseline", "gpt4_baseline", "gpt4_5shot")]
    systems = evaluate(load_systems(folder / "gold", *answers), bootstrap=0).scores
    assert list(map(triples, systems)) == [
        [(285, 190, 92), (284, 186, 91)], [(285, 319, 155), (284, 317, 154)],
        [(285, 326, 181), (284, 324, 180)],
    ]  # fmt: skip
    # Three answers are no copy of the text at all, and count under syntax.
    assert [s["failures"]["altered"]["count"] + s["failures"]["syntax"]["count"] for s in systems] == [
        101,
        75,
        1,
    ]


def test_string_scores_of_chinese_json_answers(shared_data):
    path = shared_data / "llm-ner" / "msra" / "10151500_test__0_response.json"
    records = json.loads(path.read_text("utf-8"))
    gold = [
        [
            (at := each["sentence"].index(words), at + len(words), label)
            for words, label in each["label"].items()
        ]
        for each in records
    ]
    corpus = load_systems(corpus_of([each["sentence"] for each in records], gold=gold), llm=[path])
    (system,) = evaluate(corpus, bootstrap=0).scores
    assert (triples(system)[1], round(system["strings"]["set"]["f1"], 4)) == ((4, 9, 2), 0.3077)
