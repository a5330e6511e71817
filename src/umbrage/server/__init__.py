"""The HTTP server: Umbrage's own API, stand-ins for Perspective and OpenAI moderation, and a web page."""

from umbrage.extras import needs_extra

with needs_extra("server"):
    from umbrage.server.app import create_app
    from umbrage.server.listener import listen, run
    from umbrage.server.perspective import Suggestion
    from umbrage.server.settings import Settings

__all__ = ["Settings", "Suggestion", "create_app", "listen", "run"]
