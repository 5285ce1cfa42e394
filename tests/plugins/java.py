"""Builds the Java logger in a copy of its folder, and runs programs against it."""

import os
import shutil
import subprocess
from pathlib import Path

from tests.support import ROOT

# These programs are too short to gain from the optimising compiler.
QUICK_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx512m"]
# For each backend of SLF4J, this has a part of the path of the jars that must be left out.
_RIVALS = {"logback": "/log4j", "log4j2": "/logback"}


def maven(project, *goals):
    """Run Maven, and return what it printed."""
    done = subprocess.run(
        ["mvn", "--batch-mode", "--no-transfer-progress", "--file", project, *goals],
        env=os.environ | {"MAVEN_OPTS": " ".join([*QUICK_JVM, os.environ.get("MAVEN_OPTS", "")])},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr
    return done.stdout


def copy_of_library(folder):
    """Copy the library into a folder, in the repository's layout, and return its own folder."""
    library = Path(folder, "plugins/java").absolute()
    built = shutil.ignore_patterns("target")
    shutil.copytree(ROOT / "plugins/java", library, ignore=built, dirs_exist_ok=True)
    shutil.copy(ROOT / "plugins/vectors.json", library.parent)
    return library


def build(project, *goals):
    """Run these goals, and list the project's dependencies for `jars_of`."""
    return maven(project, *goals, "dependency:build-classpath", "-Dmdep.outputFile=target/jars.txt")


def jars_of(project):
    return (project / "target/jars.txt").read_text().split(os.pathsep)


def class_path(library, backend):
    """Return the working folder, the library, SLF4J and one backend. Spring is not among them."""
    names = ("/slf4j", "/logback", "/log4j")
    jars = [jar for jar in jars_of(library) if any(name in jar for name in names)]
    jars = [jar for jar in jars if _RIVALS[backend] not in jar]
    return os.pathsep.join([".", str(library / "target/classes"), *jars])
