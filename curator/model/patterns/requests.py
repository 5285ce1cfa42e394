"""Reads the method, route and status of an access log's line, by which such lines are grouped."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from curator.model.fields import field_value
from curator.model.patterns.wildcards import ANY_WORD, as_pattern
from curator.model.text.templates import VARIABLE, first_line_of, template_of

METHODS = "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"
_METHOD = "|".join(METHODS)
_TARGET = r"(?:https?://[^/\s\"]*+)?(/[^\s\"?#]*+)[^\s\"]*+"
_STATUS = r"[1-5][0-9][0-9]"

# The keys of common servers, loggers and schemas. A dot also stands for nesting.
_METHOD_KEYS = (
    "method", "request_method", "http_method", "requestMethod", "RequestMethod", "http.method",
    "http.request.method", "req.method", "request.method", "httpRequest.requestMethod", "verb",
)  # fmt: skip
_PATH_KEYS = (
    "path", "uri", "url", "request_uri", "request_path", "http_path", "RequestPath", "http.target",
    "http.url", "http.path", "url.path", "url.original", "req.url", "req.path", "request.uri",
    "request.url", "request.path", "httpRequest.requestUrl", "request", "route", "http.route",
)  # fmt: skip
_STATUS_KEYS = (
    "status", "status_code", "statusCode", "StatusCode", "http_status", "response_code",
    "response_status", "DownstreamStatus", "http.status", "http.status_code",
    "http.response.status_code", "res.statusCode", "res.status", "response.status",
    "response.status_code", "httpRequest.status", "response",
)  # fmt: skip

# A place in a route holds names if it takes this many values. After a plural, as in
# `/users/ann`, fewer are enough.
_NAMES, _NAMES_AFTER_PLURAL = 50, 10
# A value that is this many times as common as the average is a route of its own, as `/users/me` is.
_COMMON = 5

_quoted = re.compile(rf'(?:^| )"({_METHOD}) {_TARGET}(?: HTTP/[0-9.]++)?" ({_STATUS})(?!\S)').search
_bare = re.compile(rf"({_METHOD}) ++{_TARGET}(?: HTTP/[0-9.]++)? ++({_STATUS})(?!\S)").match
_request_line = re.compile(rf"({_METHOD}) {_TARGET}").match
_target = re.compile(_TARGET).match
_is_status = re.compile(_STATUS).fullmatch
_parts = re.compile(rf"({_METHOD}) (/\S*+) ({_STATUS}(?: .*)?)", re.DOTALL).fullmatch
_ids = re.compile(
    r"(?<=/)(?!v\d{1,2}(?:\.\d|(?:alpha|beta)\d)?(?:/|$))[^/\d@%<]*+[\d@%<][^/]*+"
).sub


def request_of(message: str, fields: Mapping[str, Any]) -> str:
    """Return a text such as `GET /orders/<*> 200`, or "" if the line records no HTTP request.

    A record may have the request in its fields and say something else, such as an error. Its
    template then follows the status.
    """
    line = first_line_of(message)
    if found := _bare(line) or _quoted(line):
        return _written(*found.groups())
    if not fields or not (parts := _from_fields(fields)):
        return ""
    is_record_itself = line.startswith("{") or f"={parts[0]} " in f"{line} "
    said = "" if is_record_itself else as_pattern(template_of(line), is_whole=False)
    return f"{_written(*parts)} {said}".rstrip()


@lru_cache(maxsize=4096)
def request_parts(text: str) -> tuple[str, list[str], str] | None:
    """Split a request or its pattern into the method, the route's segments, and the rest."""
    found = _parts(text)
    return (found[1], found[2].split("/"), found[3]) if found else None


def request_fits(request: str, pattern: str) -> bool:
    """Return whether a request fits a pattern, in which a wildcard is one segment of the route."""
    own, wanted = request_parts(request), request_parts(pattern)
    if not (own and wanted) or own[::2] != wanted[::2] or len(own[1]) != len(wanted[1]):
        return False
    return all(each in (segment, ANY_WORD) for segment, each in zip(own[1], wanted[1], strict=True))


def group_requests(counts: Mapping[str, int]) -> dict[str, list[str]]:
    """Return patterns and their requests, with a wildcard where a route has names for ids."""
    parts = {request: found for request in counts if (found := request_parts(request))}
    routes = {request: list(route) for request, (_, route, _) in parts.items()}
    siblings = [list(routes)]
    depth = 1
    while siblings := [[each for each in own if len(routes[each]) > depth] for own in siblings]:
        deeper: list[list[str]] = []
        for requests in filter(None, siblings):
            lines = Counter[str]()
            for request in requests:
                lines[routes[request][depth]] += counts[request]
            names = set(_names(routes[requests[0]][depth - 1], lines))
            by_segment = defaultdict[str, list[str]](list)
            for request in requests:
                if routes[request][depth] in names:
                    routes[request][depth] = ANY_WORD
                by_segment[routes[request][depth]].append(request)
            deeper += by_segment.values()
        siblings, depth = deeper, depth + 1
    groups = defaultdict[str, list[str]](list)
    for request, (method, _, rest) in parts.items():
        groups[f"{method} {'/'.join(routes[request])} {rest}"].append(request)
    return groups


def _names(parent: str, lines: Counter[str]) -> Iterator[str]:
    """Yield the segments under one parent that are names, given how many lines each has."""
    if len(lines) >= (_NAMES_AFTER_PLURAL if parent.endswith("s") else _NAMES):
        common = _COMMON * lines.total() / len(lines)
        for segment, count in lines.items():
            if segment == VARIABLE or (segment and count < common):
                yield segment


def _written(method: str, path: str, status: str) -> str:
    route = _ids(VARIABLE, path)
    return f"{method} {route if route.isprintable() else f'/{VARIABLE}'} {status}"


def _from_fields(fields: Mapping[str, Any]) -> tuple[str, str, str] | None:
    if not (status := next(filter(_is_status, _texts(fields, _STATUS_KEYS)), None)):
        return None
    for line in map(_request_line, _texts(fields, ["request", "request_line"])):
        if line:
            return line[1], line[2], status
    method = next((each for each in _texts(fields, _METHOD_KEYS) if each in METHODS), None)
    path = next(filter(None, map(_target, _texts(fields, _PATH_KEYS))), None)
    return (method, path[1], status) if method and path else None


def _texts(fields: Mapping[str, Any], keys: Iterable[str]) -> Iterator[str]:
    for key in keys:
        is_present = key in fields or key.partition(".")[0] in fields
        if is_present and isinstance(value := field_value(fields, key), str | int):
            yield first_line_of(str(value))
