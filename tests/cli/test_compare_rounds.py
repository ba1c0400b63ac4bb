from nerdiag.loading.output import save
from tests.support import corpus_of, run


def test_flags_may_name_a_layer_that_only_the_later_round_has(tmp_path):
    layers = {name: [(0, 3, "PER")] for name in "AB"}
    save(corpus_of("Ada left", **layers), tmp_path / "before.jsonl")
    save(corpus_of("Ada left", **layers, C=[]), tmp_path / "after.jsonl")
    rounds = "compare", tmp_path / "before.jsonl", tmp_path / "after.jsonl", "--rename", "C=final"
    assert run(*rounds, "--gold", "final").exit_code == 0
    assert run(*rounds, "--gold", "nobody").exit_code != 0
