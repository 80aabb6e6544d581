"""Abacus, an MCP server. `notebooks/server.md` has the stages."""

# ANSWER
import io
import json
import sys
import threading
from typing import Any

Json = dict[str, Any]

OLD = "2025-11-25"
NEW = "2026-07-28"
VERSION = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES = "io.modelcontextprotocol/clientCapabilities"
SERVER_INFO = {"name": "abacus", "version": "0.1.0"}
MAX_NUMBER = 1000
PAGE_SIZE = 20
TABLES = {f"abacus://tables/{table}": table for table in range(1, 100)}

NUMBER = {"type": "integer", "minimum": 0, "maximum": MAX_NUMBER}
QUIZ = {
    "name": "quiz",
    "description": "Be quizzed on a topic.",
    "arguments": [{"name": "topic", "required": True}],
}

# Each running count has an event, which is set to cancel it. The key is its id as JSON.
counting: dict[str, threading.Event] = {}
stdout_lock = threading.Lock()


class RpcError(Exception):
    """A fault in the request itself, which the app gets as a JSON-RPC error."""

    def __init__(self, code: int, message: str, **more: Json) -> None:
        self.error = {"code": code, "message": message, **more}


class ToolError(Exception):
    """A sentence that tells the model what to change. It is sent in a result."""


def main() -> None:
    for line in sys.stdin:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            error = {"code": -32700, "message": "that line is not JSON"}
            send({"id": None, "error": error})
        else:
            if isinstance(message, dict):
                receive(message)
    for cancelled in list(counting.values()):
        cancelled.set()


def receive(message: Json) -> None:
    """Handles one message. A count gets a thread, so that we can go on reading."""
    method = message.get("method")
    params = part(message, "params")
    if "id" not in message:
        key = json.dumps(params.get("requestId"))
        if method == "notifications/cancelled" and (cancelled := counting.get(key)):
            cancelled.set()
    elif method == "tools/call" and params.get("name") == "count":
        # The event is added before the thread starts, or a quick cancellation would miss it.
        counting[json.dumps(message["id"])] = threading.Event()
        threading.Thread(target=reply_unless_cancelled, args=[message]).start()
    else:
        send(reply_to(message))


def reply_unless_cancelled(request: Json) -> None:
    reply = reply_to(request)
    if not counting.pop(json.dumps(request["id"])).is_set():
        send(reply)


def send(message: Json) -> None:
    """`print` writes the text and the newline separately, so threads take turns."""
    with stdout_lock:
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def part(message: Json, key: str) -> Json:
    """The object under a key. One that is missing or of another type counts as empty."""
    value = message.get(key)
    return value if isinstance(value, dict) else {}


def reply_to(request: Json) -> Json:
    """Wraps the answer, and adds the fields that the newer era needs in a result."""
    meta = part(part(request, "params"), "_meta")
    is_newer_era = VERSION in meta
    try:
        if is_newer_era:
            check_meta(meta)
        result = answer(request, is_newer_era)
    except RpcError as refusal:
        return {"id": request["id"], "error": refusal.error}
    if is_newer_era:
        result["resultType"] = "complete"
        result["_meta"] = {"io.modelcontextprotocol/serverInfo": SERVER_INFO}
        if request["method"] not in ("tools/call", "prompts/get"):
            result.update(ttlMs=60_000, cacheScope="public")
    return {"id": request["id"], "result": result}


def check_meta(meta: Json) -> None:
    if meta[VERSION] != NEW:
        data = {"supported": [NEW, OLD], "requested": meta[VERSION]}
        raise RpcError(-32022, "unsupported protocol version", data=data)
    if not isinstance(meta.get(CAPABILITIES), dict):
        raise RpcError(-32602, "_meta lacks clientCapabilities")


def answer(request: Json, is_newer_era: bool) -> Json:
    method = request.get("method")
    params = part(request, "params")
    offer: Json = {"capabilities": {"tools": {}, "resources": {}, "prompts": {}}}
    if not isinstance(method, str):
        raise RpcError(-32600, "a request has a method")
    if method == "ping":
        return {}
    if method == "initialize":
        return {"protocolVersion": OLD, "serverInfo": SERVER_INFO, **offer}
    if method == "server/discover":
        return {"supportedVersions": [NEW, OLD], **offer}
    if method in ("tools/list", "prompts/list") and "cursor" in params:
        raise RpcError(-32602, "this list has one page")
    if method == "tools/list":
        return {"tools": tools()}
    if method == "tools/call":
        return call(request)
    if method == "resources/list":
        return list_tables(params)
    if method == "resources/read":
        return read_table(params, is_newer_era)
    if method == "prompts/list":
        return {"prompts": [QUIZ]}
    if method == "prompts/get":
        return quiz(params)
    raise RpcError(-32601, "no such method")


def numbers(*names: str) -> Json:
    """The schema of an object that has a number under each of these names."""
    properties = dict.fromkeys(names, NUMBER)
    return {"type": "object", "properties": properties, "required": names}


def tools() -> list[Json]:
    return [
        {
            "name": "multiply",
            "description": "Multiply two whole numbers, exactly.",
            "inputSchema": numbers("a", "b"),
        },
        {
            "name": "divide",
            "description": "Divide a by b, and give the quotient and the remainder.",
            "inputSchema": numbers("a", "b"),
            "outputSchema": numbers("quotient", "remainder"),
            "annotations": {"readOnlyHint": True},
        },
        {
            "name": "count",
            "description": "Count up to a number, ten numbers a second.",
            "inputSchema": numbers("to"),
        },
    ]


def call(request: Json) -> Json:
    """An unknown tool gets a JSON-RPC error. A bad argument gets a result."""
    params = part(request, "params")
    name = params.get("name")
    arguments = part(params, "arguments")
    try:
        if name == "multiply":
            return text(number(arguments, "a") * number(arguments, "b"))
        if name == "divide":
            return divide(number(arguments, "a"), number(arguments, "b"))
        if name == "count":
            return count(number(arguments, "to"), request)
    except ToolError as reason:
        return {**text(reason), "isError": True}
    raise RpcError(-32602, "no such tool")


def text(value: object) -> Json:
    return {"content": [{"type": "text", "text": str(value)}]}


def number(arguments: Json, name: str) -> int:
    value = arguments.get(name)
    # `isinstance` would take True for a number.
    if type(value) is not int or not 0 <= value <= MAX_NUMBER:
        raise ToolError(f"`{name}` must be a whole number from 0 to {MAX_NUMBER}")
    return value


def divide(a: int, b: int) -> Json:
    if b == 0:
        raise ToolError("nothing can be divided by 0")
    parts = {"quotient": a // b, "remainder": a % b}
    return {**text(json.dumps(parts)), "structuredContent": parts}


def count(to: int, request: Json) -> Json:
    cancelled = counting[json.dumps(request["id"])]
    token = part(request["params"], "_meta").get("progressToken")
    for reached in range(1, to + 1):
        if cancelled.wait(0.1):
            break
        if token is not None:
            params = {"progressToken": token, "progress": reached, "total": to}
            send({"method": "notifications/progress", "params": params})
    return text(to)


def list_tables(params: Json) -> Json:
    """A cursor is the number of the first table on its page."""
    cursor = params.get("cursor", "1")
    if cursor not in map(str, TABLES.values()):
        raise RpcError(-32602, "that cursor is not from this server")
    following = int(cursor) + PAGE_SIZE
    resources = [
        {"uri": uri, "name": f"The {table} times table"}
        for uri, table in TABLES.items()
        if int(cursor) <= table < following
    ]
    if following > len(TABLES):
        return {"resources": resources}
    return {"resources": resources, "nextCursor": str(following)}


def read_table(params: Json, is_newer_era: bool) -> Json:
    uri = params.get("uri")
    if not isinstance(uri, str) or uri not in TABLES:
        raise RpcError(-32602 if is_newer_era else -32002, "no such resource")
    multiples = " ".join(str(times * TABLES[uri]) for times in range(1, 11))
    return {"contents": [{"uri": uri, "mimeType": "text/plain", "text": multiples}]}


def quiz(params: Json) -> Json:
    if params.get("name") != "quiz":
        raise RpcError(-32602, "no such prompt")
    topic = part(params, "arguments").get("topic")
    if not isinstance(topic, str):
        raise RpcError(-32602, "quiz needs a topic")
    words = f"Ask me five questions on {topic}, one at a time."
    return {"messages": [{"role": "user", "content": {"type": "text", "text": words}}]}


# STARTER
# import io
# import sys
#
#
# def main() -> None:
#     raise NotImplementedError
#
#
# END
if __name__ == "__main__":
    # MCP is UTF-8, and only "\n" ends a line. On Windows, Python would use cp1252 and "\r\n".
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    main()
