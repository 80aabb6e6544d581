"""Makes the kernel's errors readable, and adds what to do where the cell is not at fault."""

import re

from cells import ADDED

COLOUR = re.compile(r"\x1b\[[0-9;]*m")
VARIABLE = re.compile(r"^let (?:mut )?(\w+)", re.MULTILINE)
NOT_FOUND = re.compile(r"cannot find (\w+) `(\w+)`")
CLASH = re.compile(
    r"conflicting implementations|duplicate definitions|defined multiple times"
    r"|multiple applicable items|is ambiguous"
)
# The kernel draws an error in one of two ways, and only the first numbers its lines.
NUMBERED_LINE = re.compile(r" *\d+ [│|]")
CARETS = re.compile(r" *\^+ ")
START_AGAIN = (
    "Run the notebook's first cell again, then the cells that you need below it."
)
RESTART = (
    "restart the kernel (Kernel > Restart Kernel; in Colab, Runtime > Restart session),"
    " and run the cells again from the first. Your cells are kept."
)


class Errors:
    def __init__(self) -> None:
        self.variables: set[str] = set()
        self.lost: set[str] = set()
        # An interrupt kills the process that runs cells, which the kernel reports as any crash.
        self.is_interrupted = False

    def note_variables(self, cell: str) -> None:
        self.variables.update(VARIABLE.findall(cell))
        self.lost.difference_update(VARIABLE.findall(cell))

    def explain(self, error: str, traceback: list[str], in_use: list[str]) -> list[str]:
        """Returns the lines to show for an error.

        `in_use` has the names that the cell redefines and that older items use.
        """
        lines = without_placeholders([COLOUR.sub("", line) for line in traceback])
        if "Subprocess terminated" in error:
            self.lost |= self.variables
            loss = "so `lab` and the other variables are gone. Your cells are kept."
            if self.is_interrupted:
                self.is_interrupted = False
                return [f"The kernel was interrupted, {loss}", START_AGAIN]
            return [*lines, f"The code crashed, {loss}", START_AGAIN]
        if missing := NOT_FOUND.match(error):
            kind, name = missing.groups()
            is_open = name != "lab" and "lab" in self.variables - self.lost
            if kind == "value" and name in self.lost:
                if is_open:
                    return [f"`{name}` was lost. Run the cell that makes it again."]
                return [f"`{name}` was lost when the kernel stopped.", START_AGAIN]
            if not is_open:
                return [*lines, "The lab is not open in this kernel.", START_AGAIN]
        return lines + about_earlier_runs(error, lines, in_use)


def about_earlier_runs(error: str, lines: list[str], in_use: list[str]) -> list[str]:
    """Advice for an error whose cause may be in a cell that ran earlier.

    The kernel compiles all the code that it has accepted, but shows only this cell's lines.
    """
    if CLASH.search(error):
        return [
            "The kernel still has code from cells that were changed or deleted.",
            f"If your notebook has only one of the two, {RESTART}",
        ]
    if in_use:
        return [
            f"Code that ran earlier uses `{'`, `'.join(in_use)}`, which this cell changes.",
            f"If the error is in that code, mend it too. Then {RESTART}",
        ]
    if not any(NUMBERED_LINE.match(line) or CARETS.match(line) for line in lines):
        return [
            f"If the cause is not in this cell, mend it where it is. Then {RESTART}"
        ]
    return []


def without_placeholders(lines: list[str]) -> list[str]:
    """Takes our placeholders out of the cell's lines, and moves the marks below them to match."""
    shown: list[str] = []
    cuts: list[tuple[int, int]] = []
    for line in lines:
        if ADDED.search(line) or NUMBERED_LINE.match(line):
            cuts = [added.span() for added in ADDED.finditer(line)]
            shown.append(ADDED.sub("", line))
            continue
        for start, end in reversed(cuts):
            if len(line) > end and not line[start:end].strip(" ─_"):
                line = line[:start] + line[end:]
        shown.append(line)
    return shown
