"""Checks a page's accessibility with axe-core. `testkit::python_with_axe` makes this importable.

As a program, it checks files: python -m axe CHROMIUM PAGE.html...
"""

import os
import sys
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

# Every rule that is on by default runs, including the best practices. WCAG 2.2 adds this one.
# Folded parts are opened meanwhile, since axe skips what is hidden.
RUN = """async (within) => {
  const folded = [...document.querySelectorAll(`${within} details:not([open])`)];
  for (const details of folded) details.open = true;
  const rules = { "target-size": { enabled: true } };
  const context = within ? { include: [within] } : document;
  const { violations, passes } = await axe.run(context, { rules });
  for (const details of folded) details.open = false;
  if (passes.length === 0) throw new Error("axe found nothing to check");
  return violations.flatMap(({ id, nodes }) =>
    nodes.slice(0, 3).map((node) => `${id}: ${node.html.slice(0, 200)}\\n${node.failureSummary}`));
}"""


def violations(page: Page, within: str = "") -> list[str]:
    """Describes what axe finds in the page as it is now, or in the parts that `within` selects."""
    # A script element would be stopped by the page's Content-Security-Policy.
    if not page.evaluate("'axe' in window"):
        page.evaluate(Path(os.environ["AXE_SCRIPT"]).read_text(encoding="utf-8"))
    return list(page.evaluate(RUN, within))


def in_both_themes(page: Page, name: str) -> list[str]:
    page.emulate_media(color_scheme="dark")
    found = [f"{name}, dark: {violation}" for violation in violations(page)]
    page.emulate_media(color_scheme="light")
    return found + [f"{name}, light: {violation}" for violation in violations(page)]


def check(page: Page, name: str) -> None:
    """Fails if axe finds anything in the light theme or in the dark one."""
    found = in_both_themes(page, name)
    assert not found, "\n".join(found)


def main() -> None:
    chromium, *files = sys.argv[1:]
    found = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_default_timeout(120_000)
        for file in map(Path, files):
            page.goto(file.absolute().as_uri())
            found += in_both_themes(page, file.name)
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
