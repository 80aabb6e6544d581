"""An MCP client: `client.py SERVER TOOL ARGUMENTS`. `notebooks/client.md` has the stages."""

import io
import sys


def main(program: str, tool: str, arguments: str) -> None:
    raise NotImplementedError


if __name__ == "__main__":
    # The text is printed unchanged, in UTF-8. On Windows, Python would use cp1252 and "\r\n".
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    if len(sys.argv) != 4:
        sys.exit("give SERVER, TOOL and ARGUMENTS")
    main(*sys.argv[1:])
