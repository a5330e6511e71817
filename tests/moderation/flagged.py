"""Posts that are stored as the engine would store them, with analyses made by hand."""

import re
import time
from itertools import count

from umbrage import Analysis, Policy, Span
from umbrage.moderation.records import Post
from umbrage.moderation.store.journal import Journal
from umbrage.moderation.store.offences import Grounds
from umbrage.policy.rules import Rule

SOURCE = "social.example"
POLICY = Policy(
    rules=(
        Rule(name="toxic", after_approval=("warn", "delete")),
        Rule(name="third offence", min_offences=3, after_approval=("suspend",)),
    )
)

_numbers = count()


def flag(database, text="You idiot", *, kind="insult", severity=0.5, policy=POLICY, **fields):
    """Returns the ID by which the desk knows the post. Each has an author of its own, unless one is named."""
    number = str(next(_numbers))
    author = fields.pop("author", f"author {number}")
    fields = {"id": number, "url": "", "written_at": time.time(), "community": "c"} | fields
    post = Post(text=text, author=author, author_id=author, **fields)
    spans = tuple(Span(*word.span(), word[0], 0.9) for word in re.finditer("idiot", text))
    kinds, toxic = tuple(kind.split()), kind != "self_harm"
    scores = dict.fromkeys(kinds, 0.8)
    analysis = Analysis(0.9 * toxic, toxic, scores, None, None, (), spans, severity, "en", "m", kinds)
    journal = Journal(database, SOURCE)
    grounds = Grounds(policy=policy, earlier_offences=journal.other_offences(post, policy.offence_days))
    journal.record(post, analysis, grounds.decide(analysis), "m", grounds)
    return database.value("SELECT max(id) FROM decisions")


def states(database, post):
    return dict(map(tuple, database.query("SELECT kind, state FROM actions WHERE decision = ?", post)))
