"""Each test runs at the width of a desktop and of a phone, and fails on an error in the console."""

from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser, Page, expect

from chromium import chromium
from support import Project

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    with chromium() as started:
        yield started


@pytest.fixture
def project(tmp_path: Path) -> Iterator[Project]:
    project = Project(tmp_path)
    yield project
    project.close()


@pytest.fixture
def errors() -> list[str]:
    """A test that expects one takes it out."""
    return []


@pytest.fixture(params=[1280, 390], ids=["desktop", "phone"])
def page(
    request: pytest.FixtureRequest, browser: Browser, project: Project, errors: list[str]
) -> Iterator[Page]:
    """It depends on `project`, so that it is closed before its server is."""
    context = browser.new_context(
        viewport={"width": request.param, "height": 844}, permissions=["clipboard-read", "clipboard-write"]
    )
    context.set_default_timeout(20_000)
    context.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
    context.on("weberror", lambda error: errors.append(str(error.error)))
    outside: list[str] = []
    own = ("file:", "data:", "http://127.0.0.1:")
    context.on("request", lambda sent: None if sent.url.startswith(own) else outside.append(sent.url))
    yield context.new_page()
    found = errors + outside
    context.close()
    assert found == []
