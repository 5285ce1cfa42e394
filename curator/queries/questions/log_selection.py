"""The one filter on log events, which every question about the log shares."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Annotated, Any, NamedTuple

from msgspec import Meta

from curator.analysis.lineage.id_lines import with_id_lines
from curator.analysis.lineage.logs import Scope, is_linked, logs_of, with_nested
from curator.analysis.names import Asked, UnknownName
from curator.analysis.reply_fields import Internal
from curator.analysis.search import is_pair, read_pair
from curator.formats.logs.levels import asked_level, level_of_word
from curator.model.errors import BadRequest
from curator.queries.context import Context, check_log_names
from curator.queries.request import AllEdges, At, Between, History, Names, R, Request, blamed_on
from curator.store import LogFilter
from curator.store.log_store import EventReader

_Few = Annotated[Sequence[str], Meta(max_length=100)]


class Selected(NamedTuple):
    where: LogFilter
    # What the names were taken to mean, if there were any.
    asked: Asked | None
    # The bound on history has left earlier runs out.
    is_folded: bool = False
    # Where a column could not be followed exactly, in sentences.
    caveats: Sequence[str] = ()


class LogSelection(Request[R], At, Between):
    id: Annotated[Names, Meta(description="Only these vertices' activities.")] | None = None
    upstream: Annotated[bool, Meta(description="Every step that `id` came from.")] = False
    downstream: Annotated[bool, Meta(description="Every step that came from `id`.")] = False
    history: History | None = None
    all_edges: AllEdges = False
    level: Annotated[str, Meta(description="This level and above.")] | None = None
    service: Annotated[_Few, Meta(description="Any of these, or a dotted child of it.")] = ()
    host: Annotated[Sequence[str], Meta(description="Any of these.")] = ()
    field: Annotated[
        _Few, Meta(description="`KEY=VALUE`. Each key must have any of its values.")
    ] = ()
    log: Annotated[Sequence[str], Meta(description="Any of these named logs.")] = ()
    grep: Annotated[str, Meta(description="Plain text, in any case.")] | None = None
    pattern: Annotated[str, Meta(description="A `template` that `/patterns` gave.")] | None = None
    provenance: Annotated[bool, Meta(description="Include provenance lines.")] = False
    origin: Internal[Sequence[str]] = ()
    # What was typed in a search box: `KEY=VALUE` if some event has that, and else text.
    search: Internal[str | None] = None
    # An activity also stands for those that are nested in it.
    nested: Internal[bool] = False

    def validate(self) -> None:
        if (self.upstream or self.downstream) and self.id is None:
            raise BadRequest("`upstream` and `downstream` need an `id` to start from.")

    def selection(self) -> dict[str, Any]:
        """Return the parameters that choose the events, to ask another question about them."""
        return {each.name: getattr(self, each.name) for each in fields(LogSelection)}

    def select(self, context: Context) -> Selected:
        where = self._filter(context)
        if self.search:
            where = _searched(context.logs, where, self.search)
        if self.id is None:
            return Selected(where, None)
        asked = _resolved_or_linked(context, self.id)
        whose = asked._replace(ids=with_nested(context.graph, asked.ids)) if self.nested else asked
        scope = Scope(
            upstream=self.upstream,
            downstream=self.downstream,
            history=self.history,
            all_edges=self.all_edges,
        )
        lines = logs_of(context.graph, whose, where, scope)
        where = with_id_lines(context.database, lines.where, asked.ids)
        return Selected(where, asked, lines.is_folded, lines.caveats)

    def _filter(self, context: Context) -> LogFilter:
        since, until = context.window()
        check_log_names(context.database, context.setup.logs, self.log)
        with blamed_on("field"):
            wanted_fields = _values_by_key(self.field)
        with blamed_on("level"):
            return LogFilter(
                level=asked_level(self.level),
                services=self.service,
                hosts=self.host,
                logs=self.log,
                origins=self.origin,
                fields=wanted_fields,
                since=since,
                until=until,
                text=self.grep,
                pattern=self.pattern,
                provenance=self.provenance,
            )


def _values_by_key(pairs: Sequence[str]) -> dict[str, str | list[str]]:
    values: dict[str, list[str]] = {}
    for key, value in map(read_pair, pairs):
        values.setdefault(key, []).append(value)
    # One value is given as Python's callers give it, so that both can open the same cursor.
    return {key: each[0] if len(each) == 1 else each for key, each in values.items()}


def _resolved_or_linked(context: Context, names: Sequence[str]) -> Asked:
    """Resolve the names. Lines may also be linked to an activity whose own records never came."""
    try:
        return context.resolve(names)
    except UnknownName:
        if all(is_linked(context.logs, id) for id in names):
            return Asked(list(names))
        raise


def _searched(logs: EventReader, where: LogFilter, text: str) -> LogFilter:
    if is_pair(text):
        name, value = read_pair(text)
        narrowed = _narrowed(where, fields={name: value})
        if name == "level" and (level := level_of_word(value)):
            narrowed = _narrowed(where, level=level)
        elif name == "service":
            narrowed = _narrowed(where, services=[value])
        elif name == "host":
            narrowed = _narrowed(where, hosts=[value])
        if next(logs.events(narrowed, newest_first=True), None):
            return narrowed
    return _narrowed(where, text=text)


def _narrowed(where: LogFilter, **condition: Any) -> LogFilter:
    """Add a condition to the filter, and keep any of the same kind that it has."""
    if any(getattr(where, name) for name in condition):
        return replace(where, also=LogFilter(provenance=True, **condition))
    return replace(where, **condition)
