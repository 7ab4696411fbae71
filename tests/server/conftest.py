from contextlib import closing

import pytest
from commands import HANG_SECONDS
from playwright.sync_api import expect, sync_playwright
from tools import chromium


@pytest.fixture(scope="module")
def browser():
    program = chromium()
    expect.set_options(timeout=1000 * HANG_SECONDS)
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=program)) as launched,
    ):
        yield launched
