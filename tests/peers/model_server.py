"""A model server that slowly streams back the last message, after its own name: `model_server.py NAME`."""

import json
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Echo(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self) -> None:
        self.send_error(404)

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Connection", "close")
        self.end_headers()
        for text, finish in ((sys.argv[1], None), (" ", None), (request["messages"][-1]["content"], "stop")):
            chunk = {"choices": [{"delta": {"content": text}, "finish_reason": finish}]}
            time.sleep(0.03)
            self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64


if __name__ == "__main__":
    with Server(("127.0.0.1", 0), Echo) as server:
        print(f"127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()
