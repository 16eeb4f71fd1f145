"""The one exception that users are meant to read."""


class MetaphorError(Exception):
    """A mistake in the input or the settings. The message says what to do about it."""
