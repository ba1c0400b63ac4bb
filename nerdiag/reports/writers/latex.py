"""The main table for a paper, in booktabs style."""

from collections.abc import Iterable
from pathlib import Path

from nerdiag.base.notices import Notice
from nerdiag.reports.formatting import numeric_columns, one_line, shown_rows
from nerdiag.reports.model import Report
from nerdiag.reports.writers.shared import Cleaner, main_table, provenance_rows

_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {char: f"{{{char}}}" for char in "[]*"}  # These would be read as arguments of the row break.
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "–": "--", "⏎": " ", "≥": r"$\geq$", "≤": r"$\leq$"}
    | {"α": r"$\alpha$", "κ": r"$\kappa$", "γ": r"$\gamma$", "Δ": r"$\Delta$", "−": "$-$", "→": r"$\to$"}
)


def write(report: Report, path: Path) -> list[Notice]:
    table, clean = main_table(report, "latex"), Cleaner()

    def escaped(text: str) -> str:
        return one_line(clean(text)).translate(_ESCAPES)

    def row(cells: Iterable[str]) -> str:
        return "    " + " & ".join(map(escaped, cells)) + r" \\"

    alignment = "".join("r" if numeric else "l" for numeric in numeric_columns(table))
    lines = [
        *(one_line(f"% {name}: {value}") for name, value in provenance_rows(report)),
        r"% Needs \usepackage{booktabs}.",
        r"\begin{table}",
        r"  \centering",
        rf"  \begin{{tabular}}{{{alignment}}}",
        r"    \toprule",
        row(column.heading for column in table.columns),
        r"    \midrule",
        *map(row, shown_rows(table)),
        r"    \bottomrule",
        r"  \end{tabular}",
        rf"  \caption{{{escaped(f'{table.title}. {table.note}'.strip())}}}",
        r"\end{table}",
    ]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return clean.notices()
