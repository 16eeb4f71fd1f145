"""The server of `metaphor explore`. It listens on loopback, and answers only its own page."""

import logging
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from inspect import signature
from itertools import chain
from typing import Any

from flask import Flask, Response, abort, request
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from metaphor.errors import MetaphorError, UnavailableError
from metaphor.report import page
from metaphor.report.workbench import Workbench
from metaphor.store import paths
from metaphor.store.export import csv_lines

HOST = "127.0.0.1"
USUAL_PORT = 8437  # The same one each time keeps bookmarks working.
_ACTIONS = ("view", "later", "suggestions", "coders", "items", "decide", "undo", "sample", "refit")
_LARGEST_REQUEST = 4 << 20
_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Server:
    """Its `address` holds a key, without which other users of the machine get nothing."""

    def __init__(self, workbench: Workbench, port: int | None = None) -> None:
        self._workbench, self._key = workbench, secrets.token_urlsafe(24)
        self._run = paths.digest(workbench.run.folder.url, workbench.run.manifest.get("snapshot"))
        app = Flask(__name__, static_folder=None)
        app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=_LARGEST_REQUEST)
        app.before_request(self._admit)
        app.after_request(_guarded)
        app.register_error_handler(Exception, _failure)
        app.get("/")(self._page)
        app.get("/charts.js")(_charts)
        app.get("/<any(export, sheet):name>.csv")(self._table)
        app.post(f"/<any({', '.join(_ACTIONS)}):name>")(self._act)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._server = _listening(app, port)
        self.address = f"http://{HOST}:{self._server.effective_port}/?key={self._key}"

    def run(self) -> None:
        """Until Ctrl-C, or until `close`."""
        threading.Thread(target=self._workbench.warm_up, daemon=True).start()
        self._server.run()

    def close(self) -> None:
        def close_all() -> None:
            for channel in list(self._server._map.values()):
                channel.close()

        self._server.task_dispatcher.shutdown()
        self._server.trigger.pull_trigger(close_all)

    @property
    def _cookie(self) -> str:
        return f"metaphor-{self._server.effective_port}"  # Cookies do not tell ports apart.

    def _is_key(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(), self._key.encode())

    def _admit(self) -> None:
        if not any(map(self._is_key, (request.args.get("key"), request.cookies.get(self._cookie)))):
            abort(403, "Open the address that metaphor explore printed. It has a key in it.")
        # A browser sends the cookie for a page on another port too. Such a page may link here.
        own = request.headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
        if (not own and request.path != "/") or request.origin not in (None, request.host_url[:-1]):
            abort(403, "Other pages cannot use this server.")
        if request.method == "POST" and request.headers.get("X-Run") != self._run:
            abort(403, "This page is of another run than the server has now.")

    def _page(self) -> Response:
        workbench = self._workbench
        index = {"run": self._run, "coder": workbench.coder or None}
        response = Response(page.render(workbench.reading(), index))
        response.set_cookie(self._cookie, self._key, httponly=True, samesite="Lax")
        return response

    def _act(self, name: str) -> dict[str, Any]:
        action: Callable[..., dict[str, Any]] = getattr(self._workbench, name)
        try:
            given = dict(request.get_json())
            asked = signature(action).bind(str(given.pop("coder", "")), **given)
        except (TypeError, ValueError) as error:
            abort(400, f"That is no request for {name}: {error}.")
        return action(*asked.args, **asked.kwargs)

    def _table(self, name: str) -> Response:
        route = f"?{request.query_string.decode()}"
        tables = getattr(self._workbench, name)(request.args.get("coder", ""), route)
        text = chain(["\ufeff"], csv_lines(tables))  # The mark tells Excel that it is UTF-8.
        file = f"{'hits' if name == 'export' else name}.csv"
        return Response(
            text,
            mimetype="text/csv",
            headers={"Content-Disposition": f"attachment; filename={file}"},
        )


def _listening(app: Flask, port: int | None) -> Any:
    if port is None:
        with suppress(OSError):
            return create_server(app, host=HOST, port=USUAL_PORT, threads=6)
    try:
        return create_server(app, host=HOST, port=port or 0, threads=6)
    except OSError as error:
        raise MetaphorError(
            f"Cannot listen on port {port}: {error.strerror}. Leave out --port."
        ) from None


def _charts() -> Response:
    return Response(
        page.chart_library(), mimetype="text/javascript", headers={"Cache-Control": "max-age=3600"}
    )


def _guarded(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _failure(error: Exception) -> tuple[Any, int]:
    """A request that was understood and refused gets 200, and the page does not repeat it."""
    if isinstance(error, HTTPException):
        message, status = error.description or "", error.code or 400
    elif isinstance(error, UnavailableError | OSError):
        message, status = f"{error}.", 503
    elif isinstance(error, MetaphorError):
        message, status = str(error), 200
    else:
        logging.getLogger(__name__).exception("%s failed", request.path)
        message, status = "Something went wrong in the server. Its terminal says what.", 500
    message = paths.shown(message)
    return (
        {"error": message} if request.method == "POST" else Response(message, mimetype="text/plain")
    ), status
