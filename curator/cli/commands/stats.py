"""`curator stats`: what the store holds."""

from curator.analysis.descriptions import counted
from curator.cli.output.display import LEVEL_STYLES, Display
from curator.cli.output.terminal import paint, print_json, print_table, warn
from curator.cli.session import QuerySession
from curator.formats.sizes import size_text
from curator.maintenance.policies import UpkeepSettings
from curator.queries.public_json import to_json
from curator.queries.questions.stats import LogStats, StatsReply, StatsRequest

_LISTED = 12


def stats(session: QuerySession) -> None:
    """Show what the store holds, and each log's size, span and policy."""
    reply = session.ask(StatsRequest())
    if session.as_json:
        print_json(to_json(reply))
    else:
        display = session.display(reply)
        print_table((paint(name, "dim"), text) for name, text in _totals(reply, display) if text)
        _print_logs(reply.named_logs, display)
    warn(reply.warnings)


def _totals(stats: StatsReply, display: Display) -> list[tuple[str, str]]:
    kinds = f"{stats.entity:,} entity, {stats.activity:,} activity, {stats.agent:,} agent"
    levels = (paint(f"{n:,} {level}", LEVEL_STYLES[level]) for level, n in stats.levels.items())
    services = [f"{name} ({count:,})" for name, count in stats.services.items()]
    if len(services) > _LISTED:
        services[_LISTED:] = [f"and {len(services) - _LISTED:,} more"]
    room = "" if stats.free is None else f", with room for {size_text(stats.free)} more"
    return [
        ("vertices", f"{stats.vertices:,}  ({kinds})"),
        ("edges", f"{stats.edges:,}"),
        ("events", f"{stats.events:,}  ({stats.provenance:,} of them provenance)"),
        ("rejected", paint(f"{stats.rejected:,}", "red" if stats.rejected else None)),
        ("levels", ", ".join(levels)),
        ("services", paint(", ".join(services))),
        ("time", " to ".join(_span(stats, display))),
        ("space", size_text(stats.used) + room),
        ("index", _index(*stats.index)),
        ("upkeep", _upkeep(stats.upkeep)),
    ]


def _print_logs(logs: list[LogStats], display: Display) -> None:
    def row(log: LogStats) -> list[str]:
        sizes = log.size, log.provenance_size, log.archive_size
        span = [time[:16] for time in _span(log, display)] or ["-", "-"]
        shown = (size_text(size) if size else "-" for size in sizes)
        return [paint(log.name, "bold"), f"{log.events:,}", *shown, *span, _policy(log)]

    if logs:
        headings = "log", "events", "size", "provenance", "archive", "from", "to", "policy"
        print()
        print_table([[paint(heading, "dim") for heading in headings], *map(row, logs)])


def _span(stats: StatsReply | LogStats, display: Display) -> list[str]:
    """Return the first and last event times as text, or an empty list if there are none."""
    return [display.time(time) for time in (stats.first_time, stats.last_time) if time is not None]


def _policy(log: LogStats) -> str:
    policy = log.policy or {}
    words = {"keep": "keep {}", "max_size": "up to {}", "level": "{} and above"}
    parts = [text.format(policy[name]) for name, text in words.items() if policy.get(name)]
    patterns = {name: int(policy.get(name) or 0) for name in ("drop", "redact")}
    parts += [f"{name} {counted(count, 'pattern')}" for name, count in patterns.items() if count]
    left_out = f" ({log.filtered:,} left out)" if log.filtered else ""
    return paint((", ".join(parts) or "keep all") + left_out)


def _index(blocks: int, pending: int) -> str:
    if not pending:
        return ""
    done = f"{blocks - pending:,} of {counted(blocks, 'block')} done"
    return paint(
        f"{done}. Searches are slower until a server or `curator index` finishes.", "yellow"
    )


def _upkeep(upkeep: UpkeepSettings) -> str:
    parts = [f"keep the graph {upkeep.keep_graph}"] if upkeep.keep_graph else []
    if upkeep.archive_after:
        parts.append(f"archive after {upkeep.archive_after} to {upkeep.archive_to}")
    return paint(", ".join(parts))
