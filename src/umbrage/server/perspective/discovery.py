"""The service description from which Google's client libraries build their methods."""

from typing import Any

_METHODS = {"analyze": "AnalyzeComment", "suggestscore": "SuggestCommentScore"}
_IGNORED_PARAMETERS = ("alt", "fields", "prettyPrint", "quotaUser")


def discovery_document(root_url: str) -> dict[str, Any]:
    """It has no `auth` section, which would send a client without a key in search of Google credentials."""
    schemas = [f"{name}{side}" for name in _METHODS.values() for side in ("Request", "Response")]
    return {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": "commentanalyzer:v1alpha1",
        "name": "commentanalyzer",
        "version": "v1alpha1",
        "title": "Umbrage, as the Comment Analyzer API",
        "protocol": "rest",
        "rootUrl": root_url,
        "baseUrl": root_url,
        "servicePath": "",
        "batchPath": "batch",
        "parameters": {
            name: {"type": "string", "location": "query"} for name in ("key", *_IGNORED_PARAMETERS)
        },
        "schemas": {name: {"id": name, "type": "object", "properties": {}} for name in schemas},
        "resources": {"comments": {"methods": {name: _method(name) for name in _METHODS}}},
    }


def _method(name: str) -> dict[str, Any]:
    return {
        "id": f"commentanalyzer.comments.{name}",
        "path": f"v1alpha1/comments:{name}",
        "httpMethod": "POST",
        "parameters": {},
        "parameterOrder": [],
        "request": {"$ref": f"{_METHODS[name]}Request"},
        "response": {"$ref": f"{_METHODS[name]}Response"},
    }
