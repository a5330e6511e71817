import time

from umbrage import Policy
from umbrage.moderation.engine import Engine
from umbrage.moderation.records import Post
from umbrage.moderation.store import Database
from umbrage.moderation.store.journal import Journal

from .texts import HARMLESS, INSULT


def test_other_posts_are_judged_while_one_waits_for_its_authors_roles(tmp_path, detector):
    def post(id, text):
        return Post(id=id, community="", author_id="1", author="", text=text, url="", written_at=time.time())

    def roles(_):
        assert not engine.busy.locked()
        engine.see(post("2", HARMLESS))
        return {"Member"}

    database = Database(tmp_path / "moderation.db")
    engine = Engine(detector, Policy(exempt_roles=("Staff",)), Journal(database, "source"), roles)
    engine.see(post("1", INSULT))
    rows = database.query("SELECT post_id, queued FROM decisions ORDER BY id")
    assert [tuple(row) for row in rows] == [("2", 0), ("1", 1)]
