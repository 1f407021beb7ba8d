"""A stand-in for an OpenAI-compatible server, whose answers and faults a test or a benchmark chooses."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def says(verdict, reason="It is so"):
    return json.dumps({"verdict": verdict, "reason": reason})


@contextmanager
def chat_endpoint(answer):
    """``answer`` gets the two labels and the request. It returns a text, a choice, or a refusal.

    A refusal is a status, headers, and perhaps a message.

    The server has its ``url``, and notes its ``calls`` as (labels, time, request, headers).
    """

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            data = json.loads(request["messages"][-1]["content"])
            labels = data["subject"]["label"], data["object"]["label"]
            server.calls.append((labels, time.monotonic(), request, self.headers))
            reply = answer(*labels, request)
            status, headers, *said = (200, {}) if isinstance(reply, str | dict) else reply
            choice = (
                reply if isinstance(reply, dict) else {"message": {"role": "assistant", "content": reply}}
            )
            refusal = {"error": {"message": "".join(said) or f"No, {self.headers['Authorization']}"}}
            body = {"choices": [choice], "usage": {"total_tokens": 10}} if status == 200 else refusal
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
