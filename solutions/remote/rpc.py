"""The parts of MCP 2026-07-28 that are the same on every transport.

The Server lesson teaches them.
"""

from __future__ import annotations

from typing import Any

Json = dict[str, Any]

REVISION = "2026-07-28"
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"


class RpcError(Exception):
    """A fault in the request itself, which the client gets as a JSON-RPC error."""

    def __init__(self, code: int, message: str, data: Json | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.error: Json = {"code": code, "message": message}
        if data is not None:
            self.error["data"] = data


def part(value: object, *keys: str) -> Json:
    """Follows the keys to an object. One that is missing, or is no object, is empty."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def reply(request_id: object, answer: Json | RpcError) -> Json:
    """Makes the reply to the request that has this id."""
    if isinstance(answer, RpcError):
        return {"jsonrpc": "2.0", "id": request_id, "error": answer.error}
    return {"jsonrpc": "2.0", "id": request_id, "result": answer}


def notification(method: str, params: Json) -> Json:
    return {"jsonrpc": "2.0", "method": method, "params": params}


def complete(result: Json) -> Json:
    """Adds the fields that every final result has."""
    server = {"name": "abacus", "version": "0.1.0"}
    meta = {"io.modelcontextprotocol/serverInfo": server}
    return {**result, "resultType": "complete", "_meta": meta}


def public(result: Json) -> Json:
    """Makes a final result that clients may keep for a minute, and share."""
    return complete({**result, "ttlMs": 60_000, "cacheScope": "public"})


def text(value: object) -> Json:
    """Makes a tool's result from one piece of text."""
    return complete({"content": [{"type": "text", "text": str(value)}]})


def discovery(capabilities: Json) -> Json:
    """Makes the result of `server/discover`."""
    return public({"supportedVersions": [REVISION], "capabilities": capabilities})


def require_meta(request: Json) -> None:
    """Raises -32602 unless `_meta` has a version and the client's capabilities."""
    meta = part(request, "params", "_meta")
    has_version = isinstance(meta.get(VERSION_KEY), str)
    if not has_version or not isinstance(meta.get(CAPABILITIES_KEY), dict):
        message = f"in {REVISION}, _meta has protocolVersion and clientCapabilities"
        raise RpcError(-32602, message)


def require_version(request: Json) -> None:
    """Raises -32022 unless the version in `_meta` is ours."""
    requested = part(request, "params", "_meta").get(VERSION_KEY)
    if requested != REVISION:
        data = {"supported": [REVISION], "requested": requested}
        raise RpcError(-32022, "unsupported protocol version", data)
