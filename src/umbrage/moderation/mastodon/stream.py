"""Reading posts as they appear. The stream is quick, but it has gaps and no replies: the sweep fills them."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import mastodon
import requests

from umbrage.moderation.mastodon.client import Client
from umbrage.moderation.platform import FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS, log

_SILENCE_SECONDS = 60  # the stream has a heartbeat every 15


def stream(client: Client, see: Callable[[Any], None], *, local: bool) -> None:
    listener = mastodon.CallbackStreamListener(update_handler=see, status_update_handler=see)
    pause = FIRST_PAUSE_SECONDS
    while True:
        opened = time.monotonic()
        with suppress(mastodon.MastodonError, requests.RequestException):
            client.api.stream_public(listener, local=local, timeout=_SILENCE_SECONDS)
        if time.monotonic() - opened > LONGEST_PAUSE_SECONDS:
            pause = FIRST_PAUSE_SECONDS
        log.warning("Mastodon's stream is closed; reopening in %.0f s. No post is lost meanwhile.", pause)
        time.sleep(pause)
        pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
