"""A smoke test in Firefox. Playwright cannot drive a stock Firefox, so a harness page does."""

import json
import shutil
import subprocess
from queue import Queue

import pytest

from support.browser.audit import FIND_MATH_ERRORS_JS
from support.browser.pages import EXPAND_DETAILS_JS, TIMEOUT_MS, WAIT_FOR_TYPESETTING_JS
from support.browser.server import QuietHandler, serve_directory

FIREFOX = shutil.which("firefox") or shutil.which("firefox-esr")

# Chapter, the part to click, the part to read, and its expected text.
CASES = [
    ["04_the_exact_window", "forty-stars", "count", "40 stars"],
    ["08_the_spline_in_pymc", "zero-tolerance", "probability", "0"],
    ["primer", "run", "transformed-draws", "1000"],
]
HARNESS_ARGUMENTS = {
    "cases": CASES,
    "timeoutMs": TIMEOUT_MS,
    "expandDetails": EXPAND_DETAILS_JS,
    "waitForTypesetting": WAIT_FOR_TYPESETTING_JS,
    "findMathErrors": FIND_MATH_ERRORS_JS,
}
HARNESS_HTML = """<!doctype html><iframe width="1280" height="900"></iframe><script type="module">
const {cases, timeoutMs, expandDetails, waitForTypesetting, findMathErrors} = ARGUMENTS;
const iframe = document.querySelector("iframe");
for (const [chapter, button, readout, expectedText] of cases) {
    const report = {errors: [], text: null};
    try {
        const src = `notebooks/${chapter}.html`;
        await new Promise((onload) => Object.assign(iframe, {onload, src}));
        const page = iframe.contentWindow;
        const getPart = (name) => page.document.querySelector(`.explorer [data-part=${name}]`);
        page.addEventListener("error", ({message}) => report.errors.push(message));
        page.eval(expandDetails)();
        await page.eval(waitForTypesetting)();
        report.errors.push(...page.eval(findMathErrors)());
        if (!getPart(button).offsetWidth) report.errors.push(`"${button}" is hidden`);
        getPart(button).click();
        const deadline = performance.now() + timeoutMs;
        while (getPart(readout).textContent !== expectedText && performance.now() < deadline) {
            await new Promise((resolve) => setTimeout(resolve, 100));
        }
        report.text = getPart(readout).textContent;
    } catch (error) {
        report.errors.push(String(error));
    }
    await fetch("report", {method: "POST", body: JSON.stringify(report)});
}
</script>""".replace("ARGUMENTS", json.dumps(HARNESS_ARGUMENTS))


@pytest.mark.skipif(not FIREFOX, reason="Firefox is not on PATH")
def test_firefox_typesets_math_and_runs_explorers(site, tmp_path):
    report_queue = Queue()

    class HarnessHandler(QuietHandler):
        def send_html(self, html):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(html.encode())

        def do_GET(self):
            if self.path == "/harness":
                self.send_html(HARNESS_HTML)
            else:
                super().do_GET()

        def do_POST(self):
            report_queue.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_html("")

    with serve_directory(site, HarnessHandler) as base_url:
        command = [FIREFOX, "--headless", "--profile", tmp_path, f"{base_url}/harness"]
        with subprocess.Popen(command) as firefox:
            try:
                # One timeout for loading the chapter, and one for its readout.
                reports = [report_queue.get(timeout=2 * TIMEOUT_MS / 1000) for _ in CASES]
            finally:
                firefox.terminate()
    assert reports == [{"errors": [], "text": expected_text} for *_, expected_text in CASES]
