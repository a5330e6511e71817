import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

INSULT = "You are a complete idiot, Sam."
MARKUP = "😀 <img src=x onerror=alert(1)> <b>you</b> stupid idiot &amp; <script>alert(2)</script>"
DROP = """([name, content]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([content], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


@pytest.fixture(scope="module")
def browser(start_chromium):
    with start_chromium() as context:
        yield context


@pytest.fixture
def page(browser, server):
    """It fails the test on a script error, on anything that the page's policy blocks, or on another host."""
    faults = []
    with browser.new_page() as page:
        page.on("pageerror", faults.append)
        page.on(
            "console", lambda entry: "Content Security Policy" in entry.text and faults.append(entry.text)
        )
        page.on(
            "request", lambda sent: re.match(r"http(?!://127\.0\.0\.1:)", sent.url) and faults.append(sent)
        )
        page.goto(server.url)
        yield page
    assert not faults


def test_typing_shows_the_whole_analysis(page, detector):
    analysis = detector.analyze(INSULT)
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.type(INSULT)

    expect(page.locator("#marked")).to_have_text(INSULT)
    expect(page.locator("#verdict")).to_have_text("Toxic")
    expect(page.locator("#score")).to_contain_text(f"{analysis.score:.0%}")
    expect(page.locator("#facts")).to_contain_text(f"Intensity{analysis.intensity * 100:.0f} of 100")
    expect(page.locator(".meter")).to_have_count(len(analysis.categories))
    for kind, spans in (("toxic", analysis.spans), ("target", analysis.targets)):
        marked = page.locator(f"#marked .{kind}").all_text_contents()
        assert "".join(marked) == "".join(span.text for span in spans)

    page.get_by_label("Check a text").fill("Thank you for the lovely photos.")
    expect(page.locator("#verdict")).to_have_text("Not toxic")
    expect(page.locator("#marked mark")).to_have_count(0)


def test_markup_stays_text_and_an_emoji_shifts_no_mark(page, detector):
    page.get_by_label("Check a text").fill(MARKUP)
    expect(page.locator("#marked")).to_have_text(MARKUP)
    expect(page.locator("#marked :not(mark)")).to_have_count(0)
    expected = "".join(span.text for span in detector.analyze(MARKUP).spans)
    assert expected and "".join(page.locator("#marked .toxic").all_text_contents()) == expected


def test_overlapping_marks_keep_both_kinds(page):
    html = page.evaluate("""async () => {
        const { element, markedText } = await import("/static/elements.js");
        const analysis = { spans: [{ start: 1, end: 3 }], targets: [{ start: 2, end: 4 }] };
        return element("p", "", markedText("😀abcd", analysis)).innerHTML;
    }""")
    assert (
        html
        == '😀<mark class="toxic">a</mark><mark class="toxic target">b</mark><mark class="target">c</mark>d'
    )


def test_arabic_runs_right_to_left_and_fits_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 640})
    page.get_by_role("button", name="العربية").press("Enter")
    expect(page.locator("#verdict")).to_be_visible()
    for shown in ("#text", "#marked"):
        expect(page.locator(shown)).to_have_css("direction", "rtl")
    page.get_by_label("Check a text").fill("w" * 300)
    expect(page.locator("#marked")).to_have_text("w" * 300)
    page.get_by_text("Reading options").click()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_barrier(page, scheme):
    page.emulate_media(color_scheme=scheme)
    page.get_by_role("button", name="English").click()
    expect(page.locator("#verdict")).to_be_visible()
    page.get_by_text("Reading options").click()
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()


def test_a_dropped_file_comes_back_scanned(page):
    page.evaluate(DROP, ["<i>posts.csv", f'id,text\n1,"{INSULT}"\n2,Thank you.\n'])
    expect(page.locator("#scan-status")).to_contain_text("Scanned 2 rows of the column “text”: 1 toxic.")
    expect(page.locator("#download")).to_have_text("Download <i>posts-scanned.csv")
    with page.expect_download() as download:
        page.locator("#download").press("Enter")
    header, first, _ = download.value.path().read_text("utf-8-sig").splitlines()
    assert header.startswith("id,text,umbrage_")
    assert first.startswith(f'1,"{INSULT}",')


def test_a_file_that_needs_an_option_can_be_scanned_again(page):
    content = "text\nTrès gentil\n".encode("cp1252")
    page.locator("#file").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": content})
    expect(page.locator("#scan-status")).to_contain_text("--encoding")
    page.get_by_label("Encoding").fill("cp1252")
    page.keyboard.press("Enter")
    expect(page.locator("#scan-status")).to_contain_text("Scanned 1 row ")


def test_a_file_past_the_limit_gets_the_reason(page, tmp_path):
    (tmp_path / "huge.csv").write_bytes(b"a" * 25_000_000)
    page.locator("#file").set_input_files(tmp_path / "huge.csv")
    expect(page.locator("#scan-status")).to_contain_text("20,000,000 bytes")


def test_a_key_is_checked_when_it_is_entered(page, keyed_server):
    page.goto(keyed_server.url)
    page.get_by_label("API key").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.locator("#key-form")).to_contain_text("did not accept")
    assert page.evaluate("sessionStorage.length") == 0

    page.get_by_label("Check a text").fill(INSULT)
    expect(page.locator("#result")).to_contain_text("Enter the API key")
    page.get_by_label("API key").fill(f" {keyed_server.key} ")
    page.keyboard.press("Enter")
    expect(page.locator("#verdict")).to_have_text("Toxic")
    expect(page.get_by_label("API key")).to_be_hidden()


def test_a_key_entered_during_a_request_is_used(page, keyed_server, wait_until):
    page.goto(keyed_server.url)
    held = []
    page.route("**/v1/analyze", lambda route: route.continue_() if held else held.append(route))
    page.get_by_role("button", name="English").click()
    page.get_by_label("API key").fill(keyed_server.key)
    page.keyboard.press("Enter")
    expect(page.get_by_label("API key")).to_be_hidden()
    wait_until(lambda: page.title() and held)[0].continue_()
    expect(page.locator("#verdict")).to_have_text("Toxic")
    expect(page.get_by_label("API key")).to_be_hidden()


def test_an_old_verdict_is_not_left_standing_when_the_server_is_away(page):
    page.get_by_label("Check a text").fill(INSULT)
    expect(page.locator("#verdict")).to_be_visible()
    page.route("**/v1/analyze", lambda route: route.abort())
    page.keyboard.type("!")
    expect(page.locator("#message")).to_contain_text("does not answer")
    expect(page.locator("#verdict")).to_be_hidden()


def test_the_api_page_works_offline(page):
    page.get_by_role("link", name="API").click()
    page.get_by_text("/v1/analyze/batch").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"toxic": true')
