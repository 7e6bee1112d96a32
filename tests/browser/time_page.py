"""Times the page for `cargo bench`, and prints milliseconds.

`time_page.py open URL SELECTOR`: the median of five times from asking for the page to the frame that
shows SELECTOR.

`time_page.py follow URL`: the longest time from a reply of the form `sent at MS.` to the frame that shows it,
in the first run that the list shows.
"""

import statistics
import sys

from playwright.sync_api import Page

from chromium import chromium

PAINTED = """selector => new Promise(resolve => requestAnimationFrame(() => setTimeout(() =>
    resolve(document.querySelector(selector) && performance.now()))))"""

FOLLOW = r"""() => new Promise(resolve => {
    const sent = () => [...document.getElementById("story").textContent.matchAll(/sent at (\d+)\./g)];
    const [seen, delays] = [new Set(sent().map(found => found[1])), []];
    new MutationObserver(() => {
        const fresh = sent().map(found => found[1]).filter(time => !seen.has(time) && seen.add(time));
        requestAnimationFrame(() => setTimeout(() => {
            delays.push(...fresh.map(time => Date.now() - time));
            if (!document.querySelector("[data-running]")) resolve(delays);
        }));
    }).observe(document.body, {subtree: true, childList: true, characterData: true});
})"""


def opening(page: Page, url: str, selector: str) -> float:
    page.goto("about:blank")
    page.goto(url)
    return float(page.evaluate(PAINTED, selector))


def following(page: Page, url: str) -> float:
    page.goto(url)
    page.locator(".runs a").first.click()
    page.wait_for_url("**/run?*")
    delays: list[float] = page.evaluate(FOLLOW)
    assert len(delays) >= 10, delays
    return max(delays)


if __name__ == "__main__":
    with chromium() as browser:
        tab = browser.new_page()
        if sys.argv[1] == "open":
            print(statistics.median(opening(tab, *sys.argv[2:]) for _ in range(5)))
        else:
            print(following(tab, sys.argv[2]))
