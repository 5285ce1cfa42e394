"""Renders each summary as a PDF. It logs in log4j's layout."""

import json
import logging
import sys
from pathlib import Path

from curator import Entity, ProvenanceLogger, link_logs
from curator.demo.pdf import text_page

log = logging.getLogger("publisher")
prov = ProvenanceLogger(log)


def render(source: Path, target: Path) -> None:
    with prov.activity("render", used=[Entity.file(source)]) as step:
        summary = json.loads(source.read_text())
        lines = [f"{name}: {celsius:.1f} C" for name, celsius in summary.items()]
        target.write_bytes(text_page([f"The day in {source.stem.title()}", *lines]))
        log.info("published the report for %s", source.stem)
        step.generated(Entity.file(target))


def main(folder: Path) -> None:
    logging.basicConfig(
        filename=folder / "logs" / "publisher.log",
        format="%(asctime)s [%(threadName)s] %(levelname)-5s %(name)s - %(message)s",
        level=logging.INFO,
    )
    link_logs()
    sources = sorted(folder.glob("summaries/*.json"))
    targets = [folder / "reports" / source.stem / "report.pdf" for source in sources]
    for source, target in zip(sources, targets, strict=True):
        try:
            render(source, target)
        except FileNotFoundError:
            log.exception("the reports folder is missing; making it and trying again")
            for each in targets:
                each.parent.mkdir(parents=True, exist_ok=True)
            render(source, target)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
