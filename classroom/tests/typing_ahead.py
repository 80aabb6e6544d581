"""Types while a page is loading, and types words outside the comment's box. Ada, Bo, Cy and Di
start with no scores. The Rust test checks what was stored."""

import re
import sys

from playwright.sync_api import Page, Route, expect, sync_playwright

chromium, address = sys.argv[1:]
expect.set_options(timeout=60_000)
STUDENT_PAGE = re.compile(r"/(to-score-after-|disagreement-after-)?[0-9a-f]+$")


def says(page: Page, text: str) -> None:
    expect(page.locator("#state")).to_contain_text(text)


def arrive_at(page: Page, name: str) -> None:
    expect(page.locator("h1")).to_have_text(name)
    expect(page.locator(".dimension.current")).to_have_count(1)


def type_before_reply(page: Page, keys: str) -> Route:
    """Types the keys, of which the first opens a student. Returns that request, unanswered."""
    held: list[Route] = []
    page.route(STUDENT_PAGE, lambda route: held.append(route), times=1)
    page.keyboard.type(keys)
    while not held:
        page.wait_for_timeout(50)
    return held[0]


def keys_reach_the_student_that_they_were_typed_for(page: Page) -> None:
    type_before_reply(page, "n01").continue_()
    page.keyboard.type("212")
    arrive_at(page, "bo")
    expect(page.locator("#total")).to_have_text("6 of 10")
    type_before_reply(page, "t21000p").continue_()
    expect(page.locator("#done")).to_have_text("2")
    arrive_at(page, "bo")


def a_word_removes_no_score(page: Page) -> None:
    page.keyboard.type("unclear 0")
    says(page, "You are typing outside a box")
    arrive_at(page, "bo")
    page.keyboard.press("Escape")


def keys_that_cannot_be_carried_out_stop_those_that_follow(page: Page) -> None:
    page.keyboard.type("71")
    says(page, "no level for the key 7")
    page.keyboard.press("Escape")

    type_before_reply(page, "n2").abort()
    says(page, "those keys did nothing")
    page.keyboard.type("22")
    arrive_at(page, "bo")
    page.keyboard.press("Escape")

    type_before_reply(page, "p1cGood").continue_()
    arrive_at(page, "ada")
    says(page, "those keys did nothing")
    page.keyboard.type("22")
    page.keyboard.press("Escape")


def keys_typed_across_a_reload_are_refused(page: Page) -> None:
    held: list[Route] = []
    page.route("**/keys.js", lambda route: held.append(route), times=1)
    # With the clock stopped, the later keys come soon after the script on any machine.
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.reload(wait_until="commit")
    while not held:
        page.wait_for_timeout(50)
    page.keyboard.type("01")
    held[0].continue_()
    arrive_at(page, "ada")
    page.keyboard.type("212")
    says(page, "those keys did nothing")


with sync_playwright() as playwright:
    tab = playwright.chromium.launch(executable_path=chromium).new_page()
    tab.set_default_timeout(60_000)
    errors = []
    tab.on("pageerror", lambda error: errors.append(error))
    tab.goto(address)
    arrive_at(tab, "ada")
    tab.keyboard.press("Escape")
    keys_reach_the_student_that_they_were_typed_for(tab)
    a_word_removes_no_score(tab)
    keys_that_cannot_be_carried_out_stop_those_that_follow(tab)
    keys_typed_across_a_reload_are_refused(tab)
    assert not errors, errors
