"""Whether every form of answer is read as JSON is: python -m tests.benchmarks.answer_forms GOLD...

Each document's gold spans are written out as a model would list them.
"""

import json
import sys

import nerdiag
from nerdiag.analyses.evaluation.llm.annotation import annotate

DOCUMENTS = 200


def grouped(pairs):
    return {label: [words for words, own in pairs if own == label] for _, label in pairs}


def lines(template, before="", after=""):
    def write(pairs):
        rows = (template.format(n=n, words=words, label=label) for n, (words, label) in enumerate(pairs, 1))
        return before + "\n".join(rows) + after

    return write


FORMS = {
    "bullets": lines("- {words} ({label})"),
    "bold, in prose": lines(
        "{n}. **{words}** ({label})", "Here are the entities:\n\n", "\n\nI hope that helps!"
    ),
    "dashes": lines("* {words} - {label}"),
    "type first": lines("{label}: {words}"),
    "fields": lines("{n}. Entity: {words}, Type: {label}"),
    "table": lines("| {words} | {label} |", "| Entity | Type |\n|---|---|\n"),
    "headings": lambda pairs: "\n".join(
        f"**{label}:**\n" + "\n".join(f"- {words}" for words in own) for label, own in grouped(pairs).items()
    ),
    "commas": lambda pairs: "\n".join(f"{label}: {', '.join(own)}" for label, own in grouped(pairs).items()),
    "LangExtract": lambda pairs: json.dumps(
        {"extractions": [{label: words, f"{label}_attributes": {}} for words, label in pairs]}
    ),
}


def differences(path):
    """The number of answers in each form, and those that are read otherwise than their JSON."""
    corpus, answers, found = nerdiag.load(path), 0, []
    for doc, _, work in corpus.annotations():
        text = corpus.documents[doc].text
        if answers == DOCUMENTS or not (
            pairs := [(" ".join(s.text_in(text).split()), s.label) for s in work.spans]
        ):
            continue
        answers += 1

        def read(answer, text=text):
            return sorted(annotate(text, answer, corpus.labels).meta["llm"]["strings"])

        expected = read(json.dumps([{"text": words, "label": label} for words, label in pairs]))
        for name, write in FORMS.items():
            if (got := read(write(pairs))) != expected:
                found.append(
                    (name, [s for s in expected if s not in got], [s for s in got if s not in expected])
                )
    return answers, found


if __name__ == "__main__":
    for path in sys.argv[1:]:
        answers, found = differences(path)
        print(f"{path}: {len(found)} of {answers * len(FORMS)} answers differ", *found[:20], sep="\n  ")
