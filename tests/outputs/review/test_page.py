"""The review page in a real browser, on synthetic jobs with planted scores and findings."""

import dataclasses
import io
import re
import types

import chromium
import numpy as np
import pytest
from conftest import curve
from lxml import html

import qe_tf
from qe_tf.core.errors import DataError
from qe_tf.core.findings import Finding, Span
from qe_tf.core.prediction import Prediction, SkipRule
from qe_tf.core.segments import InlineTag, Segments
from qe_tf.data import synthetic
from qe_tf.models.protocol import Capabilities
from qe_tf.outputs import review

ROWS = 250
# Row n has the score below, all different, and is in the first file up to row 149.
SCORES = np.arange(ROWS) * 37 % ROWS / 400
LOCKED = [7, 208]
WARNED = {3: "numbers", 50: "glossary", 151: "numbers", 200: "meaning"}
WORST_FIRST = [row for row in np.argsort(-SCORES).tolist() if row not in LOCKED] + LOCKED
SKIPPED = [row for row in WORST_FIRST if SCORES[row] < 0.1 and row not in [*LOCKED, *WARNED]]
HOSTILE = "</noscript></script><img src=x onerror=alert(1)><!-- &amp; {{ 1 }}"


@pytest.fixture(scope="module")
def estimator(text_model):
    return qe_tf.load(text_model)


@pytest.fixture(scope="module")
def browser():
    with chromium.launched() as browser:
        yield browser


def written(estimator, *blocks):
    out = io.StringIO()
    review.write(blocks, out, estimator, 0.9)
    return out.getvalue()


def planted(score, **columns):
    score = np.array(score, float)
    return Prediction(score, lower=score / 2, upper=score + 0.1, **columns)


@pytest.fixture(scope="module")
def job(estimator):
    mt = [f"Wort{row} steht hier" for row in range(ROWS)]
    mt[120] = "Die Größe des <b>Cafés</b> & mehr"
    segments = Segments(
        src=[f"Word{row} is here" for row in range(ROWS)],
        mt=mt,
        ids=[f"row-{row}" for row in range(ROWS)],
        files=["a.xlf"] * 150 + ["sub/b.xlf"] * 100,
        locked=[row in LOCKED for row in range(ROWS)],
    )
    checks = WARNED | dict.fromkeys(LOCKED, "locked")
    prediction = planted(
        SCORES,
        findings=[[Finding(checks[row], "Why.")] if row in checks else [] for row in range(ROWS)],
        decision=[
            "locked" if row in LOCKED else "skip" if row in SKIPPED else "review"
            for row in range(ROWS)
        ],
        skip_rule=SkipRule(limit=0.15, risk=0.1, threshold=0.1),
    )
    return written(estimator, (segments, prediction))


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


@pytest.fixture
def show(tab, tmp_path):
    """Opens a page's source. It must load nothing else, and raise no error."""
    path, requests, errors = tmp_path / "review.html", [], []
    listeners = {
        "request": lambda request: requests.append(request.url),
        "pageerror": lambda error: errors.append(error),
        "console": lambda message: errors.append(message.text),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def show(source, width=1100):
        path.write_text(source, encoding="utf-8")
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(path.as_uri())
        return tab

    yield show
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert (set(requests), errors) == ({path.as_uri()}, [])


def shown(page):
    return [int(name.removeprefix("row-")) for name in page.locator("h3").all_text_contents()]


def all_pages(page):
    rows = shown(page)
    while page.locator("#next").is_enabled():
        page.locator("#next").click()
        rows += shown(page)
    return rows


def search(page, text):
    page.get_by_label("Search").fill(text)
    page.keyboard.press("Enter")
    return page.locator("h3").all_text_contents()


def test_it_opens_with_the_files_the_summary_and_a_key(show, job):
    page = show(job)
    header = " ".join(page.locator("header").inner_text().split())
    assert f"To skip {3 * len(SKIPPED)} words {len(SKIPPED)} segments" in header
    assert "With a warning 12 words 4 segments" in header
    assert "a.xlf 150 450" in header and "sub/b.xlf 100 300" in header
    assert "Limit 0.15, risk 10%." in header and "HTER above 0.15" in header
    badges = page.locator("#key .badge").all_text_contents()
    assert sorted(badges) == ["glossary", "locked", "meaning", "numbers", "review", "skip"]
    assert all(re.match(r"[A-Z].*\.", line) for line in page.locator("#key dd").all_inner_texts())


def test_every_segment_is_there_in_each_order(show, job):
    page = show(job)
    assert page.get_by_role("status").inner_text() == "1 to 100 of 250 segments"
    assert all_pages(page) == WORST_FIRST
    page.get_by_label("Sort").select_option("document")
    assert all_pages(page) == [*range(ROWS)]
    page.get_by_label("Sort").select_option("best")
    assert all_pages(page)[:-2] == WORST_FIRST[:-2][::-1]
    page.get_by_label("Sort").select_option("warned")
    assert shown(page)[:4] == [row for row in WORST_FIRST if row in WARNED]


def test_filters_combine(show, job):
    page = show(job)
    page.get_by_label("Decision").select_option("skip")
    assert shown(page) == SKIPPED
    page.get_by_label("File", exact=True).select_option(label="sub/b.xlf")
    assert shown(page) == [row for row in SKIPPED if row >= 150]
    page.get_by_label("Warning").select_option("any")
    assert page.get_by_role("status").inner_text() == "No segment matches"
    page.get_by_label("Decision").select_option("review")
    assert sorted(shown(page)) == [151, 200]
    page.locator("#key a[data-value=numbers]").click()
    assert sorted(shown(page)) == [3, 151]
    page.get_by_role("button", name="Reset").click()
    assert shown(page) == WORST_FIRST[:100]


def test_search_reads_the_text_and_not_the_markup(show, job):
    page = show(job)
    for text in ("GRÖSSE  des", "<b>cafes</b> &", "word120 ", "row-120"):
        assert search(page, text) == ["row-120"]
    for text in ("amp", "code", "review", ".*"):
        assert search(page, text) == []


def test_the_keyboard_alone_is_enough(show, job):
    page = show(job)

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press("Tab", "Enter", "Tab")  # The link to the segments, and then the search box.
    page.keyboard.type("wort249")
    page.get_by_text("1 segment, out of 250").wait_for()
    press("Control+a", "Delete", "Tab", "ArrowDown", "ArrowDown")
    assert shown(page) == SKIPPED
    press("Home", "Tab", "Tab", "Tab", "End", "Tab", "Tab", "Tab", "Tab", "Enter")
    assert shown(page) == [*range(100, 200)]
    assert page.evaluate("document.activeElement.id") == "rows"
    assert page.locator("article").first.bounding_box()["y"] > 0


def test_a_screen_reader_is_told_which_side_is_which(show, job):
    page = show(job)
    search(page, "row-151")
    heard = " ".join(page.locator("article").aria_snapshot().split())
    assert re.search('heading "id row-151".*Score:.*Source:.*Word151.*Translation:.*Wort151', heard)


def test_print_has_all_that_the_filter_shows(show, job, tmp_path):
    page = show(job)
    page.get_by_label("File", exact=True).select_option(label="a.xlf")
    page.locator("#next").click()
    on_screen = shown(page)
    printed = chromium.printed_text(page, tmp_path / "review.pdf")
    expected = [row for row in WORST_FIRST if row < 150]
    assert [*map(int, re.findall(r"Word(\d+)", printed))] == expected
    assert "File: a.xlf" in printed and "Limit 0.15" in printed and "Previous" not in printed
    assert shown(page) == on_screen == expected[100:]


def test_without_scripts_every_segment_shows(browser, job):
    page = browser.new_page(java_script_enabled=False)
    page.set_content(job)
    assert shown(page) == WORST_FIRST
    assert not page.locator("#waiting").is_visible() and not page.locator("#filters").is_visible()
    page.close()


@pytest.mark.parametrize("width", [320, 800])
def test_nothing_scrolls_sideways_or_is_too_small_to_read(show, estimator, width):
    long = ["x" * 300] * 2
    segments = Segments(src=long, mt=long, ids=long, files=["y" * 120, "z"])
    findings = [[Finding("placeholders", f"It lacks “{long[0]}”.")]] * 2
    page = show(written(estimator, (segments, planted([0.1, 0.2], findings=findings))), width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    sizes = "[...document.body.querySelectorAll('*')].map(e => getComputedStyle(e).fontSize)"
    assert min(float(size.removesuffix("px")) for size in page.evaluate(sizes)) >= 12


def test_text_is_shown_as_typed(show, estimator):
    texts = [HOSTILE, " two  spaces\tand\n\nlines ", "\ufa19 e\u0301 👍🏽", 'it\'s "so"']
    segments = Segments(src=texts, mt=texts, ids=texts, files=[HOSTILE, *"bbb"])
    prediction = planted(
        [0.4, 0.3, 0.2, 0.1],
        findings=[[Finding("tags", f"It lacks “{HOSTILE}”.")], [], [], []],
        word_risk=[np.ones(50)] * 4,
    )
    page = show(written(estimator, (segments, prediction)))
    assert page.locator(".src p").all_inner_texts() == texts
    assert page.locator(".mt p").all_inner_texts() == texts
    assert page.locator("h3").all_text_contents() == texts
    assert page.locator("article li bdi").inner_text() == HOSTILE
    assert page.locator("img").count() == 0
    assert search(page, "it's \"so") == [texts[3]]


def test_marks_fall_on_their_characters_after_an_emoji(show, estimator):
    segments = Segments(src=["😀😀 Add 5 ml"], mt=["𠮷😀 Gib 50 ml dazu"])
    spans = Span("src", 7, 11), Span("mt", 7, 12)
    prediction = planted(
        [0.3],
        findings=[[Finding("numbers", "It has “50 ml”.", spans)]],
        word_risk=[np.array([0, 0, 0.35, 0.9, 0, 0.6])],
    )
    page = show(written(estimator, (segments, prediction)))
    assert page.locator("article .found").all_inner_texts() == ["5 ml", "50 ml"]
    assert page.locator("article .suspect").all_inner_texts() == ["Gib"]
    assert page.locator("article .likely").all_inner_texts() == ["dazu"]
    assert page.locator("article li").inner_text() == "numbers It has “50 ml”."


def test_arabic_runs_from_the_right_with_its_tags_whole(show, estimator):
    tags = [InlineTag(0, "open", "1"), InlineTag(3, "close", "1")]
    segments = Segments(
        src=["<b>Open</b> the door", "Open the door"],
        mt=["<b>افتح</b> الباب الآن", "PIN افتح الباب"],
        src_tags=[[], tags],
        mt_tags=[[], tags],
    )
    page = show(written(estimator, (segments, planted([0.2, 0.1]))))
    lefts = page.locator(".mt code").evaluate_all(
        """codes => codes.map(code => [...code.textContent].map((_, index) => {
            const range = new Range();
            range.setStart(code.firstChild, index);
            range.setEnd(code.firstChild, index + 1);
            return range.getBoundingClientRect().left;
        }))"""
    )
    opening, closing = lefts
    assert closing + opening == sorted(closing + opening)
    opening, closing = (tag.bounding_box()["x"] for tag in page.locator(".mt .tag").all())
    assert opening > closing


def text_of(source, selector):
    return [
        " ".join(found.text_content().split()) for found in html.fromstring(source).xpath(selector)
    ]


def test_no_segment_of_a_long_job_is_dropped(estimator):
    segments = Segments(src=["Yes"] * 10_001, mt=["Ja"] * 10_001)
    findings = [[]] * 10_000 + [[Finding("repeated", "Why.")]]
    source = written(estimator, (segments, planted([0.5] * 10_000 + [0], findings=findings)))
    assert source.count("<article>") == 10_001
    assert text_of(source, "//*[@data-warnings]//h3") == ["10001"]


def test_it_says_why_nothing_is_skipped(estimator):
    segments = Segments(src=["Yes"], mt=["Ja"])
    [rule] = text_of(written(estimator, (segments, planted([0.1]))), "//*[@id='rule']")
    assert rule.startswith("No limit was set")
    prediction = estimator.predict(segments, max_hter=0.1, risk=0.0001)
    [rule] = text_of(written(estimator, (segments, prediction)), "//*[@id='rule']")
    assert "risk 0.01%" in rule and prediction.skip_rule.obstacle in rule


def test_ratings_put_the_lowest_first():
    rows = curve()
    rated = rows.replace(labels=100 * rows.gold, label_name="rating", higher_is_better=True)
    estimator = qe_tf.train(rated, model="linear")
    new = curve(20, seed=1)
    source = written(estimator, (new, estimator.predict(new, max_hter=40, risk=0.2)))
    scores = [*map(float, text_of(source, "//article//strong"))]
    assert len(scores) == 20 and scores == sorted(scores)
    [header] = text_of(source, "//header")
    assert "Higher is better" in header and "“rating” below 40" in header and "HTER" not in header


def test_the_figures_are_the_summarys(estimator):
    segments = synthetic.job(40, seed=5)
    prediction = estimator.predict(segments, max_hter=0.1, risk=0.1)
    summary = qe_tf.Summary(estimator)
    summary.add(segments, prediction)
    edits = summary.to_dict()["total"]["edits"]
    source = written(estimator, (segments, prediction))
    [header] = text_of(source, "//header")
    assert "{expected} edits 90% interval: {lower} to {upper}".format(**edits) in header
    assert len(text_of(source, "//small[contains(., '% chance of a miss')]")) == 40


def test_a_model_trained_on_seconds_gives_hours():
    rows = curve()
    estimator = qe_tf.train(
        rows.replace(labels=600 * rows.gold, label_name="seconds"), model="linear"
    )
    new = curve(120, seed=1)
    prediction = estimator.predict(new)
    [header] = text_of(written(estimator, (new, prediction)), "//header")
    assert f"{prediction.score.sum() / 3600:.1f} hours" in header


def test_a_model_with_no_scale_promises_nothing(estimator):
    model = types.SimpleNamespace(capabilities=Capabilities(has_scale=False))
    ranker = dataclasses.replace(estimator, model=model, calibrators={})
    segments = Segments(src=["Yes", "No"], mt=["Ja", "Nein"])
    prediction = Prediction(np.array([0.2, 0.7]), word_risk=[np.ones(1)] * 2)
    source = written(ranker, (segments, prediction))
    [header] = text_of(source, "//header")
    assert "only ranks" in header and "%" not in header and "HTER" not in header
    assert text_of(source, "//*[@class='score']") == ["0.70 rank 1", "0.20 rank 2"]
    assert not text_of(source, "//*[@id='decision']")


def test_an_empty_job_is_refused(estimator):
    with pytest.raises(DataError, match="no segments"):
        written(estimator)
