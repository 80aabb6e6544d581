"""Saves a note with the official Python client, and reads it back as a resource."""

import asyncio
import sys

from mcp import Client, StdioServerParameters


async def main(program, mode):
    server = StdioServerParameters(command=program, args=["notes"])
    async with Client(server, mode=mode) as client:
        await client.call_tool("add_note", {"text": "from Python"})
        resources = (await client.list_resources()).resources
        print(client.protocol_version)
        print((await client.read_resource(resources[0].uri)).contents[0].text)


asyncio.run(main(*sys.argv[1:]))
