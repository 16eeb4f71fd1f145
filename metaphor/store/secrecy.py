"""Keeping credentials out of messages and run folders."""

import re

# A secret key may hold a slash; a port, as in host:9870/a@b, is no password.
_CREDENTIALS = re.compile(r'(?<=://)(?:[^/@\s":]*:(?!\d+/)[^@\s"]*|[^/@\s"]*)@')


def shown(text: str) -> str:
    """The text without any user name and password that a URL in it holds."""
    return _CREDENTIALS.sub("", text)
