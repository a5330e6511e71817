"""The gateway and the routes of Discord that Umbrage uses, as its developer documentation describes them."""

import json
import time
from contextlib import suppress
from datetime import UTC, datetime

from aiohttp import web

from .stand_in import TOKEN, StandIn

GUILD, GENERAL, REPORTS, MODERATORS = "100", "101", "102", "103"
FORUM, VOICE, TEENS = "104", "105", "106"
OTHER_GUILD, ELSEWHERE = "200", "201"
ME, MEMBER, MODERATOR, OWNER = "1", "2", "3", "4"

_EPOCH_MS = 1_420_070_400_000
_DISPATCH, _HEARTBEAT, _IDENTIFY, _RESUME, _INVALID_SESSION, _HELLO, _ACK = 0, 1, 2, 6, 9, 10, 11
_TEXT, _VOICE, _CATEGORY, _PUBLIC_THREAD, _FORUM = 0, 2, 4, 11, 15
_NAME_CHANGE = 4

BAN, VIEW, SEND, MANAGE_MESSAGES, HISTORY, CONNECT = (1 << bit for bit in (2, 10, 11, 13, 16, 20))
MANAGE_THREADS, SEND_IN_THREADS, TIME_OUT = (1 << bit for bit in (34, 38, 40))
TO_READ = VIEW | HISTORY | CONNECT | MANAGE_THREADS


def _json(body, status=200, headers=None):
    # discord.py parses JSON only where the type has no charset.
    headers = {"Content-Type": "application/json"} | (headers or {})
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)


def _user(id):
    return {"id": id, "username": f"user{id}", "discriminator": "0", "avatar": None}


def _now():
    return datetime.now(UTC).isoformat()


class DiscordStandIn(StandIn):
    authorization = f"Bot {TOKEN}"

    def __init__(self):
        super().__init__()
        self.messages = {}
        self.members = {
            id: {
                "user": _user(id),
                "roles": [MODERATORS] * (id == MODERATOR),
                "flags": 0,
                "joined_at": _now(),
            }
            for id in (ME, MEMBER, MODERATOR)
        }
        self.threads = {}
        self.bans = set()
        self.permissions = TO_READ | SEND | SEND_IN_THREADS | MANAGE_MESSAGES | TIME_OUT | BAN
        self.requires_two_factors = False  # which the bot's owner does not have
        self.allows_content = self.resumable = True
        self.identified = []
        self._events = []  # of the session, for replay
        self._socket = None
        self._count = 0

    def post(self, content, author=MEMBER, channel=GENERAL, **fields):
        return self.run(self._create(content, author, channel, **fields))["id"]

    def open_thread(self, name, author=MEMBER, *, on=None):
        """A post in the forum, or a thread on a message. Either way its name is in no message."""
        id = on or self._new_id()
        times = {"archive_timestamp": _now(), "create_timestamp": _now(), "auto_archive_duration": 60}
        self.threads[id] = {
            "id": id,
            "type": _PUBLIC_THREAD,
            "guild_id": GUILD,
            "parent_id": GENERAL if on else FORUM,
            "owner_id": author,
            "name": name,
            "message_count": 0,
            "member_count": 1,
            "thread_metadata": times | {"archived": False},
        }
        self.run(self._dispatch("THREAD_CREATE", self.threads[id] | {"newly_created": True}))
        if not on:
            self.post("See the title.", author, id, id=id)
        return id

    def rename(self, thread, name, author):
        self.run(self._rename(thread, name, author))

    def grant(self, permissions):
        self.permissions |= permissions
        self.run(self._dispatch("GUILD_ROLE_UPDATE", {"guild_id": GUILD, "role": self._everyone()}))

    def _everyone(self):
        return {"id": GUILD, "name": "@everyone", "permissions": str(self.permissions)}

    async def _rename(self, thread, name, author):
        self.threads[thread]["name"] = name
        await self._dispatch("THREAD_UPDATE", self.threads[thread])
        await self._create(name, author, thread, type=_NAME_CHANGE)

    def _new_id(self):
        self._count += 1
        return str((int(time.time() * 1000) - _EPOCH_MS + 1 << 22) + self._count)

    def edit(self, id, content):
        self.messages[id] |= {"content": content, "edited_timestamp": _now()}
        self.run(self._dispatch("MESSAGE_UPDATE", self.messages[id] | {"guild_id": GUILD}))

    def disconnect_during(self, happen):
        """What `happen` does is sent to nobody, and the client is let back in only afterwards."""
        socket, self._socket = self._socket, None
        happen()
        self.run(socket.close(code=4000))

    async def _create(self, content, author, channel, **fields):
        id = fields.get("id") or self._new_id()
        message = {"id": id, "channel_id": channel, "author": _user(author), "content": content, "type": 0}
        self.messages[id] = message | {"timestamp": _now(), "edited_timestamp": None} | fields
        await self._dispatch("MESSAGE_CREATE", self.messages[id] | {"guild_id": GUILD})
        return self.messages[id]

    async def _dispatch(self, name, data):
        self._events.append(json.dumps({"op": _DISPATCH, "t": name, "s": len(self._events) + 1, "d": data}))
        if self._socket is not None:
            with suppress(ConnectionError):
                await self._socket.send_str(self._events[-1])

    def is_public(self, request):
        return request.path == "/gateway"

    def unauthorized(self):
        return _json({"message": "401: Unauthorized", "code": 0}, 401)

    def forbidden(self):
        return _json({"message": "Missing Permissions", "code": 50013}, 403)

    def rate_limited(self):
        body = {"message": "You are being rate limited.", "retry_after": 0.3, "global": False}
        return _json(body, 429, {"Retry-After": "1", "Via": "1.1 google"})

    def routes(self):
        return [
            web.get("/gateway", self._gateway),
            web.get("/api/users/@me", self._me),
            web.get("/api/users/{id}", self._other_user),
            web.route("*", "/api/channels/{id}", self._thread),
            web.get("/api/oauth2/applications/@me", self._application),
            web.get("/api/channels/{channel}/messages", self._history),
            web.post("/api/channels/{channel}/messages", self._send),
            web.route("*", "/api/channels/{channel}/messages/{id}", self._message),
            web.route("*", "/api/guilds/{guild}/members/{id}", self._member),
            web.route("*", "/api/guilds/{guild}/bans/{id}", self._ban),
        ]

    async def _gateway(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": _HELLO, "d": {"heartbeat_interval": 41_250}})
        async for frame in socket:
            operation, data = frame.json()["op"], frame.json()["d"]
            if operation == _HEARTBEAT:
                await socket.send_json({"op": _ACK})
            elif operation == _IDENTIFY and not self.allows_content:
                await socket.close(code=4014)
            elif operation == _IDENTIFY:
                self.identified.append(data["intents"])
                await self._begin_session(socket)
            elif operation == _RESUME and not self.resumable:
                await socket.send_json({"op": _INVALID_SESSION, "d": False})
            elif operation == _RESUME:
                for event in self._events[data["seq"] :]:
                    await socket.send_str(event)
                self._socket = socket
                await self._dispatch("RESUMED", {})
        return socket

    async def _begin_session(self, socket):
        self._socket, self._events = socket, []
        gateway = f"{self.url.replace('http', 'ws')}/gateway"
        ready = {"user": _user(ME), "guilds": [{"id": GUILD, "unavailable": True}], "session_id": "session"}
        await self._dispatch("READY", ready | {"resume_gateway_url": gateway})
        last = {message["channel_id"]: id for id, message in self.messages.items()}
        guild = {
            "id": GUILD,
            "name": "Our place",
            "unavailable": False,
            "owner_id": OWNER,
            "mfa_level": int(self.requires_two_factors),
            "threads": [thread | {"last_message_id": last.get(id)} for id, thread in self.threads.items()],
            "members": [self.members[ME]],
            "roles": [
                self._everyone(),
                {"id": MODERATORS, "name": "Moderator"},
            ],
            "channels": [
                {"position": 0, "last_message_id": last.get(channel["id"])} | channel
                for channel in (
                    {"id": GENERAL, "type": _TEXT, "name": "general"},
                    {"id": REPORTS, "type": _TEXT, "name": "reports"},
                    {"id": TEENS, "type": _CATEGORY, "name": "Teens"},
                    {"id": FORUM, "type": _FORUM, "name": "homework", "parent_id": TEENS},
                    {"id": VOICE, "type": _VOICE, "name": "lounge", "bitrate": 64_000, "user_limit": 0},
                )
            ],
        }
        await self._dispatch("GUILD_CREATE", guild)
        elsewhere = {"id": ELSEWHERE, "type": 0, "name": "elsewhere", "position": 0}
        other = {"id": OTHER_GUILD, "owner_id": ME, "mfa_level": 0, "channels": [elsewhere], "threads": []}
        await self._dispatch("GUILD_CREATE", guild | other)

    async def _me(self, request):
        return _json(_user(ME))

    async def _other_user(self, request):
        return _json(_user(request.match_info["id"]))

    async def _thread(self, request):
        id = request.match_info["id"]
        if request.method == "PATCH":
            await self._rename(id, (await request.json())["name"], ME)
            self.effects.append(("rename", id))
        return _json(self.threads[id])

    async def _application(self, request):
        texts = dict.fromkeys(("name", "description", "verify_key"), "")
        switches = dict.fromkeys(("bot_public", "bot_require_code_grant"), False)
        return _json({"id": ME, "icon": None, "owner": _user(OWNER)} | texts | switches)

    async def _history(self, request):
        channel, after = request.match_info["channel"], int(request.query["after"])
        if channel == VOICE and not self.permissions & CONNECT:
            return _json({"message": "Missing Access", "code": 50001}, 403)
        newer = [m for m in self.messages.values() if m["channel_id"] == channel and int(m["id"]) > after]
        return _json(newer[: min(int(request.query["limit"]), 100)][::-1])

    async def _send(self, request):
        """As if the nonce had expired, so that tests cannot lean on it."""
        body, channel = await request.json(), request.match_info["channel"]
        if len(body["content"]) > 2000 or len(body["nonce"]) > 25:
            return _json({"message": "Invalid Form Body", "code": 50035}, 400)
        self.effects.append(("report" if channel == REPORTS else "warn", body))
        return _json(await self._create(body["content"], ME, channel))

    async def _message(self, request):
        id = request.match_info["id"]
        if id not in self.messages:
            return _json({"message": "Unknown Message", "code": 10008}, 404)
        if request.method == "GET":
            return _json(self.messages[id])
        if self.requires_two_factors:
            return _json({"message": "Two factor is required for this operation", "code": 60003}, 403)
        del self.messages[id]
        self.effects.append(("delete", id))
        return web.Response(status=204)

    async def _member(self, request):
        id = request.match_info["id"]
        if id not in self.members:
            return _json({"message": "Unknown Member", "code": 10007}, 404)
        if request.method == "PATCH":
            self.members[id] |= await request.json()
            self.effects.append(("timeout", id))
        return _json(self.members[id])

    async def _ban(self, request):
        id = request.match_info["id"]
        if request.method == "PUT":
            self.bans.add(id)
            self.effects.append(("ban", id, request.query.get("delete_message_seconds")))
            return web.Response(status=204)
        if id in self.bans:
            return _json({"user": _user(id), "reason": None})
        return _json({"message": "Unknown Ban", "code": 10026}, 404)
