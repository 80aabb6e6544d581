"""A server on the official Python SDK that asks a question and changes its tools.

It runs on stdio, or with `http`, where it wants the token `good-token`.
"""

import socket
import sys
from typing import Annotated

import uvicorn
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings
from mcp.server.mcpserver import Context, Elicit, MCPServer, Resolve
from mcp_types import ToolAnnotations
from pydantic import BaseModel


class Verifier:
    async def verify_token(self, token):
        if token == "good-token":
            return AccessToken(token=token, client_id="test", scopes=["read"])


class Person(BaseModel):
    name: str
    age: int | None = None


def ask() -> Elicit[Person]:
    return Elicit("What is your name?", Person)


is_http = sys.argv[1:] == ["http"]
options = {}
if is_http:
    listener = socket.create_server(("127.0.0.1", 0))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
    options["token_verifier"] = Verifier()
    options["auth"] = AuthSettings(
        issuer_url="https://auth.example",
        resource_server_url=url,
        required_scopes=["read"],
    )
server = MCPServer("remote", version="1", log_level="CRITICAL", **options)


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def greet(person: Annotated[Person, Resolve(ask)]) -> str:
    return f"Hello, {person.name}"


@server.tool()
async def grow(context: Context) -> str:
    server.add_tool(lambda: "new", name="grown")
    await context.notify_tools_changed()
    return "grown"


@server.resource("test://note")
def note() -> str:
    return "A note."


if is_http:
    print(url, flush=True)
    config = uvicorn.Config(server.streamable_http_app(), log_level="critical")
    uvicorn.Server(config).run([listener])
else:
    server.run()
