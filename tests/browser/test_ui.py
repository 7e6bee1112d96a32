"""`runner ui`: each thing that a person can do on the page."""

import json
import re
import signal
import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit

from playwright.sync_api import Page, expect

from support import MARKUP, Json, Project, audit, button, call, held, strings
from test_report import ALONE, batch

TEAM: Json = {
    "task": "午後の予定を立ててください。",
    "agents": {"Manager": {}, "Guide": {"description": "Guides."}},
    "flow": {"magentic": {"manager": "Manager", "participants": ["Guide"], "plan_review": True}},
}


def edits(*changes: tuple[str, str]) -> Json:
    steps = [{"tool": "code.edit", "args": {"path": "a.py", "old": old, "new": new}} for old, new in changes]
    tools = {"code": {"approval": "ask", "files": {"root": ".", "allow": ["edit"]}}}
    return {"tools": tools, "flow": {"steps": steps}}


def start(page: Page, project: Project) -> None:
    page.goto(project.ui("team.yaml"))
    button(page, "Start").click()
    page.wait_for_url("**/run?*")


def ends_as(page: Page, verdict: str) -> None:
    expect(page.locator("#verdict")).to_have_text(verdict)
    expect(button(page, "Rerun")).to_be_visible()


def test_a_run_starts_from_a_form_made_of_its_inputs(page: Page, project: Project, errors: list[str]) -> None:
    inputs = {
        "size": {"type": "integer", "maximum": 9},
        "tone": {"enum": ["dry", "warm"], "default": "dry"},
        "loud": {"type": "boolean", "default": False},
        "notes": {"type": "string", "description": "What to keep in mind."},
    }
    agent = {"instructions": "{{ inputs | tojson }}"}
    project.write(team={"inputs": inputs, "agents": {"A": agent}, "flow": {"agent": "A"}}, notes_txt="東京")
    page.goto(project.ui("team.yaml"))
    expect(page.get_by_text("No run has been made")).to_be_visible()
    page.get_by_label("Task").fill("Two\nlines")
    page.get_by_label("size").fill("12")
    page.get_by_label("loud").select_option("true")
    page.get_by_label("notes").fill("@notes.txt")
    button(page, "Start").click()
    expect(page.get_by_role("alert")).to_contain_text("the input `size` does not fit")
    assert "422" in errors.pop() and project.journals() == []
    audit(page)
    page.get_by_label("size").fill("3")
    button(page, "Start").dblclick()
    ends_as(page, "Not checked")
    [[system, task]] = [request["messages"] for request in project.model.requests]
    assert json.loads(system["content"]) == {"size": 3, "tone": "dry", "loud": True, "notes": "東京"}
    assert task["content"] == "Two\nlines"


def test_a_reply_shows_as_it_is_written_and_a_closed_tab_loses_nothing(page: Page, project: Project) -> None:
    release = threading.Event()
    project.write(team=ALONE)
    project.model.replies.append(held(release, f"{MARKUP} {'word ' * 40}so far", " and the end."))
    start(page, project)
    expect(page.locator("#now")).to_contain_text(MARKUP)
    expect(page.locator("#verdict")).to_have_text("Running")
    audit(page)
    address, other = page.url, page.context.new_page()
    page.close()
    release.set()
    other.goto(address)
    expect(other.locator("#answer .answer")).to_contain_text("so far and the end.")


def test_a_plan_is_changed_and_then_approved(page: Page, project: Project) -> None:
    project.write(
        team=TEAM | {"flow": {"magentic": TEAM["flow"]["magentic"] | {"finish_when": "{{ true }}"}}}
    )
    project.model.otherwise = lambda _: "浅草へ行く。"
    start(page, project)
    expect(page.locator(".question")).to_contain_text("浅草へ行く。")
    expect(page).to_have_title(re.compile("^Waiting for you"))
    expect(button(page, "Approve")).to_be_enabled()
    audit(page)
    project.model.otherwise = lambda _: "上野へ行く。"
    page.get_by_label("What should change").fill("上野がいい")
    button(page, "Ask for changes").click()
    expect(page.locator(".question")).to_contain_text("上野へ行く。")
    assert "上野がいい" in json.dumps(project.model.requests[-1], ensure_ascii=False)
    expect(page.locator("#asking")).to_be_focused()
    expect(button(page, "Approve")).to_be_enabled()
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#story")).to_contain_text("Approved")
    expect(page.locator("#answer .answer")).to_have_text("上野へ行く。")


def test_a_plan_is_refused_and_the_run_can_be_resumed(page: Page, project: Project) -> None:
    project.write(team=TEAM)
    start(page, project)
    button(page, "Refuse and stop").click()
    ends_as(page, "Stopped")
    calls = len(project.model.requests)
    button(page, "Resume").click()
    expect(button(page, "Approve")).to_be_visible()
    assert len(project.model.requests) == calls


def test_a_second_click_on_approve_approves_nothing_else(page: Page, project: Project) -> None:
    project.write(team=edits(("x = 1", "x = 2"), ("y = 1", "y = 2")), a_py="x = 1\ny = 1\n")
    start(page, project)
    expect(page.locator(".question ins")).to_have_text("+x = 2")
    expect(button(page, "Approve")).to_be_enabled()
    audit(page)
    box = button(page, "Approve").bounding_box()
    assert box
    with page.expect_request("**/answer") as first:
        page.mouse.click(box["x"] + 9, box["y"] + 9)
    expect(page.locator(".question ins")).to_have_text("+y = 2")
    expect(button(page, "Approve")).to_be_enabled()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert page.request.post(first.value.url, data=first.value.post_data).status == 409
    page.get_by_label("If you refuse").fill("yes")
    button(page, "Refuse").click()
    expect(button(page, "Rerun")).to_be_visible()
    assert project.read("a.py") == "x = 2\ny = 1\n"


def test_a_new_question_cannot_be_answered_at_once(page: Page, project: Project) -> None:
    project.write(team=edits(("x = 1", "x = 2")), a_py="x = 1\n")
    page.clock.install(time=0)
    page.clock.pause_at(1)
    start(page, project)
    expect(button(page, "Approve")).to_be_disabled()
    page.clock.run_for(1000)
    expect(button(page, "Approve")).to_be_enabled()


def test_an_edit_is_undone(page: Page, project: Project) -> None:
    project.write(team=edits(("x = 1", "x = 2")), a_py="x = 1\n")
    start(page, project)
    button(page, "Approve").click()
    page.get_by_text("Undo…").click()
    assert project.read("a.py") == "x = 2\n"
    audit(page)
    button(page, "Put back 1 file").click()
    expect(page.locator("#changed")).to_have_text("Changed a.py, which was undone")
    expect(page.locator("#said")).to_have_text("restored a.py")
    assert project.read("a.py") == "x = 1\n"


def test_a_question_is_answered_also_where_a_terminal_left_it_open(page: Page, project: Project) -> None:
    tools = {"ask": {"parameters": strings("question"), "ask": {"question": "{{ args.question }}"}}}
    project.write(team=ALONE | {"tools": tools, "agents": {"A": {"tools": ["ask"], "grounding": "off"}}})
    project.model.replies += [call("ask", question="Which city?"), call("ask", question=MARKUP)]
    project.runner("team.yaml", code=6)
    page.goto(project.ui())
    page.locator(".runs li", has_text="Waiting for you").get_by_role("link").click()
    for question, answer in (("Which city?", "Oslo"), (MARKUP, "Rome")):
        expect(page.locator(".question")).to_contain_text(question)
        page.get_by_label("Your answer").fill(answer)
        button(page, "Send").click()
    ends_as(page, "Not checked")
    results = [it["content"] for it in project.model.requests[-1]["messages"] if it["role"] == "tool"]
    assert results == ["Oslo", "Rome"]


def test_a_run_is_stopped_and_then_run_again(page: Page, project: Project) -> None:
    project.write(team=ALONE)
    project.model.replies.append(held(threading.Event(), "word " * 40, ""))
    start(page, project)
    expect(page.locator("#now")).to_contain_text("writing")
    button(page, "Stop").click()
    ends_as(page, "Stopped")
    button(page, "Rerun").click()
    expect(page.locator("#answer .answer")).to_have_text("Done.")
    page.get_by_role("link", name="All runs").click()
    expect(page.locator(".runs .pill")).to_have_text(["Not checked", "Stopped"])


def test_a_terminal_s_run_is_watched_and_open_folds_stay_open(page: Page, project: Project) -> None:
    release = threading.Event()
    steps = [{"agent": "A", "task": task} for task in ("First.", "Second.", "Third.")]
    project.write(team={"agents": {"A": {}}, "flow": {"steps": steps}})
    project.model.replies += ["one", held(release, "", "two"), held(threading.Event(), "", "")]
    page.goto(project.ui())
    terminal = project.spawn("team.yaml", "-q")
    page.locator(".runs li", has_text="Running").get_by_role("link").click()
    expect(page.locator("#story")).to_contain_text("Second.")
    page.get_by_text("A/chat#1").click()
    release.set()
    expect(page.locator("#story")).to_contain_text("Third.")
    expect(page.locator(".call[open]")).to_have_count(1)
    expect(button(page, "Stop")).to_have_count(0)
    terminal.send_signal(signal.SIGKILL)
    ends_as(page, "Unfinished")
    button(page, "Resume").click()
    expect(page.locator("#answer .answer")).to_have_text("Done.")


class Relay:
    """Passes connections on to a port, until they are cut."""

    def __init__(self, port: int) -> None:
        self.listener, self.port, self.is_cut = socket.create_server(("127.0.0.1", 0)), port, False
        self.links: list[socket.socket] = []
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self) -> None:
        while near := self.listener.accept()[0]:
            if self.is_cut:
                near.close()
                continue
            far = socket.create_connection(("127.0.0.1", self.port))
            self.links += [near, far]
            for ends in ((near, far), (far, near)):
                threading.Thread(target=self.pump, args=ends, daemon=True).start()

    def pump(self, source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)

    def cut(self) -> None:
        self.is_cut = True
        for link in self.links:
            with suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)


def test_the_page_catches_up_after_a_lost_connection(page: Page, project: Project, errors: list[str]) -> None:
    release = threading.Event()
    project.write(team=ALONE)
    project.model.replies.append(held(release, "word " * 40, "the end"))
    address = urlsplit(project.ui("team.yaml"))
    relay = Relay(address.port or 0)
    page.goto(f"http://127.0.0.1:{relay.listener.getsockname()[1]}{address.path}")
    button(page, "Start").click()
    expect(page.locator("#now")).to_contain_text("writing")
    relay.cut()
    expect(page.get_by_text("No connection")).to_be_visible()
    release.set()
    while '{"outcome"' not in project.journals()[0].read_text():
        page.wait_for_timeout(20)
    expect(page.locator("#verdict")).to_have_text("Running")
    relay.is_cut = False
    expect(page.locator("#answer .answer")).to_contain_text("the end")
    expect(page.get_by_text("No connection")).to_be_hidden()
    errors[:] = [error for error in errors if "net::ERR_" not in error]


def test_a_damaged_journal_is_one_row_and_older_runs_have_a_page(page: Page, project: Project) -> None:
    project.write(team=ALONE | {"task": MARKUP})
    project.runner("team.yaml")
    [journal] = project.journals()
    text = journal.read_text()
    for number in range(50):
        journal.with_name(f"copy-{number}.jsonl").write_text(text)
    journal.with_name("torn.jsonl").write_text(text.replace('{"effect"', "<<<<<<<", 1))
    journal.with_name("unknown.jsonl").write_text("nonsense\n")
    page.goto(project.ui())
    damaged = page.locator(".runs li", has_text="Damaged")
    expect(damaged).to_contain_text(["this is not the start of a journal", "this line is damaged"])
    expect(page.locator(".runs li").last).to_contain_text(MARKUP)
    audit(page)
    page.get_by_role("link", name="Older").click()
    expect(page.locator(".runs li")).to_have_count(3)
    page.get_by_role("link", name="Newer").click()
    expect(page.locator(".runs li")).to_have_count(50)


def test_the_filter_searches_every_item_of_a_long_batch(page: Page, project: Project) -> None:
    project.write(team=batch(600))
    project.model.otherwise = lambda task: "" if task.startswith("row 7.") else f"seen {task}"
    start(page, project)
    ends_as(page, "Incomplete")
    rows = page.locator(".items tbody tr:visible")
    page.get_by_label("Only failed").check()
    expect(rows).to_have_text([re.compile(r"rows\[7\]")])
    page.get_by_label("Only failed").uncheck()
    page.get_by_label("Filter the items").press_sequentially("588 SEEN")
    expect(rows).to_have_text([re.compile(r"rows\[588\]")])
    expect(page.get_by_label("Filter the items")).to_be_focused()
    rows.get_by_role("link").click()
    expect(page.locator(":target .prose", has_text="seen row 588.")).to_be_in_viewport()


def test_a_chat_goes_on_when_it_is_resumed(page: Page, project: Project) -> None:
    project.write(team=ALONE)
    project.runner("chat", "team.yaml", typed="Hello\n")
    [journal] = project.journals()
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:-2]))
    page.goto(project.ui())
    page.get_by_role("link", name="A chat").click()
    button(page, "Resume").click()
    page.get_by_label("Your message").fill("And then?")
    button(page, "Send").click()
    expect(page.locator("#conversation .answer")).to_have_count(2)
    button(page, "End the chat").click()
    ends_as(page, "Not checked")
