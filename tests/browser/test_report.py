"""`runner report`, as a browser shows it."""

import json
import re
import time

import pytest
from playwright.sync_api import Page, expect

from support import MARKUP, RECORDINGS, Json, Project, Reply, audit, button, call, strings, unfold

ALONE: Json = {"task": "Go.", "agents": {"A": {}}, "flow": {"agent": "A"}}
FILLER = "and so on " * 200


def with_orders(rows: dict[str, str], task: str) -> Json:
    lookup = {"key": "{{ args.id }}", "rows": [{"match": [key], "result": it} for key, it in rows.items()]}
    tools = {"order": {"parameters": strings("id"), "lookup": lookup}}
    return ALONE | {"task": task, "tools": tools, "agents": {"A": {"tools": ["order"], "grounding": "warn"}}}


def batch(size: int) -> Json:
    step = {"id": "rows", "each": f"{{{{ range({size}) | list }}}}", "jobs": 8, "agent": "A"}
    return {"agents": {"A": {}}, "flow": {"steps": [step | {"task": "row {{ item }}."}]}}


def test_only_an_answer_that_is_borne_out_is_green(page: Page, project: Project) -> None:
    colours = set()
    cases: list[tuple[Json, list[Reply], str]] = [
        (with_orders({"A-1": "40 EUR"}, "A-1?"), [call("order", id="A-1"), "It is 40 EUR."], "Checked"),
        (ALONE, ["It is 55 EUR."], "Not checked"),
        (with_orders({"A-1": "40 EUR"}, "A-1?"), [call("order", id="A-1"), "It is 55 EUR."], "Not borne out"),
    ]
    for team, replies, verdict in cases:
        project.write(team=team)
        project.model.replies += replies
        project.runner("team.yaml")
        page.goto(project.report())
        expect(page.locator("h2").first).to_have_text(verdict)
        colours.add(page.locator(".verdict").evaluate("it => getComputedStyle(it).backgroundColor"))
        audit(page)
    assert len(colours) == 3
    expect(page.locator(".claims li").first).to_contain_text(re.compile(r"55 EUR\s+No source has this"))
    expect(page.locator("#answer mark")).to_have_text("55 EUR")


def test_code_in_an_answer_keeps_its_characters(page: Page, project: Project) -> None:
    project.write(team=ALONE)
    project.model.replies.append("Use SUM(total*2*3) in __init__.py, **now**.")
    project.runner("team.yaml")
    page.goto(project.report())
    expect(page.locator("#answer .answer")).to_have_text("Use SUM(total*2*3) in __init__.py, now.")


def test_a_value_leads_to_its_own_result_through_any_fold(page: Page, project: Project) -> None:
    project.write(
        team=with_orders({"A-1": "", "B-2": "", "C-3": ""}, "Tell of A-1, B-2 and C-3.")
        | {"tools": {"order": {"files": {"root": "."}}}},
        a_txt=f"{FILLER} it weighs 40 kg {FILLER}",
        b_txt="it has 40 parts",
        c_txt="it is 40 days late",
    )
    project.model.replies += [call("order_read", path=f"{name}.txt") for name in "abc"]
    project.model.replies.append("In b.txt the count is 40 and in a.txt the weight is 40.")
    project.runner("team.yaml")
    page.goto(project.report())
    values = page.locator("#answer a.claim", has_text="40")
    values.nth(0).click()
    expect(page.locator(":target")).to_contain_text("40 parts")
    values.nth(1).click()
    expect(page.locator(":target .long[open] .prose")).to_contain_text("it weighs 40 kg")
    expect(page.locator(":target")).to_be_in_viewport()
    page.locator(".claims li", has_text="40 parts").get_by_role("link").click()
    expect(page.locator(":target")).to_contain_text("40 parts")


def test_every_prompt_is_whole_to_read_and_to_copy(page: Page, project: Project) -> None:
    journal = RECORDINGS / "requirements.jsonl"
    lines = [json.loads(line) for line in journal.read_text().splitlines()]
    parts = [line["part"]["value"] for line in lines if "part" in line]
    requests = [line["effect"]["request"] for line in lines if "effect" in line]
    prompts = [[parts[number] for number in it["messages"]] for it in requests if it["kind"] == "chat"]
    page.goto(project.report(journal))
    unfold(page)
    shown = page.locator(".messages").all_text_contents()
    assert len(shown) == len(prompts) > 20
    for text, prompt in zip(shown, prompts, strict=True):
        assert all(message["content"] in text for message in prompt)
    button(page, "Copy the prompt").last.click()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert all(f"{message['role']}:\n{message['content']}" in copied for message in prompts[-1])


def test_a_chat_shows_its_turns_and_a_late_prompt_is_filled_in(page: Page, project: Project) -> None:
    project.write(team=ALONE | {"models": {"default": {"context_length": 1_000_000}}})
    project.model.otherwise = lambda said: f"Heard {said.split()[0]}."
    project.runner("chat", "team.yaml", typed="".join(f"m{number} {FILLER * 2}\n" for number in range(30)))
    page.goto(project.report())
    expect(page.locator("#conversation .answer")).to_have_text([f"Heard m{number}." for number in range(30)])
    expect(page.locator("#conversation .asked").nth(7)).to_contain_text("m7 and so on")
    expect(page.locator("#answer")).to_have_count(0)
    last = page.locator(".call", has_text="A/chat#30")
    expect(last.locator("[data-count]")).to_have_count(1)
    page.locator(".bars a").last.click()
    sent = [message["content"] for message in project.model.requests[-1]["messages"]]
    expect(last.locator(".messages dd")).to_have_text(sent)
    expect(last.locator(".messages dd").first).to_be_visible()


@pytest.mark.parametrize("name", ["tokyo", "fix", "table", "triage", "code-review"])
def test_a_recording_fits_and_is_accessible(page: Page, project: Project, name: str) -> None:
    page.goto(project.report(RECORDINGS / f"{name}.jsonl"))
    unfold(page)
    audit(page)


def test_it_names_the_date_the_inputs_and_the_model_and_works_by_keyboard(
    page: Page, project: Project
) -> None:
    project.write(
        team=ALONE | {"inputs": {"city": {"type": "string"}}, "task": "{{ inputs.city }}は晴れですか。"}
    )
    project.runner("team.yaml", "--input", "city=札幌")
    page.goto(project.report())
    for part in (re.compile(r"\d+ \w{3} 20\d\d, \d\d:\d\d UTC"), "scripted", "city札幌"):
        expect(page.locator("#about")).to_contain_text(part)
    expect(page.locator("#task .prose")).to_have_attribute("lang", "ja")
    page.keyboard.press("Tab")
    expect(page.get_by_text("Skip to the content")).to_be_in_viewport()
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_be_focused()
    for link in page.get_by_role("navigation", name="Contents").get_by_role("link").all():
        link.press("Enter")
        expect(page.locator("section:target")).to_be_focused()


def test_a_batch_took_its_own_time_and_not_the_sum(page: Page, project: Project) -> None:
    def slowly(_: str) -> str:
        time.sleep(0.5)
        return "fine"

    project.write(team=batch(16))
    project.model.otherwise = slowly
    for command, least in ((["team.yaml"], 1), (["rerun", "last"], 0)):
        start = time.monotonic()
        project.runner(*command)
        took = time.monotonic() - start
        page.goto(project.report())
        assert least <= float(page.inner_text("#took").removesuffix("s")) <= took + 0.05


def test_a_batch_is_a_table_that_can_be_filtered(page: Page, project: Project) -> None:
    project.write(team=batch(300))
    project.model.otherwise = lambda task: "" if task.startswith("row 277.") else f"seen {task}"
    project.runner("team.yaml", code=3)
    page.goto(project.report())
    rows = page.locator(".items tbody tr:visible")
    expect(page.locator("#items h2")).to_contain_text("299 done, 1 failed")
    audit(page)
    button(page, "Show more").click()
    expect(rows).to_have_count(100)
    page.get_by_label("Filter the items").fill("250 SEEN")
    expect(rows).to_have_text([re.compile(r"rows\[250\]")])
    page.get_by_label("Filter the items").fill("")
    page.get_by_label("Only failed").check()
    rows.get_by_role("link").click()
    expect(page.locator(":target").get_by_text("row 277.")).to_be_visible()


def test_rows_are_a_table_and_an_edit_is_a_diff(page: Page, project: Project) -> None:
    steps = [
        {"tool": "sales", "args": {"query": "SELECT * FROM sales"}},
        {"tool": "code.edit", "args": {"path": "a.py", "old": "x = 1", "new": "x = 2"}},
    ]
    tools = {"sales": {"sql": {"files": ["sales.csv"]}}, "code": {"files": {"root": ".", "allow": ["edit"]}}}
    project.write(team={"tools": tools, "flow": {"steps": steps}}, a_py="x = 1\n")
    project.write(sales_csv="city,units\nOslo,3\nRome,12\n")
    project.runner("team.yaml", "--yes")
    page.goto(project.report())
    expect(page.locator(".result table").locator("th, td")).to_have_text(
        ["city", "units", "Oslo", "3", "Rome", "12"]
    )
    expect(page.locator("#story del, #story ins")).to_have_text(["-x = 1", "+x = 2"])
    expect(page.locator("#changed")).to_have_text("Changed a.py")


def test_the_summary_tells_only_what_happened(page: Page, project: Project) -> None:
    team = with_orders({"A-1": "40 EUR"}, "A-1?")
    team["agents"]["A"] |= {"facts": {"price": {"tool": "order"}}}
    team["models"] = {"default": {"tool_calls": "schema"}}
    project.write(team=team)
    project.model.replies += ['{"id": "A-1"}']
    project.model.otherwise = lambda _: "It is 40 EUR."
    project.runner("team.yaml")
    calls = len(project.model.requests)
    project.runner("rerun", "last")
    page.goto(project.report())
    expect(page.locator("#spent")).to_have_text(f"0 made, {calls} reused")
    expect(page.locator("#story")).to_contain_text("runner calls order for A")
    expect(page.locator("#story")).not_to_contain_text("asking in words")


def test_whatever_is_said_stays_text(page: Page, project: Project) -> None:
    team = with_orders({"A-1": json.dumps([{MARKUP: MARKUP}])}, MARKUP)
    project.write(
        team=team | {"inputs": {"note": {"type": "string"}}, "state": {"seen": {"default": MARKUP}}}
    )
    project.model.replies += [call("order", id=f"A-1 {MARKUP}"), f"{MARKUP} ![x](https://example.com/x.png)"]
    project.runner("team.yaml", "--input", f"note={MARKUP}")
    page.goto(project.report())
    unfold(page)
    for part in ("#task", "#inputs", "#answer", ".result td", "#state", "#calls"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    expect(page).to_have_title("team · runner report")
