import json
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

MARKUP = (
    '</blockquote></svg><script>document.title="ran"</script><img src=x onerror="document.title=1"> {{ 7 }}'
)
LABEL = "<i>$x_$&amp;</i>"


@pytest.fixture(scope="module")
def browser():
    if not (executable := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=executable, args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )


@pytest.fixture
def show(browser, report, tmp_path):
    # Without the page's own policy, so that only its escaping keeps the markup from running.
    with browser.new_context(bypass_csp=True) as context:

        def show(*arguments):
            outcome = report(*arguments, "-o", tmp_path / "report.html")
            assert outcome.exit_code == 0, outcome.output
            page, asked = context.new_page(), []
            page.on("request", lambda request: asked.append(request.url))
            page.goto((tmp_path / "report.html").as_uri())
            assert asked == [page.url]
            return page

        yield show


@pytest.fixture
def arguments(post, save):
    def columns(group, day):
        return {MARKUP: group, "day": f"2024-01-{day:02}"}

    rows = [post(f"{LABEL} idiot {MARKUP}", "idiot", LABEL, columns(LABEL, 1), model=MARKUP, language=LABEL)]
    rows += [
        post("Hello", columns=columns(group, day)) for day, group in enumerate([MARKUP, "游戏\ud83d"], 9)
    ]
    return save(rows, "<u>posts.jsonl"), "--by", MARKUP, "--time", "day"


def test_markup_stays_text_and_examples_are_hidden_until_clicked(show, arguments):
    page = show(*arguments)
    quote = page.locator(".example blockquote")
    expect(quote).to_be_hidden()
    page.locator(".example summary").click()
    expect(quote).to_be_visible()
    assert quote.text_content() == f"{LABEL} idiot {MARKUP}"
    assert quote.locator("mark").all_text_contents() == [LABEL, "idiot"]
    assert page.locator("svg text").all_text_contents().count(LABEL) == 3  # language, group and target
    assert MARKUP in page.locator("th").all_text_contents()
    assert page.locator("script, img, i, u").count() == 0
    assert page.title() == "Toxicity in <u>posts.jsonl"


def test_the_page_shows_and_downloads_the_numbers(show, arguments, numbers):
    page = show(*arguments)
    expect(page.locator("#flagged .figure")).to_have_text("33.3% 6.1% to 79.2%")
    expect(page.locator(".caution")).to_contain_text("--labelled")
    assert page.locator(".chart svg").count() == 7
    with page.expect_download() as download:
        page.get_by_text("Download the numbers").click()
    assert json.loads(download.value.path().read_bytes()) == numbers(*arguments)


def test_it_is_accessible_and_fits_a_phone(show, arguments):
    page = show(*arguments)
    page.set_viewport_size({"width": 360, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()


def test_a_corpus_with_nothing_flagged_and_a_labelled_sample(show, post, save):
    sample = save([{"text": f"Hello {n}", "label": n == 0} for n in range(20)], "sample.csv")
    page = show(save([post(f"Hello {n}") for n in range(50)]), "--labelled", sample)
    expect(page.locator("#corrected .figure")).to_contain_text("5.0%")
    assert page.locator("#examples, #targets, .caution").count() == 0
