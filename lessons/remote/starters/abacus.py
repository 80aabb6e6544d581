"""Abacus on the web. `notebooks/remote.md` has the stages."""

from __future__ import annotations

import rpc
import settings
import tallies
import web
from rpc import Json
from web import Exchange


def handle(exchange: Exchange) -> None:
    """Answers one HTTP request. Each runs on a thread of its own."""
    raise NotImplementedError


def answer(user: str, request: Json) -> Json:
    """Returns the result of one JSON-RPC request, or raises `rpc.RpcError`.

    Until stage 10, `user` is "local".
    """
    rpc.require_meta(request)
    rpc.require_version(request)
    if request["method"] == "server/discover":
        return rpc.discovery({"tools": {}, "resources": {}})
    return tallies.answer(user, request)


if __name__ == "__main__":
    web.serve(settings.PORT, handle)
