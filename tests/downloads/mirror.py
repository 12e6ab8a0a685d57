"""A loopback stand-in for the public hosts, which serves files and misbehaves on request."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PAGE = b"\n<!DOCTYPE html><html><body>Prove that you are human</body></html>"


class Mirror:
    """`files` and `faults` go by real address. Each request uses up one of its address's faults."""

    def __init__(self):
        self.files, self.faults, self.requests = {}, {}, []
        self.url = ""
        self.flowing = threading.Event()
        self.flowing.set()

    def break_for_good(self, url, fault):
        self.faults[url] = [fault] * 20


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        mirror, url = self.server.mirror, f"https:/{self.path}"
        mirror.requests.append((url, self.headers.get("Range")))
        mirror.flowing.wait(30)
        fault = mirror.faults[url].pop(0) if mirror.faults.get(url) else None
        body = mirror.files.get(url)
        if body is None or isinstance(fault, int):
            return self._send(fault or 404, b"")
        if fault == "page":
            return self._send(200, PAGE)
        if fault == "altered":
            body = body[:-1] + bytes([body[-1] ^ 1])
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        if fault == "no ranges":
            start = 0
        if start >= len(body) > 0:
            return self._send(416, b"")
        encoding = {"Content-Encoding": "gzip"} if fault == "labelled gzip" else {}
        return self._send(206 if start else 200, body[start:], fault == "cut", encoding)

    def _send(self, status, body, cut=False, headers=None):
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **(headers or {})}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if cut else body)

    def log_message(self, *arguments):
        pass


@contextmanager
def running_mirror():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.mirror = mirror = Mirror()
        mirror.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        try:
            yield mirror
        finally:
            mirror.flowing.set()
            server.shutdown()
