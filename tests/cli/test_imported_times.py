"""What came in a document has its own times, or is said to have only that of its import."""

import re
from pathlib import Path

DOCUMENT = """document
  default <http://example.org/>
  activity(sort, -, -, [prov:label="sort"])
  wasStartedBy(sort, -, -, 2018-10-25T15:46:35Z)
  wasEndedBy(sort, -, -, 2018-10-25T15:46:38Z)
  activity(undated, -, -, [prov:label="undated"])
endDocument"""


def test_show_gives_the_times_of_a_start_and_an_end(cli, service):
    Path("run.provn").write_text(DOCUMENT)
    cli("import", "run.provn")
    said = cli("show", "sort").stdout
    assert re.search(r"started +2018-10-25 15:46:35.000\n +ended +2018-10-25 15:46:38.000", said)
    assert re.search(r"imported +20", cli("show", "undated").stdout)
    assert "first seen" not in said
    runs = cli("runs").stdout
    assert re.search(r"(?m)^2018-10-25 15:46:35 +sort +3.0 s", runs)
    assert re.search(r"(?m)^- +undated", runs)
    with service.prov.activity("copy", used=["notes"]):
        pass
    cli("ingest", service.path)
    assert "first seen" in cli("show", "notes").stdout
