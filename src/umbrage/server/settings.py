"""What an operator chooses, and the limits that every request meets."""

import hmac
import re
from dataclasses import dataclass, field
from hashlib import sha256
from urllib.parse import urlsplit

from umbrage.errors import UmbrageError

KEY_VARIABLE = "UMBRAGE_API_KEY"

MAX_BODY_BYTES = 2_000_000
MAX_BATCH_TEXTS = 1_000
MAX_UPLOAD_BYTES = 20_000_000
MAX_UPLOAD_ROWS = 100_000
MAX_UPLOAD_CHARACTERS = 100_000_000  # of all cells, once unpacked
MAX_RUNNING_SCANS = 2
MAX_BODY_PAUSE_SECONDS = 20
MAX_HEADER_BYTES = 64_000
MAX_CONNECTIONS = 4_096
MAX_SILENCE_SECONDS = 10  # from connecting until the first request's headers are whole
# Longer than clients and proxies keep an idle connection, so that none is closed just as they reuse it.
KEEP_ALIVE_SECONDS = 75

_DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True, kw_only=True)
class Settings:
    api_key: str | None = field(default=None, repr=False)
    allowed_origins: tuple[str, ...] = ()  # each as `parse_origin` spells it
    queue_depth: int = 256

    def __post_init__(self) -> None:
        if self.api_key and not re.fullmatch("[!-~]+", self.api_key):
            raise UmbrageError(f"{KEY_VARIABLE} travels in headers, so it must be ASCII, without spaces.")

    @property
    def large_queue_depth(self) -> int:
        return max(1, self.queue_depth // 4)

    def accepts(self, key: str) -> bool:
        """With no key set, any is accepted: Coral and OpenAI's clients refuse to run without one."""
        # Digests are equally long, so the time taken tells nothing of the key's length either.
        return not self.api_key or hmac.compare_digest(_digest(key), _digest(self.api_key))


def _digest(key: str) -> bytes:
    return sha256(key.encode(errors="surrogatepass")).digest()


def parse_origin(address: str) -> str:
    """A site's address as browsers spell it in the Origin header."""
    if address == "*":
        return address
    try:
        url = urlsplit(address.lower())
        if url.scheme in _DEFAULT_PORTS and url.hostname and url.path in ("", "/"):
            host = url.netloc.removesuffix(f":{_DEFAULT_PORTS[url.scheme]}")
            return f"{url.scheme}://{host.encode('idna').decode()}"
    except ValueError:
        pass
    raise UmbrageError(
        f"{address!r} is not an origin. Write one such as https://forum.example, with no path."
    )
