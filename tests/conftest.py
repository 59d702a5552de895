import gc
import os
import shutil

import pytest
from django.conf import settings
from django.contrib.auth.models import User

from tests.browsing import browser, page  # noqa: F401
from tests.databases import postgres_template, sqlite_template
from tests.installation import Installation
from tests.offline import network_guard
from tests.ordering import pytest_collection_modifyitems, pytest_xdist_auto_num_workers  # noqa: F401
from tests.postgres import postgres_server, postgres_url  # noqa: F401
from tests.write_guard import only_record_writes  # noqa: F401
from triage.models import Project
from triage.site.cli import ALLOCATIONS_BETWEEN_COLLECTIONS

PASSWORD = "a long enough password"

_refused_hosts = []
network_guard.install(_refused_hosts.append)


def pytest_collection_finish():
    """As in the commands, and for the same reason: Python's default collects garbage far too often."""
    gc.freeze()
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)


@pytest.fixture(autouse=True)
def refused_hosts():
    """Fails a test that tried to leave this machine, even if the error was caught."""
    yield _refused_hosts
    hosts = _refused_hosts.copy()
    _refused_hosts.clear()
    assert not hosts, f"The test tried to reach {hosts}"


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_modify_db_settings):
    """Django finds its test database migrated already."""
    test_database = settings.DATABASES["default"]["TEST"]
    if server_url := os.environ.get("TEST_DATABASE_URL"):
        test_database["TEMPLATE"] = postgres_template(server_url)
    else:
        shutil.copy(sqlite_template(), test_database["NAME"])


@pytest.fixture(scope="session")
def django_db_keepdb():
    """Django would delete the copied SQLite file before using it. It goes with the tests' TRIAGE_HOME."""
    return not os.environ.get("TEST_DATABASE_URL")


@pytest.fixture
def project(db):
    return Project.objects.create(name="provider")


@pytest.fixture
def member(project):
    """Makes a user with a role in `project`."""

    def make(role, name=None):
        name = name or role.name.lower()
        user = User.objects.create_user(name, f"{name}@example.com", PASSWORD)
        project.memberships.create(user=user, role=role)
        return user

    return make


@pytest.fixture
def site(tmp_path):
    """An empty installation, used through its command line."""
    with Installation(tmp_path, migrated=True) as installation:
        yield installation


@pytest.fixture
def new_site(tmp_path):
    """An installation in which no command has run yet, so that it has no data folder and no tables."""
    with Installation(tmp_path) as installation:
        yield installation


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """CI installs every program, so there a skip is a failure. Only the reference data may be absent."""
    report = yield
    if report.skipped and os.environ.get("TEST_NO_SKIPS") and "../shared" not in str(report.longrepr):
        report.outcome = "failed"
        report.longrepr = f"Nothing may skip here: {report.longrepr}"
    return report
