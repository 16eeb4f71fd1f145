"""Small HTTP servers on loopback: WebHDFS as Hadoop's documentation gives it, and a flaky proxy."""

import http.client
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, unquote, urlsplit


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
        headers = [pair for pair in found.getheaders() if pair[0] != "Transfer-Encoding"]
        self.answer(found.status, content, headers)


class WebHdfs(_Handler):
    """Name node and data node in one, over the folder `server.target`."""

    def serve(self, body):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        file = self.server.target / unquote(url.path).removeprefix("/webhdfs/v1").lstrip("/")
        operation = query["op"]
        if operation == "DELETE":
            existed = file.is_file()
            file.unlink(missing_ok=True)
            return self.json({"boolean": existed})
        if operation != "CREATE" and not file.exists():
            error = {"exception": "FileNotFoundException", "message": "File does not exist"}
            return self.json({"RemoteException": error}, 404)
        if operation == "GETFILESTATUS":
            return self.json({"FileStatus": _status(file, "")})
        if operation == "LISTSTATUS":
            found = (
                [_status(f, f.name) for f in file.iterdir()]
                if file.is_dir()
                else [_status(file, "")]
            )
            return self.json({"FileStatuses": {"FileStatus": found}})
        if "datanode" not in query:
            location = f"http://127.0.0.1:{self.server.server_port}{self.path}&datanode=1"
            return self.answer(307, headers={"Location": location})
        if operation == "CREATE":
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(body)
            return self.answer(201)
        assert operation == "OPEN"
        content = file.read_bytes()[int(query.get("offset", 0)) :]
        return self.answer(200, content[: int(query.get("length", len(content)))])

    def json(self, content, status=200):
        self.answer(status, json.dumps(content).encode(), {"Content-Type": "application/json"})


def _status(file, suffix):
    folder, facts = file.is_dir(), file.stat()
    return {
        "pathSuffix": suffix,
        "type": "DIRECTORY" if folder else "FILE",
        "length": 0 if folder else facts.st_size,
        "modificationTime": facts.st_mtime_ns // 10**6,
    }


@contextmanager
def serving(handler, target):
    """`server.fault(number, method, path)` may give a status to fail with, or "hang up"."""
    ThreadingHTTPServer.request_queue_size = 64
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.target, server.requests, server.faults = target, count(), 0
        server.fault = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
