import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright
from stored import SOURCES, store
from tools import need

from arena.report.web.site import write_report
from arena.results import Results
from arena.scopa import Rules

MARKUP = "<img src=x onerror=document.title='run'>"
CLOSING = "</script>\"'&"
SKILLS = {"best": 1.0, MARKUP: 0.8, "$a_{$ costs $5": 0.6, "Niccolò 中文": 0.5, CLOSING: 0.3, "W" * 70: 0.1}


@pytest.fixture(scope="session")
def contest(tmp_path_factory):
    """A tournament with difficult names, faults and a benched bot, and its report."""
    folder = tmp_path_factory.mktemp("contest")
    store(
        folder,
        SKILLS | {"broken": 0.0},
        pairs=2,
        name=f"Cup {MARKUP}",
        rules=Rules(target=15),
        faults={CLOSING: 0.3, "broken": 1},
        benched={"broken": f"cannot open {SOURCES}/broken.py {MARKUP}"},
    )
    with Results(folder) as results:
        write_report(results, folder / "report", 1000)
        yield SimpleNamespace(folder=folder, site=folder / "report", results=results, markup=MARKUP, faulty=CLOSING)


@pytest.fixture(scope="module")
def browser():
    need("chromium")
    expect.set_options(timeout=30_000)  # only ends a test that would otherwise hang
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser, contest):
    """Opens a page of the report from disk. A script error, or a request that leaves the disk, fails the test."""
    problems, contexts = [], []

    def open_page(address, *, phone=False, site=contest.site):
        screen = {"viewport": {"width": 360, "height": 700}, "has_touch": True} if phone else {}
        contexts.append(browser.new_context(offline=True, reduced_motion="reduce", **screen))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: request.url.startswith(site.as_uri()) or problems.append(request.url))
        page.goto(f"{site.as_uri()}/{address}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not problems
