"""Opens a report in Chromium, and prints what is visible as JSON."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

# Each element's text colour, with the nearest background behind it.
COLOURS = """() => [...document.querySelectorAll("body *")].filter(e => e.textContent).map(e => {
    let behind = e;
    while (getComputedStyle(behind).backgroundColor.startsWith("rgba")) behind = behind.parentElement;
    return getComputedStyle(e).color + "|" + getComputedStyle(behind).backgroundColor;
})"""


def luminance(colour: str) -> float:
    """As WCAG 2 defines it, for `rgb(r, g, b)`."""
    channels = [int(part) / 255 for part in colour[4:-1].split(",")]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return float(0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2])


def contrast(pair: str) -> float:
    dark, light = sorted(luminance(colour) for colour in pair.split("|"))
    return (light + 0.05) / (dark + 0.05)


def read(page: Page, path: Path) -> dict[str, Any]:
    requests: list[str] = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.resolve().as_uri())
    tops = page.locator(".branch").evaluate_all("all => all.map(e => e.offsetTop)")
    seen: dict[str, Any] = {
        "fetched": len(requests) - 1,
        "scripts": page.locator("script").count(),
        "overflow": page.evaluate("document.documentElement.scrollWidth - innerWidth"),
        "height": page.evaluate("document.documentElement.scrollHeight"),
        "text": page.inner_text("body"),
        "lanes": page.locator(".lane > span").all_inner_texts(),
        "branches_in_first_row": tops.count(min(tops, default=0)),
    }
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        seen[scheme] = {
            "background": page.evaluate("getComputedStyle(document.body).backgroundColor"),
            "least_contrast": min(map(contrast, set(page.evaluate(COLOURS)))),
        }
    page.locator(".call summary", has_text="chat#1").first.click()
    return seen | {"unfolded": page.inner_text("body")}


if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        print(json.dumps(read(browser.new_page(), Path(sys.argv[1]))))
