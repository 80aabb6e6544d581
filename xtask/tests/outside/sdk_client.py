"""Uses the worked server through the official Python client. Takes URL TOKEN."""

import asyncio
import json
import sys

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.client.subscriptions import ResourcesListChanged
from mcp_types import ElicitResult


async def visit(url, token):
    seen = {"progress": [], "questions": 0}

    async def on_progress(progress, total, message):
        seen["progress"].append(int(progress))

    async def agree(context, question):
        seen["questions"] += 1
        return ElicitResult(action="accept", content={"confirm": True})

    headers = {"Authorization": f"Bearer {token}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http,
        Client(
            streamable_http_client(url, http_client=http), elicitation_callback=agree
        ) as client,
        client.listen(resources_list_changed=True) as changes,
    ):
        product = await client.call_tool("multiply", {"a": 6, "b": 7})
        seen["product"] = product.content[0].text
        await client.call_tool(
            "count", {"name": "sheep", "to": 3}, progress_callback=on_progress
        )
        seen["list_changed"] = await anext(changes) == ResourcesListChanged()
        await client.call_tool("reset", {"name": "sheep"})
        tally = await client.read_resource("abacus://tallies/sheep")
        seen["after_reset"] = tally.contents[0].text
    return seen


print(json.dumps(asyncio.run(asyncio.wait_for(visit(*sys.argv[1:]), 120))))
