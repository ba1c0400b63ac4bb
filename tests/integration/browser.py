"""What an annotator sees of a push in Label Studio's own page."""

import shutil

from playwright.sync_api import expect, sync_playwright

_ALONE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
_PATIENCE = 180_000


def rework(server, number, person, rule, pictures):
    """Cai finds the tab, reads gold and the rule in its first task, and submits a copy of the rework."""
    expect.set_options(timeout=_PATIENCE)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_ALONE)
        context = chromium.new_context(viewport={"width": 1400, "height": 700})
        context.route(
            "**/*", lambda one: one.continue_() if one.request.url.startswith(f"{server}/") else one.abort()
        )
        context.add_cookies([{"name": k, "value": v, "url": server} for k, v in person.http.cookies.items()])
        page = context.new_page()
        page.set_default_timeout(_PATIENCE)
        try:
            _rework(page, f"{server}/projects/{number}/data", rule, pictures)
        except Exception:
            page.screenshot(path=pictures / "failure.png")
            raise


def _rework(page, address, rule, pictures):
    page.goto(address)
    expect(page.get_by_text("Tasks: 7 / 7")).to_be_visible()
    page.get_by_text("Rework: cai").click()
    expect(page.get_by_text("Tasks: 2 / 7")).to_be_visible()
    page.screenshot(path=pictures / "tab.png")

    page.get_by_text("left Norvik Bank").click()
    marked = page.locator(".htx-highlight")
    expect(page.locator(".lsf-annotation-button_selected.lsf-annotation-button_groundTruth")).to_be_visible()
    expect(marked).to_have_text(["Bo Lind", "Norvik Bank", "Tromsø"])
    page.screenshot(path=pictures / "gold.png")

    (tab := page.locator(".lsf-annotation-button", has_text="rework")).click()
    expect(page.locator(".lsf-annotation-button_selected")).to_contain_text("rework")
    marked.first.click()
    expect(page.get_by_text(rule)).to_be_visible()
    page.screenshot(path=pictures / "rework.png")

    tab.hover()
    tab.locator(".lsf-annotation-button__trigger").click()
    page.get_by_text("Duplicate").click()
    with page.expect_response(lambda reply: reply.request.method == "POST" and "/annotations" in reply.url):
        page.get_by_role("button", name="Submit").first.click()
