"""An MCP client that signs in: `sign_in.py URL`. `notebooks/sign-in.md` has the stages."""

from __future__ import annotations

import json

import support
from support import Json, Settings


class Client:
    """Whatever you keep from one call to the next goes in here."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def call(self, name: str, arguments: Json) -> Json:
        """Calls a tool, and returns its result, which is the object that has `content`.

        To end the call with an `error` line, raise `support.Failed("why")`.
        """
        raise NotImplementedError


def document(settings: Settings) -> Json:
    """The client ID metadata document, which you write in stage 4."""
    raise NotImplementedError


def main() -> None:
    settings = Settings()
    if settings.url == "document":
        print(json.dumps(document(settings)))
    else:
        support.run_calls(Client(settings).call)


if __name__ == "__main__":
    main()
