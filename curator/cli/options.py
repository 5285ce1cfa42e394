"""The options that commands share, and the functions that interpret them."""

from datetime import tzinfo
from functools import cache
from typing import Annotated, Any

import msgspec
import typer

from curator.formats.logs.layouts import own_layouts
from curator.formats.logs.reading_rules import ReadingRules
from curator.formats.typed_times import read_parameter, read_zone
from curator.queries.request import blamed_on
from curator.settings import load_settings

_SHOWN = 50


def limit_option(on_screen: int, meaning: str = "") -> Any:
    """Return a --limit that has a default only for text. `shown_limit` applies that default."""
    help = f"{meaning} 0 is no limit. By default {on_screen}, or all with --json."
    return typer.Option(min=0, metavar="N", help=help.lstrip())


Db = Annotated[
    str | None,
    typer.Option(
        envvar="CURATOR_DB",
        metavar="URL",
        help="The store's path or URL, or a server's URL. By default curator.db.",
    ),
]
GraphUrl = Annotated[
    str | None,
    typer.Option(
        "--graph", envvar="CURATOR_GRAPH", metavar="URL", help="Keep the graph in another store."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
At = Annotated[
    str | None,
    typer.Option(metavar="TIME", help="A name means the version that was current at this time."),
]
AllEdges = Annotated[
    bool,
    typer.Option("--all-edges", help="Follow every stored edge, whatever its time: plain PROV."),
]
History = Annotated[
    int | None,
    typer.Option(
        min=0,
        metavar="N",
        help="Follow N of the earlier runs that it builds on. By default none, or all with --json.",
    ),
]
Limit = Annotated[int, typer.Option(min=0, metavar="N", help="At most this many. 0 is no limit.")]
Shown = Annotated[int | None, limit_option(_SHOWN)]
Since = Annotated[
    str | None, typer.Option(metavar="TIME", help="From this time, or this long ago, as in 2h.")
]
Until = Annotated[str | None, typer.Option(metavar="TIME", help="Up to this time.")]
Service = Annotated[str | None, typer.Option(metavar="NAME", help="Only this service's.")]
Layouts = Annotated[
    list[str] | None,
    typer.Option(
        metavar="PATTERN",
        help="A layout to try first: a name, or a regular expression such as "
        "'{time} <{service}> {level} '. Can be repeated.",
    ),
]
Zone = Annotated[
    str | None,
    typer.Option(
        metavar="ZONE", help="The zone of times that have none. By default this machine's."
    ),
]


# The settings file is read once per command: `app.py` clears this cache before each one.
settings = cache(load_settings)


def reading_options(
    layout: list[str] | None, timezone: str | None
) -> tuple[ReadingRules, tzinfo | None]:
    """Return the rules and time zone for parsing logs, from the options and the settings."""
    with blamed_on("layout"):
        layouts = own_layouts(layout or (), settings().layouts)
    with blamed_on("timezone"):
        zone = read_zone(timezone) if timezone else settings().zone
    return msgspec.structs.replace(settings().reading_rules, layouts=layouts), zone


def shown_history(history: int | None, as_json: bool) -> int | None:
    """Return how many earlier runs to follow: by default 0 for text, and None (all) for JSON."""
    return 0 if history is None and not as_json else history


def shown_limit(limit: int | None, as_json: bool, on_screen: int = _SHOWN) -> int:
    """Return the limit, or its default: a screenful for a person, and all for JSON."""
    if limit is not None:
        return limit
    return 0 if as_json else on_screen


def read_time(text: str | None, parameter: str) -> int | None:
    with blamed_on(parameter):
        if text is None:
            return None
        return read_parameter(parameter, {parameter: text}, settings().zone)
