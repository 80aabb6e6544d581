"""Runs axe-core on the scoring page in each of its states, and marks a student with Tab and Enter
alone. The Rust test sets the class up, and checks what was stored."""

import sys

import axe
from playwright.sync_api import expect, sync_playwright

chromium, address = sys.argv[1:]
expect.set_options(timeout=60_000)

CONTROLS = """() => [...document.querySelectorAll("a, button, input, select, textarea, summary")]
  .filter((control) => !control.disabled && control.checkVisibility({ visibilityProperty: true }))"""
# A control shows that it has the focus if it is outlined, and if nothing is drawn over it.
SHOWS_FOCUS = """(control) => {
  const box = control.getClientRects()[0];
  const onTop = document.elementFromPoint(box.left + 2, (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2);
  return control === document.activeElement && control.contains(onTop)
    && getComputedStyle(control).outlineStyle !== "none";
}"""


def arrive_at(name):
    expect(page.locator("h1")).to_have_text(name)
    expect(page.locator(".dimension.current")).to_have_count(1)


def tab_to(control):
    target = control.element_handle()
    for _ in range(200):
        place = target.evaluate(
            "e => document.activeElement.compareDocumentPosition(e)"
        )
        if place == 0:
            return
        page.keyboard.press("Tab" if place & 4 else "Shift+Tab")
    raise AssertionError(f"Tab does not reach {control}")


def press(control, key="Enter"):
    tab_to(control)
    page.keyboard.press(key)


def next_student(name):
    press(page.locator("#next"))
    arrive_at(name)
    expect(page.locator("#next")).to_be_focused()


def tab_reaches_every_control_in_order_and_shows_where_it_is():
    controls = list(page.evaluate_handle(CONTROLS).get_properties().values())
    assert len(controls) > 30
    for key, order in [("Tab", controls), ("Shift+Tab", controls[-2::-1])]:
        for control in order:
            page.keyboard.press(key)
            shows = control.evaluate(SHOWS_FOCUS)
            assert shows, (key, control.evaluate("control => control.outerHTML"))


def no_word_does_anything_with_the_shortcuts_off():
    press(page.get_by_label("Single-key shortcuts"), "Space")
    expect(page.get_by_text("give a score")).to_be_hidden()
    page.reload()
    arrive_at("empty")
    expect(page.get_by_label("Single-key shortcuts")).not_to_be_checked()
    page.keyboard.press("Escape")
    page.keyboard.type("2 nice zero hello")


def mark_with_tab_and_enter():
    level = page.locator(".dimension [data-points='1']")
    press(level.first)
    expect(level.first).to_have_attribute("aria-pressed", "true")
    arrive_at("empty")
    press(level.nth(1))
    expect(page.locator(".dimension").nth(1)).to_have_attribute("aria-current", "true")
    expect(level.nth(1)).to_have_attribute("aria-pressed", "true")
    press(page.get_by_role("button", name="Undo").first)
    expect(level.nth(1)).to_have_attribute("aria-pressed", "false")
    expect(page.locator("#history")).to_be_focused()
    tab_to(page.locator("#comment"))
    page.keyboard.type("By keyboard.")
    expect(page.locator("#state")).to_have_text("Saved")


with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=chromium).new_page()
    page.set_default_timeout(60_000)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(address)
    page.locator("#student").select_option(label="ada ✓")
    arrive_at("ada")
    page.reload()
    arrive_at("ada")
    tab_reaches_every_control_in_order_and_shows_where_it_is()
    axe.check(page, "scored, with records and comments")

    next_student("bo")
    expect(page.locator(".earlier")).to_have_count(5)
    page.keyboard.press("x")
    expect(page.locator("#state")).to_contain_text("the shortcuts are off")
    axe.check(page, "scored for earlier work, with a warning")
    page.keyboard.press("Escape")

    next_student("empty")
    no_word_does_anything_with_the_shortcuts_off()
    mark_with_tab_and_enter()
    axe.check(page, "no results, and no shortcuts")

    next_student("team")
    expect(page.locator(".disagreement")).to_have_count(1)
    # Two tabs with different comments would show this.
    page.locator("#other-comment").evaluate("part => part.hidden = false")
    page.set_viewport_size({"width": 320, "height": 700})
    axe.check(page, "a group, with a disagreement, in a narrow window")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    assert not errors, errors
