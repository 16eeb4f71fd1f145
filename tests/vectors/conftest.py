from tests.planted import command, either, modelless, planted

__all__ = ["command", "either", "modelless", "planted"]
