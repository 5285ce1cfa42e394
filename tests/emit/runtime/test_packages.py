"""Telling an installed package's files from a project's own."""

import json
from importlib.metadata import version

import google.protobuf
import pytest
import yaml

from curator.emit.runtime.packages import is_installed, package_of
from tests.projects import pip_install, write


def test_the_packages_of_this_environment():
    assert package_of(yaml.__file__) == ("pyyaml", version("pyyaml"))
    assert package_of(yaml.__cached__) == package_of(yaml.__file__)
    assert package_of(google.protobuf.__file__) == ("protobuf", version("protobuf"))
    assert (package_of(json.__file__), is_installed(json.__file__)) == (None, True)
    assert (package_of(__file__), is_installed(__file__)) == (None, False)


@pytest.mark.slow
def test_pip_target_leaves_old_metadata_behind_and_the_projects_files_beside_it():
    write({"app/main.py": ""})
    pip_install("app", "rates", "1.0", {"rates.py": "EUR = 1"})
    assert package_of("app/__pycache__/rates.cpython-311.pyc") == ("rates", "1.0")
    pip_install("app", "rates", "2.0", {"rates.py": "EUR = 2"}, "--upgrade")
    assert package_of("app/rates.py") == ("rates", "2.0")
    # Without --upgrade, pip adds the metadata and keeps the old module.
    pip_install("app", "rates", "3.0", {"rates.py": "EUR = 3"})
    assert package_of("app/rates.py") == ("rates", "2.0")
    assert not is_installed("app/main.py")
    metadata = "app/rates-2.0.dist-info/METADATA"
    assert (package_of(metadata), is_installed(metadata)) == (None, True)


def test_an_editable_projects_source_is_code_but_a_vendored_egg_is_a_package():
    write(
        {
            "pyproject.toml": "",
            "src/etl/load.py": "",
            "src/etl.egg-info/SOURCES.txt": "src/etl/load.py",
            "src/etl.egg-info/top_level.txt": "etl",
            "vendor/old/api.py": "",
            "vendor/Old_Lib-0.3-py3.11.egg-info/top_level.txt": "old",
        }
    )
    assert not is_installed("src/etl/load.py")
    assert package_of("vendor/old/api.py") == ("old-lib", "0.3")


@pytest.mark.parametrize(
    ("path", "package"),
    [
        ("node_modules/a/lib/index.js", ("a", "1.2.3")),
        ("node_modules/a/node_modules/@b/c/index.js", ("@b/c", "4.0.0-rc.1")),
        ("lib/log4j-1.2-api-2.19.0.jar", ("log4j-1.2-api", "2.19.0")),
        ("lib/guava-31.1-jre.jar", ("guava", "31.1-jre")),
        ("lib/spark-core_2.12-3.5.1.jar", ("spark-core_2.12", "3.5.1")),
        ("lib/etl.jar", None),
        ("target/etl-1.0.jar", None),
        ("lib/etl-1.0-SNAPSHOT.jar", None),
        ("gems/3.1.0/gems/net-ssh-7.2.0/lib/net/ssh.rb", ("net-ssh", "7.2.0")),
        ("gems/3.1.0/gems/nokogiri-1.16.0-x86_64-linux/lib/a.rb", ("nokogiri", "1.16.0")),
        ("library/zoo/R/zoo.rdb", ("zoo", "1.8-12")),
        ("own/R/main.R", None),
    ],
)
def test_other_languages(path, package):
    write(
        {
            "node_modules/a/package.json": '{"version": "1.2.3"}',
            "node_modules/a/node_modules/@b/c/package.json": '{"version": "4.0.0-rc.1"}',
            "library/zoo/DESCRIPTION": "Package: zoo\nVersion: 1.8-12\n",
            "library/zoo/Meta/package.rds": "",
            "own/DESCRIPTION": "Package: own\nVersion: 0.1\n",
        }
    )
    assert (package_of(path), is_installed(path)) == (package, bool(package))
