"""Bringing a file to today's format. A new file takes the same steps as an old one, from format 0."""

import json
import sqlite3
from importlib.resources import files

import msgspec

from umbrage import Analysis
from umbrage.moderation.store.triage import triage

SCHEMA_VERSION = 2

_KIND_FROM_IN_FORMAT_1 = 0.5


def migrate(connection: sqlite3.Connection, version: int) -> None:
    """Runs each later file of `schema/` within the caller's transaction, so that a crash changes nothing."""
    for step in range(version + 1, SCHEMA_VERSION + 1):
        script = files(__package__).joinpath("schema", f"{step}.sql").read_text(encoding="utf-8")
        # Not executescript(), which would commit, and let another process in half-way.
        for statement in script.split(";\n"):
            connection.execute(statement)
        if step == 2:
            _add_kinds(connection)
        connection.execute(f"PRAGMA user_version = {step}")


def _add_kinds(connection: sqlite3.Connection) -> None:
    """Format 1 has only the categories' scores, and no thresholds of their own."""
    for (id,) in connection.execute("SELECT id FROM decisions WHERE post IS NOT NULL").fetchall():
        row = connection.execute("SELECT post, analysis FROM decisions WHERE id = ?", [id]).fetchone()
        post, fields = map(json.loads, row)
        analysis = None
        if fields:
            kinds = [name for name, score in fields["categories"].items() if score >= _KIND_FROM_IN_FORMAT_1]
            analysis = msgspec.convert(fields | {"kinds": kinds}, Analysis)
        connection.execute(
            """UPDATE decisions SET analysis = :analysis, kinds = :kinds, urgency = :urgency,
               text_key = :text_key WHERE id = :id""",
            triage(post["text"], analysis) | {"id": id, "analysis": msgspec.json.encode(analysis).decode()},
        )
