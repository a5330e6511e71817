"""Refusing query parameters that a route does not have. FastAPI would ignore them."""

from fastapi import Request
from fastapi.dependencies.utils import get_flat_params

from umbrage.server.refusals import invalid


async def refuse_unknown_parameters(request: Request) -> None:
    """A dependency for Umbrage's own API. A page's address may have any, and any route may have the key."""
    if not request.scope["query_string"] or not request.scope["path"].startswith("/v1/"):
        return
    known = [field.alias for field in get_flat_params(request.scope["route"].dependant)]
    known = [name for name in known if name not in request.path_params]
    for name in request.query_params:
        if name != "key" and name not in known:
            advice = f"Choose from: {', '.join(known)}." if known else "Options belong in the JSON body."
            raise invalid(f"This route has no query parameter {name!r}. {advice}", "unknown_parameter")
