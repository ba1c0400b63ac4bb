"""Running `evaluate` on files, and reading its counts."""

import json

from tests.formats.readback import save
from tests.support import run


def written(folder, name, *items):
    return save(folder, name, "\n".join(json.dumps(item) for item in items))


def evaluated(*arguments):
    result = run("evaluate", *arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def counts(system):
    """Gold, predicted and right for each subtask."""
    return {name: (s["tp"] + s["fn"], s["tp"] + s["fp"], s["tp"]) for name, s in system["subtasks"].items()}


def codes(data):
    return {notice["code"] for notice in data["notices"]}
