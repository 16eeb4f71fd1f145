from tests.planted import command, modelless, planted  # noqa: F401
from tests.support.browser import browser, page  # noqa: F401
from tests.support.debates import debates  # noqa: F401
