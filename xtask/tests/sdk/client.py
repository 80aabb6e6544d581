"""The client lesson's client on the official Python SDK. The first argument is its mode."""

import asyncio
import gc
import json
import sys

# The lesson starts this program dozens of times. Collecting garbage would be a third of each start.
gc.disable()

from mcp import Client, StdioServerParameters

gc.freeze()
gc.enable()


async def main(mode, program, tool, arguments):
    async with (
        asyncio.timeout(6),
        Client(StdioServerParameters(command=program), mode=mode) as client,
    ):
        page = await client.list_tools()
        while tool not in [own.name for own in page.tools]:
            assert page.next_cursor is not None
            page = await client.list_tools(cursor=page.next_cursor)
        result = await client.call_tool(tool, json.loads(arguments))
    assert not result.is_error
    print("\n".join(piece.text for piece in result.content if piece.type == "text"))


asyncio.run(main(*sys.argv[1:]))
