"""The report's words from whole and partial stores, and the page in a real browser."""

import csv
import json
import re

import chromium
import planted_runs
import pytest

from qe_tf.reproduction.audit import findings
from qe_tf.reproduction.reports.audit import files, markdown, terminal


def summary(store):
    return " ".join(terminal.summary(findings.audit(store.read())).split())


@pytest.fixture(scope="module")
def report(synthetic_catalogue):
    """From the papers' own numbers, but for one cell; the training mean has an error of 19."""
    store = planted_runs.PlantedStore().plant("[at]*", 20).plant("simplenets/*", 18)
    store.plant("table[321]/*", None).plant("table1/*", None).plant("table1/mean/*", 19)
    store.plant("table1/dkl/kt-en-es", 22).plant("table1/dkl/kt-en-es", 22, literal=True)
    store.inspected = {"gp": 2.0, "simplenets_src": 0.2, "simplenets_tgt": 0.1}
    return files.contents(findings.audit(store.read()))


def test_it_opens_with_the_answer(report):
    opening = report["audit.md"].partition("\n## ")[0]
    assert "Table 1: reproduced in part. Of 47 cells, 46 reproduced and 1 worse" in opening
    assert "matched 75 of the 79" in opening  # 46 in Table 1, 29 in Table 2, none of svr's 3.
    assert "Table 3: cannot be judged" in opening
    assert "1 cell misses even without shortcuts: the deep kernel (worse on kt-en-es)." in opening
    assert "to score another is promising.” Our runs contradict it" in opening
    headings = re.findall(r"### (\D+) \(", report["audit.md"])
    assert headings[:2] == ["Contradicted", "Upheld"] and headings[-1] == "Not testable"


def test_it_says_which_reruns_were_done(report):
    assert "we have rerun 1 without, and matched 0 of those" in report["audit.md"]
    rows = {row[1]: row[2:] for row in csv.reader(report["tables/reruns.csv"].splitlines())}
    assert rows["dkl"] == ["kt-en-es 22.00 → 22.00", "en-de, de-en, da-wmt16, kt-de-en", ""]
    assert not rows["krr"][0] and "linear" not in rows


def test_the_json_keeps_its_documented_fields(report):
    audit = json.loads(report["audit.json"])
    documented = {"model", "column", "metric", "reported", "measured", "status", "mode"}
    assert all(documented <= cell.keys() for cell in audit["cells"] if cell["measured"])
    assert all(
        claim["claim"] and claim["verdict"] and claim["evidence"] for claim in audit["claims"]
    )
    assert audit["provenance"]["instruction_sets"] == ["x86_64 AVX2"]
    assert r"\toprule" in report["tables/table1.tex"]


def test_a_partial_store_gets_no_verdict_that_it_cannot_support(store):
    assert "Table 1: not run yet" in summary(store)
    assert "Table 1: only partly run" in summary(store.plant("table1/linear/*", None, seeds=1))
    text = summary(store.plant("table1/*", None, seeds=1))
    assert "Table 1: no verdict yet, with 1 seed" in text
    assert "table1 --seeds=5` adds seeds to 45 cells" in text
    assert not re.search("upheld|contradicted|inconclusive", text)
    assert "Table 1: reproduced. Of 47" in summary(store.plant("table1/*", None))


def test_an_empty_store_gives_a_page(store):
    audit = findings.audit(store.read())
    for text in (
        terminal.summary(audit),
        markdown.page(audit),
        files.contents(audit)["audit.html"],
    ):
        assert "No stored run could be used" in text


@pytest.fixture(scope="module")
def page(report, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "audit.html"
    path.write_text(report["audit.html"], encoding="utf-8")
    with chromium.launched() as browser:
        page, requests = browser.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
        yield page


@pytest.mark.parametrize("width", [320, 390, 1000])
def test_nothing_scrolls_sideways_or_is_too_small_to_read(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    smallest = page.evaluate(
        "Math.min(...[...document.querySelectorAll('body *')]"
        ".map(e => parseFloat(getComputedStyle(e).fontSize)))"
    )
    assert smallest >= 12
    scales = page.evaluate("[...document.images].map(i => i.width / i.naturalWidth)")
    assert scales and all(0.85 < scale < 2 for scale in scales)
    assert page.locator("#answer p").nth(1).bounding_box()["y"] < 800


def test_every_link_has_its_target(page):
    links = page.evaluate("[...document.links].map(link => link.getAttribute('href'))")
    assert links and all(page.locator(link).count() == 1 for link in links)


def test_it_is_whole_in_print(page, tmp_path):
    printed = chromium.printed_text(page, tmp_path / "audit.pdf")

    def letters(text):
        return re.sub(r"[^a-z0-9]", "", text.lower().replace("ﬁ", "fi").replace("ﬀ", "ff"))

    whole = letters(printed)
    pieces = page.locator("article p, article li, td, #answer li").all_text_contents()
    assert len(pieces) > 1000
    assert [piece for piece in pieces if letters(piece) not in whole] == []
