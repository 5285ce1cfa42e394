"""The attributes that say what a step ran."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from curator import Activity
from curator.emit.runtime.code import SourceFile, read_source
from curator.emit.runtime.description import describe
from curator.emit.runtime.environment import is_setting, key_id, keyed_digest
from curator.emit.runtime.repository import checkout_of
from curator.model.line import MAX_LINE_BYTES
from curator.model.prov import vocabulary as term
from tests.projects import commit, write
from tests.support import needs


def named(code, *variables, command=""):
    write({"job.py": code})
    found = describe([read_source("job.py")], {}, dict.fromkeys(variables, "1"), command)
    return {each.partition("@")[0] for each in found.get(term.NAMED_VARIABLES, ())}


def test_a_new_release_folder_changes_nothing():
    described = []
    for release in ("releases/41", "releases/42"):
        write(files := {f"{release}/bin/run.py": "import lib", f"{release}/lib/a.py": ""})
        environ = {"PYTHONPATH": f"{Path(release).absolute()}:/opt/lib", "PWD": release}
        described.append(describe(list(map(read_source, files)), {}, environ))
    assert described[0] == described[1]
    assert [each.partition("@")[0] for each in described[0][term.CODE]] == [
        "bin/run.py",
        "lib/a.py",
    ]


def test_the_commit_and_whether_a_tracked_file_differs(monkeypatch):
    def state():
        checkout_of.cache_clear()
        found = describe([read_source("etl/jobs/load.py")], {}, {})
        assert found[term.CODE][0].startswith("jobs/load.py@")
        return found.get(term.COMMIT), found.get(term.DIRTY)

    write({"etl/jobs/load.py": "", "etl/README": ""})
    head = commit("etl")
    write({"etl/untracked.csv": ""})
    assert state() == (head, False)
    write({"etl/README": "new"})
    assert state() == (head, True)
    monkeypatch.setenv("PATH", "")
    assert state() == (None, None)


def test_the_variables_that_code_names():
    plain = "rate = os.environ['TAX_RATE']; markup = row['path']; os.getenv('APP_' + 'MODE')"
    variables = "TAX_RATE", "RATE", "MARKUP", "PATH", "APP_MODE", "APP_MARKUP", "APP_DB__PORT"
    assert named(plain, *variables) == {"TAX_RATE", "APP_MODE"}
    assert named("", *variables, command="sh -c 'echo $MARKUP'") == {"MARKUP"}
    fields = "class S(BaseSettings, env_prefix='app_'): markup: float; path: str; db: D; port: int"
    assert named(fields, *variables) == {"MARKUP", "APP_MARKUP", "APP_DB__PORT"}
    links = "PAY_SERVICE_HOST", "DNS_SERVICE_HOST"
    assert named("getenv('PAY_SERVICE_HOST')", *links) == {"PAY_SERVICE_HOST"}


def test_what_is_a_setting():
    settings = "MARKUP TZ LANG PATH DB_PORT DATABASE_URL TERMS_URL USER_LIMIT HOME_CURRENCY"
    others = "_ SHLVL PWD MAKEFLAGS CURATOR_PARENT SSH_TTY INVOCATION_ID DB_PORT_5432_TCP_ADDR"
    assert list(filter(is_setting, f"{settings} {others}".split())) == settings.split()


@needs("javac")
def test_a_jar_gives_its_strings_and_is_the_same_when_built_again():
    write({"Job.java": 'class Job { String markup = System.getenv("MARKUP"); }'})
    subprocess.run(["javac", "Job.java"], check=True)
    for year in (2020, 2021):
        with zipfile.ZipFile(f"{year}.jar", "w") as jar:
            member = zipfile.ZipInfo("Job.class", (year, 1, 1, 0, 0, 0))
            jar.writestr(member, Path("Job.class").read_bytes(), zipfile.ZIP_DEFLATED)
    assert "MARKUP" in read_source("Job.class").words & read_source("2020.jar").words
    assert read_source("2020.jar").digest == read_source("2021.jar").digest


def test_odd_source_files():
    write({"a.py": " " * 3_000_000 + "one", "b.py": " " * 3_000_000 + "two", "c.jar": "no zip"})
    assert read_source("a.py").digest != read_source("b.py").digest
    assert read_source("c.jar").words == {"no", "zip"}
    os.mkfifo("pipe")
    for path in ("pipe", "missing.py"):
        with pytest.raises(OSError, match=path):
            read_source(path)


@pytest.mark.slow
def test_large_and_secret_looking_descriptions_pass_through_the_logger_whole(service):
    paths = [f"/app/{'deep/' * 12}secret_key_{n}/token.py" for n in range(1000)]
    sources = [SourceFile(path, "0123456789", frozenset({"DB_PASSWORD"})) for path in paths]
    secrets = "DB_PASSWORD", "AWS_SECRET_ACCESS_KEY", "API_TOKEN", "AUTHORIZATION", "BEARER"
    environ = dict.fromkeys([*secrets, *(f"SETTING_{n}" for n in range(500))], "hunter2")
    packages = {"secretstorage": "3.3.3", "cookie": "0.6.0", "mysql": "2.18.1", "@a/token": "1.0"}
    sent = Activity("a", attributes=describe([*sources, read_source(__file__)], packages, environ))
    service.prov.log(sent)
    assert service.graph().vertices["a"] == sent
    assert len(sent.attributes[term.CODE]) == 1001
    assert len({each[-10:] for each in sent.attributes[term.ENVIRONMENT]}) == 505
    assert "hunter2" not in service.path.read_text()
    assert sum(len(line) > MAX_LINE_BYTES for line in service.messages()) == 1


def test_processes_that_start_at_once_make_one_private_key(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    code = "from curator.emit.runtime.environment import key_id; input(); print(key_id())"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    processes = [subprocess.Popen([sys.executable, "-c", code], **pipes) for _ in range(4)]
    for process in processes:
        process.stdin.write(b"\n")
    assert {process.communicate()[0].decode().strip() for process in processes} == {key_id()}
    [file] = Path("curator").iterdir()
    assert file.stat().st_mode & 0o777 == 0o600


def test_where_the_key_comes_from(tmp_path, monkeypatch):
    stored = keyed_digest("1.3")
    write({"not-a-folder": "", "key": "a secret that is long\n"})
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "not-a-folder"))
    own = keyed_digest("1.3")
    assert stored != own == keyed_digest(b"1.3")
    monkeypatch.setenv("CURATOR_ENVIRONMENT_KEY_FILE", str(tmp_path / "key"))
    given = keyed_digest("1.3")
    monkeypatch.delenv("CURATOR_ENVIRONMENT_KEY_FILE")
    monkeypatch.setenv("CURATOR_ENVIRONMENT_KEY", "a secret that is long")
    assert keyed_digest("1.3") == given not in (stored, own)
    monkeypatch.setenv("CURATOR_ENVIRONMENT_KEY", "short")
    with pytest.warns(RuntimeWarning, match="16 characters"):
        assert keyed_digest("1.3") not in (given, stored)
