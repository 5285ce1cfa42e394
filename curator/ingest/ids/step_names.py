"""Names a step after its lines, so that `why` compares a checkout with checkouts."""

import re
from collections.abc import Collection
from typing import Any

from curator.model.event import LEVEL_NUMBERS, Event
from curator.model.fields import field_value
from curator.model.text.templates import VARIABLE, template_of

_LONGEST_NAME, _LONGEST_LINE = 60, 500
_METHODS = "GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS"
_METHOD_FIELDS = (
    *("method", "http_method", "http.method", "http.request.method"),
    *("req.method", "request.method", "request_method", "RequestMethod"),
)
_ROUTE_FIELDS = ("route", "http.route", "endpoint")
# These hold a route only beside a method, since a file has a path too.
_PATH_FIELDS = (
    *("path", "url.path", "http.path", "http.target", "req.url", "req.path", "request.path"),
    *("request.url", "url", "uri", "request_uri", "RequestPath"),
)
_FIRST_KEYS = frozenset(
    key for name in (*_METHOD_FIELDS, *_ROUTE_FIELDS) for key in (name, name.partition(".")[0])
)
# Fields that say what a step does, where its first line is the same for all.
_WORK_FIELDS = ("op", "operation", "action", "handler", "job", "task", "command", "grpc.method")

_route_in_text = re.compile(
    rf'\b(?:(?P<method>{_METHODS}) (?:path=|ur[li]=)?|route=)"?(?P<path>/[^\s"]*)'
).search
# Such a line has the route of another service, which this step called.
_is_outgoing = re.compile(
    r"\b(?:call(?:ing|ed)?|fetch(?:ing|ed)?|send(?:ing)?|retry(?:ing)?|upstream|downstream"
    r"|outbound|outgoing)\b(?!=)",
    re.IGNORECASE,
).search
_is_variable_part = re.compile(r"(?!v\d{1,2}$).*[\d@%]").match
_pairs = re.compile(r'(?<![\w.-])([\w.-]++)=("[^"]*+"|\[[^]]*+]|\S*+)')
_words = re.compile(r"(?<![\w-])[\w-]++")
_has_letter = re.compile(r"[^\W\d_]").search


def route_of(event: Event, ids: Collection[str]) -> str | None:
    """Return the HTTP method and route that the line says it serves, with `*` for ids."""
    method = path = None
    if (fields := event.fields) and not _FIRST_KEYS.isdisjoint(fields):
        method = _first_text(fields, _METHOD_FIELDS)
        path = _first_text(fields, _ROUTE_FIELDS + (_PATH_FIELDS if method else ()), "/")
    if not path and "/" not in event.message:
        return None
    line = _first_line(event)
    # A warning's route is likelier that of a call that failed.
    is_routine = LEVEL_NUMBERS[event.level] < LEVEL_NUMBERS["WARNING"]
    if not path and is_routine and (found := _route_in_text(line)):
        method, path = found.group("method", "path")
    if not path or _is_outgoing(line):
        return None
    parts = path[:_LONGEST_LINE].partition("?")[0].rstrip(",;:").split("/")
    route = "/".join("*" if part in ids or _is_variable_part(part) else part for part in parts)
    return f"{method or ''} {route}".strip()[:_LONGEST_NAME]


def name_by_text(event: Event, ids: Collection[str]) -> str:
    """Return the line's words, without its ids, its `name=value` pairs and what else varies."""
    line = _first_line(event)
    work = [event.fields[name] for name in _WORK_FIELDS if type(event.fields.get(name)) is str]
    if "=" in line:
        work += [value.strip('"') for name, value in _pairs.findall(line) if name in _WORK_FIELDS]
        line = _pairs.sub("", line)
    line = " ".join([line, *work])[:_LONGEST_LINE]
    # The template leaves out only ids that have a digit.
    if any(id.replace("-", "").replace("_", "").isalpha() for id in ids):
        line = _words.sub(lambda word: "0" if word[0] in ids else word[0], line)
    words = template_of(line).replace(VARIABLE, "*").split()
    name = " ".join(filter(_has_letter, words))[:_LONGEST_NAME].strip(" :,")
    return name or "unnamed step"


def _first_line(event: Event) -> str:
    return event.message[:_LONGEST_LINE].partition("\n")[0]


def _first_text(fields: dict[str, Any], names: tuple[str, ...], start: str = "") -> str | None:
    for name in names:
        value = field_value(fields, name) if "." in name else fields.get(name)
        if type(value) is str and value.startswith(start):
            return value
    return None
