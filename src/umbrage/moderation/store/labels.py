"""People's verdicts as labelled data."""

import csv
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from umbrage.errors import UmbrageError
from umbrage.moderation.store.database import Database, storable
from umbrage.tables.formats.write_text import defused, stream_json_lines
from umbrage.tables.values import cell_text

_TOXIC_FROM = 0.5


def add_suggestion(database: Database, text: str, scores: Mapping[str, float]) -> None:
    """Any category implies toxicity. The lack of one says nothing of the others, so it makes no label."""
    toxic = scores.get("toxicity", max(scores.values())) >= _TOXIC_FROM
    if toxic or "toxicity" in scores:
        database.change(
            "INSERT INTO labels (source, text, toxic, labelled_at) VALUES ('suggestscore', ?, ?, ?)",
            *(storable(text), toxic, time.time()),
        )


def labelled_rows(database: Database) -> list[dict[str, Any]]:
    """Each text once, with its latest verdict, so that none can be in both training and test rows."""
    # By time, because an undo writes an earlier verdict's label again.
    newest_first = "row_number() OVER (PARTITION BY text ORDER BY labelled_at DESC, id DESC)"
    rows = database.query(
        f"""SELECT * FROM (SELECT *, {newest_first} AS place FROM labels)
            WHERE place = 1 ORDER BY labelled_at, id"""
    )
    return [
        {
            "text": row["text"],
            "toxic": row["toxic"],
            "source": row["source"],
            "labelled_at": datetime.fromtimestamp(row["labelled_at"], UTC).isoformat(timespec="seconds"),
        }
        for row in rows
    ]


def export_labels(database: Database, path: Path) -> int:
    """Writes a new file and returns its number of rows."""
    suffix = path.suffix.lower()
    if suffix not in (".jsonl", ".csv"):
        raise UmbrageError(f"Name a .jsonl or a .csv file, not {path.name!r}.")
    if path.exists():
        raise UmbrageError(f"{path} exists, and may hold verdicts that have since expired. Name a new file.")
    rows = labelled_rows(database)
    if not rows:
        raise UmbrageError(f"{database.path} holds no verdicts yet. Review some posts first.")
    if suffix == ".jsonl":
        with path.open("xb") as stream:
            stream_json_lines(rows, stream)
    else:
        with path.open("x", encoding="utf-8-sig", newline="") as file:
            writer = csv.writer(file, quoting=csv.QUOTE_ALL)
            writer.writerow(rows[0])
            writer.writerows([defused(cell_text(cell)) for cell in row.values()] for row in rows)
    return len(rows)
