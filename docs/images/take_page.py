"""Retakes page.png: python docs/images/take_page.py"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

COMMENTS = """author,comment
fern,The tomatoes are ripe at last.
rowan,"Shut up, Fern, you clueless moron."
ivy,"Merci, c'est très utile."
ash,Post that again and I will kill you.
""".encode()

command = [sys.executable, "-m", "umbrage", "serve", "--port", "0"]
environment = os.environ | {"UMBRAGE_API_KEY": ""}
with (
    subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server,
    sync_playwright() as playwright,
):
    try:
        assert server.stderr
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        page = browser.new_page(viewport={"width": 1040, "height": 600}, device_scale_factor=1.5)
        page.goto(server.stderr.readline().split()[-1])
        page.get_by_role("button", name="English").click()
        page.locator("#verdict").wait_for()
        page.locator("#file").set_input_files({"name": "comments.csv", "mimeType": "", "buffer": COMMENTS})
        page.locator("#worst").wait_for()
        page.screenshot(path=Path(__file__).with_name("page.png"), full_page=True)
    finally:
        server.terminate()
