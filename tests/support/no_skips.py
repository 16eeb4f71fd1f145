"""`pytest --no-skips` fails if a test is skipped for want of something that .ci/run installs."""

import pytest

# What a machine has or lacks, whatever is installed on it.
EXCUSES = ("shared/, beside the repository", "needs a mount namespace")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as failed")


def _judged(report, config):
    if report.skipped and config.getoption("--no-skips") and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2]
        if not reason.endswith(EXCUSES):
            report.outcome, report.longrepr = "failed", f"{reason}, but --no-skips is given"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    return _judged((yield), item.config)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report(collector):
    return _judged((yield), collector.config)
