import itertools
import shutil
from functools import partial

import pytest

from curator.store import connect

# Name -> given a function that makes an empty SQLite file, the arguments of `connect`.
BACKENDS = {
    "sqlite": lambda new_file: (new_file(),),
    "sqlite, graph apart": lambda new_file: (f"sqlite:///{new_file()}", new_file()),
}


@pytest.fixture(scope="session")
def empty_sqlite(tmp_path_factory):
    path = tmp_path_factory.mktemp("empty") / "empty.db"
    connect(path).close()
    return path


@pytest.fixture(params=BACKENDS)
def new_store(request, tmp_path, empty_sqlite):
    """Each call makes an empty store, and returns a function that connects to it."""
    numbers = itertools.count()

    def new_file():
        return shutil.copy(empty_sqlite, tmp_path / f"{next(numbers)}.db")

    return lambda: partial(connect, *BACKENDS[request.param](new_file))


@pytest.fixture
def db(new_store):
    with new_store()() as database:
        yield database
