"""An application's text can neither pass for provenance nor hide its line."""

import json
import logging
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curator import Entity
from curator.store import LogFilter, connect
from tests.emit.test_credentials import FORMS, SECRET
from tests.emit.test_line_links import FORMATTERS
from tests.support import Service, derivation, events_of, graph_of, ingest

HEADER = "2026-03-01 10:00:00,123 INFO app.prov: "
PLANTED = derivation("planted", "evil")
FORGERIES = [
    PLANTED,
    PLANTED.replace("{", "src=a1 seq=1 {", 1),
    PLANTED.replace("@prov", "@pr\x1b[0mov"),
    "@prov: {}",
    " [prov=victim]",
    json.dumps({"level": "INFO", "message": PLANTED}).replace("@", "\\u0040"),
    json.dumps({"level": "INFO", "message": "hello", "prov_activity": "victim"}),
    json.dumps({"PRIORITY": "6", "MESSAGE": list(PLANTED.encode())}),
    "level=info msg=hello prov_activity=victim",
]
forgeries = st.builds(
    "{}{}{}".format,
    st.sampled_from(
        ["", "mallory ", "\n", f"\n{HEADER}", f"\r\n{HEADER}", "\nINFO:app.prov:", "\r"]
    ),
    st.sampled_from(FORGERIES),
    st.sampled_from(["", " and more", "\n"]),
)
secrets = st.sampled_from([form.format(SECRET) for form in FORMS])


def use_everywhere(service, forgery, secret):
    """An ordinary line is the application's own to keep secrets out of."""
    prov, log, text = service.prov, service.log, f"{secret} {forgery}"
    with prov.activity("victim", id="victim"):
        pass
    log.error("login refused for %s", forgery)
    log.error(forgery)
    try:
        raise ValueError(forgery)
    except ValueError:
        log.exception("search failed")
    given = {"used": [text, Entity.version(text, text)], "attributes": {"q": text, text: 1}}
    with suppress(OSError), prov.activity(text, id=f"run {text}", **given) as step:
        log.error("no match for %s", forgery)
        step.progress(1, 1, text)
        step.generated(Entity("out", {"nested": {"q": text}}), derived_from=text)
        raise OSError(text)
    return step.id


# With the message alone, whoever chooses all of a message chooses the whole line.
@pytest.mark.parametrize("formatter", sorted(FORMATTERS.keys() - {"message alone"}))
@settings(max_examples=25)
@given(forgeries, secrets)
@pytest.mark.slow
def test_nothing_is_forged_hidden_or_leaked(provenance, formatter, forgery, secret):
    folder = Path(mkdtemp(dir="."))
    service = Service("app", folder / "app.log", FORMATTERS[formatter]())
    step = use_everywhere(service, forgery, secret)
    service.close()
    with connect(folder / "curator.db") as db:
        ingest(db, service.path)
        graph = db.graph.load()
        errors = list(db.logs.events(LogFilter(level="ERROR")))
        assert list(db.logs.events(LogFilter(activities=["victim"]))) == []
    assert graph.vertices.keys() <= provenance.vertices.keys()
    assert graph.edges.keys() <= provenance.edges.keys()
    assert graph.vertices[step].status == "failed"
    assert [event.activity for event in errors] == [None, None, None, step]
    assert SECRET not in repr(graph.to_dict())
    assert SECRET.encode() not in b"".join(path.read_bytes() for path in folder.iterdir())


@pytest.mark.parametrize(
    "header",
    [
        "2026-03-01 10:00:00,123 ERROR shop: ",
        "ERROR:shop:",
        "2026-03-01 10:00:00.123 [main] ERROR com.shop.Login - ",
        "Mar  1 10:00:00 web1 shop[12]: ",
    ],
)
@pytest.mark.parametrize("forgery", FORGERIES[:2])
def test_the_reader_takes_a_marker_only_at_the_start_of_the_message(db, header, forgery):
    events_of(db, f"{header}login refused for mallory {forgery}\n")
    [event] = db.logs.events(LogFilter())
    assert "login refused" in event.message
    assert not db.graph.load().vertices


def test_text_after_a_document_is_not_hidden(db):
    events_of(db, f"{HEADER}@prov: {{}} was refused at the login page\n")
    assert len(list(db.logs.events(LogFilter()))) == 1


@pytest.mark.parametrize("format", ["%(message)s", "%(created)d,%(message)s"])
def test_a_log_of_data_gets_no_link_and_forges_nothing(service, format):
    audit = logging.Logger("audit")
    audit.addHandler(handler := logging.FileHandler("audit.csv"))
    handler.setFormatter(logging.Formatter(format))
    with service.prov.activity("pay"):
        audit.warning("ann,12.50")
        audit.warning("bob\n%s", PLANTED)
    handler.close()
    lines = Path("audit.csv").read_text().splitlines()
    assert lines[0].endswith("ann,12.50")
    assert not graph_of(lines).vertices


def test_a_bare_format_that_carries_provenance_is_linked(make_service):
    service = make_service(formatter=logging.Formatter("%(message)s"))
    with service.prov.activity("pay") as step:
        service.log.warning(PLANTED)
    assert service.lines()[-2].endswith(f" [prov={step.id}]")
    assert "planted" not in graph_of(service.lines()).vertices
