"""Runs a command with a throw-away PostgreSQL and Redis on loopback.

Example: python -m tests.with_servers make test ARGS="-m database"
"""

import os
import signal
import subprocess
import sys

from tests.postgres import throwaway_server
from tests.programs import Redis

if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped then too
    with throwaway_server() as database_url, Redis() as redis:
        servers = {"TEST_DATABASE_URL": database_url, "TEST_REDIS_URL": redis.url}
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | servers))
