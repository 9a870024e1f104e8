"""Run a command with TEST_DATABASE_URL naming a PostgreSQL that lasts as long as it does."""

import os
import subprocess
import sys

from tests.services import POSTGRES, Postgres

if not POSTGRES:
    sys.exit("PostgreSQL is not installed: initdb was not found")
# Tests roll back, so autovacuum would record every table as empty, and plans would follow that.
with Postgres(fsync="off", full_page_writes="off", autovacuum="off") as server:
    sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"TEST_DATABASE_URL": server.url()}))
