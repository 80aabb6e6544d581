"""Clicks twice, and types where the cursor is not. Ada is scored. Bo was scored, given a comment and
overridden, and has resubmitted. Cy was given a mark by command, before handing in."""

import sys

from playwright.sync_api import Locator, Page, expect, sync_playwright

chromium, address = sys.argv[1:3]
expect.set_options(timeout=60_000)


def says(page: Page, text: str) -> None:
    expect(page.locator("#state")).to_contain_text(text)


def saved(page: Page) -> None:
    expect(page.locator("#state")).to_have_text("Saved")


def open_student(page: Page, name: str) -> None:
    page.goto(address)
    option = page.locator("#student option", has_text=name)
    page.goto(address + str(option.get_attribute("value")))
    expect(page.locator(".dimension.current")).to_have_count(1)


def button(page: Page, name: str) -> Locator:
    return page.get_by_role("button", name=name, exact=True)


def click_and_stay(page: Page, control: Locator) -> None:
    """Leaves the pointer on the control, ready for a second click."""
    control.hover()
    click_again(page)


def click_again(page: Page) -> None:
    page.mouse.down()
    page.mouse.up()


def override(page: Page, value: str, reason: str) -> None:
    page.get_by_label("New value").fill(value)
    page.get_by_label("Reason").fill(reason)
    button(page, "Override").click()


def typing_after_a_click_is_text(page: Page) -> None:
    open_student(page, "ada")
    comment = page.locator("#comment")
    comment.click()
    page.keyboard.type("Good.")
    button(page, "Save for reuse").click()
    expect(page.locator("[data-insert]")).to_have_count(1)
    page.keyboard.type(" u0")
    page.locator("[data-insert]").click()
    page.keyboard.type(" unzip 1")
    page.keyboard.press("Home")
    page.locator("[data-insert]").click()
    page.keyboard.press("Escape")
    page.locator("#comment-card h2").click(position={"x": 600, "y": 5})
    page.keyboard.type(" u")
    expect(comment).to_have_value("Good.Good. u0 Good. unzip 1 u")
    saved(page)

    page.locator("h1").click()
    page.keyboard.type("But unzip 0")
    says(page, "the shortcuts are off")
    page.keyboard.press("Escape")
    saved(page)
    expect(page.locator("#total")).to_have_text("10 of 10")
    page.keyboard.press("1")
    expect(page.locator("#total")).to_have_text("9 of 10")


def a_second_click_lands_on_nothing_new(page: Page) -> None:
    open_student(page, "ada")
    for text in ("First.", "Other."):
        page.locator("#comment").fill(text)
        button(page, "Save for reuse").click()
        expect(page.locator("#saved")).to_contain_text(text)
    page.locator("#comment").fill("")
    saved(page)
    first = page.locator(".saved", has_text="First.")
    click_and_stay(page, first.get_by_label("Forget this comment"))
    expect(first).to_have_count(0)
    click_again(page)
    saved(page)
    expect(page.locator("#saved")).to_contain_text("Other.")

    page.get_by_label("New value").fill("3")
    page.get_by_label("Reason").fill("a viva")
    submit = button(page, "Override")
    submit.hover()
    place = submit.bounding_box()
    click_again(page)
    expect(page.locator("#summary")).to_have_text("3 of 10")
    assert abs(submit.bounding_box()["y"] - place["y"]) < 1

    click_and_stay(page, button(page, "Undo").first)
    expect(page.locator("#history")).to_contain_text("undid “3”")
    click_again(page)
    saved(page)
    expect(page.locator("#history")).not_to_contain_text("brought back")
    button(page, "Override").hover()

    # This time the second click comes before the server has answered the first.
    held = []
    page.route("**/save", lambda route: held.append(route), times=1)
    with page.expect_request("**/save"):
        click_and_stay(page, button(page, "Undo").first)
    click_again(page)
    while not held:
        page.wait_for_timeout(50)
    held[0].continue_()
    expect(page.locator("#summary")).to_have_text("3 of 10")
    saved(page)


def not_saved_goes_once_a_save_works(page: Page) -> None:
    open_student(page, "ada")
    override(page, "30", "too many")
    says(page, "Not saved")
    page.locator("[data-points='0']").nth(1).click()
    saved(page)

    page.route("**/save", lambda route: route.abort())
    page.locator("#comment").fill("Typed while it was down.")
    page.locator("[data-points='1']").nth(2).click()
    says(page, "Not saved")
    with page.expect_event("requestfailed"):
        page.locator("[data-points='0']").nth(2).click()
    page.unroute("**/save")
    page.locator("[data-points='2']").nth(1).click()
    says(page, "Saved, except for your earlier change to the score for Connection.")
    page.locator("[data-points='1']").nth(2).click()
    saved(page)
    page.reload()
    expect(page.locator("#comment")).to_have_value("Typed while it was down.")


def a_resubmission_after_an_override_has_one_state(page: Page) -> None:
    open_student(page, "ada")
    page.locator("#to-do").click()
    expect(page.locator("h1")).to_have_text("bo")
    expect(page.locator("#summary")).to_have_text("4 of 10")
    says(page, "An override from before this work still counts")
    expect(page.locator("#earlier")).to_contain_text("the mark above does not use them")
    expect(page.locator("#comments")).to_contain_text("about earlier work")
    expect(page.locator("#comment")).to_have_value("Empty.")

    levels = page.locator(".levels").first
    place = levels.bounding_box()
    click_and_stay(page, button(page, "Remove it"))
    says(page, "No mark yet: 5 scores are for earlier work")
    assert levels.bounding_box() == place
    # The next button may now be where the last one was, so move away to aim at it afresh.
    page.locator("h1").hover()
    button(page, "keep these scores").click()
    saved(page)
    assert levels.bounding_box() == place
    button(page, "keep it for this work").click()
    expect(page.locator("#comments")).to_be_empty()


def an_override_replaces_one_made_by_command(page: Page) -> None:
    open_student(page, "cy")
    override(page, "7", "the work came")
    expect(page.locator("#summary")).to_have_text("7 of 10")
    saved(page)


SCENES = [
    typing_after_a_click_is_text,
    a_second_click_lands_on_nothing_new,
    not_saved_goes_once_a_save_works,
    a_resubmission_after_an_override_has_one_state,
    an_override_replaces_one_made_by_command,
]

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=chromium).new_context()
    browser.set_default_timeout(60_000)
    errors = []
    browser.on("weberror", lambda error: errors.append(error.error))
    # With the clock stopped, a second click is soon after the first on any machine.
    browser.clock.set_fixed_time("2026-01-01T12:00:00")
    tab = browser.new_page()
    for scene in SCENES:
        scene(tab)
    assert not errors, errors
