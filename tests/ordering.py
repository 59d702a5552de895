"""Which tests use a database, and which should start first. Both are told from their fixtures."""

import os

import pytest

OWN_DATABASE = {"db", "transactional_db", "live_server"}
OTHER_PROCESSES = {"site", "new_site"}


def _uses_own_database(item):
    return bool(OWN_DATABASE.intersection(item.fixturenames) or item.get_closest_marker("django_db"))


def _runs_commands(item):
    return bool(OTHER_PROCESSES.intersection(item.fixturenames)) or hasattr(item.module, "Installation")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if _uses_own_database(item) or _runs_commands(item):
            item.add_marker("database")
    yield
    # Tests that run commands are the long ones, and one that began last would leave the other cores idle.
    # The rest keep the order that pytest-django gave them.
    items.sort(key=lambda item: _uses_own_database(item) or not _runs_commands(item))


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, as the long tests spend much of their time waiting."""
    return (os.cpu_count() or 1) + 1
