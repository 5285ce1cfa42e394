"""Summarises each station's day, on a pool of threads. It logs JSON."""

import json
import logging
import statistics
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from curator import Entity, ProvenanceLogger, bind, link_logs

log = logging.getLogger("analyser")
prov = ProvenanceLogger(log)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {"time": record.created, "level": record.levelname, "service": "analyser"}
        return json.dumps(entry | {"message": super().format(record)})


def summarise(source: Path) -> None:
    with prov.activity("summarise", used=[Entity.file(source)]) as step:
        readings = [float(line.split(",")[1]) for line in source.read_text().splitlines()]
        summary = {"Mean": statistics.mean(readings), "Low": min(readings), "High": max(readings)}
        target = source.parent.parent / "summaries" / f"{source.stem}.json"
        target.parent.mkdir(exist_ok=True)
        target.write_text(json.dumps(summary))
        log.info("summarised %d readings from %s", len(readings), source.stem)
        step.generated(Entity.file(target))


def main(folder: Path) -> None:
    handler = logging.FileHandler(folder / "logs" / "analyser.jsonl")
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.INFO)
    link_logs()
    sources = sorted(folder.glob("celsius/*.csv"))
    with prov.activity("daily batch"), ThreadPoolExecutor(2) as pool:
        log.info("%d stations to summarise", len(sources))
        list(pool.map(bind(summarise), sources))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
