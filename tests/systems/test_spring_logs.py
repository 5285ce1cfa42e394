"""A user's text forges nothing in any of Spring Boot's structured log formats."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.plugins.forging import FORGER, check_nothing_is_forged
from tests.plugins.java import QUICK_JVM, build, copy_of_library, jars_of
from tests.support import ROOT

PAGE = (ROOT / "docs/java.md").read_text()
PROGRAM = """
class Booted {
  public static void main(String[] args) {
    new org.springframework.boot.SpringApplication(Booted.class).run();
    Forger.main(args);
  }
}
"""


@pytest.fixture(scope="module")
def class_path(tmp_path_factory):
    """Compile the library and the program together, as one project of Spring Boot."""
    project = copy_of_library(tmp_path_factory.mktemp("forger"))
    shutil.copy(Path(__file__).with_name("spring") / "pom.xml", project)
    shutil.copy(FORGER, project / "src/main/java")
    (project / "src/main/java/Booted.java").write_text(PROGRAM)
    build(project, "compile")
    return os.pathsep.join([str(project / "target/classes"), *jars_of(project)])


@pytest.mark.parametrize("format", ["ecs", "gelf", "logstash"])
def test_users_text_forges_nothing(class_path, cli, monkeypatch, format):
    as_json = re.search(r"`(logging\.structured\S+=ecs)`", PAGE)[1].replace("=ecs", f"={format}")
    settings = [as_json, "logging.file.name=billing.log", "spring.main.log-startup-info=false"]
    Path("application.properties").write_text("\n".join(settings))
    command = ["java", *QUICK_JVM, "-cp", class_path, "Booted"]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    check_nothing_is_forged(cli, monkeypatch)
