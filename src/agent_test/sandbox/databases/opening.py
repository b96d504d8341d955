"""Chooses the class for a database, and says so if its driver is not installed."""

import shlex
import sys

from agent_test.model.errors import BadInput
from agent_test.sandbox.addresses import DatabaseAddress
from agent_test.sandbox.databases.base import Database
from agent_test.sandbox.databases.sqlite import Sqlite

_DRIVERS = {"postgres": "psycopg[binary]", "mysql": "pymysql[rsa]"}


def database_at(address: DatabaseAddress) -> Database:
    """It connects when it is first asked something. Raises BadInput."""
    if address.kind == "sqlite":
        return Sqlite(address)
    try:
        if address.kind == "postgres":
            from agent_test.sandbox.databases.postgres import Postgres

            return Postgres(address)
        from agent_test.sandbox.databases.mysql import Mysql

        return Mysql(address)
    except ImportError:
        command = shlex.join([sys.executable, "-m", "pip", "install", _DRIVERS[address.kind]])
        raise BadInput(
            f"The driver for {address} is in the extra `{address.kind}`. Install it: {command}"
        ) from None
