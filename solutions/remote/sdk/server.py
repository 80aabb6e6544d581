"""Abacus on the web again, on the official Python SDK. It needs `pip install mcp==2.4.1`."""

import asyncio
import json
import os
import secrets
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit
from urllib.request import urlopen

import jwt
import uvicorn
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.routes import build_resource_metadata_url
from mcp.server.auth.settings import AuthSettings
from mcp.server.mcpserver import (
    Context,
    Elicit,
    MCPServer,
    RequestStateSecurity,
    Resolve,
)
from mcp.server.mcpserver.exceptions import ResourceNotFoundError, ToolError
from mcp.server.subscriptions import ResourcesListChanged, ServerEvent
from mcp.server.transport_security import TransportSecuritySettings
from mcp.shared.inbound import decode_header_value
from mcp_types import Resource
from pydantic import AnyHttpUrl, BaseModel, Field, StrictBool
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

PORT = int(os.environ.get("PORT", "8000"))
URL = os.environ.get("ABACUS_URL", f"http://127.0.0.1:{PORT}/mcp")
ISSUER = os.environ.get("ABACUS_ISSUER")
SECRET = os.environ.get("ABACUS_SECRET") or secrets.token_hex(32)
STATE_SECONDS = int(os.environ.get("ABACUS_STATE_SECONDS", "300"))
DATA = Path(os.environ.get("ABACUS_DATA", "."))

READ = "abacus:read"
WRITE = "abacus:write"
WRITING_TOOLS = {"add", "count", "reset", "erase"}

Name = Annotated[str, Field(pattern="^[a-z]{1,30}$")]
Number = Annotated[int, Field(ge=0, le=1000, strict=True)]

database = sqlite3.connect(DATA / "tallies.db", isolation_level=None)
database.execute("PRAGMA synchronous = OFF")
database.execute(
    "CREATE TABLE IF NOT EXISTS tallies (user, name, total, PRIMARY KEY (user, name))"
)


def user() -> str:
    token = get_access_token()
    return token.subject if token and token.subject else "local"


def may_write() -> bool:
    token = get_access_token()
    return token is None or WRITE in token.scopes


def tallies() -> dict[str, int]:
    query = "SELECT name, total FROM tallies WHERE user = ? ORDER BY name"
    return dict(database.execute(query, [user()]))


def change(statement: str, *values: str | int) -> None:
    # An older client sends no `Mcp-Name`, so `require_write_scope` does not stop it.
    if not may_write():
        raise ToolError(f"This needs the scope {WRITE}.")
    database.execute(statement, [user(), *values])


class Verifier:
    """The SDK asks for a token and answers 401, but leaves checking it to us."""

    keys: jwt.PyJWKClient | None = None

    def read_claims(self, token: str) -> AccessToken:
        if self.keys is None:
            address = f"{ISSUER}/.well-known/openid-configuration"
            with urlopen(address, timeout=5) as metadata:
                self.keys = jwt.PyJWKClient(json.load(metadata)["jwks_uri"])
        claims = jwt.decode(
            token,
            self.keys.get_signing_key_from_jwt(token).key,
            algorithms=["ES256"],
            audience=URL,
            issuer=ISSUER,
            options={"require": ["exp", "sub"]},
        )
        return AccessToken(
            token=token,
            client_id=claims.get("client_id", ""),
            scopes=claims.get("scope", "").split(),
            subject=claims["sub"],
            resource=URL,
        )

    async def verify_token(self, token: str) -> AccessToken | None:
        try:
            return await asyncio.to_thread(self.read_claims, token)
        except jwt.PyJWTError:
            return None


def require_write_scope(app: ASGIApp) -> ASGIApp:
    """The SDK's `required_scopes` holds for every request, and this scope is for four tools."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        tool = decode_header_value(headers.get("mcp-name"))
        if tool not in WRITING_TOOLS or may_write():
            return await app(scope, receive, send)
        challenge = (
            f'Bearer error="insufficient_scope", scope="{READ} {WRITE}", '
            f'resource_metadata="{build_resource_metadata_url(AnyHttpUrl(URL))}"'
        )
        await Response(None, 403, {"WWW-Authenticate": challenge})(scope, receive, send)

    return guarded


class TallyWatcher:
    """The SDK's own bus tells every user of a change, and no other copy of the server."""

    async def publish(self, event: ServerEvent) -> None:
        """There is nothing to send, because each listener watches the database."""

    def subscribe(self, listener: Callable[[ServerEvent], None]) -> Callable[[], None]:
        async def watch(names: set[str]) -> None:
            while True:
                await asyncio.sleep(0.05)
                if names != (names := set(tallies())):
                    listener(ResourcesListChanged())

        # The task inherits this request's context, and so its user.
        task = asyncio.create_task(watch(set(tallies())))

        def unsubscribe() -> None:
            task.cancel()

        return unsubscribe


class Abacus(MCPServer):
    async def list_resources(self) -> list[Resource]:
        return [
            Resource(uri=f"abacus://tallies/{name}", name=name) for name in tallies()
        ]


auth = None
if ISSUER:
    auth = AuthSettings.model_validate(
        {
            "issuer_url": ISSUER,
            "resource_server_url": URL,
            "required_scopes": [READ],
            "validate_token_resource": True,
        }
    )
server = Abacus(
    "abacus",
    version="1",
    log_level="WARNING",
    auth=auth,
    token_verifier=Verifier() if auth else None,
    request_state_security=RequestStateSecurity(keys=[SECRET], ttl=STATE_SECONDS),
    subscriptions=TallyWatcher(),
)


@server.resource("abacus://tallies/{name}")
async def tally(name: str) -> str:
    if name not in tallies():
        raise ResourceNotFoundError(f"There is no tally called {name}.")
    return str(tallies()[name])


@server.tool(description="Multiplies two numbers.")
async def multiply(a: Number, b: Number) -> str:
    return str(a * b)


@server.tool(description="Adds to a tally, and creates it if it is new.")
async def add(name: Name, amount: Number) -> str:
    change(
        "INSERT INTO tallies VALUES (?, ?, ?) "
        "ON CONFLICT (user, name) DO UPDATE SET total = total + excluded.total",
        name,
        amount,
    )
    return str(tallies()[name])


@server.tool(description="Adds 1 to a tally ten times a second.")
async def count(name: Name, to: Number, context: Context) -> str:
    for reached in range(1, to + 1):
        await asyncio.sleep(0.1)
        await add(name, 1)
        await context.report_progress(reached, to)
    return str(to)


class Answer(BaseModel):
    confirm: StrictBool


async def ask_to_reset(name: Name) -> Elicit[Answer]:
    return Elicit(f"Set the tally {name} to 0?", Answer)


async def ask_to_erase(name: Name) -> Elicit[Answer]:
    return Elicit(f"Erase the tally {name}?", Answer)


@server.tool(description="Sets a tally to 0, if the user agrees.")
async def reset(name: Name, answer: Annotated[Answer, Resolve(ask_to_reset)]) -> str:
    if not answer.confirm:
        return "Nothing was changed."
    change("UPDATE tallies SET total = 0 WHERE user = ? AND name = ?", name)
    return f"Reset {name}."


@server.tool(description="Removes a tally, if the user agrees.")
async def erase(name: Name, answer: Annotated[Answer, Resolve(ask_to_erase)]) -> str:
    if not answer.confirm:
        return "Nothing was changed."
    change("DELETE FROM tallies WHERE user = ? AND name = ?", name)
    return f"Erased {name}."


addresses = [urlsplit(URL)]
addresses += [urlsplit(f"http://{host}:{PORT}") for host in ["127.0.0.1", "localhost"]]
app = server.streamable_http_app(
    transport_security=TransportSecuritySettings(
        allowed_hosts=[address.netloc for address in addresses],
        allowed_origins=[
            f"{address.scheme}://{address.netloc}" for address in addresses
        ],
    )
)
# This goes last, so that the SDK has read the token by the time it runs.
app.user_middleware.append(Middleware(require_write_scope))
uvicorn.run(app, host="127.0.0.1", port=PORT, log_level="warning")
