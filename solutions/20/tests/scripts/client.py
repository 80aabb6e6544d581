"""Plays a list of calls with the official Python client, and prints what came back."""

import asyncio
import json
import sys

from mcp import Client, MCPError, StdioServerParameters


async def play(plan):
    complaints = []

    async def on_message(message):
        if isinstance(message, Exception):
            complaints.append(message)

    server = StdioServerParameters(command=plan["command"], env=plan["env"])
    async with Client(server, mode=plan["mode"], message_handler=on_message) as client:
        tools = (await client.list_tools()).tools
        results = [await call(client, **planned) for planned in plan["calls"]]
        return {
            "protocol": client.protocol_version,
            "tools": [tool.name for tool in tools],
            "results": results,
            "complaints": len(complaints),
        }


async def call(client, name, arguments=None, seconds=120):
    try:
        result = await client.call_tool(name, arguments, read_timeout_seconds=seconds)
    except MCPError as error:
        return {"failure": str(error)}
    return {"isError": result.is_error, "text": result.content[0].text}


print(json.dumps(asyncio.run(play(json.loads(sys.argv[1])))))
