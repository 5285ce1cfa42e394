"""Which programs `curator run` takes for steps, and what it leaves as it is."""

import os
import pty
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from curator.runner.watch.command_lines import name_of
from tests.runner.watching import Recording, watch, write
from tests.support import CURATOR, eventually, needs

pytestmark = [needs("strace"), pytest.mark.usefixtures("cli")]


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("/usr/bin/python3.12 -u -W ignore jobs/load.py -c x", "load.py"),
        ("python -um shop.load today", "shop.load"),
        ("python -c pass x.py", "python"),
        ("python - x.py", "python"),
        ("bash -euo pipefail daily.sh", "daily.sh"),
        ("sh -ec true", "sh"),
        ("node --max-old-space-size=99 -r dotenv/config app.mjs", "app.mjs"),
        ("java -ea -cp lib/a.jar -Xmx1g shop.Main in.csv", "shop.Main"),
        ("java -jar target/etl.jar", "etl.jar"),
        ("awk -F , -f sum.awk in.csv", "sum.awk"),
        ("awk {print} in.csv", "awk"),
        ("perl -pe s/a/b/ in.csv", "perl"),
        ("make -j4 daily", "make"),
    ],
)
def test_a_step_is_named_for_its_script(command, name):
    assert name_of(command.split()) == name


@needs("make")
@pytest.mark.slow
def test_parallel_jobs_keep_their_own_files_and_a_failed_one_is_nearby(cli):
    shards = [f"s{number}" for number in range(8)]
    write(**{f"{shard}_in": shard for shard in shards})
    Path("Makefile").write_text(
        f"all.txt: {' '.join(f'{shard}.out' for shard in shards)}\n\t-cat *.out > $@\n"
        "%.out: %.in\n\t-python shard.py $< $@\n"
    )
    Path("shard.py").write_text(
        "import sys\ntext = open(sys.argv[1]).read()\nassert text != 's5', 'bad shard'\n"
        "open(sys.argv[2], 'w').write(text)"
    )
    seen = watch("make", "-j4", options=["--db=curator.db"])
    expected = {f"{s}.in > shard.py > {s}.out" for s in shards if s != "s5"} | {
        "s5.in > shard.py >"
    }
    assert {each for each in seen.files() if "shard" in each} == expected
    first = cli.json("why", "all.txt")["findings"][0]
    assert (first["kind"], first["nearby"]) == ("failed", True)
    assert cli.json("show", first["step"]["id"])["attributes"]["command"] == [
        "python shard.py s5.in s5.out"
    ]


@needs("node")
@pytest.mark.slow
def test_a_node_program_with_its_package_its_child_and_its_log_file(cli):
    Path("node_modules/shout").mkdir(parents=True)
    Path("node_modules/shout/package.json").write_text('{"name": "shout", "version": "1.2.3"}')
    Path("node_modules/shout/index.js").write_text("module.exports = (t) => t.toUpperCase()")
    write(
        a_txt="a",
        b_txt="b",
        app_js="const fs = require('fs'), shout = require('shout')\n"
        "const b = require('child_process').execFileSync('cat', ['b.txt'])\n"
        "fs.appendFileSync('app.log', 'WARN the rates are old\\n'); console.error('on stderr')\n"
        "fs.promises.readFile('a.txt').then((a) => fs.promises.writeFile('c.txt', shout(a + b)))",
    )
    seen = watch("node app.js; true", options=["--db=curator.db"])
    assert seen.files() == ["a.txt > app.js > c.txt", "b.txt > cat >"]
    assert "shout@1.2.3" in seen.step("app.js").attributes["curator:packages"]
    assert "b.txt" in cli("ancestors", "c.txt").stdout
    lines = cli.lines("logs", seen.step("app.js").id)
    assert sorted(line["message"][-9:] for line in lines) == ["on stderr", "s are old"]


@needs("javac")
@pytest.mark.slow
def test_a_java_program():
    write(
        a_txt="a",
        Copy_java="import java.nio.file.*;\nclass Copy { public static void main(String[] a) "
        'throws Exception { Files.writeString(Path.of("b.txt"), Files.readString(Path.of("a.txt"))'
        " + java.time.ZonedDateTime.now() + new java.security.SecureRandom().nextInt()); } }",
    )
    subprocess.run(["javac", "-d", "classes", "Copy.java"], check=True, timeout=120)
    seen = watch("java", "-cp", "classes", "Copy")
    assert seen.files() == ["a.txt > Copy > b.txt"]
    assert seen.step("Copy").text("curator:code").startswith("Copy.class@")


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
@pytest.mark.slow
def test_a_pools_workers_and_a_launcher_are_part_of_their_script(method):
    Path("pool.py").write_text(
        "#!/usr/bin/env python\nimport multiprocessing\n"
        "def work(name): open(name, 'w').write(name)\n"
        "if __name__ == '__main__':\n"
        f"    with multiprocessing.get_context('{method}').Pool(2) as p: p.map(work, ['a', 'b'])"
    )
    Path("pool.py").chmod(0o755)
    seen = watch("./pool.py", "now")
    assert (seen.files(), len(seen.steps)) == (["> pool.py > a b"], 1)


@pytest.mark.slow
def test_no_variables_value_is_written():
    write(job_sh='RATE=0.0731 sort -S "$BUFFER" a.txt "x=$REGION"; true', a_txt="")
    Path("x=lower saxony").symlink_to("a.txt")
    values = {"BUFFER": "93", "REGION": "lower saxony", "UNUSED": "xyzzy-value"}
    seen = watch("env", "LIMIT=quite high", "sh", "job.sh", "xyzzy-value", env=values)
    records = "".join(line for line in seen.text.splitlines() if "@prov: " in line)
    assert not [text for text in ("0.0731", "saxony", "xyzzy", "quite") if text in records]
    assert seen.step("sort").text("command") == "sort -S '$BUFFER' a.txt 'x=$REGION'"


@pytest.mark.slow
def test_the_flags_choose_whether_to_watch():
    write(a_txt="a")
    script = "cp a.txt b.txt; true"
    assert watch(script, options=["--no-watch"]).files() == []
    assert watch(script, options=["--used=a.txt"]).files() == ["a.txt > sh >"]
    both = watch(script, options=["--used=a.txt", "--watch"])
    assert both.files() == ["a.txt > sh >", "a.txt > cp > b.txt"]


@pytest.mark.slow
def test_a_run_inside_a_run_is_seen_once(cli):
    write(a_txt="a")
    seen = watch("python -m curator run --name inner -- cp a.txt b.txt; true")
    assert (seen.files(), seen.stderr.count("strace")) == (["a.txt > cp > b.txt"], 0)
    assert seen.step("inner").text("curator:parent") == seen.steps[0].id


@pytest.mark.slow
def test_the_command_finds_its_signals_and_descriptors_as_without_watching():
    script = "grep -E '^Sig(Ign|Blk)' /proc/self/status; ls /proc/self/fd"
    assert watch(script).stdout == watch(script, options=["--no-watch"]).stdout


@pytest.mark.slow
def test_a_process_that_outlives_the_command_can_still_write():
    watch("(while [ ! -e go ]; do sleep 0.05; done; echo a >&2; echo b > late.txt) >&2 &")
    Path("go").touch()
    assert eventually(lambda: Path("late.txt").exists() and Path("late.txt").read_text())


@pytest.mark.slow
def test_the_command_goes_on_if_curator_is_killed():
    script = 'touch ready; while [ ! -e go ]; do sleep 0.05; done; python -c \'open("end", "w")\''
    script = script.replace("python", sys.executable)
    with subprocess.Popen([*CURATOR, "run", "--log=run.log", "sh", "-c", script]) as process:
        eventually(Path("ready").exists)
        process.send_signal(signal.SIGKILL)
    Path("go").touch()
    eventually(Path("end").exists)


@pytest.mark.slow
def test_a_failure_in_curator_leaves_the_command_alone_and_is_told(cli):
    broken = (
        "from curator.runner.watch import files\nfiles.Files.read = None\n"
        "from curator.cli.app import main\nmain()"
    )
    write(a_txt="a")
    options = "--log=absent/run.log", "--db=curator.db", "--watch", "--generated=b.txt"
    command = sys.executable, "-c", broken, "run", *options, "sh", "-c", "cp a.txt b.txt; exit 5"
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, Path("b.txt").read_text()) == (5, "a")
    assert "cannot write absent/run.log" in done.stderr
    assert "incomplete: in sh, no files are recorded" in cli("why", "b.txt").output


@pytest.mark.parametrize("obstacle", ["not installed", "cannot trace here"])
@pytest.mark.slow
def test_without_strace_python_is_seen_from_inside(cli, obstacle):
    Path("bin").mkdir()
    for program in "sh", "cp":
        Path("bin", program).symlink_to(shutil.which(program))
    write(
        a_txt="a",
        one_py="import os\nopen('b.tmp', 'w').write(open('a.txt').read())\n"
        "os.replace('b.tmp', 'b.txt')",
        two_py="import logging, sqlite3, sys\n"
        "logging.warning('%s is short', open('b.txt').read())\n"
        "sqlite3.connect('c.db').execute('create table t (n)')\nsys.exit(3)",
    )
    script = f"{sys.executable} one.py; {sys.executable} two.py; cp a.txt unseen.txt"
    command = [*CURATOR, "run", "--log=run.log", "--db=curator.db", "sh", "-c", script]
    if obstacle == "not installed":
        done = subprocess.run(command, env=os.environ | {"PATH": "bin"}, capture_output=True)
    else:  # a process can have only one tracer
        done = subprocess.run(["strace", "-fo/dev/null", "-enone", *command], capture_output=True)
    (told,) = (line for line in done.stderr.decode().splitlines() if line.startswith("curator:"))
    assert obstacle in told
    assert Recording(done).files() == ["a.txt > one.py > b.txt", "b.txt > two.py > c.db"]
    answer = cli("why", "c.db").output
    assert all(part in answer for part in ("a is short", "ExitStatus: 3", "only the files that"))


@pytest.mark.slow
def test_in_a_terminal_the_lines_go_to_the_store_and_not_to_the_screen(cli):
    ours, theirs = pty.openpty()
    command = [*CURATOR, "run", "sh", "-c", "echo hello >&2; date > now.txt"]
    subprocess.run(command, stderr=theirs, check=True, timeout=60)
    assert os.read(ours, 1 << 16) == b"hello\r\n"
    os.close(ours)
    os.close(theirs)
    assert "generated by date" in cli("ancestors", "now.txt").stdout


@pytest.mark.slow
def test_no_value_is_written_from_inside_a_word_or_a_sourced_file():
    Path(".env").write_text("API=badger\n")
    write(
        a_txt="",
        job_sh=". ./.env; awk -v t=x_$TENANT -v c=$CI_JOB_TOKEN "
        "-v a=$API -v p=[$PIN] -v n=100 1 a.txt",
    )
    values = {"TENANT": "acmecorp", "CI_JOB_TOKEN": "narwhal", "PIN": "4821", "UNRELATED": "100"}
    seen = watch("env", "stage=ibex", "sh", "-c", "Foo=yak sh job.sh", env=values)
    assert not [
        text for text in ("acmecorp", "narwhal", "badger", "ibex", "=yak") if text in seen.text
    ]
    assert seen.step("awk").text("command").endswith("'a=$API' -v 'p=[$PIN]' -v n=100 1 a.txt")


@pytest.mark.slow
def test_a_script_needs_no_first_line_and_the_locale_stays_unset(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("LC_", "LANG"))]:
        monkeypatch.delenv(name)
    Path("bare").write_text('echo "<$LC_CTYPE>"')
    Path("bare").chmod(0o755)
    assert watch("./bare", "now").stdout == b"<>\n"
