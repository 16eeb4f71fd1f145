"""fsspec's WebHDFS client, made safe to retry.

As it comes, it takes a data node's error page for a file's content, and writes by appending,
which a retry would repeat.
"""

import errno
import re
from typing import Any, Self

from fsspec import AbstractFileSystem
from fsspec.config import apply_config
from fsspec.implementations.webhdfs import WebHDFS
from requests import Response
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

_TIMEOUT = 10, 120  # seconds to connect, and of silence
_RETRY = Retry(total=5, backoff_factor=0.2, status_forcelist=(429, 500, 502, 503, 504))

# Hadoop answers 403 to any failure, even a passing one such as safe mode. A data node may also
# drop the name of the name node's exception, which leaves only its words.
_REFUSALS = {
    r"FileNotFoundException": errno.ENOENT,
    r"(AccessControl|Authorization|Security)Exception|InvalidToken": errno.EACCES,
    r"\w*QuotaExceededException": errno.EDQUOT,
    r"(IllegalArgument|InvalidPath|ParentNotDirectory|FileAlreadyExists)Exception": errno.EINVAL,
    r"RemoteException: (Invalid path name|Current inode is not a directory)": errno.EINVAL,
}


class _Adapter(HTTPAdapter):
    def send(self, *arguments: Any, **options: Any) -> Response:
        return super().send(*arguments, **{**options, "timeout": _TIMEOUT})


def _check(response: Response, **_: Any) -> None:
    """Raise what a name node or a data node refused, as the operating system would."""
    if response.ok:
        return
    try:
        report = "{exception}: {message}".format_map(response.json()["RemoteException"])
    except (ValueError, KeyError, TypeError):  # It is a gateway's or a log-in's own page.
        code = errno.EACCES if response.status_code in (401, 403) else errno.EIO
        raise OSError(code, f"{response.status_code} {response.reason}") from None
    codes = (code for words, code in _REFUSALS.items() if re.match(words, report))
    raise OSError(next(codes, errno.EIO), report.partition(": ")[2])


class WebHdfs(WebHDFS):  # type: ignore[misc]
    _open = AbstractFileSystem._open  # It reads through cat_file.

    @classmethod
    def at(cls, url: str) -> tuple[Self, str]:
        # Cut by hand: a URL parser would end the path at a "#" or "?" in a file's name.
        server, _, path = url.removeprefix("webhdfs://").partition("/")
        options = apply_config(cls, cls._get_kwargs_from_urls(f"webhdfs://{server}"))
        if options.get("kerberos") or options.get("token"):  # Each says itself who the user is.
            options |= {"user": None, "password": None}
        return cls(**options), f"/{path}"

    def _connect(self) -> None:
        super()._connect()
        self.session.hooks["response"].append(_check)
        for scheme in "http://", "https://":
            self.session.mount(scheme, _Adapter(max_retries=_RETRY, pool_maxsize=32))

    def cat_file(self, path: str, start: int = 0, end: int | None = None, **_: Any) -> bytes:
        length = None if end is None else end - start
        return bytes(self._call("OPEN", path=path, offset=start, length=length).content)

    def pipe_file(self, path: str, value: bytes, **_: Any) -> None:
        node = self._call("CREATE", "put", path, redirect=False, overwrite="true")
        headers = {"content-type": "application/octet-stream"}
        self.session.put(self._apply_proxy(node.headers["Location"]), value, headers=headers)
