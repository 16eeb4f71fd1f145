from tests.planted import modelless

__all__ = ["modelless"]
