"""The library's database, on each kind of server."""

import contextlib
import functools

import pytest

from tests.sandbox.servers import Books, running

ON_A_SERVER = [pytest.param(each, marks=pytest.mark.slow) for each in ("postgres", "mysql")]


@pytest.fixture(scope="session")
def server_of():
    with contextlib.ExitStack() as stack:
        yield functools.cache(
            lambda kind: None if kind == "sqlite" else stack.enter_context(running(kind))
        )


@pytest.fixture(params=["sqlite", *ON_A_SERVER])
def books(request, server_of, tmp_path):
    return Books.create(server_of(request.param), tmp_path)


@pytest.fixture
def sqlite_books(tmp_path):
    return Books.create(None, tmp_path)
