import sys
from contextlib import ExitStack

import pytest
from django.db import connection

from tests.faults.install import Install
from tests.faults.storm import Storm
from tests.services import POSTGRES, REDIS, Postgres, Redis


@pytest.mark.database
@pytest.mark.skipif(sys.platform != "linux", reason="it forks, and limits other processes")
def test_the_loop_loses_and_doubles_nothing_under_every_fault(tmp_path):
    """On the stack that goes with the database of this test run."""
    with ExitStack() as stack:
        services = []
        if connection.vendor == "postgresql":
            assert POSTGRES, "install PostgreSQL"
            assert REDIS, "install Redis"
            services = [stack.enter_context(Postgres(fsync="off")), stack.enter_context(Redis())]
        install = stack.enter_context(Install(tmp_path, *services))
        outcome = Storm(install, decisions=140, rounds=1).run()
    assert (outcome.acknowledged, outcome.lost, outcome.doubled) == (144, 0, 0)
    assert outcome.retries
