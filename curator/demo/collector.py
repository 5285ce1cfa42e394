"""Converts each station's readings to Celsius. It logs plain text."""

import csv
import logging
import sys
from pathlib import Path

from curator import Entity, ProvenanceLogger, link_logs

log = logging.getLogger("collector")
prov = ProvenanceLogger(log)


def convert(source: Path, target: Path) -> None:
    with prov.activity("convert", used=[Entity.file(source)]) as step:
        (_, heading), *rows = csv.reader(source.read_text().splitlines())
        unit = heading.partition("_")[2]
        if not unit:
            log.warning("%s: column %r names no unit; assuming Celsius", source.name, heading)
        readings = []
        for hour, reading in rows:
            if not reading:
                log.warning("%s: no reading at hour %s", source.name, hour)
                continue
            celsius = (float(reading) - 32) / 1.8 if unit == "f" else float(reading)
            readings.append(f"{hour},{celsius:.1f}\n")
        target.parent.mkdir(exist_ok=True)
        target.write_text("".join(readings))
        log.info("kept %d of %d readings", len(readings), len(rows))
        step.generated(Entity.file(target))


def main(folder: Path) -> None:
    logging.basicConfig(
        filename=folder / "logs" / "collector.log",
        format="%(asctime)s %(levelname)s %(name)s %(message)s",
        level=logging.INFO,
    )
    link_logs()
    for source in sorted(folder.glob("inbox/*.csv")):
        convert(source, folder / "celsius" / source.name)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
