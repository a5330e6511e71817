"""Finding the authors whom Mastodon leaves out of the bot's feeds and threads."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from umbrage.moderation.mastodon.reader import Reader
from umbrage.moderation.platform import GoneError, RefusedError

_ACCOUNTS_A_REQUEST = 40
_ADMIN_PAGE_SIZE = 100


@dataclass
class HiddenAuthors:
    accounts: dict[str, Any] = field(default_factory=dict)  # limited or blocking, by ID
    blockers: set[str] = field(default_factory=set)
    notices: list[str] = field(default_factory=list)


def hidden_authors(reader: Reader, flagged: list[str]) -> HiddenAuthors:
    """Admins can list the limited accounts. Nothing lists blockers, so this asks about the flagged."""
    hidden = HiddenAuthors()
    try:
        hidden.accounts |= {str(account.id): account for account in _limited_here(reader)}
    except RefusedError:
        hidden.notices.append(
            "Limited accounts are read only if the bot has flagged them before. To read them all, it needs"
            " the scope admin:read:accounts, and a role with Manage Users."
        )
    batches = [flagged[at : at + _ACCOUNTS_A_REQUEST] for at in range(0, len(flagged), _ACCOUNTS_A_REQUEST)]
    try:
        for ids in batches:
            relationships = reader.read("account_relationships", id=ids)
            hidden.blockers |= {str(other.id) for other in relationships if other.blocked_by}
    except RefusedError:
        hidden.notices.append("The bot cannot tell who blocks it. It needs the scope read:follows.")
    try:
        for ids in batches:
            for account in reader.read("accounts", ids=ids):
                if account.limited or str(account.id) in hidden.blockers:
                    hidden.accounts[str(account.id)] = account
    except GoneError:
        hidden.notices.append(
            "Before Mastodon 4.3, the bot cannot follow up on flagged authors who block it or are limited."
        )
    return hidden


def _limited_here(reader: Reader) -> Iterator[Any]:
    before = None
    while True:
        page = reader.read(
            "admin_accounts_v2", origin="local", status="silenced", limit=_ADMIN_PAGE_SIZE, max_id=before
        )
        yield from (entry.account for entry in page)
        if len(page) < _ADMIN_PAGE_SIZE:
            return
        before = page[-1].id
