"""Tells from a record's keys whether it names its service, or only a logger within one."""

from collections.abc import Set

_OF_A_SERVICE = frozenset(
    (
        *("service", "service.name", "service_name", "serviceName", "app", "application"),
        *("container_name", "CONTAINER_NAME", "kubernetes", "kubernetes.container_name"),
        *("SYSLOG_IDENTIFIER", "_SYSTEMD_UNIT", "ident"),
    )
)


def names_service(keys: Set[str]) -> bool:
    # In pino and bunyan, which also log the `pid`, `name` is the application's.
    return not _OF_A_SERVICE.isdisjoint(keys) or (keys >= {"name", "pid"} and "logger" not in keys)
