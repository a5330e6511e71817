"""Calling Mastodon, with its errors turned into ours."""

import threading
import time
from collections.abc import Callable
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

import mastodon

from umbrage.errors import UmbrageError
from umbrage.moderation.platform import GoneError, NoAnswerError, RateLimitError, RefusedError

_REQUEST_SECONDS = 30
_USUAL_RATE_LIMIT_SECONDS = 60


class Client(threading.local):
    """Each thread gets its own connection, because Mastodon.py keeps the last answer's rate limit in it."""

    def __init__(self, url: str, token: str | None = None) -> None:
        self.url = url
        self.api = mastodon.Mastodon(
            api_base_url=url,
            access_token=token,
            ratelimit_method="throw",
            request_timeout=_REQUEST_SECONDS,
            user_agent="umbrage",
        )

    def call(self, needs: str, request: Callable[[mastodon.Mastodon], Any]) -> Any:
        """`needs` names the permission, for when it is missing."""
        try:
            return request(self.api)
        except mastodon.MastodonRatelimitError:
            reset = self.api.ratelimit_reset
            raise RateLimitError(
                "Mastodon", reset - time.time() if reset else _USUAL_RATE_LIMIT_SECONDS
            ) from None
        except mastodon.MastodonNetworkError:
            raise NoAnswerError(f"{self.api.api_base_url} does not answer.") from None
        except mastodon.MastodonAPIError as error:
            raise _explained(error, needs) from None


def _explained(error: mastodon.MastodonAPIError, needs: str) -> UmbrageError:
    match error.args:
        case (_, 401, _, _):
            return RefusedError("Mastodon does not accept the token in MASTODON_TOKEN.")
        case (_, 403, _, reason):
            return RefusedError(f"Mastodon refused ({reason}). It needs {needs}.")
        case (_, 404 | 410, _, _):
            return GoneError("The post or the account is gone.")
        case (_, int(status), _, reason) if status < 500:
            return RefusedError(f"Mastodon refused with error {status} ({reason}).")
        case (_, int(status), _, _):
            return NoAnswerError(f"Mastodon failed with error {status}.")
    return NoAnswerError(
        "Mastodon's answer was not JSON."
    )  # the library's own message quotes it, posts and all


def server_url(address: str) -> str:
    """The server's address in one spelling, with https:// if it had no scheme."""
    try:
        url = urlsplit(address.lower() if "://" in address else f"https://{address.lower()}")
        plain = url.scheme in ("http", "https") and url.port != 0 and url.username is None
    except ValueError:
        plain = False
    if not plain or not url.hostname or url.path.strip("/"):
        raise UmbrageError("Give the server's address alone, such as https://mastodon.example.")
    if url.scheme == "http" and not _is_loopback(url.hostname):
        raise UmbrageError("Use https://. Over http:// the token would travel unencrypted.")
    return f"{url.scheme}://{url.netloc.removesuffix(':443') if url.scheme == 'https' else url.netloc}"


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
