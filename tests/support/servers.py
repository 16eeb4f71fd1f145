"""A flaky HTTP proxy on loopback."""

import http.client
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, body=b"", headers=()):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = self.server.fault(next(self.server.requests), self.command, self.path)
        if fault:
            self.server.faults += 1
        if fault == "hang up":
            self.close_connection = True
        elif fault:
            self.answer(fault, b"<Error><Code>ServiceUnavailable</Code></Error>")
        else:
            self.serve(body)

    do_PUT = do_POST = do_DELETE = do_HEAD = do_GET


class Proxy(_Handler):
    """Passes requests to the port `server.target`."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self, body):
        onward = http.client.HTTPConnection("127.0.0.1", self.server.target)
        try:
            onward.request(self.command, self.path, body, dict(self.headers))
            found = onward.getresponse()
            content = found.read()
        except OSError:
            self.close_connection = True
            return
        finally:
            onward.close()
        headers = {name: value for name, value in found.getheaders() if name != "Transfer-Encoding"}
        if "Location" in headers:
            headers["Location"] = self.server.redirect(headers["Location"])
        self.answer(found.status, content, headers)


@contextmanager
def serving(handler, target):
    """`server.fault(number, method, path)` may give a status to fail with, or "hang up"."""
    ThreadingHTTPServer.request_queue_size = 64
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.target, server.requests, server.faults = target, count(), 0
        server.fault, server.redirect = lambda *_: None, str
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
