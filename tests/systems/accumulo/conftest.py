import subprocess

import pytest

from tests.project.test_docs import BLOCK, block_of
from tests.support import ROOT
from tests.systems.accumulo.cluster import MiniCluster

PAGE = "docs/backends.md"


@pytest.fixture(scope="package")
def cluster(tmp_path_factory):
    """Curator has only the jars that the page's recipe gives it."""
    folder = tmp_path_factory.mktemp("client")
    (folder / "pom.xml").write_text(block_of(PAGE, "xml"))
    blocks = (text for _, _, text in BLOCK.findall((ROOT / PAGE).read_text()))
    recipe = next(text for text in blocks if text.startswith("mvn"))
    script = ["bash", "-ec", f"{recipe}printenv CLASSPATH"]
    classpath = subprocess.check_output(script, cwd=folder, text=True).splitlines()[-1]
    with pytest.MonkeyPatch.context() as patch, MiniCluster() as started:
        patch.setenv("CLASSPATH", classpath[classpath.index("/") :])
        yield started


@pytest.fixture
def url(cluster):
    return cluster.new_url()
