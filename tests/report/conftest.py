from tests.planted import command, planted  # noqa: F401
from tests.support.browser import browser, page, served_page  # noqa: F401
from tests.support.coding import archive, serve, study  # noqa: F401
from tests.support.debates import debates  # noqa: F401
