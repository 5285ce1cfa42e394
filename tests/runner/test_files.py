"""Which files `curator run` finds, under a real strace."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.runner.watching import version, watch, write
from tests.support import needs

pytestmark = [needs("strace"), pytest.mark.slow, pytest.mark.usefixtures("cli")]


def upstream(cli, name):
    cli("ingest", "run.log")
    return {os.path.basename(v["label"]) for v in cli.json("ancestors", name)["vertices"]}


@pytest.mark.parametrize("shell", ["dash", "bash"])
def test_redirections_and_pipes_belong_to_the_programs_and_not_to_the_shell(cli, shell):
    write(a_csv="b\na\n", b_csv="c\n")
    script = "sort < a.csv | awk '{print}' | gzip > a.gz; date > /dev/null; sort b.csv > b.txt"
    seen = watch(shell, "-c", script)
    assert sorted(seen.files()) == ["> gzip > a.gz", "a.csv > sort >", "b.csv > sort > b.txt"]
    assert sorted(step.label for step in seen.steps[1:]) == ["awk", "gzip", "sort", "sort"]
    assert upstream(cli, "a.gz") == {"a.gz", "gzip", "awk", "sort", "a.csv", shell, "shell"}


def test_a_version_is_what_the_step_saw_though_the_next_overwrites_it_at_once():
    write(start_txt="0\n")
    again = "awk '{print $1 + 1}' n.txt > m.txt; cp m.txt n.txt"
    seen = watch(f"cp start.txt n.txt; for i in $(seq 30); do {again}; done")
    for number, step in enumerate(each for each in seen.steps if each.label == "awk"):
        found = [each.text("curator:version") for each in seen.inputs(step) + seen.outputs(step)]
        assert found == [version(f"{number}\n"), version(f"{number + 1}\n")]
    assert number == 29


def test_a_file_that_is_changed_in_place_is_read_before_and_written_after():
    write(a_txt="b\na\n", b_txt="1\n", c_txt="x\n")
    patch = "f = open('b.txt', 'r+'); f.write('2'); f.close()"
    seen = watch(f'sort -o a.txt a.txt; python -c "{patch}"; sed -i s/x/y/ c.txt; touch a.txt')
    changes = {"sort": ("b\na\n", "a\nb\n"), "python": ("1\n", "2\n"), "sed": ("x\n", "y\n")}
    assert [step.label for step in seen.steps[1:]] == list(changes)
    for name, texts in changes.items():
        files = seen.inputs(seen.step(name)) + seen.outputs(seen.step(name))
        assert [each.text("curator:version") for each in files] == list(map(version, texts))


def test_the_same_bytes_written_again_are_an_output_and_no_input():
    write(in_txt="a\n", one_txt="a\n", two_txt="a\n")
    seen = watch("sort -o one.txt in.txt; cat in.txt > two.txt")
    assert seen.files() == ["in.txt > sort > one.txt", "in.txt > cat > two.txt"]


def test_temporary_files_get_their_final_name_or_only_carry_lineage(cli):
    write(in_csv="id,n\n7,2\n")
    seen = watch(
        "t=$(mktemp); sort -r in.csv > $t; mkdir new; cat $t > new/part.tmp; rm $t;"
        "mv new/part.tmp new/part.csv; mv new 'final é'"
    )
    assert seen.files() == ["in.csv > sort >", "> cat > final é/part.csv"]
    assert seen.outputs(seen.step("cat"))[0].attributes["curator:rows"] == [1]
    assert "in.csv" in upstream(cli, "part.csv")


def test_an_input_stays_one_when_it_is_moved_or_deleted():
    write(a_txt="a\n", b_txt="b\n")
    seen = watch("mv a.txt c.txt; cat b.txt c.txt > d.txt; rm b.txt")
    assert seen.files() == ["a.txt > mv > c.txt", "b.txt c.txt > cat > d.txt"]


def test_many_programs_add_to_one_file(cli):
    write(a_txt="a\n", b_txt="b\n", c_txt="c\n", all_txt="old\n")
    seen = watch("for f in a b c; do cat $f.txt >> all.txt; done")
    assert seen.outputs(seen.steps[-1])[0].text("curator:version") == version("old\na\nb\nc\n")
    assert upstream(cli, "all.txt") >= {"a.txt", "b.txt", "c.txt"}


def test_a_shell_and_its_programs_share_one_output(cli):
    write(a_txt="a\n")
    seen = watch("{ echo head; cat a.txt; sleep 0.1; echo foot; } > page.txt")
    made = {each.text("curator:version") for step in seen.steps for each in seen.outputs(step)}
    assert version("head\na\nfoot\n") in made
    assert "a.txt" in upstream(cli, "page.txt")


def test_captured_output_substitution_and_a_named_pipe_carry_lineage(cli):
    write(a_txt="a\n", b_txt="b\n", c_txt="c\n")
    watch(
        "bash",
        "-c",
        "paste <(sort b.txt) > b.out; mkfifo p; sort c.txt > p & gzip < p > c.gz; wait;"
        "n=$(cat a.txt | wc -l); echo $n > a.out",
    )
    for name in ("a.out", "b.out", "c.gz"):
        assert {each for each in upstream(cli, name) if ".txt" in each} == {f"{name[0]}.txt"}


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_a_database_that_is_left_unchanged_is_only_an_input(journal):
    with closing(sqlite3.connect("shop.db")) as db:
        db.executescript(f"pragma journal_mode = {journal}; create table t (n)")
    start = "import os, sqlite3\ndb = sqlite3.connect('shop.db')\n"
    write(
        read_py=f"{start}db.execute('select * from t'); db.close()",
        add_py=f"{start}db.execute('insert into t values (1)'); db.commit(); os._exit(0)",
    )
    seen = watch("python read.py; python add.py")
    assert seen.files() == ["shop.db > read.py >", "shop.db > add.py > shop.db"]


def test_caches_locks_logs_and_the_installation_are_not_data():
    write(
        helper_py="",
        job_py="import helper, json, logging, os, ssl, zoneinfo\n"
        "logging.basicConfig(filename='story.txt', filemode='w', format='%(levelname)s: %(msg)s')\n"
        "logging.warning('hello'); zoneinfo.ZoneInfo('Europe/Oslo'); os.mkdir('.cache')\n"
        "for name in 'job.lock', '.cache/rates.csv', 'out.txt': open(name, 'w').write('x')\n"
        "open('job.log', 'a').write('done\\n')",
    )
    for _ in range(2):  # the second time, `helper` comes from its bytecode
        seen = watch("rm -rf .cache; python job.py 2> errors.txt")
        assert seen.files() == ["> job.py > out.txt"]
        code = seen.step("job.py").attributes["curator:code"]
        assert sorted(each.partition("@")[0] for each in code) == ["helper.py", "job.py"]


def test_a_log_is_data_to_the_programs_that_filter_it():
    write(access_log="ok\nERROR\n")
    seen = watch("grep ERROR access.log > errors.log; grep NONE access.log | head -1; true")
    assert seen.files() == ["access.log > grep > errors.log", "access.log > grep >"]
    assert {step.status for step in seen.steps} == {"ok"}


def test_the_commands_own_stdin_and_stdout_are_its_files():
    write(in_txt="b\na\n")
    with open("in.txt") as stdin, open("out.txt", "w") as stdout:
        seen = watch("sort", "-r", stdin=stdin, stdout=stdout)
    assert (seen.files(), len(seen.steps)) == (["in.txt > sort > out.txt"], 1)


def test_thousands_of_files_each_keep_their_lineage_and_the_answers_stay_short(cli):
    write(in_txt="".join(f"{number}\n" for number in range(3000)))
    watch("mkdir parts; split -l 1 -a 4 in.txt parts/; cat parts/* > all.txt")
    assert "in.txt" in upstream(cli, "parts/aabc")
    tree = cli("ancestors", "all.txt").stdout
    assert ("used in.txt" in tree, "used 2,997 more in parts" in tree) == (True, True)
    for question in ("descendants", "in.txt"), ("why", "all.txt"), ("impact", "in.txt"):
        assert len(cli(*question).stdout.splitlines()) < 100


def test_a_huge_file_is_not_hashed_and_a_secrets_hash_is_not_written():
    Path(".env").write_text("PASSWORD=hunter2\n")
    with open("huge.bin", "wb") as file:
        file.truncate(1 << 36)
    seen = watch("head", "-c", "1", "huge.bin", ".env")
    versions = {each.text("curator:version") for each in seen.inputs(seen.steps[0])}
    assert {each.partition(":")[0] for each in versions} == {"modified", "hmac"}
    assert version("PASSWORD=hunter2\n")[7:] not in seen.text


def test_a_path_through_a_symbolic_link_finds_its_file(cli):
    Path("disk").mkdir()
    Path("data").symlink_to("disk")
    watch("date > data/now.txt")
    assert "date" in upstream(cli, "data/now.txt")


def test_a_quick_rename_and_a_short_thread_are_not_missed():
    write(
        a_txt="a",
        job_py="import threading\nfor n in range(20):\n"
        "    threading.Thread(target=lambda n=n: open(f'{n}.out', 'w').close()).start()",
    )
    seen = watch("for n in $(seq 20); do cp a.txt t; mv t $n.csv; done; python job.py; true")
    assert seen.files()[:-1] == [f"a.txt > cp > {n}.csv" for n in range(1, 21)]
    assert len(seen.outputs(seen.step("job.py"))) == 20


def test_data_with_log_in_its_name_is_data_and_is_not_copied():
    write(
        a_txt="ann@example.org\n",
        job_py="for name in 'call_log.jsonl', 'log_summary.json':\n"
        "    open(name, 'a').write(open('a.txt').read())",
    )
    seen = watch("python job.py; sort a.txt > both.txt 2>&1")
    expected = ["a.txt > job.py > call_log.jsonl log_summary.json", "a.txt > sort > both.txt"]
    assert (seen.files(), "ann@" in seen.text) == (expected, False)


def test_programs_that_write_to_one_file_at_once_are_all_upstream(cli):
    write(a_txt="a\n", b_txt="b\n", copy_sh='cat "$1"; sleep 0.3')
    watch("echo a.txt b.txt | xargs -n1 -P2 sh copy.sh > all.txt")
    assert upstream(cli, "all.txt") >= {"a.txt", "b.txt"}


def test_a_script_that_the_command_has_made_comes_from_its_source(cli):
    write(source_txt="date > now.txt")
    watch("cp source.txt made.sh; sh made.sh; true")
    assert "source.txt" in upstream(cli, "now.txt")
