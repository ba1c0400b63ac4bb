"""Opening, the CoNLL reader and the audit hold the same labels to be misspelt."""

import pytest

from nerdiag import audit, load


@pytest.mark.parametrize(
    ("usual", "rare", "alike"),
    [
        *(("PERSON", "PEROSN", True), ("MISC", "MICS", True), ("EVENT", "EVNT", True)),
        *(("work_of_art", "Work-Of-Art", True), ("CITY", "СІТΥ", True)),
        *(("DATE", "RATE", False), ("DNA", "RNA", False), ("ARG1", "ARG2", False), ("A+", "A-", False)),
        *(("L1_TERM", "L2_TERM", False), ("नाम", "नीम", False)),
    ],
)
def test_one_verdict_everywhere(tmp_path, usual, rare, alike):
    rows = f"Ada B-{usual}\nleft O\n\n" * 12 + f"Bo B-{rare}\nleft O\n"
    (tmp_path / "a.conll").write_text(rows, encoding="utf-8")
    corpus = load(tmp_path / "a.conll")
    codes = {notice.code for notice in corpus.notices}
    found = "look-alike-label" in [finding.check.name for finding in audit(corpus).findings]
    assert ("similar-labels" in codes, found) == (alike, alike)
    assert alike or "label-typo" not in codes
