"""A server on the official Python SDK, with a tool that asks before it acts and one that does not."""

from typing import Annotated

from mcp.server.mcpserver import (
    AcceptedElicitation,
    Elicit,
    ElicitationResult,
    MCPServer,
    Resolve,
)
from pydantic import BaseModel

server = MCPServer("history", version="1", log_level="CRITICAL")
history = ["one", "two"]


class Confirmation(BaseModel):
    confirm: bool


def ask() -> Elicit[Confirmation]:
    return Elicit("Delete the history?", Confirmation)


@server.tool(description="Clear the history, if the user agrees.")
def clear_history(
    answer: Annotated[ElicitationResult[Confirmation], Resolve(ask)],
) -> str:
    if not (isinstance(answer, AcceptedElicitation) and answer.data.confirm):
        return "kept"
    count = len(history)
    history.clear()
    return f"deleted {count}"


@server.tool(description="Count the history.")
def count_history() -> str:
    return str(len(history))


server.run()
