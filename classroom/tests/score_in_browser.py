"""Scores two students as a facilitator would. The Rust test checks what was stored."""

import sys

from playwright.sync_api import expect, sync_playwright

chromium, address = sys.argv[1:]
expect.set_options(timeout=120_000)

with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=chromium).new_page()
    page.set_default_timeout(120_000)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))

    def arrive_at(name):
        expect(page.locator("h1")).to_contain_text(name)
        expect(page.locator(".dimension.current")).to_have_count(1)

    page.goto(address)
    arrive_at("first")
    expect(page.locator("img")).to_have_count(0)
    expect(page.locator("[aria-pressed=true]")).to_have_count(0)
    # This says that no key was typed while the page loaded.
    page.keyboard.press("Escape")
    page.keyboard.type("2012")
    expect(page.locator("[aria-pressed=true]")).to_have_count(4)
    expect(page.locator("#total")).to_have_text("unfinished")
    page.keyboard.type("2")
    expect(page.locator("#total")).to_have_text("7 of 10")
    page.keyboard.type("c2 good </textarea> points")
    page.keyboard.press("Escape")
    page.keyboard.press("n")

    arrive_at("second")
    expect(page.locator("#done")).to_have_text("1")
    page.keyboard.type("1kuu")
    page.locator("[data-dimension=transfer] [data-points='1']").click()
    page.keyboard.press("p")

    arrive_at("first")
    expect(page.locator("#comment")).to_have_value("2 good </textarea> points")
    page.keyboard.press("h")
    arrive_at("Student")
    assert "second" not in page.locator("nav").inner_html()

    page.route("**/save", lambda route: route.abort())
    page.keyboard.press("0")
    expect(page.locator("#state")).to_contain_text("Not saved")
    expect(page.locator("#total")).to_have_text("7 of 10")
    assert not errors, errors
