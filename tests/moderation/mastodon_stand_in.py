"""The routes of Mastodon that Umbrage uses, as its documentation and source describe them."""

import asyncio
import json
import re
import time
from datetime import UTC, datetime, timedelta

from aiohttp import web
from aiohttp.web import json_response

from .stand_in import TOKEN, StandIn

ME, MEMBER, MODERATOR, NEWCOMER, STRANGER = "1", "2", "3", "4", "5"
MANAGE_REPORTS, MANAGE_USERS, VIEW_FEEDS = 1 << 4, 1 << 10, 1 << 20

_FOR_VISITORS = r"/api/v\d/(instance/?|timelines/public|statuses/\d+/context|accounts/\d+/statuses)"
_REPLIES_FOR_VISITORS = 60


def _now():
    return datetime.now(UTC).isoformat()


class MastodonStandIn(StandIn):
    authorization = f"Bearer {TOKEN}"

    def __init__(self):
        super().__init__()
        names = {ME: "umbrage", MEMBER: "member", MODERATOR: "moderator", NEWCOMER: "newcomer"}
        names[STRANGER] = "stranger@elsewhere.example"
        self.accounts = {id: {"id": id, "acct": name, "roles": []} for id, name in names.items()}
        self.statuses = {}
        self.reports = []
        self.streams = []
        self.streaming = True
        self.blockers = set()  # of our account
        self.feeds = {"local": "public", "remote": "public"}
        self.admits_visitors = True
        self.scopes = ["read", "write:reports", "admin:read", "admin:write:accounts"]
        self.permissions = MANAGE_REPORTS | MANAGE_USERS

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
        self.accounts[author]["last_status_at"] = _now()[:10]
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
        if self.streaming and self._is_on_timeline(self.statuses[id], "local", with_token=True):
            frame = f"event: {event}\ndata: {json.dumps(self.statuses[id])}\n\n"
            for frames, _ in self.streams:
                self._loop.call_soon_threadsafe(frames.put_nowait, frame)

    def _hides(self, status, with_token):
        return with_token and status["account"]["id"] in self.blockers

    def _is_listed(self, status, with_token):
        return not self._hides(status, with_token) and not status["account"].get("limited")

    def _is_on_timeline(self, status, feed, with_token):
        return (
            (status["visibility"], status["in_reply_to_id"]) == ("public", None)
            and ("@" in status["account"]["acct"]) == (feed == "remote")
            and (self.feeds[feed] != "disabled" or self.permissions & VIEW_FEEDS)
            and self._is_listed(status, with_token)
        )

    def is_public(self, request):
        return self.admits_visitors and not _has_token(request) and re.fullmatch(_FOR_VISITORS, request.path)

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
            web.get("/api/v1/apps/verify_credentials", self._application),
            web.get("/api/v1/accounts", self._accounts),
            web.get("/api/v1/accounts/verify_credentials", self._me),
            web.get("/api/v1/accounts/relationships", self._relationships),
            web.get("/api/v1/accounts/{id}", self._account),
            web.get("/api/v1/accounts/{id}/statuses", self._own_statuses),
            web.get("/api/v1/streaming/public/local", self._stream),
            web.get("/api/v1/timelines/public", self._timeline),
            web.get("/api/v1/statuses/{id}/context", self._context),
            web.post("/api/v1/reports{slash:/?}", self._report),
            web.get("/api/v1/admin/reports", self._admin_reports),
            web.get("/api/v2/admin/accounts", self._admin_accounts),
            web.get("/api/v1/admin/accounts/{id}", self._admin_account),
            web.post("/api/v1/admin/accounts/{id}/action", self._sanction),
        ]

    async def _instance(self, request):
        streaming = self.url.replace("http", "ws")
        configuration = {"urls": {"streaming": streaming}, "timelines_access": {"live_feeds": self.feeds}}
        return json_response(
            {"version": "4.5.0", "urls": {"streaming_api": streaming}, "configuration": configuration}
        )

    async def _application(self, request):
        return json_response({"name": "Umbrage", "scopes": self.scopes})

    async def _me(self, request):
        return json_response(self.accounts[ME] | {"role": {"id": "8", "permissions": str(self.permissions)}})

    async def _account(self, request):
        return json_response(self.accounts[request.match_info["id"]])

    async def _accounts(self, request):
        return json_response([self.accounts[id] for id in request.query.getall("id[]")])

    async def _relationships(self, request):
        ids = request.query.getall("id[]", None) or [request.query["id"]]
        return json_response([{"id": id, "blocked_by": id in self.blockers} for id in ids])

    async def _admin_accounts(self, request):
        assert (request.query["origin"], request.query["status"]) == ("local", "silenced")
        limited = [a for a in self.accounts.values() if a.get("limited") and "@" not in a["acct"]]
        return json_response([{"id": account["id"], "account": account} for account in limited])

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
        feeds = [feed for feed in self.feeds if feed in request.query] or list(self.feeds)
        with_token = _has_token(request)
        if not with_token and any(self.feeds[feed] != "public" for feed in feeds):
            return self.unauthorized()
        return self._page(request, lambda s: any(self._is_on_timeline(s, feed, with_token) for feed in feeds))

    async def _own_statuses(self, request):
        id, with_token = request.match_info["id"], _has_token(request)
        return self._page(request, lambda s: s["account"]["id"] == id and not self._hides(s, with_token))

    def _page(self, request, belongs):
        after, limit = int(request.query["min_id"]), min(int(request.query.get("limit", 20)), 40)
        newer = [s for s in list(self.statuses.values()) if int(s["id"]) > after and belongs(s)]
        return json_response(newer[:limit][::-1])

    async def _context(self, request):
        id, with_token = request.match_info["id"], _has_token(request)
        if self._hides(self.statuses[id], with_token):
            return _not_found()
        replies = list(self._descendants(id))[: None if with_token else _REPLIES_FOR_VISITORS]
        listed = [reply for reply in replies if self._is_listed(reply, with_token)]
        return json_response({"ancestors": [], "descendants": listed})

    def _descendants(self, id):
        for status in list(self.statuses.values()):
            if status["in_reply_to_id"] == id:
                yield status
                yield from self._descendants(status["id"])

    async def _report(self, request):
        form = await request.post()
        if "status_ids[]" in form and form["account_id"] in self.blockers:
            return _not_found()
        self.effects.append(("report", dict(form)))
        self.reports.append({"id": str(len(self.reports)), "comment": form["comment"], "action_taken": False})
        return json_response(self.reports[-1])

    async def _admin_reports(self, request):
        resolved = "resolved" in request.query
        return json_response([report for report in self.reports if report["action_taken"] == resolved])

    async def _sanction(self, request):
        id, form = request.match_info["id"], await request.post()
        if form["type"] == "none":
            assert "@" not in self.accounts[id]["acct"] and form["send_email_notification"] == "1"
            self.effects.append(("warn", id, form["text"]))
            return json_response({})
        self.effects.append((form["type"], id))
        self.accounts[id][{"silence": "limited", "suspend": "suspended"}[form["type"]]] = True
        for report in self.reports:
            report["action_taken"] = True
        return json_response({})


def _has_token(request):
    return "Authorization" in request.headers


def _not_found():
    return json_response({"error": "Record not found"}, status=404)
