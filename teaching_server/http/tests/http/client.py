"""Counts and buys with the official client, signing in when it is told to. Takes URL MODE."""

import asyncio
import json
import sys
from urllib.parse import parse_qsl, urlsplit

import httpx2
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

CALLS = {
    "word_count": {"text": "one two"},
    "place_purchase": {"flavor": "crème", "tubs": 2},
}


class Storage:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


async def visit(url, mode):
    redirects = []

    async def browse(address):
        redirects.append(httpx2.get(address, trust_env=False).headers["location"])

    async def come_back():
        parameters = dict(parse_qsl(urlsplit(redirects.pop()).query))
        return AuthorizationCodeResult(**parameters)

    metadata = OAuthClientMetadata(redirect_uris=["http://localhost/callback"])
    auth = OAuthClientProvider(url, metadata, Storage(), browse, come_back)
    async with (
        httpx2.AsyncClient(auth=auth, timeout=120, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        results = [await client.call_tool(*call) for call in CALLS.items()]
    return [result.content[0].text for result in results]


print(json.dumps(asyncio.run(visit(*sys.argv[1:]))))
