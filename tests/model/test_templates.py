import pytest

from curator.model.text.templates import template_of


@pytest.mark.parametrize(
    ("message", "template"),
    [
        ("kept 23 of 1,024 rows in -0.5s.", "kept <*> of <*> rows in <*>."),
        ("a.csv: column 'temp' isn't \"x y\"", "<*>: column <*> isn't <*>"),
        (
            "GET /in/a from 10.0.0.7:80 at 10:00:01 by ann@example.org",
            "GET <*> from <*> at <*> by <*>",
        ),
        ("id=01890a5d-ac96-774b-bcce-b302099a8057, size:7\nmore", "id=<*>, size:<*>"),
        ("requests.exceptions.Timeout: gave up...", "requests.exceptions.Timeout: gave up..."),
    ],
)
def test_what_varies_is_left_out(message, template):
    assert template_of(message) == template
