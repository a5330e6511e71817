"""The words of `detection.display` as a script, so that the pages need no copy of them."""

import json

from fastapi import APIRouter
from starlette.responses import Response

from umbrage.detection.display import CATEGORY_WORDS, GROUP_WORDS, TARGET_WORDS

_TABLES = {"CATEGORY_WORDS": CATEGORY_WORDS, "GROUP_WORDS": GROUP_WORDS, "TARGET_WORDS": TARGET_WORDS}
_SCRIPT = "".join(f"export const {name} = {json.dumps(words)};\n" for name, words in _TABLES.items())


def routes() -> APIRouter:
    router = APIRouter()

    @router.get("/static/words.js", include_in_schema=False)
    async def words() -> Response:
        return Response(_SCRIPT, media_type="text/javascript")

    return router
