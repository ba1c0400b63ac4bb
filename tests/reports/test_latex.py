"""What broke when the tables were compiled. TeX itself is too large to ask of a test run."""

import pandas as pd
import pytest

from nerdiag.reports.model import Column, Report, Section, Table
from nerdiag.reports.output import write_report


def latex(tmp_path, *texts):
    frame = pd.DataFrame({"text": texts, "change": -0.5})
    table = Table("T", frame, [Column("text", "Text"), Column("change", "Change", "score")])
    notices = write_report(Report("", [Section("s", "", [table])]), tmp_path / "r.tex")
    return (tmp_path / "r.tex").read_text(encoding="utf-8"), [notice.code for notice in notices]


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("ρ and χ²", r"$\rho$ and $\chi$$^2$"),
        ("✓ Right", r"$\surd$ Right"),
        ("e\u0301\u200b\u2009x", "é x"),
        ("--flag?`", r"-{}-flag?\textasciigrave{}"),
    ],
)
def test_signs_are_written_as_pdflatex_can_set_them(tmp_path, text, written):
    source, codes = latex(tmp_path, text)
    assert rf" {written} & $-$0.500 \\" in source and not codes
    assert r"% Needs \usepackage{booktabs}." in source


def test_another_script_stays_whole_and_gets_a_notice(tmp_path):
    source, codes = latex(tmp_path, "Ελλάδα")
    assert "Ελλάδα" in source and codes == ["needs-unicode-tex"]


def test_long_text_wraps_and_many_rows_run_over_pages(tmp_path):
    wide, _ = latex(tmp_path, "word " * 60)
    assert "{booktabs,array,graphicx}" in wide and "p{40em}r}" in wide
    tall, _ = latex(tmp_path, *map(str, range(100)))
    assert "{booktabs,longtable}" in tall and r"\begin{table}" not in tall and " 99 & " in tall
