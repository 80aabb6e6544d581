"""Finds the items that a cell defines: its functions, types, macros and `impl` blocks."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

# The kernel's commands can only come before the code.
COMMANDS = re.compile(r"(?:(?:!.*| *:.*|//.*|[ \t\r]*)\n)*")
TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*)
    | [bc]?r(?P<hashes>\#*)".*?"(?P=hashes)
    | "(?:\\.|[^"\\])*"
    | '(?:\\.[^']*|[^'\\])'
    | (?:'|r\#)?\w+
    | /\* | -> | \S""",
    re.VERBOSE | re.DOTALL,
)
COMMENT_EDGE = re.compile(r"/\*|\*/")
OPENING = ("(", "[", "{")
CLOSING = (")", "]", "}")
VALUES = ("fn", "const", "static")
TYPES = ("struct", "enum", "union", "type", "trait", "mod")


class Token(NamedTuple):
    text: str
    start: int
    # How many brackets are open around it. A bracket itself counts as outside.
    depth: int


@dataclass
class Item:
    # `fn`, `struct`, `impl`, `macro_rules` and so on.
    keyword: str
    # An `impl` block has no name of its own, so it gets one made from what it provides.
    name: str
    # Where its first attribute or keyword is in the cell.
    start: int
    words: set[str]
    # The words by which other code uses it.
    used_as: set[str]
    # What an `impl` block provides, and no other block may: `List::len`, or `Display for List`.
    provides: set[str] = field(default_factory=set)
    # The named item above an `impl` block in its cell.
    owner: str = ""


def items_in(cell: str) -> list[Item]:
    items: list[Item] = []
    owner = ""
    for statement in statements(list(tokens(cell)), depth=0):
        keyword, rest = declaration(statement)
        words = {token.text for token in statement}
        if keyword == "impl":
            block = Item(keyword, "", statement[0].start, words, set(), owner=owner)
            describe_block(block, statement)
            # Two such blocks in one cell are a mistake, which the compiler must get to see.
            while any(item.name == block.name for item in items):
                block.name += "_"
            items.append(block)
        elif rest and keyword in (*VALUES, *TYPES, "macro_rules"):
            name = next((word for word in rest if word not in ("mut", "!")), "_")
            if name != "_" and name.removeprefix("r#").isidentifier():
                items.append(Item(keyword, name, statement[0].start, words, {name}))
                owner = owner if keyword == "macro_rules" else name
    return items


def tokens(cell: str) -> Iterator[Token]:
    commands = COMMANDS.match(cell)
    position = commands.end() if commands else 0
    depth = 0
    while found := TOKEN.search(cell, position):
        position = found.end()
        if found[0] == "/*":
            position = end_of_comment(cell, found.start())
        elif not found["comment"]:
            depth -= found[0] in CLOSING
            yield Token(found[0], found.start(), depth)
            depth += found[0] in OPENING


def end_of_comment(cell: str, start: int) -> int:
    """Finds the end of a block comment, which may hold other block comments."""
    depth = 0
    for edge in COMMENT_EDGE.finditer(cell, start):
        depth += 1 if edge[0] == "/*" else -1
        if depth == 0:
            return edge.end()
    return len(cell)


def statements(code: list[Token], depth: int) -> Iterator[list[Token]]:
    """The statements at this depth. One that is not an item may come in several pieces."""
    statement: list[Token] = []
    for token in code:
        if token.depth < depth:
            continue
        statement.append(token)
        if token.depth == depth and is_complete(statement):
            yield statement
            statement = []


def is_complete(statement: list[Token]) -> bool:
    last = statement[-1].text
    if last == "}":
        return declaration(statement)[0] not in ("const", "static")
    is_inner_attribute = [token.text for token in statement[:2]] == ["#", "!"]
    return last == ";" or (last == "]" and is_inner_attribute)


def declaration(statement: list[Token]) -> tuple[str, list[str]]:
    """The keyword after any attributes and qualifiers, and the outermost words after that."""
    words = [token.text for token in statement if token.depth == statement[0].depth]
    for index, word in enumerate(words):
        rest = words[index + 1 :]
        if word == "const" and rest[:1] == ["{"]:
            break
        if word == "const" and rest[:1] in (["fn"], ["unsafe"], ["extern"]):
            continue
        is_qualifier = word in ("pub", "unsafe", "async", "extern") or word[0] == '"'
        if not is_qualifier and word not in ("#", "!", "[", "]", "(", ")"):
            return word, rest
    return "", []


def describe_block(block: Item, statement: list[Token]) -> None:
    """Follows `describe_impl` in the grader, so that both replace the same blocks."""
    first = next(n for n, token in enumerate(statement) if token.text == "impl")
    after = statement[first + 1 :]
    body = next((n for n, t in enumerate(after) if t.text == "{" and not t.depth), 0)
    header = without_generics([token.text for token in after[:body]])
    if "where" in header:
        header = header[: header.index("where")]
    subject = " ".join(word for word in header if not word.startswith("'"))
    if "for" in header:
        block.provides = {subject}
    else:
        for member in statements(after[body:], depth=1):
            block.used_as.update(declaration(member)[1][:1])
        block.provides = {f"{subject}::{name}" for name in block.used_as}
    identity = repr([subject, *sorted(block.provides)])
    block.name = f"impl_{zlib.crc32(identity.encode()):08x}"


def without_generics(header: list[str]) -> list[str]:
    """Takes the `<T: Clone>` from the start of what follows `impl`."""
    depth = 0
    for index, word in enumerate(header):
        if depth == 0 and (index > 0 or word != "<"):
            return header[index:]
        depth += (word == "<") - (word == ">")
    return []
