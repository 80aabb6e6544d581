"""The server lesson's Abacus on the official Python SDK: on stdio, or with `http`."""

import gc
import socket
import sys
from typing import Annotated

# The lesson starts this program dozens of times. Collecting garbage would be a third of each start.
gc.disable()

import anyio
import uvicorn
from mcp import MCPError
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.resources import TextResource
from mcp_types import ListResourcesResult, ToolAnnotations
from pydantic import BaseModel, Field

gc.freeze()
gc.enable()

Number = Annotated[int, Field(ge=0, le=1000, strict=True)]


class Parts(BaseModel):
    quotient: int
    remainder: int


class Abacus(MCPServer):
    async def _handle_list_resources(self, ctx, params):
        cursor = "0" if params is None or params.cursor is None else params.cursor
        if cursor not in ("0", "20", "40", "60", "80"):
            raise MCPError(-32602, "no such cursor")
        tables, end = await self.list_resources(), int(cursor) + 20
        following = str(end) if end < len(tables) else None
        return ListResourcesResult(
            resources=tables[end - 20 : end], next_cursor=following
        )


server = Abacus("abacus", version="1", log_level="CRITICAL")
for n in range(1, 100):
    text = " ".join(str(n * times) for times in range(1, 11))
    server.add_resource(
        TextResource(uri=f"abacus://tables/{n}", name=str(n), text=text)
    )


@server.tool(description="Multiply.")
def multiply(a: Number, b: Number) -> str:
    return str(a * b)


@server.tool(description="Divide.", annotations=ToolAnnotations(read_only_hint=True))
def divide(a: Number, b: Number) -> Parts:
    return Parts(quotient=a // b, remainder=a % b)


@server.tool(description="Count.")
async def count(to: Number, context: Context) -> str:
    for reached in range(1, to + 1):
        await anyio.sleep(0.1)
        await context.report_progress(reached, to)
    return str(to)


@server.prompt()
def quiz(topic: str) -> str:
    return f"Quiz me on {topic}."


if sys.argv[1:] == ["http"]:
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
    config = uvicorn.Config(server.streamable_http_app(), log_level="critical")
    uvicorn.Server(config).run([listener])
else:
    server.run()
