"""Holds the Python logger to the vectors that the Java logger's tests also read."""

import hmac
import re

import pytest

from curator.emit.safe_records import safe_exception_text
from curator.model.signatures import signature
from curator.model.text.credentials import masked
from tests.emit.test_credentials import FORMS, SECRET
from tests.plugins.vectors import VECTORS, comparable, lines_of


@pytest.mark.parametrize("name", VECTORS["scripts"])
def test_lines(name):
    script = VECTORS["scripts"][name]
    lines = lines_of(script)
    assert comparable(lines) == script["lines"]
    for line in lines if "key" in script else ():
        words, mac, document = re.fullmatch(r"@prov: (.*?)mac=(\w+) (.*)", line).groups()
        key = script["key"].strip().encode()
        assert mac == hmac.digest(key, (words + document).encode(), "sha256").hex()


def test_the_signature():
    key, content, mac = VECTORS["signature"].values()
    assert signature(key.encode(), content) == mac


def test_masking():
    assert {text: masked(text) for text in VECTORS["masked"]} == VECTORS["masked"]
    exceptions = VECTORS["exceptions"]
    assert {text: safe_exception_text(text) for text in exceptions} == exceptions


def test_each_form_of_credential_has_a_vector():
    assert [form for form in FORMS if form.format(SECRET) not in VECTORS["masked"]] == []
