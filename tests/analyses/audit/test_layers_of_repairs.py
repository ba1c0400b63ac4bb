"""What loading repaired is counted in the layers whose files needed it."""

import json

import pytest

import nerdiag

TEXT = "Ada left Oslo."


def drift(source, **options):
    return next(one for one in nerdiag.audit(source, **options).findings if one.check.name == "offset-drift")


@pytest.mark.parametrize("in_project", [False, True])
def test_only_the_layers_with_a_repair_are_named(tmp_path, in_project):
    source = tmp_path / "team"
    for name, edges in {"ann": "8 12", "bob": "9 13", "cy": "7 11"}.items():
        (source / name).mkdir(parents=True)
        (source / name / "d.txt").write_text(TEXT)
        (source / name / "d.ann").write_text(f"T1\tPER 0 3\tAda\nT2\tLOC {edges}\tOslo\n")
    if in_project:
        nerdiag.Project.create(tmp_path / "p.nerdiag", source).close()
        source = tmp_path / "p.nerdiag"
    found = drift(source, rename={"cy": "di"})
    assert "in 2 of 3 layers" in found.message
    assert [at.layer for at in found.locations] == ["ann", "di"]


def test_a_repair_in_a_shared_file_is_blamed_on_no_layer(tmp_path):
    lines = (
        {
            "id": "d",
            "annotator": name,
            "text": TEXT,
            "spans": [{"start": at, "end": at + 4, "label": "LOC", "text": "Oslo"}],
        }
        for name, at in {"ann": 8, "bob": 9}.items()
    )
    (tmp_path / "both.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert drift(tmp_path / "both.jsonl").message == "1 place where the offsets have drifted from the text."
