"""Retakes page.png: python docs/images/take_page.py"""

from pathlib import Path

from browsing import serving

COMMENTS = """author,comment
fern,The tomatoes are ripe at last.
rowan,"Shut up, Fern, you clueless moron."
ivy,"Merci, c'est très utile."
ash,Post that again and I will kill you.
""".encode()

with serving() as (browser, url):
    page = browser.new_page(viewport={"width": 1040, "height": 600}, device_scale_factor=1.5)
    page.goto(url)
    page.get_by_role("button", name="English").click()
    page.locator("#verdict").wait_for()
    page.locator("#file").set_input_files({"name": "comments.csv", "mimeType": "", "buffer": COMMENTS})
    page.locator("#worst").wait_for()
    page.screenshot(path=Path(__file__).with_name("page.png"), full_page=True)
