"""Opening the port, and serving on it until told to stop."""

import signal
import socket
import sys
import time
from functools import partial
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from umbrage.errors import UmbrageError
from umbrage.server.connections import Connections, LimitedProtocol
from umbrage.server.settings import KEEP_ALIVE_SECONDS, KEY_VARIABLE, MAX_CONNECTIONS, Settings

_BACKLOG = 4096
_ACCEPTED_AT_ONCE = 64


def listen(host: str, port: int, settings: Settings) -> socket.socket:
    try:
        # IPv4 first: clients that are given `localhost` all try it, and some try nothing else.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        if not settings.api_key and not ip_address(address[0]).is_loopback:
            raise UmbrageError(
                f"Other machines could reach {host}, so it needs an API key. "
                f"Put a long random one in the environment variable {KEY_VARIABLE}."
            )
        listener = socket.create_server(address, family=family, backlog=_BACKLOG)
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "that is no host name"
        raise UmbrageError(
            f"Cannot listen on {host!r}, port {port}: {cause}. See --host and --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def run(app: ASGIApp, listener: socket.socket) -> None:
    """On SIGTERM or Ctrl-C it accepts nothing new, answers what it has accepted, and exits with 0."""
    # Uvicorn raises the signal again when it has finished.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: sys.exit(0))
    connections = Connections(_most_connections())
    config = uvicorn.Config(
        app,
        access_log=False,  # Perspective's clients put the key in the URL
        log_level="warning",
        server_header=False,
        http=partial(LimitedProtocol, connections),  # type: ignore[arg-type]
        ws="none",
        loop="asyncio",  # under a flood, uvloop leaves new connections unanswered for seconds
        backlog=_ACCEPTED_AT_ONCE,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
    )
    _Server(config, listener, connections).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, listener: socket.socket, connections: Connections) -> None:
        super().__init__(config)
        self._listener, self._connections = listener, connections

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        # asyncio has one number for the system's queue and for how many it accepts before we can close any.
        self._listener.listen(_BACKLOG)

    async def on_tick(self, counter: int) -> bool:
        if counter % 10 == 0:  # once a second
            self._connections.close_overdue(time.monotonic())
        return await super().on_tick(counter)


def _most_connections() -> int:
    """Half of the files that this process may open, after asking for as many as it needs."""
    if sys.platform == "win32":
        return MAX_CONNECTIONS
    import resource

    soft, hard = (
        sys.maxsize if limit == resource.RLIM_INFINITY else limit
        for limit in resource.getrlimit(resource.RLIMIT_NOFILE)
    )
    files = min(hard, 2 * MAX_CONNECTIONS)
    if soft < files:
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, files))
    return files // 2
