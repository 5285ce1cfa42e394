"""Two values of one field mean either, in every front end."""

from curator.store import LogFilter


def test_two_values_of_a_field(server, cli, db):
    server.post([{"message": user, "user": user, "tags": [user, "all"]} for user in "abc"])
    pairs = ["user=a", "user=c", "tags=all"]
    assert cli.messages(*(f"--field={pair}" for pair in pairs)) == ["a", "c"]
    assert [event["message"] for event in server.get("events", field=pairs)["events"]] == ["a", "c"]
    rows = server.http.get("/ui/data/rows", params={"field": pairs}).json()["rows"]
    assert [row["text"] for row in rows] == ["c", "a"]
    for users in (("c", "a"), {"a", "c"}):
        cursor = db.cursor("mine", LogFilter(fields={"user": users}), start="oldest")
        assert [event.message for event in cursor.read().events] == ["a", "c"]
