"""Which lines are grouped together, and what a pattern lists."""

import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator.analysis.baseline.line_kinds import kinds_of_lines
from curator.model.event import Event
from curator.model.patterns.matching import Form, matches
from curator.model.patterns.partition import partition
from curator.model.patterns.requests import request_of

TOWNS = [start + end for start in ("os", "li", "ri") for end in ("lo", "ma", "ga", "va")]


def rows(messages):
    forms = Counter(Form.of(Event(message)) for message in messages)
    return {pattern: sum(map(forms.get, own)) for pattern, own in partition(forms).items()}


@pytest.mark.parametrize(
    ("pattern", "messages"),
    [
        ("no table for <_>", [f"no table for {town}" for town in TOWNS[:3]]),
        ("no table for <_>", ["no table for oslo", "no table for db7"]),
        ("no table for <_>", [f"no table for {x}" for x in [*TOWNS, "billing", "db[main]"]]),
        ("due <_> <_> <*> <*>", ["due Sat Feb 28 10:00", "due Sun Mar  1 10:00"]),
        ("the <_> report is late", ["the Monday report is late", "the June report is late"]),
        ("login user=<_> tty=<*>", ["login user=ann tty=1", "login user=bob tty=2"]),
        ("evicted <*><...> today", ["evicted b1 today", "evicted b1 b2 b3 today"]),
        ("stops: [<...>]", ["stops: []", "stops: [oslo]", "stops: [oslo, lima]"]),
        ("id:<*> op:<_> n:<*>", ["id:1 op:create n:2", "id:1 op:ping n:2"]),
        ("freed <*> <_>", ["freed 3 KB", "freed 1.5 MB"]),
        ("moved user <_> to host <_>", [f"moved user {x} to host {x[::-1]}" for x in TOWNS]),
        ("(empty)", ["", " ", "(empty)"]),
    ],
)
def test_one_kind_of_line(pattern, messages):
    assert rows(messages) == {pattern: len(messages)}


@pytest.mark.parametrize(
    "messages",
    [
        ["session opened for user ann", "session closed for user ann"],
        [f"the copy of job 7 to the second site has {x}" for x in ("succeeded", "failed", "begun")],
        [f"machine {x} (id 7)" for x in ("started", "paused", "resumed", "moved", "rebooted")],
        ["cache hit", "cache miss", "cache full", "the disk is full", "the disk is slow"],
        ["job 7 status=ok", "job 7 status=failed", "job 7 success=true", "job 7 success=false"],
        [f"gave up: {x}Error" for x in ("Key", "Value", "Type", "OS", "Timeout")],
        ["you may retry", "you must retry"],
    ],
)
def test_a_meaningful_word_keeps_lines_apart(messages):
    assert len(rows(messages)) == len(messages)


def test_a_wide_pattern_names_the_rows_that_it_leaves_out():
    assert rows([*(f"sync of job {town}" for town in TOWNS), "sync of job failed"]) == {
        "sync of job <_> <except> sync of job failed": len(TOWNS),
        "sync of job failed": 1,
    }


_PIECES = [*TOWNS[:5], "for", "user", "failed", "Mon", *"7=,:[](){'\0\tİ   "]
_PIECES += ["<_>", "<*>", "<...>", " <except> ", "<HTTP requests>", "(empty)", "GET /a 200 "]


@given(
    st.lists(st.sampled_from(_PIECES), max_size=5).map("".join),
    st.lists(st.lists(st.sampled_from(_PIECES), max_size=5).map("".join), max_size=25),
    st.randoms(),
)
def test_one_pattern_lists_each_line_in_any_order(start, ends, chance):
    messages = [start + end for end in ends] + ends
    found = rows(messages)
    for pattern, count in found.items():
        assert sum(matches(Form.of(Event(text)), pattern) for text in messages) == count
    assert sum(found.values()) == len(messages)
    chance.shuffle(messages)
    assert rows(messages) == found


@pytest.mark.parametrize(
    ("message", "fields", "request_"),
    [
        ('"GET /v2/orders/17?x=1 HTTP/1.1" 200 5 "-" "curl/8"', {}, "GET /v2/orders/<*> 200"),
        ('127.0.0.1:5000 - "POST /pay HTTP/1.1" 502 Bad Gateway', {}, "POST /pay 502"),
        ("GET /users/a@b.org/cart 404 3.1 ms", {}, "GET /users/<*>/cart 404"),
        ('{"request": 1}', {"request": "GET / HTTP/2.0", "status": "304"}, "GET / 304"),
        ("", {"httpRequest": {"requestMethod": "PUT", "requestUrl": "https://h/a", "status": 201}},
         "PUT /a 201"),
        ("card 7 declined", {"req": {"method": "POST", "url": "/pay"}, "res": {"statusCode": 402}},
         "POST /pay 402 card <*> declined"),
        ("retrying GET /a 503", {}, ""),
        ("started", {"method": "GET", "path": "/a"}, ""),
        ('"\\x16\\x03" 400 157', {"status": "400"}, ""),
    ],
)  # fmt: skip
def test_a_request_is_its_method_route_and_status(message, fields, request_):
    assert request_of(message, fields) == request_


def test_names_in_a_route_are_masked_and_pages_are_not():
    paths = [*(f"/users/{town}/cart" for town in TOWNS), *(f"/{town}" for town in TOWNS)]
    found = rows(f"GET {path} 200" for path in paths + ["/users/me/cart"] * 50)
    assert found == {f"GET /{town} 200": 1 for town in TOWNS} | {
        "GET /users/me/cart 200": 50,
        "GET /users/<_>/cart 200 <except> GET /users/me/cart 200": len(TOWNS),
    }


def test_a_hostile_pattern_does_not_backtrack():
    for wildcard in ("<_>", "<...>"):
        assert not matches(Form("a" * 1000), f"a{wildcard}" * 200 + "b")


def test_for_why_a_second_value_is_news_and_another_day_is_not():
    texts = ["rates source=live", "rates source=cache", "report for Monday", "report for Friday"]
    random.Random(1).shuffle(texts)
    kinds = kinds_of_lines([texts])
    assert kinds["rates source=live"] != kinds["rates source=cache"]
    assert kinds["report for Monday"] == kinds["report for Friday"]
