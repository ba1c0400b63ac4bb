"""Each command that reads data, at a size and at ten times that size."""

import shutil

MOST_GROWTH = 12
# The smaller size, in tokens or a table's rows, and the command. Those that train a tagger get less.
COMMANDS = (
    (200_000, "inspect {five} --json"),
    (200_000, "agree {five} --json"),
    (20_000, "agree {five} --gamma --json"),
    (200_000, "disagreements {five} --json"),
    (100_000, "compare {five} --by batch:{half} --json"),
    (50_000, "merge {five} -o {out}/gold.conll"),
    (50_000, "feedback {five} --gold a0 -o {out}"),
    (200_000, "convert {five} -o {out}/five.nerdiag"),
    (200_000, "convert {a} --to jsonl -o {out}/a.jsonl"),
    (200_000, "evaluate {a} {b} --train {a} --json"),
    (200_000, "diff {a} {b} --json"),
    (100_000, "audit {a} --json"),
    (100_000, "fix {a} --check edge-punctuation -o {out}"),
    (100_000, "split {a} -o {out}"),
    (100_000, "subwords {a} --tokenizer {tokenizer} --json"),
    (10_000, "suspects {a} --json"),
    (10_000, "curve {a} --json"),
    (50_000, "merge {project} --open-sites vote -o {out}/gold.conll"),
    (50_000, "agenda {project} --json"),
    (50_000, "guideline {project} --json"),
    (50_000, "log {project} --json"),
    (50_000, "rework {project} -o {out}"),
    (50_000, "ask {project} -o {out}/questions.html"),
    (500, "forecast {scores} --target f1 --json"),
)
# Two copies of one long text that differ, and must be aligned.
_EDITED = ((100_000, "agree {edited} --json"), (100_000, "diff {edited}/a0.jsonl {edited}/a1.jsonl --json"))
# These need several documents, or none.
_NOT_FOR_ONE_DOCUMENT = ("compare", "split", "curve", "forecast")
_HEADINGS = "Command", "Size", "Seconds", "Times", "MB", "Times", "Result"


def scaling(run):
    """Ten times the size, in documents of 200 tokens"""
    _grow(run, COMMANDS, "conll", "projects")


def book(run):
    """Ten times the size, in one document"""
    commands = [(size, line) for size, line in COMMANDS if not line.startswith(_NOT_FOR_ONE_DOCUMENT)]
    _grow(run, [*commands, *_EDITED], "book", "book-projects")


def _grow(run, commands, kind, projects):
    rows = []
    for size, line in commands:
        if run.commands and line.split()[0] not in run.commands:
            continue
        title = line.replace("{", "").replace("}", "").removesuffix(" --json").partition(" -o ")[0]
        small, large = (_cost(run, line, title, own, kind, projects) for own in (size, 10 * size))
        time, memory = large.wall / small.wall, large.megabytes / small.megabytes
        seconds = f"{small.wall:.1f} to {large.wall:.1f}"
        megabytes = f"{small.megabytes:,.0f} to {large.megabytes:,.0f}"
        result = run.result(title, max(time, memory) <= MOST_GROWTH)
        sizes = f"{size:,} to {10 * size:,}"
        rows.append((f"`{title}`", sizes, seconds, f"{time:.1f}", megabytes, f"{memory:.1f}", result))
    run.costs.clear()
    run.table(_HEADINGS, rows)


def _cost(run, line, title, size, kind, projects):
    out = run.folder / "written"
    places = {
        "five": lambda: run.files(kind, size, 5),
        "a": lambda: run.files(kind, size, 5) / "a0.conll",
        "b": lambda: run.files(kind, size, 5) / "a1.conll",
        "edited": lambda: run.files("edited", size, 2),
        "project": lambda: run.files(projects, size, 5) / "decided.nerdiag",
        "tokenizer": lambda: run.files("tokenizer", 20_000, 1) / "tokenizer.json",
        "scores": lambda: run.files("scores", size, 1) / "scores.csv",
        "half": lambda: size // 400,
        "out": lambda: out,
    }
    used = {name: place() for name, place in places.items() if f"{{{name}}}" in line}
    cost = run.nerdiag(f"{title}, {size:,}", *(word.format(**used) for word in line.split()))
    shutil.rmtree(out, ignore_errors=True)
    return cost
