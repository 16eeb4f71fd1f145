from tests.planted import command, either, modelless, planted

__all__ = ["command", "either", "modelless", "planted"]
from tests.support.coding import archive, study  # noqa: F401
