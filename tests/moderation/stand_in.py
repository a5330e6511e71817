"""A loopback HTTP server that can be told to misbehave once, as platforms and networks do."""

import asyncio
import re
import threading
import time
from contextlib import contextmanager

from aiohttp import web

TOKEN = "t0ken.for-tests"


class StandIn:
    """Subclasses give their routes, who may call them, and the answers for each kind of refusal."""

    def __init__(self):
        self.effects = []  # what was done to anyone, in order
        self.requests = []  # each with the time at which it came
        self.forbid = []  # patterns of "METHOD /path" that get a 403
        self.hanging = threading.Event()
        self._mishaps = []

    def once(self, pattern, mishap):
        """429, or hang or drop, each before or after the effect: "hang after"."""
        self._mishaps.append((pattern, mishap))

    def kinds(self):
        return [kind for kind, *_ in self.effects]

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(10)

    @contextmanager
    def serving(self):
        self._loop = asyncio.new_event_loop()
        thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        thread.start()
        app = web.Application(middlewares=[self._misbehave])
        app.add_routes(self.routes())
        runner = web.AppRunner(app, shutdown_timeout=0.01, handler_cancellation=True)
        self.run(runner.setup())
        self.run(web.TCPSite(runner, "127.0.0.1", 0).start())
        self.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
        try:
            yield self
        finally:
            self.run(runner.cleanup())
            self._loop.call_soon_threadsafe(self._loop.stop)
            thread.join()
            self._loop.close()

    @web.middleware
    async def _misbehave(self, request, handler):
        line = f"{request.method} {request.path}"
        self.requests.append((time.monotonic(), line))
        if request.headers.get("Authorization") != self.authorization and not self.is_public(request):
            return self.unauthorized()
        if any(re.match(pattern, line) for pattern in self.forbid):
            return self.forbidden()
        planned = next((entry for entry in self._mishaps if re.match(entry[0], line)), None)
        if planned is None:
            return await handler(request)
        self._mishaps.remove(planned)
        mishap = planned[1]
        if mishap == "429":
            return self.rate_limited()
        if mishap.endswith("after"):
            await handler(request)
        if mishap.startswith("drop"):
            request.transport.abort()
        else:
            self.hanging.set()
        return await asyncio.Future()
