"""Retakes report.png: python docs/images/take_report.py [FOLDER OF THE DATA SETS]"""

import json
import shutil
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from umbrage.corpus import evaluation_examples
from umbrage.corpus.matching import fixed_sample

FORUMS = ["Games", "Gardening", "Music", "Politics", "Sport"]
ROWS_OF_EACH_SET = 900

random = Random(0)
data = Path(sys.argv[1]) if sys.argv[1:] else None
labels = {
    example.text: example.toxic
    for name in ("jigsaw-multilingual", "olid")
    for example in fixed_sample(evaluation_examples(name, "dev", data), ROWS_OF_EACH_SET)
}
with TemporaryDirectory() as scratch, sync_playwright() as playwright:
    folder = Path(scratch)

    def save(name, rows):
        (folder / name).write_text("".join(f"{json.dumps(row)}\n" for row in rows))

    def umbrage(arguments):
        subprocess.run([sys.executable, "-m", "umbrage", *arguments.split()], cwd=folder, check=True)

    days = [str(date(2025, 1, 1) + timedelta(days)) for days in range(365)]
    posts = [{"text": text, "forum": random.choice(FORUMS), "posted": random.choice(days)} for text in labels]
    save("posts.jsonl", posts)
    umbrage("scan posts.jsonl -o comments.csv --verbatim")
    umbrage("sample comments.csv -o sample.jsonl")
    sample = map(json.loads, (folder / "sample.jsonl").read_bytes().splitlines())
    save("labelled.jsonl", [row | {"label": labels[row["text"]]} for row in sample])
    umbrage("report comments.csv -o report.html --by forum --time posted --labelled labelled.jsonl")

    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
    )
    page = browser.new_page(viewport={"width": 1100, "height": 600})
    page.goto((folder / "report.html").as_uri())
    top = {
        "x": 0,
        "y": 0,
        "width": 1100,
        "height": page.get_by_text("Who is attacked").bounding_box()["y"] - 10,
    }
    page.screenshot(path=Path(__file__).with_name("report.png"), full_page=True, clip=top)
