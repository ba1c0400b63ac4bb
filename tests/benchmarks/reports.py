"""Writing 50,000 sites in each format, then opening and filtering the web page."""

import shutil
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from nerdiag.reports.output import write_report
from tests.reports.sample import SITES, sample_report

FILTER = """() => {
  const began = performance.now(), search = document.querySelector("[type=search]");
  search.value = "guild";
  search.dispatchEvent(new Event("input", {bubbles: true}));
  document.body.offsetHeight;
  return performance.now() - began;
}"""

if __name__ == "__main__":
    sites = [SITES[n % 4]._replace(document=f"document-{n}") for n in range(50_000)]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        for path in (Path(folder, "report.html"), Path(folder, "report.xlsx")):
            began = time.process_time()
            write_report(sample_report(sites), path)
            print(
                f"{path.suffix}: {time.process_time() - began:.1f} CPU s, {path.stat().st_size / 1e6:.1f} MB"
            )
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(Path(folder, "report.html").as_uri())
        print(f"open: {page.evaluate('performance.now()'):.0f} ms, search: {page.evaluate(FILTER):.0f} ms")
