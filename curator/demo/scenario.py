"""Writes the stations' readings, runs the services on them, and reads the reports."""

import itertools
import math
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from curator import CuratorError

SERVICES = ("collector", "analyser", "publisher")
# City -> the day's mean in Celsius, and its station's heading for the temperature.
_STATIONS = {
    "bergen": (7.5, "temp_c"),
    "lisbon": (17.0, "temp_c"),
    "seattle": (11.0, "temp_f"),
    "tucson": (27.0, "temp"),  # in Fahrenheit, but a new firmware no longer says so
}


@dataclass(frozen=True)
class Outcome:
    logs: Path
    sources: dict[str, Path]
    reports: dict[str, Path]
    means: dict[str, float]

    @property
    def implausible(self) -> str:
        return max(self.means, key=lambda city: abs(self.means[city]))


def run_scenario(parent: Path) -> Outcome:
    folder = next(path for n in itertools.count(1) if not (path := parent / str(n)).exists())
    for name in ("inbox", "logs"):
        (folder / name).mkdir(parents=True)
    sources = {city: _write_readings(folder, city) for city in _STATIONS}
    for service in SERVICES:
        command = [sys.executable, "-m", f"curator.demo.{service}", str(folder)]
        if status := subprocess.run(command, check=False).returncode:
            raise CuratorError(f"The demo's {service} ended with status {status}.")
    reports = {path.parent.name: path for path in sorted(folder.glob("reports/*/report.pdf"))}
    means = {city: _reported_mean(path) for city, path in reports.items()}
    return Outcome(folder / "logs", sources, reports, means)


def _write_readings(folder: Path, city: str) -> Path:
    mean, heading = _STATIONS[city]
    rows = [f"hour,{heading}"]
    for hour in range(24):
        celsius = mean + 5 * math.sin((hour - 9) * math.tau / 24)
        reading = celsius if heading == "temp_c" else celsius * 1.8 + 32
        is_missing = (city, hour) == ("bergen", 3)
        rows.append(f"{hour}," if is_missing else f"{hour},{reading:.1f}")
    path = folder / "inbox" / f"{city}.csv"
    path.write_text("\n".join(rows) + "\n")
    return path


def _reported_mean(report: Path) -> float:
    return float(re.findall(rb"Mean: (\S+) C", report.read_bytes())[0])
