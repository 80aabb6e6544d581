"""Abacus on the web. `notebooks/remote.md` has the stages."""

from __future__ import annotations

# ANSWER
import base64
import functools
import hmac
import json
import secrets
import threading
import time
import urllib.request
from dataclasses import dataclass
from typing import TYPE_CHECKING

import rpc
import settings
import tallies
import web
from rpc import CAPABILITIES_KEY, VERSION_KEY, Json, RpcError, part
from web import Exchange

if TYPE_CHECKING:
    from jwt import PyJWKClient

METADATA_PATH = "/.well-known/oauth-protected-resource/mcp"
READ = "abacus:read"
WRITE = "abacus:write"
TASKS_EXTENSION = "io.modelcontextprotocol/tasks"
TASKS_FILE = "tasks.jsonl"
TASK_METHODS = ("tasks/get", "tasks/update", "tasks/cancel")
CAPABILITIES = {
    "tools": {},
    "resources": {"listChanged": True},
    "extensions": {TASKS_EXTENSION: {}},
}
# The key of `params` that the header Mcp-Name repeats, for each method that has one.
NAME_KEYS = {
    "tools/call": "name",
    "prompts/get": "name",
    "resources/read": "uri",
    **dict.fromkeys(TASK_METHODS, "taskId"),
}


class Call:
    """A request, and the user who sent it."""

    def __init__(self, user: str, request: Json) -> None:
        self.user = user
        self.request = request
        self.method: str = request["method"]
        self.params = part(request, "params")
        self.arguments = part(self.params, "arguments")
        self.meta = part(self.params, "_meta")
        self.client_capabilities = part(self.meta, CAPABILITIES_KEY)

    def is_tool(self, *names: str) -> bool:
        return self.method == "tools/call" and self.params.get("name") in names


def handle(exchange: Exchange) -> None:
    if not is_for_us(exchange):
        exchange.reply(403)
    elif exchange.path == "/mcp" and exchange.method == "POST":
        try:
            post(exchange)
        except Challenge as challenge:
            exchange.reply(challenge.status, headers=challenge.headers())
    elif exchange.path == "/mcp":
        exchange.reply(405, headers={"Allow": "POST"})
    elif (exchange.method, exchange.path) == ("GET", METADATA_PATH) and settings.ISSUER:
        exchange.reply(200, metadata())
    else:
        exchange.reply(404)


def is_for_us(exchange: Exchange) -> bool:
    """Whether the request is addressed to us, and is not from another site's page."""
    local = [f"127.0.0.1:{settings.PORT}", f"localhost:{settings.PORT}"]
    hosts = [settings.HOST, *local]
    origins = [None, settings.ORIGIN, *(f"http://{host}" for host in local)]
    return exchange.header("Host") in hosts and exchange.header("Origin") in origins


def post(exchange: Exchange) -> None:
    user, granted = authenticate(exchange)
    request_id = None
    try:
        call = Call(user, parse(exchange.body))
        require_scopes(call, granted)
        if "id" not in call.request:
            exchange.reply(202)
            return
        request_id = call.request["id"]
        rpc.require_meta(call.request)
        require_headers(exchange, call)
        rpc.require_version(call.request)
        dispatch(exchange, call)
    except RpcError as refusal:
        status = 404 if refusal.code == -32601 else 400
        exchange.reply(status, rpc.reply(request_id, refusal))


def parse(body: bytes) -> Json:
    try:
        request = part(json.loads(body))
    except (ValueError, RecursionError):
        raise RpcError(-32700, "the body is not JSON") from None
    if not isinstance(request.get("method"), str):
        raise RpcError(-32600, "the body must be one request or notification")
    return request


def require_headers(exchange: Exchange, call: Call) -> None:
    mirrored = {
        "MCP-Protocol-Version": call.meta[VERSION_KEY],
        "Mcp-Method": call.method,
    }
    if call.method in NAME_KEYS:
        mirrored["Mcp-Name"] = call.params.get(NAME_KEYS[call.method])
    for header, in_body in mirrored.items():
        sent = exchange.header(header)
        if sent is not None and header == "Mcp-Name":
            sent = decoded(sent)
        if sent != in_body:
            raise RpcError(-32020, f"{header} must agree with the body")


def decoded(value: str) -> str | None:
    if not (value.startswith("=?base64?") and value.endswith("?=")):
        return value
    try:
        return base64.b64decode(value[9:-2], validate=True).decode()
    except ValueError:
        return None


def dispatch(exchange: Exchange, call: Call) -> None:
    """Chooses between a stream and plain JSON."""
    if call.method == "subscriptions/listen":
        listen(exchange, call)
    elif call.is_tool("count") and "progressToken" in call.meta and not has_tasks(call):
        count_aloud(exchange, call)
    else:
        exchange.reply(200, rpc.reply(call.request["id"], answer(call)))


def answer(call: Call) -> Json:
    if call.method == "server/discover":
        return rpc.discovery(CAPABILITIES)
    if call.method in TASK_METHODS:
        return manage_task(call)
    if call.is_tool("count") and has_tasks(call):
        return start_task(call)
    if call.is_tool("reset", "erase"):
        return ask_first(call)
    return tallies.answer(call.user, call.request)


# Streams: stages 4 and 7.


def start_stream(exchange: Exchange) -> None:
    exchange.start(
        {
            "Content-Type": "text/event-stream",
            "Cache-Control": "no-cache",
            "X-Accel-Buffering": "no",
        }
    )


def send_event(exchange: Exchange, message: Json) -> bool:
    """Returns False if the client has closed the stream."""
    is_open: bool = exchange.write(f"data: {json.dumps(message)}\n\n")
    return is_open


def count_aloud(exchange: Exchange, call: Call) -> None:
    def report(reached: int) -> bool:
        params = {
            "progressToken": call.meta["progressToken"],
            "progress": reached,
            "total": call.arguments["to"],
        }
        return send_event(exchange, rpc.notification("notifications/progress", params))

    start_stream(exchange)
    result = tallies.count(call.user, call.arguments, report)
    send_event(exchange, rpc.reply(call.request["id"], result))


def listen(exchange: Exchange, call: Call) -> None:
    """Watches the data folder, so that it also sees what another copy changes."""
    meta = {"io.modelcontextprotocol/subscriptionId": call.request["id"]}

    def notify(method: str, **params: Json) -> bool:
        return send_event(exchange, rpc.notification(method, {"_meta": meta, **params}))

    is_wanted = part(call.params, "notifications").get("resourcesListChanged") is True
    agreed = {"resourcesListChanged": True} if is_wanted else {}
    # The first look comes before the acknowledgement, or a change could be missed.
    known = set(tallies.totals(call.user))
    start_stream(exchange)
    is_open = notify("notifications/subscriptions/acknowledged", notifications=agreed)
    last_comment = time.monotonic()
    while is_open:
        time.sleep(0.05)
        present = set(tallies.totals(call.user))
        if is_wanted and present != known:
            is_open = notify("notifications/resources/list_changed")
        elif time.monotonic() - last_comment >= 2:
            # Only a write can show that the client has gone.
            is_open = exchange.write(":\n\n")
            last_comment = time.monotonic()
        known = present


# Asking: stages 5 and 6.


def ask_first(call: Call) -> Json:
    modes = call.client_capabilities.get("elicitation")
    if modes != {} and "form" not in part(modes):
        raise missing_capability({"elicitation": {"form": {}}})
    if "requestState" not in call.params:
        return question(call)
    require_state(call, call.params["requestState"])
    response = part(call.params, "inputResponses", "sure")
    action = response.get("action")
    if action == "accept" and part(response, "content").get("confirm") is True:
        return tallies.answer(call.user, call.request)
    if action in ("accept", "decline", "cancel"):
        return rpc.text("The user chose to keep it.")
    return question(call)


def missing_capability(required: Json) -> RpcError:
    data = {"requiredCapabilities": required}
    return RpcError(-32021, "the client lacks a capability", data)


def question(call: Call) -> Json:
    tally = call.arguments.get("name")
    form = {
        "mode": "form",
        "message": f'Really {call.params["name"]} the tally "{tally}"?',
        "requestedSchema": {
            "type": "object",
            "properties": {"confirm": {"type": "boolean"}},
            "required": ["confirm"],
        },
    }
    expiry = str(int(time.time()) + settings.STATE_SECONDS)
    return {
        "resultType": "input_required",
        "inputRequests": {"sure": {"method": "elicitation/create", "params": form}},
        "requestState": state_for(call, expiry),
    }


def state_for(call: Call, expiry: str) -> str:
    """Signs who is asked, about what, and until when. The retry repeats the first two."""
    signed = [call.user, call.method, call.params["name"], call.arguments, expiry]
    text = json.dumps(signed, sort_keys=True)
    mac = hmac.new(settings.SECRET.encode(), text.encode(), "sha256")
    return f"{expiry}.{mac.hexdigest()}"


def require_state(call: Call, state: object) -> None:
    if isinstance(state, str) and state.isascii():
        expiry = state.partition(".")[0]
        is_ours = hmac.compare_digest(state, state_for(call, expiry))
        if is_ours and time.time() < int(expiry):
            return
    raise RpcError(-32602, "this requestState is not valid. Call again")


# Tokens: stages 8 to 10.


@dataclass
class Challenge(Exception):
    """A refusal that tells the client how to get a token that will do."""

    status: int
    error: str | None = None
    scope: str = READ

    def headers(self) -> dict[str, str]:
        metadata_url = settings.ORIGIN + METADATA_PATH
        value = f'Bearer resource_metadata="{metadata_url}", scope="{self.scope}"'
        if self.error:
            value += f', error="{self.error}"'
        return {"WWW-Authenticate": value}


def metadata() -> Json:
    return {
        "resource": settings.URL,
        "authorization_servers": [settings.ISSUER],
        "scopes_supported": [READ],
    }


def authenticate(exchange: Exchange) -> tuple[str, list[str]]:
    """Returns the user, and the scopes that they have granted."""
    if settings.ISSUER is None:
        return "local", [READ, WRITE]
    scheme, _, token = (exchange.header("Authorization") or "").partition(" ")
    if scheme.lower() != "bearer" or not token:
        raise Challenge(401)
    claims = verify(token.strip())
    return claims["sub"], str(claims.get("scope", "")).split(" ")


def verify(token: str) -> Json:
    # This is imported here, so that a server with no issuer needs no package.
    import jwt

    try:
        return jwt.decode(
            token,
            issuer_keys().get_signing_key_from_jwt(token).key,
            algorithms=["ES256"],
            issuer=settings.ISSUER,
            audience=settings.URL,
            leeway=60,
            options={"require": ["exp", "sub"]},
        )
    except (jwt.PyJWTError, TypeError):
        # PyJWT raises TypeError if the token names a key that is not for ES256.
        raise Challenge(401, "invalid_token") from None


@functools.cache
def issuer_keys() -> PyJWKClient:
    import jwt

    url = f"{str(settings.ISSUER).rstrip('/')}/.well-known/openid-configuration"
    with urllib.request.urlopen(url, timeout=30) as response:
        return jwt.PyJWKClient(json.load(response)["jwks_uri"])


def require_scopes(call: Call, granted: list[str]) -> None:
    writes = call.is_tool("add", "count", "reset", "erase")
    needed = [READ, WRITE] if writes else [READ]
    if not all(scope in granted for scope in needed):
        raise Challenge(403, "insufficient_scope", " ".join(needed))


# The stretch task.


def has_tasks(call: Call) -> bool:
    return TASKS_EXTENSION in part(call.client_capabilities, "extensions")


def start_task(call: Call) -> Json:
    task_id = secrets.token_hex(32)

    def is_working(reached: int) -> bool:
        return bool(find_task(call.user, task_id)["status"] == "working")

    def work() -> None:
        result = tallies.count(call.user, call.arguments, is_working)
        note_task(call.user, task_id, {"status": "completed", "result": result})

    note_task(call.user, task_id, {"status": "working"})
    task = find_task(call.user, task_id)
    threading.Thread(target=work, daemon=True).start()
    return {**task, "resultType": "task"}


def manage_task(call: Call) -> Json:
    if not has_tasks(call):
        raise missing_capability({"extensions": {TASKS_EXTENSION: {}}})
    task = find_task(call.user, call.params.get("taskId"))
    if call.method == "tasks/get":
        return rpc.complete(task)
    if call.method == "tasks/cancel":
        note_task(call.user, task["taskId"], {"status": "cancelled"})
    return rpc.complete({})


def note_task(user: str, task_id: str, state: Json) -> None:
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    state = {**state, "lastUpdatedAt": now}
    tallies.append(TASKS_FILE, {"owner": user, "id": task_id, "state": state})


def find_task(user: str, task_id: object) -> Json:
    """A task's first record starts it, and its second ends it. Others came too late."""
    states = [
        record["state"]
        for record in tallies.records(TASKS_FILE)
        if record["owner"] == user and record["id"] == task_id
    ]
    if not states:
        raise RpcError(-32602, "no such task")
    return {
        **states[:2][-1],
        "taskId": task_id,
        "createdAt": states[0]["lastUpdatedAt"],
        "ttlMs": None,
        "pollIntervalMs": 100,
    }


# STARTER
# import rpc
# import settings
# import tallies
# import web
# from rpc import Json
# from web import Exchange
#
#
# def handle(exchange: Exchange) -> None:
#     """Answers one HTTP request. Each runs on a thread of its own."""
#     raise NotImplementedError
#
#
# def answer(user: str, request: Json) -> Json:
#     """Returns the result of one JSON-RPC request, or raises `rpc.RpcError`.
#
#     Until stage 10, `user` is "local".
#     """
#     rpc.require_meta(request)
#     rpc.require_version(request)
#     if request["method"] == "server/discover":
#         return rpc.discovery({"tools": {}, "resources": {}})
#     return tallies.answer(user, request)
#
#
# END
if __name__ == "__main__":
    web.serve(settings.PORT, handle)
