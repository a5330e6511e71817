"""Opening the port, and serving on it until told to stop."""

import signal
import socket
import sys
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from umbrage.errors import UmbrageError
from umbrage.server.settings import KEY_VARIABLE, Settings

_BACKLOG = 4096
# Longer than clients and proxies keep an idle connection, so that none is closed just as they reuse it.
_KEEP_ALIVE_SECONDS = 75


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
    config = uvicorn.Config(
        app,
        access_log=False,  # Perspective's clients put the key in the URL
        log_level="warning",
        server_header=False,
        http="h11",  # httptools would take headers of any size, even from a caller without the key
        ws="none",
        loop="asyncio",  # under a flood, uvloop leaves new connections unanswered for seconds
        backlog=_BACKLOG,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
    )
    uvicorn.Server(config).run([listener])
