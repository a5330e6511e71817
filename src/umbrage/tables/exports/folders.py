"""Exports that are a whole folder or ZIP archive: which of their files hold messages."""

import re
from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from umbrage.tables.table import DamagedRow, Row, Table


class _FolderLayout(NamedTuple):
    """Both are patterns for a name inside the export's own folder."""

    mark: str
    messages: str


SLACK_USERS = "users.json"
_SLACK_DAY = r"[^/]+/\d{4}-\d\d-\d\d\.json"
_META_CHAT = r"messages/\w+/[^/]+/message_\d+\.json"
_WHATSAPP_CHAT = r"_chat\.txt|[^/]*WhatsApp[^/]*\.txt"
_FOLDER_LAYOUTS = (
    _FolderLayout(r"channels\.json", _SLACK_DAY),
    _FolderLayout(r"actor\.json", r"outbox\.json"),
    _FolderLayout(
        r"(?:account|manifest)\.js", r"(?:(?:deleted-)?tweets?|direct-messages?(?:-group)?)(?:-part\d+)?\.js"
    ),
    _FolderLayout(_META_CHAT, _META_CHAT),
    _FolderLayout(_WHATSAPP_CHAT, _WHATSAPP_CHAT),
)


class ExportFiles(NamedTuple):
    messages: list[str]
    # Lists of users, settings and the like, which look like tables.
    records: set[str]


def export_files(names: Sequence[str]) -> ExportFiles:
    """The files that belong to exports, among all of a folder's. The names have `/` between their parts."""
    names = sorted(names)
    messages, records = set[str](), set[str]()
    for layout in _FOLDER_LAYOUTS:
        roots = {found[1] for name in names if (found := re.fullmatch(f"(.*/|)(?:{layout.mark})", name))}
        for root in roots:
            inside = names[bisect(names, root) : bisect(names, f"{root}\U0010ffff")]
            own = {name for name in inside if re.fullmatch(layout.messages, name.removeprefix(root))}
            messages |= own
            if own and layout.mark != _WHATSAPP_CHAT:
                records |= {name for name in inside if name.endswith((".json", ".js"))}
    return ExportFiles(sorted(messages), records - messages)


def is_slack_day(name: str) -> bool:
    return bool(re.fullmatch(f"(?:.*/)?{_SLACK_DAY}", name))


def with_slack_names(table: Table, channel: str, users: Mapping[str, str]) -> Table:
    """A day's file has neither: its channel is its folder, and the users' names are in a file above that."""

    def named(row: Row) -> Row:
        if isinstance(row, DamagedRow):
            return row
        return row | {"author": users.get(str(row.get("user")), row["author"]), "channel": channel}

    return replace(table, columns=list(dict.fromkeys([*table.columns, "channel"])), rows=map(named, table))
