import io
import os
import re
from pathlib import Path
from zipfile import ZipFile

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

INSULT = "You are a complete idiot, Sam."
THREAT = "I will find you and I will kill you."
LONG_PREAMBLE = "The beans did well this year.\n" * 40
EXPORTS = Path(__file__).parents[1] / "tables" / "files"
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


def answer_with(page, fields):
    """Changes the server's analyses, to show what not every model finds."""
    page.route("**/v1/analyze", lambda route: route.fulfill(json=route.fetch().json() | fields))


def choose(page, name, content):
    content = content.encode() if isinstance(content, str) else content
    page.locator("#file").set_input_files({"name": name, "mimeType": "", "buffer": content})


def expect_status(page, words):
    expect(page.locator("#scan-status")).to_contain_text(words)
    expect(page.locator("#scan-status")).not_to_contain_text("--")


def downloaded(page, link):
    with page.expect_download() as download:
        page.locator(link).press("Enter")
    return download.value.suggested_filename, download.value.path().read_text("utf-8-sig")


def test_typing_shows_the_whole_analysis(page, detector):
    analysis = detector.analyze(INSULT)
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.type(INSULT)

    expect(page.locator("#marked")).to_have_text(INSULT)
    expect(page.locator("#verdict")).to_have_text("Toxic")
    expect(page.locator("#score")).to_contain_text(f"toxic from {detector.threshold:.2f}")
    expect(page.locator("#kinds .tag")).to_have_count(len(analysis.kinds))
    expect(page.locator("#care")).to_be_hidden()
    expect(page.locator("#facts")).to_contain_text(f"Intensity{analysis.intensity * 100:.0f} of 100")
    expect(page.locator(".meter")).to_have_count(len(analysis.categories))
    for kind, spans in (("toxic", analysis.spans), ("target", analysis.targets)):
        marked = page.locator(f"#marked .{kind}").all_text_contents()
        assert "".join(marked) == "".join(span.text for span in spans)

    page.get_by_label("Check a text").fill("Thank you for the lovely photos.")
    expect(page.locator("#verdict")).to_have_text("Not toxic")
    expect(page.locator("#marked mark")).to_have_count(0)


def test_the_page_goes_by_the_servers_kinds_groups_and_threshold(page, detector):
    found = {"score": detector.threshold + 0.001, "categories": {"insult": 0.6, "identity_attack": 0.3}}
    answer_with(page, found | {"kinds": ["identity_attack"], "groups": ["women", "trans"]})
    page.get_by_label("Check a text").fill(INSULT)
    expect(page.locator("#kinds")).to_have_text("Identity attack")
    expect(page.locator(".meter.high")).to_have_text("Identity attack0.30")
    expect(page.locator("#facts")).to_contain_text("AttacksWomen; trans people")
    score, threshold = map(float, re.findall(r"0\.\d+", page.locator("#score").inner_text()))
    assert score > threshold == pytest.approx(detector.threshold, abs=0.005)


def test_self_harm_is_not_toxic_and_gets_a_caring_note(page):
    answer_with(page, {"toxic": False, "categories": {"self_harm": 0.9}, "kinds": ["self_harm"]})
    page.get_by_label("Check a text").fill("I do not want to live any more.")
    expect(page.locator("#headline")).to_have_text("Not toxic Self-harm")
    expect(page.locator("#care")).to_be_visible()


def test_a_long_text_shows_its_first_mark(page):
    page.get_by_label("Check a text").fill(f"{LONG_PREAMBLE}{INSULT}\n{LONG_PREAMBLE}")
    expect(page.locator("#marked .toxic").first).to_be_in_viewport()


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


def test_axe_finds_no_barrier_in_light_or_dark(page):
    page.get_by_role("button", name="English").click()
    choose(page, "a.csv", f'text\n"{INSULT}"\n{THREAT}\n"{LONG_PREAMBLE}{INSULT}"\n')
    expect(page.locator("#worst")).to_be_visible()
    page.get_by_text("Reading options").click()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        results = Axe().run(page)
        assert results.violations_count == 0, results.generate_report()


def test_a_dropped_file_shows_its_worst_texts_and_comes_back_with_a_report(page):
    page.set_viewport_size({"width": 390, "height": 700})
    texts = [
        INSULT,
        "Thank you.",
        f"@sam {MARKUP}",
        *(f"Shut up, idiot {n}." for n in range(10)),
        INSULT,
        THREAT,
    ]
    rows = "".join(f'<b>{"w" * 70},"{text}"\n' for text in texts)
    page.evaluate(DROP, ["<i>posts.csv", f"author,text\n{rows}"])
    expect_status(page, "Scanned 15 rows of the column “text”: 14 toxic.")
    worst = page.locator("#worst li")
    expect(worst.first).to_contain_text(re.compile(f"Row 15<b>w.*Threat.*{THREAT}"))
    expect(worst.first).to_be_in_viewport()
    expect(worst).to_have_count(10)
    page.get_by_role("button", name="Show more").click()
    expect(worst).to_have_count(13)
    expect(worst.filter(has_text=INSULT)).to_contain_text("Row 1 and 1 other")
    expect(worst.filter(has_text=INSULT).locator("mark.toxic")).to_contain_text(["idiot"])
    expect(worst.filter(has_text="@sam").locator(".quoted")).to_have_text(f"@sam {MARKUP}")
    expect(page.locator("#findings :is(img, b, script)")).to_have_count(0)
    expect(page.locator("#self-harm")).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    name, table = downloaded(page, "#download")
    assert name.endswith("posts-scanned.csv")
    assert table.startswith("author,text,umbrage_") and len(table.splitlines()) == 16
    name, report = downloaded(page, "#report")
    assert name.endswith("posts-report.html")
    assert "&lt;i&gt;posts.csv" in report and "idiot" in report


def test_self_harm_is_listed_apart_and_a_missing_report_is_explained(page):
    text = {"row": 4, "copies": 1, "kinds": ["self_harm"], "groups": [], "pieces": [{"text": "I give up."}]}
    findings = {
        **{"kinds": {}, "groups": {"jews": 1200}, "why_no_report": "This needs the 'report' extra."},
        **{"worst": {"rows": 0, "texts": []}, "self_harm": {"rows": 3, "texts": [text]}},
    }
    script = """async (findings) => (await import("/static/scan-findings.js"))
        .showFindings("chat.jsonl.gz", findings, new File([], "scanned.jsonl"), null)"""
    page.evaluate(script, findings)
    expect(page.locator("#self-harm")).to_contain_text(
        re.compile("self-harm in 3 rows.*never a penalty.*I give up.*2 more", re.DOTALL), use_inner_text=True
    )
    expect(page.locator("#counts")).to_have_text("Groups attackedJews 1,200")
    expect(page.locator("#download")).to_have_text("Download chat-scanned.jsonl")
    expect(page.locator("#no-report")).to_contain_text("needs the 'report' extra")
    expect(page.locator("#report")).to_be_hidden()
    expect(page.locator("#worst")).to_be_hidden()


@pytest.mark.parametrize("name", ["whatsapp_chat.txt", "RC_garden.zst"])
def test_an_export_needs_no_options(page, name):
    page.locator("#file").set_input_files(EXPORTS / name)
    expect_status(page, "Scanned 6 rows")
    expect(page.locator("#worst li")).to_have_count(2)


def test_the_column_is_picked_by_its_sample_and_can_be_changed(page):
    choose(page, "a.csv", f'one,two\nThank you for the lovely photos.,"{INSULT}"\n')
    expect_status(page, "Which column holds the text?")
    page.get_by_role("button", name="one Thank you for").click()
    expect_status(page, "“one”: 0 toxic")
    page.get_by_role("button", name="Use another column").click()
    page.get_by_role("button", name=f"two {INSULT}").click()
    expect_status(page, "“two”: 1 toxic")


def test_the_encoding_is_picked_by_its_sample_and_belongs_to_one_file(page):
    content = "text\nЗаткнись тупой идиот!\n"
    choose(page, "a.csv", content.encode("cp1251"))
    expect_status(page, "Which of these reads correctly?")
    page.get_by_role("button", name="Cyrillic Заткнись").click()
    expect(page.locator("#worst")).to_contain_text("Заткнись тупой идиот")
    choose(page, "a.csv", content.replace("Заткнись", "Ты"))
    expect(page.locator("#worst")).to_contain_text("Ты тупой идиот")


def test_a_column_typed_beforehand_is_kept_for_the_next_file(page):
    choose(page, "a.pdf", "%PDF")
    expect_status(page, "name one under “Format”")
    page.get_by_label("Text column").fill("remark")
    choose(page, "b.csv", f'text,note\nThank you.,"{INSULT}"\n')
    expect_status(page, "Found no text in a column called “remark”. Which column")


def test_the_header_is_picked_by_its_cells(page):
    choose(page, "a.csv", "name,town\nSam,Leeds\n")
    expect_status(page, "Which row names the columns?")
    page.get_by_role("button", name="Row 1 name, town").click()
    expect_status(page, "Which column holds the text?")
    expect(page.get_by_role("button", name="town Leeds")).to_be_visible()


def test_a_file_of_an_archive_is_picked_by_its_columns(page):
    with ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("posts.csv", f'id,text\n1,"{INSULT}"\n')
        archive.writestr("users.csv", "id,name\n1,Sam\n2,Kim\n")
    choose(page, "forum.zip", content.getvalue())
    expect_status(page, "Which part of the file")
    page.get_by_role("button", name="posts.csv id, text").click()
    expect_status(page, "1 toxic")


def test_a_file_that_has_changed_on_disk_is_told_from_a_server_that_is_away(page, tmp_path):
    (path := tmp_path / "a.csv").write_text("text\nHello\n")
    page.locator("#file").set_input_files(path)
    expect_status(page, "Scanned 1 row ")
    path.write_text(f"text\nHello\n{THREAT}\n")
    os.utime(path, (1, 1))
    page.get_by_text("Reading options").click()
    page.get_by_role("button", name="Scan again").click()
    expect_status(page, "a.csv has changed or moved on disk")
    expect(page.locator("#findings")).to_be_hidden()

    page.route("**/v1/scan?*", lambda route: route.abort(), times=1)
    page.locator("#file").set_input_files(path)
    expect_status(page, "The server does not answer")
    page.get_by_role("button", name="Try again").click()
    expect_status(page, "Scanned 2 rows")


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
