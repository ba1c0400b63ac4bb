import nerdiag
from nerdiag.analyses.diff import texts
from tests.support import corpus_of


def test_a_text_compared_in_pieces_has_the_edits_that_were_made(monkeypatch):
    monkeypatch.setattr(texts, "_PIECE", 50)
    old = [f"w{number}" for number in range(400)]
    new = ["x" * (1 + at % 7) if at % 45 == 3 else word for at, word in enumerate(old)]
    versions = (corpus_of(" ".join(words), a=[]) for words in (old, new))
    changes = nerdiag.diff(*versions).to_json()["other_changes"]
    made = [(was, now) for was, now in zip(old, new, strict=True) if was != now]
    assert [(change["old"]["text"], change["new"]["text"]) for change in changes] == made
