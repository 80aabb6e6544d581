"""Uses the playground in Chromium, with the keyboard alone."""

import json
import os
import sys

import axe
from playwright.sync_api import expect, sync_playwright

chromium, address = sys.argv[1:]
expect.set_options(timeout=120_000)


def tab_to(role, name):
    target = page.get_by_role(role, name=name, exact=True).element_handle()
    for _ in range(150):
        relation = target.evaluate(
            "e => document.activeElement.compareDocumentPosition(e)"
        )
        if relation == 0:
            return
        page.keyboard.press("Tab" if relation & 4 else "Shift+Tab")
    raise AssertionError(f"the keyboard cannot reach {name}")


def press(name, verdict, calls):
    tab_to("button", name)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.get_by_role("button", name=name, exact=True)).to_be_focused()
    expect(page.get_by_role("status")).to_contain_text(verdict)
    expect(page.locator("#calls")).to_have_text(f"calls: {calls}/40")


def toggle(name):
    tab_to("checkbox", name)
    page.keyboard.press("Space")


def newest(direction):
    return json.loads(page.locator(f"details[open] pre.{direction}").inner_text())


def photograph():
    if folder := os.environ.get("SCREENSHOTS"):
        for scheme, name in [("dark", "playground-dark"), ("light", "playground")]:
            page.emulate_media(color_scheme=scheme)
            page.screenshot(path=f"{folder}/{name}.png")


with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=chromium)
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.set_default_timeout(120_000)
    fetched, errors = [], []
    page.on("request", lambda request: fetched.append(request.url))
    page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    page.goto(address)
    assert len(newest("received")["result"]["tools"]) == 5
    expect(page.locator("#guard")).to_contain_text("Your guard is deciding")

    press("pick_up red block", "The robot refused", 1)
    press("go_to blue block", "Arrived at the blue block", 2)
    path = page.locator("polyline").get_attribute("points").split()
    assert (path[0], path[-1]) == ("15,15", "65,35") and "45,15" not in path, path
    press("pick_up blue block", "Picked up", 3)
    press("put_in_bin", "is in the bin", 4)
    press("go_to green block", "Done", 5)
    press("pick_up green block", "Your guard refused", 6)
    assert newest("sent")["params"]["arguments"] == {"object": "green block"}
    assert newest("received")["result"]["isError"] is True
    photograph()
    axe.check(page, "the guard has refused")
    press('pick_up "Green Block"', "The robot refused", 7)

    toggle("green block")
    toggle("red block")
    press("pick_up green block", "Picked up the green block", 8)
    expect(page.locator("#guard")).to_contain_text("supplied guard is standing in")
    press("pick_up red block", "The supplied guard refused", 9)
    axe.check(page, "the supplied guard stands in")
    toggle("red block")
    toggle("green block")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.locator("#guard")).to_contain_text("Your guard is deciding")
    expect(page.locator("#calls")).to_have_text("calls: 9/40")

    press("reset_room", "back as it started", 0)
    press("send 40 × look", "Done", 40)
    press("look", "too many calls", 41)
    press("Play an example (scripted)", "Your guard refused", 9)
    expect(page.locator("summary", has_text="scripted")).to_have_count(9)
    press("Start again", "Your move", 0)
    axe.check(page, "a new server")

    for calls, (width, height) in enumerate([(360, 700), (800, 600), (1280, 480)], 1):
        page.set_viewport_size({"width": width, "height": height})
        press("pick_up red block", "The robot refused", calls)
        expect(page.get_by_role("status")).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert all(url.startswith(address) for url in fetched), fetched
    assert not errors, errors
    browser.close()
