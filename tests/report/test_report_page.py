import json
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from umbrage.detection.analysis import GROUPS
from umbrage.report import report_page

MARKUP = (
    '</blockquote></svg><script>document.title="ran"</script><img src=x onerror="document.title=1"> {{ 7 }}'
)
LABEL = "<i>$x_$&amp;</i>"
THREAD = "https://example.org/forums/general-discussion/threads/"
MARKS_OUTSIDE = """[...document.querySelectorAll('.chart *')].map(each => each.getBoundingClientRect())
    .filter(box => box.left < 0 || box.right > innerWidth).length"""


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


@pytest.fixture
def whole(post, save):
    """A corpus and a sample that fill every part of the page."""
    rows = [
        post(
            f"Sam is an idiot {n}",
            "idiot" * (n < 36),
            "Sam" * (n < 36),
            {"channel": f"{THREAD}{n % 2}", "time": f"2024-{1 + n % 12:02}-{1 + n % 28:02}"},
            groups=GROUPS[n % 12 :][:1],
            categories={"insult": 0.9, "self_harm": 0.1},
        )
        for n in range(120)
    ]
    labels = [{"text": row["text"], "label": n < 40} for n, row in enumerate(rows)]
    return save(rows), "--labelled", save(labels, "sample.csv")


def test_markup_stays_text_and_examples_are_hidden_until_clicked(show, arguments):
    page = show(*arguments)
    quote = page.locator(".example blockquote")
    expect(quote).to_be_hidden()
    page.locator(".example summary").click()
    expect(quote).to_be_visible()
    assert quote.text_content() == f"{LABEL} idiot {MARKUP}"
    assert quote.locator("mark").all_text_contents() == [LABEL, "idiot"]
    assert page.locator(".chart .label").all_text_contents().count(LABEL) == 2  # a language and a group
    assert MARKUP in page.locator("th").all_text_contents()
    assert page.locator("script, img, i, u").count() == 0
    assert page.title() == "Toxicity in <u>posts.jsonl"


def test_the_page_shows_and_downloads_the_numbers(show, arguments, numbers):
    page = show(*arguments)
    expect(page.locator("#flagged .figure")).to_have_text("33.3% 6.1% to 79.2%")
    expect(page.locator("#uncorrected")).to_contain_text("--labelled")
    assert page.locator(".chart").count() == 8
    with page.expect_download() as download:
        page.get_by_text("Download the numbers").click()
    assert json.loads(download.value.path().read_bytes()) == numbers(*arguments)


@pytest.mark.parametrize(
    ("scheme", "background"), [("light", "rgb(245, 244, 240)"), ("dark", "rgb(20, 20, 27)")]
)
def test_it_is_accessible_and_fits_a_phone_with_its_whole_timeline(show, whole, scheme, background):
    page = show(*whole)
    page.emulate_media(color_scheme=scheme)
    expect(page.locator("body")).to_have_css("background-color", background)
    page.set_viewport_size({"width": 360, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate(MARKS_OUTSIDE) == 0
    assert {f"{THREAD}{n}" for n in range(2)} <= set(page.locator(".label").all_inner_texts())
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()


def test_a_corpus_with_nothing_flagged_and_a_labelled_sample(show, post, save):
    sample = save([{"text": f"Hello {n}", "label": n == 0} for n in range(40)], "sample.csv")
    page = show(save([post(f"Hello {n}") for n in range(50)]), "--labelled", sample)
    expect(page.locator("#corrected")).to_contain_text("Only a rough estimate")
    assert "figure to quote" not in page.content()
    assert page.locator("#examples, #targets, #uncorrected, #self-harm, #identity-groups").count() == 0


def test_on_paper_every_table_and_example_is_open_and_fits(show, whole):
    page = show(*whole)
    tables = page.locator(".numbers table").all_text_contents()
    page.set_viewport_size({"width": 688, "height": 1000})  # A4, less the margins
    page.emulate_media(media="print", color_scheme="dark")
    assert page.locator("table:visible").all_text_contents() == tables
    assert page.locator("blockquote:visible").count() == 12
    assert page.evaluate("document.documentElement.scrollWidth") <= 688
    expect(page.locator("body")).to_have_css("color", "rgb(29, 28, 41)")
    expect(page.locator("#corrected")).to_contain_text("figure to quote")
    for words in ("Made by umbrage", "threshold is 0.5", "is f1", "Tenenbein, A.", "Wilson, E. B."):
        expect(page.locator("#method")).to_contain_text(words)


def test_one_call_gives_the_page_of_a_scanned_file(whole):
    assert "<title>Toxicity in My &lt;chat&gt;</title>" in report_page(whole[0], title="My <chat>")
