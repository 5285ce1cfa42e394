"""All that an input touched: in text, as JSON and as CSV."""

import csv
import io

from curator import Entity

FORMULA = '=HYPERLINK("x"),\n;=1'


def test_the_list_has_names_stopped_steps_with_inputs_and_what_lies_between(shop):
    shop.step("price", ["rates", "a"], Entity.version("a.csv", 1))
    shop.step("render", Entity.version("a.csv", 1), Entity.version(FORMULA, 1))
    shop.step("@mail", ["rates", *(f"list{n:02}" for n in range(12))], error="-no route")
    answer = shop.ask("impact", "rates")
    assert [each["vertex"]["id"] for each in answer["between"]] == ["a.csv@1"]
    assert [each["step"]["label"] for each in answer["other_steps"]] == ["price", "render"]
    assert [each["id"] for each in answer["stops"][0]["inputs"]][:2] == ["rates", "list00"]

    said = shop.cli("impact", "rates").stderr
    assert "used rates" in said
    assert "and 3 more, which --all lists" in said
    assert "1 entity lies in between" in said
    everything = shop.cli("impact", "rates", "--all", "--names")
    assert everything.stdout.endswith("\na.csv\n")
    assert "used list11" in everything.stderr

    rows = list(csv.DictReader(io.StringIO(shop.cli("impact", "rates", "--csv").stdout)))
    told = [(row["role"], row["name"], row["step"]) for row in rows]
    assert told[:4] == [
        ("asked about", "rates", ""),
        ("final output", f"'{FORMULA}", "render"),
        ("stopped step", "'@mail", "'@mail"),
        ("input of stopped step", "rates", "'@mail"),
    ]
    assert told[-3:] == [
        ("in between", "a.csv", "price"),
        ("step", "price", "price"),
        ("step", "render", "render"),
    ]
    assert (rows[2]["status"], rows[-3]["id"]) == ("failed", "a.csv@1")
    assert "no route" in rows[2]["note"]
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())
    assert "--csv cannot" in shop.cli("impact", "rates", "--csv", "--names", status=2).stderr
