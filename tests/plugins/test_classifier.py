"""Which records `forward` and the filter choose."""

import json

from curator.formats.logs.records.json_formats import usual_keys
from tests.plugins.ruby import run_ruby
from tests.support import derivation, needs

pytestmark = needs("ruby")
HEAD = "2026-03-01 10:00:00,123 INFO app "
LINE = derivation("b", "a")
PIECE = LINE.ljust(16_384)
CRI = "2026-03-01T10:00:00.000000001Z "


def check(*cases):
    """Each case is a record or its message, and its kind. They come in this order."""
    records = [record if isinstance(record, dict) else {"message": record} for record, _ in cases]
    code = "it = Classifier.new; GIVEN['records'].map { |record| it.kind_of('app', record) }"
    assert run_ruby(code, records=records) == [kind for _, kind in cases]


def test_single_lines():
    check(
        (HEAD + LINE, "provenance"),
        ('@prov: src=7f seq=4 closed=true {"entity":{}}\n', "provenance"),
        (json.dumps({"level": "INFO", "message": LINE}), "provenance"),
        ({"level": "INFO", "log": {"file": {"path": "a.log"}}, "msg": LINE}, "provenance"),
        ({"level": "INFO", "message": f"user typed {LINE}"}, "mixed"),
        (HEAD + "what does @prov: mean?", "mixed"),
        (f"{HEAD}failed\n{LINE}", "mixed"),
        ({"level": "INFO", "message": "GET /", "user_agent": LINE}, "other"),
        (HEAD + "low [prov=job-1]", "linked"),
        ({"level": "INFO", "message": "low", "prov_activity": "job-1"}, "linked"),
        ('{"message": "low", "prov_activity": "job-1"}', "linked"),
        ('{"message": "low", "prov_activity": null}', "other"),
        ("level=info msg=low prov_activity=job-1", "linked"),
        (HEAD + "low", "other"),
        ({"count": 3}, "other"),
    )


def test_a_stack_trace_goes_with_the_line_before_it_in_the_same_file():
    trace = ["Traceback (most recent call last):", '  File "a.py", line 1', "", "OSError: full"]
    check(
        (HEAD + "failed [prov=job-1]", "linked"),
        ({"message": HEAD + "elsewhere", "path": "b.log"}, "other"),
        ({"message": "  at elsewhere", "path": "b.log"}, "other"),
        *((line, "linked") for line in trace),
        (HEAD + "failed", "other"),
        *((line, "other") for line in trace),
        (HEAD + LINE, "provenance"),
        (trace[0], "other"),
    )


def test_the_pieces_of_a_split_line_go_together():
    def docker_file(text):
        return json.dumps({"log": text, "stream": "stdout", "time": CRI}, separators=(",", ":"))

    check(
        ({"log": PIECE, "source": "stdout", "partial_last": "false"}, "provenance"),
        ({"log": "between", "source": "stderr"}, "other"),
        ({"log": "rest", "source": "stdout", "partial_last": "true"}, "provenance"),
        ({"log": "next", "source": "stdout"}, "other"),
        ({"log": PIECE, "partial_last": "false", "partial_id": "cut off"}, "provenance"),
        ({"log": HEAD + "after a restart"}, "other"),
        ({"message": LINE, "logtag": "P"}, "provenance"),
        ({"message": "rest", "logtag": "F"}, "provenance"),
        (f"{CRI}stdout P {LINE}", "provenance"),
        (f"{CRI}stderr F between", "other"),
        (f"{CRI}stdout F rest", "provenance"),
        (f"{CRI}stdout F next", "other"),
        ({"log": PIECE, "stream": "stdout"}, "provenance"),
        ({"log": "rest\n", "stream": "stdout"}, "provenance"),
        (docker_file(PIECE), "provenance"),
        (docker_file("rest\n"), "provenance"),
        (docker_file("next\n"), "other"),
        ({"log": HEAD + "long", "_p": "P"}, "linked"),
        ({"log": "rest [prov=job-1]", "_p": "F"}, "linked"),
    )


def test_it_looks_where_the_server_does():
    message_keys, level_keys = run_ruby("[Classifier::MESSAGE_KEYS, Classifier::LEVEL_KEYS]")
    assert message_keys == list(usual_keys().keys_of("message"))
    assert {*level_keys, "PRIORITY"} == set(usual_keys().keys_of("level"))


def test_a_record_with_no_usual_message_is_searched_whole():
    records = (
        '{"@m" => "@prov: {}"}, '
        '{"fields" => {"message" => "a", "prov_activity" => "b"}}, {"@m" => "a"}'
    )
    kinds = run_ruby(f'[{records}].map {{ |each| Classifier.new.kind_of("t", each).to_s }}')
    assert kinds == ["mixed", "linked", "other"]
