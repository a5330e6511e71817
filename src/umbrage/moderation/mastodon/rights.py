"""What the bot's token and role let it do."""

from collections.abc import Iterator
from typing import Any

from umbrage import Policy

_PERMISSIONS = {"Manage Reports": 1 << 4, "Manage Users": 1 << 10, "View live and topic feeds": 1 << 20}
_TO_SANCTION = "admin:write:accounts", ("Manage Users", "Manage Reports")
_NEEDS = {
    "report": ("write:reports", ()),
    "warn": _TO_SANCTION,
    "limit": _TO_SANCTION,
    "suspend": _TO_SANCTION,
}


def needs(kind: str) -> str:
    """What an action needs, in words."""
    return _in_words(*_NEEDS[kind])


def can(me: Any, permission: str) -> bool:
    """`me` is the bot's own account. Its role's permissions include those that it inherits."""
    return bool(me.role and int(me.role.permissions) & _PERMISSIONS[permission])


def missing_rights(policy: Policy, me: Any, scopes: list[str] | None) -> Iterator[str]:
    """A notice for each right that the policy needs and the bot lacks. Old servers tell no scopes."""
    kinds_by_lack: dict[str, list[str]] = {}
    for kind in policy.action_kinds:
        scope, permissions = _NEEDS[kind]
        has_scope = scopes is None or any(f"{scope}:".startswith(f"{given}:") for given in scopes)
        lacking = tuple(permission for permission in permissions if not can(me, permission))
        if lack := _in_words("" if has_scope else scope, lacking):
            kinds_by_lack.setdefault(lack, []).append(kind)
    for lack, kinds in kinds_by_lack.items():
        yield f"The bot cannot {' or '.join(kinds)} anyone. It needs {lack}."


def _in_words(scope: str, permissions: tuple[str, ...]) -> str:
    parts = (scope and f"the scope {scope}", permissions and f"a role with {' and '.join(permissions)}")
    return ", and ".join(part for part in parts if part)
