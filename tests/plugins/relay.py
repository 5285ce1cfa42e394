"""A proxy in front of a real server, which can misbehave as proxies do."""

import gzip
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

LOSE_THE_REPLY = "lose the reply"


class Relay(ThreadingHTTPServer):
    """`script` holds what happens to the next requests: a status, LOSE_THE_REPLY, or None."""

    def __init__(self, server, script=(), largest=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.behind, self.script, self.largest = server, list(script), largest
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.seen = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def keys(self):
        return [headers["Idempotency-Key"] for headers, _ in self.seen]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        relay = self.server
        body = self.rfile.read(int(self.headers["Content-Length"]))
        size = len(gzip.decompress(body) if self.headers["Content-Encoding"] else body)
        relay.seen.append((self.headers, size))
        fate = relay.script.pop(0) if relay.script else None
        if relay.largest and size > relay.largest:
            fate = 413
        if isinstance(fate, int):
            self._reply(fate, b"<html>\xff</html>")
            return
        reply = relay.behind.http.post(self.path, content=body, headers=dict(self.headers))
        if fate is None:
            self._reply(reply.status_code, reply.content)

    def _reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if 300 <= status < 400:
            self.send_header("Location", "https://elsewhere.invalid/")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
