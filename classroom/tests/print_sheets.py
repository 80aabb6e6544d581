"""Prints the sheets of an oral check on both sizes of paper. Each student must get one page."""

import re
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

chromium, sheets = sys.argv[1:]

with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=chromium).new_page()
    page.goto(Path(sheets).as_uri(), timeout=120_000)
    students = page.locator("h1").count()
    for paper in ["A4", "Letter"]:
        pages = len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper)))
        assert pages == students > 1, f"{students} students took {pages} of {paper}"
