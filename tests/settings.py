"""The site's own settings, kept away from a developer's real data.

TEST_DATABASE_URL and TEST_REDIS_URL run the suite on PostgreSQL and Redis.
"""

import atexit
import os
import shutil
import sys
import tempfile

os.environ["TRIAGE_HOME"] = tempfile.mkdtemp(prefix="flake-triage-")
atexit.register(shutil.rmtree, os.environ["TRIAGE_HOME"], ignore_errors=True)
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
os.environ["REDIS_URL"] = os.environ.get("TEST_REDIS_URL", "")
os.environ["EMAIL_URL"] = ""
# Playwright keeps an event loop running in the tests' thread.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
# Many containers turn the bytecode cache off, so every command that a test runs would compile the source.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

from triage.site.settings import *  # noqa: F403
from triage.site.settings import DATABASES, TRIAGE_HOME

if os.environ["DATABASE_URL"]:
    DATABASES["default"]["TEST"] = {"NAME": f"test_{os.getpid()}"}
else:
    # A file, unlike the default in memory, locks as it does in real use.
    DATABASES["default"]["TEST"] = {"NAME": str(TRIAGE_HOME / "test.sqlite3")}
DATABASES["default"]["CONN_MAX_AGE"] = 0
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or each test's client would list every static file before its first page
