"""Each release's table opens, whole."""

import json
import shutil
from pathlib import Path

import pytest

from curator.store import connect
from curator.store.accumulo.cells import Changes
from tests.release.test_stores import RELEASES, check_whole
from tests.systems.accumulo.tables import client_of

WITH_ACCUMULO = [release for release in RELEASES if (release / "accumulo").exists()]


@pytest.mark.parametrize("release", WITH_ACCUMULO, ids=lambda folder: folder.name)
def test_a_released_table(release, url, cli):
    shutil.copytree(release, ".", dirs_exist_ok=True)
    connect("unused.db", url).close()
    changes = Changes()
    for cell in json.loads(Path("accumulo/dump.json").read_text()):
        changes.put(*map(bytes.fromhex, cell))
    with client_of(url) as client:
        client.write(changes)
    check_whole("accumulo", ("accumulo/store.sqlite", url), cli)
