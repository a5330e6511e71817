"""Bringing a file to today's format. A new file takes the same steps as an old one, from format 0."""

import sqlite3
from importlib.resources import files

SCHEMA_VERSION = 2


def migrate(connection: sqlite3.Connection, version: int) -> None:
    """Runs each later file of `schema/` within the caller's transaction, so that a crash changes nothing."""
    for step in range(version + 1, SCHEMA_VERSION + 1):
        script = files(__package__).joinpath("schema", f"{step}.sql").read_text(encoding="utf-8")
        # Not executescript(), which would commit, and let another process in half-way.
        for statement in script.split(";\n"):
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {step}")
