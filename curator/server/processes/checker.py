"""What the server knows of the rules that another process runs."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from curator.analysis.checks.findings import NOTICE
from curator.analysis.checks.live import lag
from curator.analysis.checks.reported import FindingState, all_reported, count_by_rule
from curator.analysis.checks.rules import Rules
from curator.store import LogStore, StoreError

_GAUGES: dict[FindingState, tuple[str, str]] = {
    "open": ("curator_findings", "Open findings."),
    "late": ("curator_findings_late", "Findings whose item arrived, but late."),
}


@dataclass(frozen=True)
class Checks:
    path: Path
    webhook: str | None = field(repr=False)


class CheckMetrics(Collector):
    """The metrics of the rules. They come from the store, so every server reports the same."""

    def __init__(self, logs: LogStore, rules: Rules) -> None:
        self._logs, self._names = logs, [rule.name for rule in rules.rules]

    def collect(self) -> Iterator[GaugeMetricFamily]:
        with suppress(StoreError):
            counts = count_by_rule(all_reported(self._logs))
            for state, (name, meaning) in _GAUGES.items():
                findings = GaugeMetricFamily(name, meaning, labels=["rule"])
                for rule in self._names:
                    findings.add_metric([rule], counts[rule, state])
                yield findings
            yield GaugeMetricFamily(
                "curator_check_lag_events", "Events not yet checked.", lag(self._logs)
            )
            unsent = len(self._logs.state_keys(NOTICE))
            yield GaugeMetricFamily(
                "curator_webhook_unsent", "Findings not yet taken by the webhook.", unsent
            )
