"""Answering a page of questions without a browser. `tests/reports/test_question_page.py` uses a real one."""

import json
import re

from nerdiag.project.opinions.answers_file import checksum


def page_data(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page.read_text("utf-8"))[1])


def span(start, end, label):
    return {"spans": [{"start": start, "end": end, "label": label}]}


def answer(page, author, *answers, day=1, comment=""):
    """One answer for each question in turn: a version's number, an answer as the page writes it, or None."""
    data = page_data(page)
    entries = [
        {
            "place": question["place"],
            "answer": question["versions"][given]["answer"] if isinstance(given, int) else given,
            "comment": comment,
            "time": f"2030-01-{day:02}T10:00:00.000Z",
        }
        for question, given in zip(data["questions"], answers, strict=False)
    ]
    content = {"nerdiag_answers": 1, "edition": data["edition"], "author": author, "answers": entries}
    path = page.with_name(f"{author.strip()}-{day}.json")
    path.write_text(json.dumps({**content, "checksum": checksum(content)}), encoding="utf-8")
    return path
