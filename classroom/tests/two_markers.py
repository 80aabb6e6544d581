"""Kim marks by keyboard and Lee by mouse. The Rust test checks the final sheet."""

import subprocess
import sys
from contextlib import ExitStack

from playwright.sync_api import expect, sync_playwright

chromium, classroom, folder = sys.argv[1:]
expect.set_options(timeout=60_000)

with sync_playwright() as playwright, ExitStack() as cleanup:
    browser = playwright.chromium.launch(executable_path=chromium).new_context()
    browser.set_default_timeout(60_000)
    errors = []
    browser.on("weberror", lambda error: errors.append(error.error))

    def start(marker):
        command = [classroom, "score", folder, "--no-browser", "--marker", marker]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        cleanup.callback(server.kill)
        page = browser.new_page()
        page.goto(server.stdout.readline().split()[-1])
        return server, page

    def shows(page, selector, text):
        expect(page.locator(selector)).to_contain_text(text)

    def arrive_at(page, name):
        expect(page.locator("h1")).to_have_text(name)
        expect(page.locator(".dimension.current")).to_have_count(1)

    _, kim = start("Kim")
    server, lee = start("Lee")
    arrive_at(kim, "ada")
    arrive_at(lee, "bo")
    kim.keyboard.press("Escape")
    kim.keyboard.type("2cName the cause.")
    kim.keyboard.press("Tab")
    kim.keyboard.press("Enter")
    shows(kim, "#saved", "Name the cause.")
    shows(kim, "#summary", "10 of 10")

    lee.locator("#student").select_option(label="ada")
    arrive_at(lee, "ada")
    shows(lee, "#given-0", "Given by Kim")
    lee.get_by_role("button", name="Fair").dblclick()
    shows(lee, "#summary", "Kim and Lee disagree")
    lee.locator("#to-do").click()
    arrive_at(lee, "bo")
    lee.locator("[data-insert]").click()
    shows(lee, "#state", "Saved")
    lee.get_by_label("New value").fill("30")
    lee.get_by_label("Reason").fill("not their own, 2 say")
    lee.get_by_role("button", name="Override", exact=True).click()
    shows(lee, "#state", "from 0 to 10")
    lee.get_by_label("New value").fill("3")
    lee.get_by_role("button", name="Override", exact=True).click()
    shows(lee, "#summary", "3 of 10")
    lee.get_by_role("button", name="Remove the override").click()
    shows(lee, "#summary", "The rubric is not fully scored")
    lee.get_by_role("button", name="Undo").first.click()
    shows(lee, "#summary", "3 of 10")

    server.kill()
    server.wait()
    lee.locator("#comment").press("Control+End")
    lee.keyboard.type(" And more.")
    shows(lee, "#state", "Not saved")
    lee.close()
    _, lee = start("Lee")
    arrive_at(lee, "bo")
    shows(lee, "#state", "Saved")
    lee.reload()
    expect(lee.locator("#comment")).to_have_value("Name the cause. And more.")

    kim.keyboard.press("n")
    arrive_at(kim, "team")
    kim.keyboard.type("12")
    kim.keyboard.press("Alt+1")
    expect(kim.locator("#comment")).to_have_value("Name the cause.")
    kim.keyboard.press("z")
    expect(kim.locator("#comment")).to_have_value("")
    kim.keyboard.press("o")
    kim.keyboard.press("End")
    kim.keyboard.press("Tab")
    kim.keyboard.type("ill\n")
    shows(kim, "#working", "excused")
    shows(kim, "#summary", "10 of 10")
    kim.keyboard.press("d")
    arrive_at(kim, "ada")
    kim.keyboard.press("s")
    kim.keyboard.press("Tab")
    kim.keyboard.press("Enter")
    shows(kim, "#summary", "8.13 of 10")
    expect(kim.locator("#disagreements")).to_be_hidden()

    kim.locator("#student").select_option(label="bo ✓")
    arrive_at(kim, "bo")
    remove = kim.get_by_role("button", name="Remove the override")
    kim.once("dialog", lambda dialog: dialog.accept(""))
    remove.click()
    shows(kim, "#state", "needs a reason")
    kim.once("dialog", lambda dialog: dialog.accept("it is their own"))
    remove.click()
    shows(kim, "#history", "it is their own")
    kim.keyboard.press("z")
    shows(kim, "#summary", "3 of 10")
    assert not errors, errors
