"""Reads a JSON list of imports from a file, and prints a line about each.

No student's file is here, so nothing that a student wrote can change an answer.
"""

import contextlib
import json
import sys


def first_missing(module: str, names: "list[str]") -> str:
    """The module or the name that cannot be imported, or an empty string."""
    try:
        with contextlib.redirect_stdout(sys.stderr):
            found = __import__(module, fromlist=names)
    except (ImportError, ValueError):
        return module
    absent = [name for name in names if not hasattr(found, name)]
    return f"{module}.{absent[0]}" if absent else ""


with open("imports.json", encoding="utf-8") as file:
    for module, names in json.load(file):
        print(first_missing(module, names), flush=True)
