"""Abacus's tools and resources.

They trust their caller: nothing here asks a question or checks a token.
Every change is a line that is added to a file, so several copies can share one folder.
"""

import json
import re
import threading
import time
from collections.abc import Callable

import rpc
import settings
from rpc import Json, RpcError

TALLIES = "tallies.jsonl"
URI_START = "abacus://tallies/"
NAME = {"type": "string", "pattern": "^[a-z]{1,30}$"}
NUMBER = {"type": "integer", "minimum": 0, "maximum": 1000}
TOOLS = [
    ("multiply", ["a", "b"], "Multiply two whole numbers."),
    ("add", ["name", "amount"], "Add to a tally, or start one."),
    ("count", ["name", "to"], "Add to a tally slowly, by ones."),
    ("reset", ["name"], "Set a tally back to 0."),
    ("erase", ["name"], "Remove a tally for good."),
]
# On Windows, two threads that append at once could write at the same place.
_appending = threading.Lock()


class ToolError(Exception):
    """A sentence that tells the model what to change. It is sent in a result."""


def append(file: str, record: Json) -> None:
    """Adds a record to a file in the data folder, with one write."""
    with _appending, open(settings.DATA / file, "ab", buffering=0) as opened:
        opened.write(json.dumps(record).encode() + b"\n")


def records(file: str) -> list[Json]:
    """Returns a file's records, oldest first, without any that is half written."""
    path = settings.DATA / file
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    return [json.loads(line) for line in lines]


def totals(user: str) -> dict[str, int]:
    """Returns the total of each of this user's tallies, by its name."""
    found: dict[str, int] = {}
    for record in records(TALLIES):
        name = record["name"]
        if record["user"] != user:
            continue
        if record["change"] == "erase":
            found.pop(name, None)
        elif record["change"] == "reset":
            found[name] = 0
        else:
            found[name] = found.get(name, 0) + record["amount"]
    return found


def answer(user: str, request: Json) -> Json:
    """Answers `tools/list`, `tools/call`, `resources/list` and `resources/read`."""
    method = request["method"]
    params = rpc.part(request, "params")
    if method in ("tools/list", "resources/list") and "cursor" in params:
        raise RpcError(-32602, "this list has one page")
    if method == "tools/list":
        return rpc.public({"tools": [_tool(*entry) for entry in TOOLS]})
    if method == "tools/call":
        try:
            return _call(user, params.get("name"), rpc.part(params, "arguments"))
        except ToolError as reason:
            return _refusal(reason)
    if method == "resources/list":
        listed = [{"uri": URI_START + name, "name": name} for name in totals(user)]
        return _private({"resources": listed})
    if method == "resources/read":
        for name, total in totals(user).items():
            if params.get("uri") == URI_START + name:
                contents = {"uri": params["uri"], "text": str(total)}
                return _private({"contents": [contents]})
        raise RpcError(-32602, "no such resource", {"uri": params.get("uri")})
    raise RpcError(-32601, "no such method")


def count(user: str, arguments: Json, go_on: Callable[[int], bool]) -> Json:
    """Runs the tool `count`, and returns its result.

    It calls `go_on` after each number, and stops early if that returns False.
    """
    try:
        name = _tally_name(arguments)
        to = _number(arguments, "to")
    except ToolError as reason:
        return _refusal(reason)
    for reached in range(1, to + 1):
        time.sleep(0.1)
        _change(user, name, "add", 1)
        if not go_on(reached):
            return rpc.text(reached)
    return rpc.text(to)


def _call(user: str, tool: object, arguments: Json) -> Json:
    if tool == "multiply":
        return rpc.text(_number(arguments, "a") * _number(arguments, "b"))
    if tool == "add":
        name = _tally_name(arguments)
        _change(user, name, "add", _number(arguments, "amount"))
        return rpc.text(totals(user).get(name, 0))
    if tool == "count":
        return count(user, arguments, lambda reached: True)
    if tool in ("reset", "erase"):
        name = _tally_name(arguments)
        if name not in totals(user):
            raise ToolError(f"there is no tally called {name}")
        _change(user, name, str(tool), 0)
        return rpc.text("Done.")
    raise RpcError(-32602, "no such tool")


def _change(user: str, name: str, change: str, amount: int) -> None:
    append(TALLIES, {"user": user, "name": name, "change": change, "amount": amount})


def _tally_name(arguments: Json) -> str:
    name = arguments.get("name")
    if not isinstance(name, str) or not re.fullmatch(NAME["pattern"], name):
        raise ToolError("`name` must be 1 to 30 letters from a to z")
    return name


def _number(arguments: Json, key: str) -> int:
    value = arguments.get(key)
    # `isinstance` would take True for a number.
    if type(value) is not int or not 0 <= value <= 1000:
        raise ToolError(f"`{key}` must be a whole number, 0 to 1000")
    return value


def _refusal(reason: ToolError) -> Json:
    return {**rpc.text(reason), "isError": True}


def _private(result: Json) -> Json:
    """Makes a final result that is for this user alone, and may change at any time."""
    return rpc.complete({**result, "ttlMs": 0, "cacheScope": "private"})


def _tool(name: str, keys: list[str], description: str) -> Json:
    properties = {key: NAME if key == "name" else NUMBER for key in keys}
    return {
        "name": name,
        "description": description,
        "inputSchema": {"type": "object", "properties": properties, "required": keys},
        "annotations": {
            "readOnlyHint": name == "multiply",
            "destructiveHint": name in ("reset", "erase"),
        },
    }
