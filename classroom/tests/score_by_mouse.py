"""Scores with the mouse, the Back button, two tabs and a server that stops.

Ada and Bo have resubmitted since they were scored."""

import subprocess
import sys
from contextlib import ExitStack

from playwright.sync_api import expect, sync_playwright

chromium, classroom, folder = sys.argv[1:]
expect.set_options(timeout=120_000)

with sync_playwright() as playwright, ExitStack() as cleanup:
    browser = playwright.chromium.launch(
        executable_path=chromium, ignore_default_args=["--disable-back-forward-cache"]
    ).new_context()
    browser.set_default_timeout(120_000)
    errors = []
    browser.on("weberror", lambda error: errors.append(error.error))

    def serve():
        command = [classroom, "score", folder, "--no-browser"]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        cleanup.callback(server.kill)
        return server, server.stdout.readline().split()[-1]

    def arrive_at(tab, name):
        expect(tab.locator("h1")).to_have_text(name)
        expect(tab.locator("#student option:checked")).to_contain_text(name)
        expect(tab.locator(".dimension.current")).to_have_count(1)

    def button(tab, dimension, points):
        return tab.locator(".dimension").nth(dimension).locator("button").nth(points)

    def says(tab, text):
        expect(tab.locator("#state")).to_contain_text(text)

    server, address = serve()
    page = browser.new_page()
    page.goto(address)
    arrive_at(page, "ada")
    button(page, 0, 1).click()
    says(page, "4 scores are for earlier work")
    expect(page.locator("#total")).to_have_text("unfinished")
    for dimension in (1, 2, 3):
        button(page, dimension, 2).click()
    button(page, 4, 2).dblclick()
    says(page, "Saved")
    expect(page.locator("#total")).to_have_text("9 of 10")
    expect(page.locator("#earlier")).to_be_empty()

    page.locator("#student").select_option(label="bo")
    arrive_at(page, "bo")
    page.locator("#confirm").dblclick()
    expect(page.locator("#total")).to_have_text("10 of 10")
    page.evaluate("history.back()")
    arrive_at(page, "ada")
    expect(page.locator("#done")).to_have_text("2")
    page.evaluate("history.forward()")
    arrive_at(page, "bo")
    page.locator("#next").click()
    arrive_at(page, "cy")

    other = browser.new_page()
    other.goto(page.url)
    arrive_at(other, "cy")
    button(page, 0, 2).click()
    page.locator("#comment").fill("From one tab.")
    says(page, "Saved")
    other.keyboard.press("Escape")
    other.keyboard.press("1")
    says(other, "another tab has made Prediction and revision a 2")
    expect(button(other, 0, 2)).to_have_attribute("aria-pressed", "true")
    button(other, 0, 1).click()
    expect(button(other, 0, 1)).to_have_attribute("aria-pressed", "true")
    other.locator("#comment").fill("From another.")
    says(other, "another tab has changed the comment")
    expect(other.locator("#other-comment")).to_contain_text("From one tab.")
    other.get_by_text("Keep both").click()
    says(other, "Saved")
    button(other, 1, 0).click()
    other.locator(".unscore").nth(1).click()
    expect(other.locator("[aria-pressed=true]")).to_have_count(1)
    says(other, "Saved")

    server.kill()
    server.wait()
    other.locator("#comment").press("Control+End")
    other.keyboard.type(" With no server.")
    says(other, "Not saved: classroom score has stopped")
    other.close()
    server, address = serve()
    page.goto(address)
    arrive_at(page, "cy")
    says(page, "Saved")
    assert not errors, errors
