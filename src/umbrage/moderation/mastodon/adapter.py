"""Acting on Mastodon, and finding out afterwards whether an action happened."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from umbrage import Policy
from umbrage.errors import UmbrageError
from umbrage.moderation.mastodon.client import Client, server_url
from umbrage.moderation.mastodon.rights import needs
from umbrage.moderation.mastodon.statuses import as_post, is_public, is_remote
from umbrage.moderation.mastodon.stream import stream
from umbrage.moderation.mastodon.sweep import Sweeper
from umbrage.moderation.platform import GoneError, Loop, NoAnswerError, NotSentError, RefusedError
from umbrage.moderation.records import Action, Post
from umbrage.moderation.store.journal import Journal

_COMMENT_CHARACTERS = 1_000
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
        self._policy = policy
        self._federated = federated
        self._look_back = look_back
        try:
            self._own_id = self._call("the scope read:accounts", lambda api: api.me()).id
        except GoneError:
            raise UmbrageError(f"{url} is not a Mastodon server.") from None
        # Reading on from a given time depends on Mastodon's IDs, which are numbers that start with one.
        if not str(self._own_id).isdigit():
            raise UmbrageError(
                f"{url} runs other software than Mastodon, such as GoToSocial or Akkoma."
                " Umbrage would miss its posts, so it does not start."
            )
        # Mastodon.py's guess ignores our role. The sweep checks this itself.
        warnings.filterwarnings("ignore", "Timeline .* appears to be unavailable")
        if policy.exempt_roles:
            self._role_of(self._own_id)  # better to fail now than at the first flagged post

    def loops(self, see: Callable[[Post], None], journal: Journal) -> list[Loop]:
        def see_status(status: Any) -> None:
            status = status.reblog or status
            if status.account.id != self._own_id and is_public(status):
                see(as_post(status, self.source))

        sweeper = Sweeper(
            self._client,
            see_status,
            journal,
            self._policy,
            federated=self._federated,
            look_back=self._look_back,
        )
        return [partial(stream, self._client, see_status, local=not self._federated), sweeper.run]

    def is_online(self) -> bool:
        return True  # only a request can tell

    def roles(self, post: Post) -> set[str]:
        return set() if is_remote(post.author) else self._role_of(post.author_id)

    def _role_of(self, account_id: str) -> set[str]:
        # The public account shows only the roles that have a badge.
        try:
            role = self._call(_TO_READ_ROLES, lambda api: api.admin_account(account_id)).role
        except GoneError:
            return set()
        return {role.name, str(role.id)} if role else set()

    def perform(self, action: Action) -> bool:
        match action.step.kind:
            case "report":
                self._report(action)
            case "warn":
                return self._warn(action)
            case "limit" | "suspend" as kind:
                # Each sanction is another strike and another e-mail, even if it changes nothing.
                if self.is_done(action):
                    return False
                self._sanction(action, "silence" if kind == "limit" else "suspend")
        return True

    def _report(self, action: Action) -> None:
        post = action.post
        comment = f"{_reference(post)} {post.url} {action.why}"[:_COMMENT_CHARACTERS]
        try:
            self._call(needs("report"), lambda api: api.report(post.author_id, post.id, comment))
        except GoneError:
            # The post of someone who blocks us cannot be attached. The comment has its address.
            self._call(needs("report"), lambda api: api.report(post.author_id, comment=comment))

    def _warn(self, action: Action) -> bool:
        """By the server's own warning. A private reply would be filtered away, and show whom to block."""
        if is_remote(action.post.author):
            raise GoneError("Mastodon can warn only its own server's accounts.")
        # A warning that gets no answer cannot be sent again, so first see that the server is there.
        try:
            if self._account(action.post).suspended:
                return False
        except NoAnswerError as error:
            raise NotSentError(error) from None
        self._sanction(action, "none")
        return True

    def _sanction(self, action: Action, sanction: str) -> None:
        post, step = action.post, action.step
        text = f"{step.message}\n\nBecause of this post: {post.url}".strip()
        self._call(
            needs(step.kind), lambda api: api.admin_account_moderate(post.author_id, sanction, text=text)
        )

    def is_done(self, action: Action) -> bool:
        post = action.post
        if action.step.kind == "report":
            return self._was_reported(post, resolved=False) or self._was_reported(post, resolved=True)
        if action.step.kind == "warn":
            raise RefusedError("Mastodon shows an account's warnings only on its moderation page.")
        account = self._account(post)
        return bool(account.suspended or (action.step.kind == "limit" and account.limited))

    def _account(self, post: Post) -> Any:
        return self._call("the scope read:accounts", lambda api: api.account(post.author_id))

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
