"""Remote file systems: connecting to one, and what to say when it fails."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from fsspec import AbstractFileSystem
from fsspec.core import url_to_fs

from metaphor.errors import MetaphorError, UnavailableError
from metaphor.store.secrecy import shown

# A client's message may quote a whole request, with its token.
_QUERY = re.compile(r"\?\S*=\S*")
_NO_KEYS = ("NoCredentialsError", "PartialCredentialsError", "ProfileNotFound")
_ADVICE = {
    r"requests_kerberos": 'In the project\'s folder, run: pip install ".[kerberos]"',
    r"^hdfs://": "hdfs:// needs Hadoop's libhdfs, with HADOOP_HOME and CLASSPATH set; webhdfs:// "
    "needs neither.",
}


def connect(url: str) -> tuple[AbstractFileSystem, str]:
    """The file system of a URL, and the path in it."""
    if url.startswith("s3://") and shown(url) != url:
        raise MetaphorError(
            f"{shown(url)}: keys do not belong in the address. Set AWS_ACCESS_KEY_ID and "
            "AWS_SECRET_ACCESS_KEY, or AWS_PROFILE."
        )
    try:
        if url.startswith("webhdfs://"):
            from metaphor.store.webhdfs import WebHdfs

            return WebHdfs.at(url)
        filesystem, path = url_to_fs(url, use_listings_cache=False)
    except (ImportError, OSError, ValueError) as error:
        if "HDFS connection failed" in str(error):  # Arrow has libhdfs, but no name node.
            raise _unreachable(url, _cause(error)) from None
        advice = (text for sign, text in _ADVICE.items() if re.search(sign, f"{url} {error}"))
        raise MetaphorError(
            f"Cannot open {shown(url)}: {_cause(error)}. {next(advice, '')}".rstrip()
        ) from None
    return filesystem, path


@contextmanager
def reaching(url: str) -> Iterator[None]:
    """Around a client's call. Only a plain "not found" may pass for an absent file."""
    try:
        yield
    except (FileNotFoundError, NotADirectoryError):
        # Arrow calls a file missing whenever it gets no answer about it, even the root.
        if url.startswith("hdfs://") and not connect(url)[0].exists("/"):
            raise _unreachable(url, "the name node does not answer") from None
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), shown(url)) from None
    except MetaphorError:
        raise
    except Exception as error:  # Each client raises those of its own HTTP library.
        where, code = f"{shown(url)}: {_cause(error)}", getattr(error, "errno", None)
        if isinstance(error, PermissionError) or type(error).__name__ in _NO_KEYS:
            raise MetaphorError(f"No access to {where}. Check the credentials.") from None
        if code == errno.EDQUOT:
            raise UnavailableError(f"Cannot write {where}. Free some space.") from None
        if code == errno.EINVAL and url.startswith("webhdfs://"):
            raise MetaphorError(f"Cannot use {where}.") from None
        raise _unreachable(url, _cause(error)) from None


def _unreachable(url: str, cause: str) -> UnavailableError:
    return UnavailableError(f"Cannot reach {shown(url)}: {cause}.")


def _cause(error: Exception) -> str:
    text = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return _QUERY.sub("", shown(str(text))).partition("\n")[0].rstrip(".")[:300]
