"""Who may call: the key, the page that a browser calls from, and the name that it calls by."""

from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, QueryParams
from starlette.types import Scope

from umbrage.server.refusals import Refusal, unauthorized
from umbrage.server.settings import KEY_VARIABLE, Settings

# Every other path needs the key, so a new route is closed until it is named here.
# /batch checks the key of each call inside it. Google's Node client sends none for the discovery document.
_KEYLESS_PATHS = {"/", "/review", "/health", "/docs", "/openapi.json", "/batch", "/$discovery/rest"}
_KEYLESS_FOLDERS = ("/static/", "/docs/")
# These get no CORS headers, so the browser lets only an extension with a permission for this host read us.
_EXTENSION_SCHEMES = ("chrome-extension://", "moz-extension://")


def check_access(scope: Scope, headers: Headers, settings: Settings) -> None:
    # A site can point its own name at 127.0.0.1, and its pages would then count as ours (DNS rebinding).
    if not settings.api_key and not _names_this_machine(headers.get("host", "localhost")):
        raise Refusal(
            403,
            f"With no API key this server answers only as localhost. Set {KEY_VARIABLE} to use another name.",
            "host_not_allowed",
        )
    if not _origin_is_allowed(headers, settings):
        raise Refusal(
            403,
            "Pages of other origins cannot call this server. Allow one with --allow-origin.",
            "origin_not_allowed",
        )
    path = scope["path"]
    if settings.api_key and path not in _KEYLESS_PATHS and not path.startswith(_KEYLESS_FOLDERS):
        check_key(offered_key(headers, QueryParams(scope["query_string"])), settings)


def offered_key(headers: Headers, query: QueryParams) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    bearer = token.strip() if scheme.lower() == "bearer" else ""
    # Coral puts its key into the URL unescaped, where a + would be read as a space.
    return query.get("key", "").replace(" ", "+") or headers.get("x-goog-api-key") or bearer


def check_key(key: str, settings: Settings) -> None:
    if settings.accepts(key):
        return
    if not key:
        raise unauthorized("This server needs an API key, as a bearer token or as ?key=.", "missing_api_key")
    # Perspective's wording, which its clients match on.
    raise unauthorized("API key not valid. Please pass a valid API key.", "invalid_api_key")


@lru_cache(maxsize=16)  # parsing an address would be much of what a refusal costs
def _names_this_machine(host: str) -> bool:
    with suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ip_address(name).is_loopback
    return False


def _origin_is_allowed(headers: Headers, settings: Settings) -> bool:
    origin = headers.get("origin")
    return (
        origin is None
        or headers.get("sec-fetch-site") == "same-origin"  # holds even where a proxy rewrites Host
        or origin.partition("://")[2] == headers.get("host")
        or origin.startswith(_EXTENSION_SCHEMES)
        or not {origin, "*"}.isdisjoint(settings.allowed_origins)
    )
