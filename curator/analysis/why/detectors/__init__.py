"""The detectors. Each takes a case and yields its suspects, which `order` then ranks."""

from collections.abc import Callable, Iterable

from curator.analysis.why.case import Case
from curator.analysis.why.detectors.changes import changes
from curator.analysis.why.detectors.data_tests import failed_tests_near
from curator.analysis.why.detectors.lines import new_lines, warnings
from curator.analysis.why.detectors.lost_time import lost_time
from curator.analysis.why.detectors.numbers import logged_numbers, numbers
from curator.analysis.why.detectors.outcomes import outcomes
from curator.analysis.why.detectors.requests import logged_fields, missing_services
from curator.analysis.why.detectors.runtime import runtime_changes
from curator.analysis.why.detectors.spark_failures import spark_failures
from curator.analysis.why.detectors.stale import stale
from curator.analysis.why.detectors.stopped_short import stopped_short
from curator.analysis.why.detectors.unwritten import unwritten
from curator.analysis.why.detectors.versions import outdated
from curator.analysis.why.suspect import Suspect

# Where two detectors cite the same line, the earlier one keeps it.
DETECTORS: list[Callable[[Case], Iterable[Suspect]]] = [
    outcomes,
    spark_failures,
    failed_tests_near,
    warnings,
    new_lines,
    runtime_changes,
    changes,
    stale,
    outdated,
    numbers,
    logged_numbers,
    logged_fields,
    missing_services,
    unwritten,
    stopped_short,
    lost_time,
]
