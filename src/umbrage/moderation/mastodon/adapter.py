"""Acting on Mastodon, and finding out afterwards whether an action happened."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from umbrage import Policy
from umbrage.errors import UmbrageError
from umbrage.moderation.mastodon.client import Client, server_url
from umbrage.moderation.mastodon.statuses import as_post
from umbrage.moderation.mastodon.watcher import Watcher
from umbrage.moderation.platform import GoneError, Loop
from umbrage.moderation.records import Action, Post
from umbrage.moderation.store.journal import Journal

_COMMENT_CHARACTERS = 1_000
_TO_SANCTION = "the scope admin:write:accounts, and a role with Manage Users and Manage Reports"
_TO_READ_REPORTS = "the scope admin:read:reports, and a role with Manage Reports"
_TO_READ_ROLES = "the scope admin:read:accounts, and a role with Manage Users, to apply exempt_roles"


class MastodonAdapter:
    def __init__(
        self, address: str, token: str, policy: Policy, *, federated: bool, look_back: float
    ) -> None:
        url = server_url(address)
        self.source = urlsplit(url).netloc
        self._client = Client(url, token)
        self._call = self._client.call
        self._federated = federated
        self._look_back = look_back
        try:
            self._own_id = self._call("the scope read:accounts", lambda api: api.me()).id
        except GoneError:
            raise UmbrageError(f"{url} is not a Mastodon server.") from None
        if policy.exempt_roles:
            self._role_of(self._own_id)  # better to fail now than at the first flagged post

    def loops(self, see: Callable[[Post], None], journal: Journal) -> list[Loop]:
        def see_status(status: Any) -> None:
            status = status.reblog or status
            # A private post reaches us only if it was sent to this account. It is not the community's.
            if status.account.id != self._own_id and status.visibility in ("public", "unlisted"):
                see(as_post(status, self.source))

        watcher = Watcher(
            self._client, see_status, journal, local=not self._federated, look_back=self._look_back
        )
        return [watcher.stream, watcher.sweep]

    def is_online(self) -> bool:
        return True  # only a request can tell

    def roles(self, post: Post) -> set[str]:
        is_remote = "@" in post.author
        return set() if is_remote else self._role_of(post.author_id)

    def _role_of(self, account_id: str) -> set[str]:
        # The public account shows only the roles that have a badge.
        try:
            role = self._call(_TO_READ_ROLES, lambda api: api.admin_account(account_id)).role
        except GoneError:
            return set()
        return {role.name, str(role.id)} if role else set()

    def perform(self, action: Action) -> bool:
        post = action.post
        match action.step.kind:
            case "report":
                comment = f"{_reference(post)} {action.why}"[:_COMMENT_CHARACTERS]
                self._call(
                    "the scope write:reports", lambda api: api.report(post.author_id, post.id, comment)
                )
            case "warn":
                self._call(
                    "the scope write:statuses",
                    lambda api: api.status_post(
                        f"@{post.author} {action.step.message}",
                        in_reply_to_id=post.id,
                        visibility="direct",
                        idempotency_key=f"umbrage-warn-{post.id}",
                    ),
                )
            case "limit" | "suspend" as kind:
                # Each sanction is another strike and another e-mail, even if it changes nothing.
                if self.is_done(action):
                    return False
                sanction = "silence" if kind == "limit" else "suspend"
                text = f"Because of this post: {post.url}"
                self._call(
                    _TO_SANCTION, lambda api: api.admin_account_moderate(post.author_id, sanction, text=text)
                )
        return True

    def is_done(self, action: Action) -> bool:
        post = action.post
        if action.step.kind == "report":
            return self._was_reported(post, resolved=False) or self._was_reported(post, resolved=True)
        if action.step.kind == "warn":
            replies = self._call(
                "the scope read:statuses", lambda api: api.status_context(post.id)
            ).descendants
            return any(
                reply.account.id == self._own_id and reply.in_reply_to_id == post.id for reply in replies
            )
        account = self._call("the scope read:accounts", lambda api: api.account(post.author_id))
        return bool(account.suspended or (action.step.kind == "limit" and account.limited))

    def _was_reported(self, post: Post, *, resolved: bool) -> bool:
        reports = self._call(
            _TO_READ_REPORTS,
            lambda api: api.admin_reports(
                resolved, account_id=self._own_id, target_account_id=post.author_id
            ),
        )
        return any(report.comment.startswith(_reference(post)) for report in reports)


def _reference(post: Post) -> str:
    return f"Umbrage flagged post {post.id}."
