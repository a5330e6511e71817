"""The Discord adapter, on discord.py."""

from umbrage.extras import needs_extra

with needs_extra("moderate"):
    from umbrage.moderation.discord.adapter import DiscordAdapter

__all__ = ["DiscordAdapter"]
