"""A real browser for the tests of pages."""

import contextlib
import shutil
import subprocess

import pytest

_OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]


@contextlib.contextmanager
def launched():
    """Playwright's browser. Skips the test if there is none."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=_OFFLINE)
        yield browser
        browser.close()


def printed_text(page, path):
    """Prints the page to an A4 PDF at `path`, and reads it back."""
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not on PATH")
    page.pdf(path=path, format="A4")
    return subprocess.check_output(["pdftotext", "-raw", path, "-"], text=True)
