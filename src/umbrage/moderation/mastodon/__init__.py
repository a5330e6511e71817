"""The Mastodon adapter, on Mastodon.py."""

from umbrage.extras import needs_extra

with needs_extra("moderate"):
    from umbrage.moderation.mastodon.adapter import MastodonAdapter

__all__ = ["MastodonAdapter"]
