"""A server and a browser to take pictures with."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright


@contextmanager
def serving(*options: str, key: str = "") -> Iterator[tuple[Browser, str]]:
    """Gives the browser and the server's address."""
    command = [sys.executable, "-m", "umbrage", "serve", "--port", "0", *options]
    environment = os.environ | {"UMBRAGE_API_KEY": key}
    with (
        subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            assert server.stderr
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"),
                args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
            )
            yield browser, next(line for line in server.stderr if "Serving" in line).split()[-1]
        finally:
            server.terminate()
