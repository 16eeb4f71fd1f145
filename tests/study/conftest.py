from tests.planted import command  # noqa: F401
from tests.support.browser import browser, page  # noqa: F401
