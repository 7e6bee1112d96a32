"""A folder to run runner in, a scripted model, and what every page must satisfy."""

import json
import os
import signal
import subprocess
import threading
from collections.abc import Callable, Iterable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from playwright.sync_api import Locator, Page

ROOT = Path(__file__).resolve().parents[2]
RUNNER = os.environ.get("RUNNER", str(ROOT / "target/debug/runner"))
RECORDINGS = ROOT / "workflows/recordings"
MARKUP = "</script><script>document.title='hit'</script><img src=x onerror=\"document.title='hit'\">"

Json = dict[str, Any]
# A text, one message's fields, or texts that are streamed as they come.
Reply = str | Json | Iterable[str]


def call(tool: str, **arguments: object) -> Json:
    function = {"name": tool, "arguments": json.dumps(arguments)}
    return {"tool_calls": [{"index": 0, "id": "c", "function": function}]}


def strings(*names: str) -> Json:
    """A tool's parameters."""
    return {"type": "object", "properties": {name: {"type": "string"} for name in names}, "required": names}


def held(release: threading.Event, start: str, end: str) -> Iterable[str]:
    """A reply that stops halfway until it is released."""
    yield start
    release.wait(60)
    yield end


class Model(ThreadingHTTPServer):
    """Gives its `replies` in order, and then what `otherwise` makes of a request's last message."""

    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Completions)
        self.replies: list[Reply] = []
        self.otherwise: Callable[[str], Reply] = lambda _: "Done."
        self.requests: list[Json] = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request: object, client_address: object) -> None:
        """A run that is stopped hangs up."""


class Completions(BaseHTTPRequestHandler):
    server: Model

    def do_GET(self) -> None:
        self.send_error(404)

    def do_POST(self) -> None:
        model, request = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model.requests.append(request)
        reply = model.replies.pop(0) if model.replies else model.otherwise(request["messages"][-1]["content"])
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for part in [reply] if isinstance(reply, str | dict) else reply:
            self.send(part if isinstance(part, dict) else {"content": part}, None)
        self.send({}, "stop")

    def send(self, delta: Json, finish: str | None) -> None:
        chunk = {"choices": [{"delta": delta, "finish_reason": finish}]}
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder, self.model = folder, Model()
        self.processes: list[subprocess.Popen[str]] = []

    def write(self, **files: object) -> None:
        """`team` is the workflow. In any other name, the last `_` stands for a dot."""
        for name, content in files.items():
            path = self.folder / ("team.yaml" if name == "team" else ".".join(name.rsplit("_", 1)))
            path.write_text(content if isinstance(content, str) else json.dumps(content))

    def read(self, name: str) -> str:
        return (self.folder / name).read_text()

    def spawn(self, *arguments: str) -> subprocess.Popen[str]:
        url = f"http://127.0.0.1:{self.model.server_port}/v1"
        names = {"PATH": os.environ["PATH"], "OPENAI_BASE_URL": url, "OPENAI_MODEL": "scripted", "TZ": "UTC"}
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            [RUNNER, *arguments], cwd=self.folder, env=names, stdin=pipe, stdout=pipe, stderr=pipe, text=True
        )
        self.processes.append(process)
        return process

    def runner(self, *arguments: str, code: int = 0, typed: str = "") -> str:
        process = self.spawn(*arguments)
        printed, log = process.communicate(typed, timeout=120)
        assert process.returncode == code, log
        return printed

    def report(self, journal: str | Path = "last") -> str:
        """Gives the report's address."""
        self.runner("report", str(journal), "-o", "report.html")
        return (self.folder / "report.html").as_uri()

    def ui(self, *arguments: str) -> str:
        """Gives the page's address."""
        log = self.spawn("ui", "--no-open", *arguments).stderr
        assert log
        line: str = log.readline()
        assert "http://" in line, line + log.read()
        return line.split()[-1]

    def journals(self) -> list[Path]:
        return sorted(self.folder.glob(".runner/runs/*.jsonl"), key=os.path.getmtime)

    def close(self) -> None:
        for process in self.processes:
            if process.returncode is None:
                process.send_signal(signal.SIGTERM)
                process.communicate(timeout=30)
        self.model.shutdown()
        self.model.server_close()


def button(page: Page, name: str) -> Locator:
    return page.get_by_role("button", name=name, exact=True)


def unfold(page: Page) -> None:
    page.locator("details").evaluate_all("folds => folds.forEach(fold => fold.open = true)")


def audit(page: Page) -> None:
    """Nothing scrolls sideways, and axe-core finds nothing serious in the light or in the dark."""
    assert page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth") == 0
    page.evaluate(Path(os.environ["AXE_JS"]).read_text() + "; null")
    for scheme, rules in (("dark", {"runOnly": ["color-contrast"]}), ("light", {})):
        page.emulate_media(color_scheme="dark" if scheme == "dark" else "light")
        found = page.evaluate("rules => axe.run({...rules, resultTypes: ['violations']})", rules)
        serious = [it for it in found["violations"] if it["impact"] in ("serious", "critical")]
        assert not [(it["id"], [node["html"][:200] for node in it["nodes"][:3]]) for it in serious], scheme
