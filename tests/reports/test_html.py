import shutil

import pytest
from playwright.sync_api import sync_playwright

from nerdiag.reports.output import write_report
from tests.reports.sample import sample_report


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_the_page_draws_and_filters_offline(tmp_path):
    path = tmp_path / "report.html"
    write_report(sample_report(), path)
    problems, requests = [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda problem: problems.append(problem))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        sites = page.locator("article")
        assert page.locator(".figures b").first.inner_text() == "0.873"
        assert sites.count() == 4
        assert sites.first.locator(".marked").all_inner_texts() == ["Quorvan"]
        assert "<script>alert(1)</script>" in sites.nth(1).inner_text()
        page.select_option("[name=kind]", "missing")
        assert sites.count() == 2
        page.select_option("[name=label]", "PER")
        page.select_option("[name=annotator]", "tomasz")
        assert sites.count() == 1
        page.fill("[type=search]", "北京")
        assert sites.count() == 0
    assert (problems, requests) == ([], [path.as_uri()])
