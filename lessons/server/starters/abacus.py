"""Abacus, an MCP server. `notebooks/server.md` has the stages."""

import io
import sys


def main() -> None:
    raise NotImplementedError


if __name__ == "__main__":
    # MCP is UTF-8, and only "\n" ends a line. On Windows, Python would use cp1252 and "\r\n".
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    main()
