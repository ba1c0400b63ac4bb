"""The main table for a paper, in booktabs style, made to fit the page."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from nerdiag.core.notices import Notice
from nerdiag.reports.display import numeric_columns, one_line, shown_rows
from nerdiag.reports.model import Report
from nerdiag.reports.writers.shared import Cleaner, main_table, provenance_rows

# In characters: a line of an article, one in small print, and the least that a wrapped column gets.
_LINE, _SMALL_LINE, _NARROWEST = 58, 90, 8
# A table with more lines does not fit a page, and becomes a longtable.
_PAGE_LINES = 42
_SIGNS = {"≥": r"\geq", "≤": r"\leq", "−": "-", "→": r"\to", "²": "^2", "✓": r"\surd", "✗": r"\times"}
_GREEK = {"α": "alpha", "γ": "gamma", "Δ": "Delta", "ζ": "zeta", "κ": "kappa", "ρ": "rho", "χ": "chi"}
_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {char: f"{{{char}}}" for char in "[]*"}  # These would be read as arguments of the row break.
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "`": r"\textasciigrave{}", '"': r'\texttt{"}'}
    | {char: f"${sign}$" for char, sign in _SIGNS.items()}
    | dict.fromkeys(["⏎", *map(chr, range(0x2000, 0x200B)), "\u202f"], " ")
    | dict.fromkeys([*map(chr, range(0x2400, 0x2420)), "\ufffd"], "?")
    | dict.fromkeys("\u200b\ufeff", "")
)
_LONE_GREEK = re.compile(f"(?<![Ͱ-Ͽ])[{''.join(_GREEK)}](?![Ͱ-Ͽ])")
_BEYOND_PDFLATEX = re.compile("[^\x00-ſșțȘȚ–—‘’“”„…•€™]")


def write(report: Report, path: Path) -> list[Notice]:
    table, clean = main_table(report, "latex"), Cleaner()
    headings, rows = [column.heading for column in table.columns], shown_rows(table)
    numeric, natural = (
        numeric_columns(table),
        [max(map(len, cells)) for cells in zip(headings, *rows, strict=True)],
    )
    widths = _fitted(natural, numeric)
    lines = sum(max(len(cell) // (n + 1) + 1 for cell, n in zip(row, widths, strict=True)) for row in rows)

    def row(cells: Iterable[str]) -> str:
        return "    " + " & ".join(_escaped(clean(cell)) for cell in cells) + r" \\"

    columns = "".join(
        "r" if right else "l" if width == whole else rf">{{\raggedright\arraybackslash}}p{{{width / 2:g}em}}"
        for right, width, whole in zip(numeric, widths, natural, strict=True)
    )
    head, body = [r"    \toprule", row(headings), r"    \midrule"], [*map(row, rows), r"    \bottomrule"]
    caption = rf"  \caption{{{_escaped(clean(f'{table.title}. {table.note}'.strip()))}}}"
    packages, wide = ["booktabs", *["array"] * (widths != natural)], _line_length(widths) > _LINE
    if lines > _PAGE_LINES:
        # A float cannot break, and its last rows would fall off the page.
        packages.append("longtable")
        opening = r"\begingroup" + r"\scriptsize\setlength{\tabcolsep}{3pt}" * wide
        source = [
            opening,
            rf"\begin{{longtable}}{{{columns}}}",
            rf"{caption} \\",
            *head,
            r"    \endfirsthead",
        ]
        source += [*head, r"    \endhead", *body, r"\end{longtable}", r"\endgroup"]
    else:
        source = [rf"  \begin{{tabular}}{{{columns}}}", *head, *body, r"  \end{tabular}"]
        if wide:
            packages.append("graphicx")
            source = [r"  \resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%", *source]
            source[-1] += "}"
        source = [r"\begin{table}", r"  \centering", *source, caption, r"\end{table}"]
    about = [one_line(f"% {name}: {value}") for name, value in provenance_rows(report)]
    text = "\n".join(source)
    needs = rf"% Needs \usepackage{{{','.join(packages)}}}."
    if re.search("[«»„‚ÐðÞþĄąĘęĮįŲųĐđŊŋ]", text):
        needs += r" With pdfLaTeX, also \usepackage[T1]{fontenc}."
    path.write_text("\n".join([*about, needs, text, ""]), encoding="utf-8", newline="")
    return clean.notices() + _script_notices(text)


def _escaped(text: str) -> str:
    text = unicodedata.normalize("NFC", one_line(text)).translate(_ESCAPES)
    text = _LONE_GREEK.sub(lambda letter: f"$\\{_GREEK[letter[0]]}$", text)
    # Two hyphens would join into a dash, and one before a number is its sign.
    return re.sub(r"^-(?=[\d.,]+%?$)", "$-$", re.sub("-(?=-)", "-{}", text))


def _line_length(widths: Sequence[int]) -> int:
    return sum(widths) + 2 * len(widths)


def _fitted(natural: Sequence[int], numeric: Sequence[bool]) -> list[int]:
    """Each column's width, with the longest texts wrapped until a row fits a line of small print."""
    for limit in range(_SMALL_LINE, _NARROWEST - 1, -1):
        widths = [
            width if right else min(width, limit) for width, right in zip(natural, numeric, strict=True)
        ]
        if _line_length(widths) <= _SMALL_LINE:
            break
    return widths


def _script_notices(source: str) -> list[Notice]:
    if not (found := _BEYOND_PDFLATEX.search(source)):
        return []
    message = f"pdfLaTeX cannot set {found[0]}. Compile with XeLaTeX or LuaLaTeX, and a font that has it."
    return [Notice("warning", "needs-unicode-tex", message)]
