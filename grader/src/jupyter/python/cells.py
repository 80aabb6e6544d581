"""Rewrites each cell on its way to the kernel, so that it can be run any number of times.

The kernel replaces an item only when a later one has the same name. It keeps an `impl` block with
the named item above it, or else for ever. So each block is put below a placeholder, which is a
function that is never compiled. Sending a placeholder alone removes whatever had its name.
"""

import re

from items import TYPES, Item, items_in

PLACEHOLDER = "#[cfg(false)] fn {}() {{}} "
# `kernel_code.rs` takes this attribute off again, so the two must agree.
EXPORT = "#[macro_export] "
ADDED = re.compile(r"(?:#\[cfg\(false\)\] fn [\w#]+\(\) \{\} )+")
NOTE = re.compile(
    r'((?:\s*//[^\n]*\n)*\s*lab\.(?:note\(\s*"[^"]*",|examples\()\s*r)'
    r'(#+)"(.*)"\2(\s*,?\s*\)[;\s]*)',
    re.DOTALL,
)


class Cells:
    """Knows which items the kernel has. It is given one cell at a time."""

    def __init__(self) -> None:
        self.kept: dict[str, Item] = {}
        # The id of the cell that each item came from. Only some front ends send one.
        self.origins: dict[str, str] = {}
        self.running: list[Item] = []
        self.running_id = ""
        self.removed: set[str] = set()

    def rewrite(self, cell: str, cell_id: str) -> str:
        if note := NOTE.fullmatch(cell):
            cell = requoted(note)
        self.running = items_in(cell)
        self.running_id = cell_id
        self.removed = self.replaced_blocks()
        self.removed |= self.deleted_items()
        for item in reversed(self.running):
            names = sorted(self.removed) if item is self.running[0] else []
            if item.keyword == "impl":
                names.append(item.name)
            added = "".join(map(PLACEHOLDER.format, names))
            # The kernel shuffles its items, and only an exported macro can be used above itself.
            if item.keyword == "macro_rules" and "macro_export" not in item.words:
                added += EXPORT
            cell = cell[: item.start] + added + cell[item.start :]
        return cell

    def accept(self) -> None:
        """Records the running cell's items. The kernel keeps none from a cell that it refuses."""
        for name in self.removed:
            del self.kept[name]
        for item in self.running:
            self.kept[item.name] = item
            self.origins[item.name] = self.running_id

    def staying(self) -> list[Item]:
        """The kernel's items that the running cell neither replaces nor removes."""
        gone = self.removed | {item.name for item in self.running}
        return [item for item in self.kept.values() if item.name not in gone]

    def replaced_blocks(self) -> set[str]:
        """The old `impl` blocks that the running cell replaces.

        A block is replaced by one that provides the same method or trait. It also goes when the
        named item above it is replaced, because the kernel keeps the two together.
        """
        names = {item.name for item in self.running}
        provided = {what for item in self.running for what in item.provides}
        return {
            block.name
            for block in self.kept.values()
            if block.name not in names
            and (block.provides & provided or block.owner in names)
        }

    def deleted_items(self) -> set[str]:
        """The items that were deleted from this cell since it last ran. `check` won't find them.

        A type is kept, since a variable may have that type. An item that other items still use is
        kept too. Otherwise the two cells could never be changed one after the other.
        """
        if not (self.running and self.running_id):
            return set()
        staying = self.staying()
        deleted = {
            item.name
            for item in staying
            if self.origins[item.name] == self.running_id and item.keyword not in TYPES
        }
        while True:
            used = {
                w for item in staying if item.name not in deleted for w in item.words
            }
            needed = {name for name in deleted if self.kept[name].used_as & used}
            if not needed:
                return deleted
            deleted -= needed

    def changed_under_other_items(self) -> list[str]:
        """The names that the running cell defines anew, and that older items use."""
        used = {word for item in self.staying() for word in item.words}
        names = self.removed | {item.name for item in self.running}
        replaced = [self.kept[name] for name in names if name in self.kept]
        return sorted({name for item in replaced for name in item.used_as & used})


def requoted(note: re.Match[str]) -> str:
    """Gives a note's quotes more `#` than its text has, so that `"#` can't end it early."""
    if f'"{note[2]}' not in note[3]:
        return note[0]
    if re.search(rf'"{note[2]}\s*\)\s*;.*lab\.(note|examples)\(', note[3], re.DOTALL):
        return note[0]  # Two notes in one cell.
    hashes = "#" * max(map(len, re.findall('"#+', note[3])))
    return f'{note[1]}{hashes}"{note[3]}"{hashes}{note[4]}'
