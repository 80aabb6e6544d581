"""A small MCP server with no SDK, on which the benchmark times `mcp-lab protocol`."""

from __future__ import annotations

import json
import sys
from typing import Any

RESULTS: dict[str, Any] = {
    "initialize": {
        "protocolVersion": "2025-11-25",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "small", "version": "1"},
    },
    "ping": {},
    "tools/list": {"tools": [{"name": "hello", "inputSchema": {"type": "object"}}]},
}


def error(code: int, message: str) -> dict[str, Any]:
    return {"error": {"code": code, "message": message}}


def reply_to(line: str) -> dict[str, Any] | None:
    try:
        request = json.loads(line)
    except ValueError:
        return {"id": None, **error(-32700, "not JSON")}
    if "id" not in request:
        return None
    if request["method"] in RESULTS:
        return {"id": request["id"], "result": RESULTS[request["method"]]}
    return {"id": request["id"], **error(-32601, "no such method")}


for line in sys.stdin:
    if reply := reply_to(line):
        print(json.dumps({"jsonrpc": "2.0", **reply}), flush=True)
