"""Retakes desk.png, on 2,000 model-written posts: python docs/images/take_desk.py"""

import random
import secrets
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from browsing import serving
from playwright.sync_api import Page

from umbrage import Detector, Policy
from umbrage.moderation.records import Post
from umbrage.moderation.store import Database
from umbrage.moderation.store.journal import Journal
from umbrage.moderation.store.offences import Grounds
from umbrage.policy.rules import Rule

KEY = secrets.token_urlsafe()
POLICY = Policy(
    rules=(
        Rule(name="toxic", after_approval=("warn", "delete")),
        Rule(name="third offence", min_offences=3, after_approval=("suspend",)),
    )
)
RARE = {
    700: "Post that again and I will find you and kill you.",
    1200: "You had better watch your back, because I am going to break your legs.",
}
COMMON = [
    "Did you even read the thread, you stupid idiot? The patch was reverted on Monday.",
    "Shut up, you moron. Nobody asked for your opinion on the new map.",
    "Only a pathetic loser would defend that referee.",
    "Du bist so ein Idiot, lies doch erst mal die Anleitung.",
    "Eres un imbécil y no sabes de lo que hablas.",
    "This update is fucking terrible, it crashes every five minutes.",
    "Ты идиот, иди учи матчасть.",
]


def fill(database: Database) -> Journal:
    """Each text is analysed once, so this takes seconds."""
    detector, chance, journal = Detector(), random.Random(0), Journal(database, "discord")
    analyses = {text: detector.analyze(text) for text in [*COMMON, *RARE.values()]}
    for number in range(2000):
        text, author = RARE.get(number) or chance.choice(COMMON), f"member{chance.randrange(400)}"
        post = Post(
            id=str(number),
            community="1",
            author_id=author,
            author=author,
            text=text,
            url=f"https://chat.example/{number}",
            written_at=time.time() - 60 * (2000 - number),
        )
        grounds = Grounds(policy=POLICY, earlier_offences=journal.other_offences(post, POLICY.offence_days))
        # So that equal texts do not stand together.
        analysis = replace(analyses[text], intensity=chance.uniform(0.3, 0.9))
        journal.record(post, analysis, grounds.decide(analysis), detector.name, grounds)
    return journal


def sit_down(page: Page, url: str, name: str) -> Page:
    page.goto(f"{url}/review")
    page.locator("#key").fill(KEY)
    page.keyboard.press("Enter")
    page.locator("#name").fill(name)
    page.keyboard.press("Enter")
    page.locator("#text").wait_for()
    return page


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        fill(Database(path := Path(folder, "moderation.db")))
        with serving("--review", str(path), key=KEY) as (browser, url):
            page = browser.new_page(viewport={"width": 1180, "height": 700}, device_scale_factor=1.25)
            sit_down(page, url, "Moderator 1")
            sit_down(browser.new_page(), url, "Moderator 2")
            page.get_by_text("With Moderator 2").first.wait_for()
            page.screenshot(path=Path(__file__).with_name("desk.png"))
