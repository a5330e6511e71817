"""The routes of Mastodon that Umbrage uses, as docs.joinmastodon.org describes them."""

import asyncio
import json
import time
from datetime import UTC, datetime, timedelta

from aiohttp import web
from aiohttp.web import json_response

from .stand_in import TOKEN, StandIn

ME, MEMBER, MODERATOR = "1", "2", "3"


def _now():
    return datetime.now(UTC).isoformat()


class MastodonStandIn(StandIn):
    authorization = f"Bearer {TOKEN}"

    def __init__(self):
        super().__init__()
        names = {ME: "umbrage", MEMBER: "member", MODERATOR: "moderator"}
        self.accounts = {id: {"id": id, "acct": name, "roles": []} for id, name in names.items()}
        self.statuses = {}
        self.reports = []
        self.streams = []
        self.streaming = True

    def post(self, content, author=MEMBER, **fields):
        id = str((int(time.time() * 1000) << 16) + len(self.statuses))
        self.statuses[id] = {
            "id": id,
            "url": f"https://social.example/statuses/{id}",
            "account": self.accounts[author],
            "content": content,
            "spoiler_text": "",
            "visibility": "public",
            "created_at": _now(),
            "edited_at": None,
            "in_reply_to_id": None,
            "replies_count": 0,
            "media_attachments": [],
            "poll": None,
            "reblog": None,
        } | fields
        if parent := fields.get("in_reply_to_id"):
            self.statuses[parent]["replies_count"] += self.statuses[id]["visibility"] != "direct"
        self._broadcast("update", id)
        return id

    def edit(self, id, content):
        self.statuses[id] |= {"content": content, "edited_at": _now()}
        self._broadcast("status.update", id)

    def cut_streams(self):
        self.streaming = False
        for _, transport in self.streams:
            self._loop.call_soon_threadsafe(transport.abort)

    def _broadcast(self, event, id):
        if self.streaming and _is_on_timeline(self.statuses[id]):
            frame = f"event: {event}\ndata: {json.dumps(self.statuses[id])}\n\n"
            for frames, _ in self.streams:
                self._loop.call_soon_threadsafe(frames.put_nowait, frame)

    def unauthorized(self):
        return json_response({"error": "The access token is invalid"}, status=401)

    def forbidden(self):
        return json_response({"error": "This action is outside the authorized scopes"}, status=403)

    def rate_limited(self):
        reset = (datetime.now(UTC) + timedelta(seconds=1)).isoformat()
        headers = {"X-RateLimit-Limit": "300", "X-RateLimit-Remaining": "0", "X-RateLimit-Reset": reset}
        return json_response({"error": "Too many requests"}, status=429, headers=headers)

    def routes(self):
        return [
            web.get("/api/{version}/instance{slash:/?}", self._instance),
            web.get("/api/v1/accounts/{id}", self._account),
            web.get("/api/v1/streaming/public/local", self._stream),
            web.get("/api/v1/timelines/public", self._timeline),
            web.get("/api/v1/statuses/{id}/context", self._context),
            web.post("/api/v1/statuses", self._reply),
            web.post("/api/v1/reports{slash:/?}", self._report),
            web.get("/api/v1/admin/reports", self._admin_reports),
            web.get("/api/v1/admin/accounts/{id}", self._admin_account),
            web.post("/api/v1/admin/accounts/{id}/action", self._sanction),
        ]

    async def _instance(self, request):
        streaming = self.url.replace("http", "ws")
        return json_response({"version": "4.5.0", "urls": {"streaming_api": streaming}})

    async def _account(self, request):
        return json_response(self.accounts[request.match_info["id"].replace("verify_credentials", ME)])

    async def _admin_account(self, request):
        id = request.match_info["id"]
        role = {"id": "7", "name": "Moderator"} if id == MODERATOR else {"id": "-99", "name": ""}
        return json_response({"id": id, "role": role})

    async def _stream(self, request):
        if not self.streaming:
            raise web.HTTPBadGateway
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        stream = frames, _ = asyncio.Queue(), request.transport
        self.streams.append(stream)
        try:
            await response.write(b":)\n")
            while True:
                await response.write((await frames.get()).encode())
        finally:
            self.streams.remove(stream)

    async def _timeline(self, request):
        after, limit = int(request.query["min_id"]), min(int(request.query.get("limit", 20)), 40)
        newer = [s for s in list(self.statuses.values()) if int(s["id"]) > after and _is_on_timeline(s)]
        return json_response(newer[:limit][::-1])

    async def _context(self, request):
        thread, descendants = {request.match_info["id"]}, []
        for status in list(self.statuses.values()):
            if status["in_reply_to_id"] in thread:
                thread.add(status["id"])
                descendants.append(status)
        return json_response({"ancestors": [], "descendants": descendants})

    async def _reply(self, request):
        """As if the Idempotency-Key had expired, so that tests cannot lean on it."""
        form = await request.post()
        self.effects.append(("warn", dict(form)))
        id = self.post(
            form["status"], ME, in_reply_to_id=form["in_reply_to_id"], visibility=form["visibility"]
        )
        return json_response(self.statuses[id])

    async def _report(self, request):
        form = await request.post()
        self.effects.append(("report", dict(form)))
        self.reports.append({"id": str(len(self.reports)), "comment": form["comment"], "action_taken": False})
        return json_response(self.reports[-1])

    async def _admin_reports(self, request):
        resolved = "resolved" in request.query
        return json_response([report for report in self.reports if report["action_taken"] == resolved])

    async def _sanction(self, request):
        id, kind = request.match_info["id"], (await request.post())["type"]
        self.effects.append((kind, id))
        self.accounts[id][{"silence": "limited", "suspend": "suspended"}[kind]] = True
        for report in self.reports:
            report["action_taken"] = True
        return json_response({})


def _is_on_timeline(status):
    return status["visibility"] == "public" and status["in_reply_to_id"] is None
