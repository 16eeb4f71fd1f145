"""fsspec's WebHDFS client, made safe to retry.

As it comes, it takes a data node's error page for a file's content, and writes by appending,
which a retry would repeat.
"""

from typing import Any, Self

from fsspec import AbstractFileSystem
from fsspec.implementations.webhdfs import WebHDFS
from requests import Response
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

_TIMEOUT = 10, 120  # seconds to connect, and of silence
_RETRY = Retry(total=5, backoff_factor=0.2, status_forcelist=(429, 500, 502, 503, 504))


class _Adapter(HTTPAdapter):
    def send(self, *arguments: Any, **options: Any) -> Response:
        return super().send(*arguments, **{**options, "timeout": _TIMEOUT})


class WebHdfs(WebHDFS):  # type: ignore[misc]
    _open = AbstractFileSystem._open  # It reads through cat_file.

    @classmethod
    def at(cls, url: str) -> tuple[Self, str]:
        # Cut by hand: a URL parser would end the path at a "#" or "?" in a file's name.
        server, _, path = url.removeprefix("webhdfs://").partition("/")
        return cls(**cls._get_kwargs_from_urls(f"webhdfs://{server}")), f"/{path}"

    def _connect(self) -> None:
        super()._connect()
        for scheme in "http://", "https://":
            self.session.mount(scheme, _Adapter(max_retries=_RETRY, pool_maxsize=32))

    def cat_file(self, path: str, start: int = 0, end: int | None = None, **_: Any) -> bytes:
        length = None if end is None else end - start
        return bytes(self._call("OPEN", path=path, offset=start, length=length).content)

    def pipe_file(self, path: str, value: bytes, **_: Any) -> None:
        node = self._call("CREATE", "put", path, redirect=False, overwrite="true")
        headers = {"content-type": "application/octet-stream"}
        location = self._apply_proxy(node.headers["Location"])
        self.session.put(location, value, headers=headers).raise_for_status()
