"""The exceptions that users are meant to read."""


class MetaphorError(Exception):
    """A mistake in the input or the settings. The message says what to do about it."""


class UnavailableError(MetaphorError):
    """Storage or a cluster failed. The same command may succeed later."""
