"""Reads from SQL text what each statement does, and to which tables.

openlineage-sql finds the tables. It takes no driver's placeholders, finds none in a few kinds of
statement, and does not say what a write does, so this module prepares its input.
"""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias

import openlineage_sql

Dialect: TypeAlias = Literal["postgres", "mysql", "sqlite"]

_CACHED_STATEMENTS = 2000
# A longer text is no key of the cache, which would keep it in memory.
_LONGEST_CACHED = 10_000
# Only this much of a longer text is read. That finds the table of a bulk INSERT.
_LONGEST_READ = 1_000_000
# The parser recurses for each operator, and a stack overflow there kills the process. It reads 800
# in a thread whose stack is 512 KiB.
_MOST_OPERATORS = 750


class Action(Enum):
    # It reads tables, or adds to them.
    DATA = auto()
    REPLACE = auto()
    DROP = auto()
    RENAME = auto()
    BEGIN = auto()
    COMMIT = auto()
    ROLLBACK = auto()
    SAVEPOINT = auto()
    RELEASE = auto()
    ROLLBACK_TO = auto()
    # It may change which table a name means.
    SETTING = auto()
    OTHER = auto()
    UNPARSED = auto()


class Name(NamedTuple):
    """A table's name, as far as a statement gives it."""

    schema: str | None
    table: str


class Statement(NamedTuple):
    action: Action
    reads: tuple[Name, ...] = ()
    writes: tuple[Name, ...] = ()
    # A savepoint's name, or the database after USE.
    argument: str = ""
    is_ddl: bool = False
    is_temporary: bool = False
    # Whether it leaves its tables empty, whatever count of rows the driver gives.
    empties: bool = False
    # Whether the driver's count is of the rows that it wrote.
    counts_writes: bool = False


def _regex(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.DOTALL)


_QUOTED = r'"[^"]*+(?:""[^"]*+)*+"|`[^`]*+`'
_PLAIN_TEXT = r"'[^']*+(?:''[^']*+)*+(?:'|$)"
_ESCAPED_TEXT = r"'(?:[^'\\]++|\\.?|'')*+(?:'|$)"
_VALUE = r"%\([^)]*+\)[sbt]|%[sbt]|(?<![\w$])\$?\d++(?:\.\d*+)?(?:e[+-]?\d++)?(?![\w$])"
_COMMENT = r"--[^\n]*+|/\*.*?(?:\*/|$)"
_TOKENS = {
    "postgres": _regex(
        rf"(?P<name>{_QUOTED})|(?P<comment>{_COMMENT})|%%|\be{_ESCAPED_TEXT}|{_PLAIN_TEXT}"
        rf"|(?<![\w$])(?P<tag>\$(?:[a-z_]\w*+)?\$).*?(?:(?P=tag)|$)|{_VALUE}"
    ),
    "mysql": _regex(
        rf'(?P<name>`[^`]*+`)|"(?P<either>(?:[^"\\]++|\\.|"")*+)"|%%'
        rf"|(?P<comment>{_COMMENT}|#[^\n]*+)"
        rf"|(?:\b_binary ?|\bx)?{_ESCAPED_TEXT}|\?|{_VALUE}"
    ),
    "sqlite": _regex(
        rf"(?P<name>{_QUOTED}|\[[^\]]*+\])|(?P<comment>{_COMMENT})|(?:\bx)?{_PLAIN_TEXT}"
        rf"|\?\d*+|[:@$][a-z_]\w*+|{_VALUE}"
    ),
}
_statements = _regex(rf"(?:{_QUOTED}|[^;])++").findall
# The rows of a VALUES list after the first, unless they have a query in them.
_more_rows = _regex(
    r"(?<=\))(?:\s*+,\s*+\((?:[^()s]++|s(?!elect\b)|\((?:[^()s]++|s(?!elect\b))*+\))*+\))++"
).sub
_listed_values = _regex(r"\bin\s*+(?:\(\s*+(?:''|1)[^()]*+\)|1\b)").sub
_operators = _regex(
    r"[-+*/%<>=!|&^~@#:\[]++|\b(?:and|x?or|union|except|intersect|is|in|i?like|between|div|mod"
    r"|collate|at|notnull|regexp)\b"
).findall

_NAME = rf"(?:{_QUOTED}|[\w$]++)"
_TABLE = rf"{_NAME}(?:\.{_NAME})*+"
_CONTROL = [
    (_regex(pattern).match, action)
    for pattern, action in (
        (rf"rollback\b.*?\bto\s++(?:savepoint\s++)?({_NAME})", Action.ROLLBACK_TO),
        (rf"release\s++(?:savepoint\s++)?({_NAME})", Action.RELEASE),
        (rf"savepoint\s++({_NAME})", Action.SAVEPOINT),
        (r"(?:begin|start\s++transaction)\b()", Action.BEGIN),
        (r"(?:commit|end)\b()", Action.COMMIT),
        (r"(?:rollback|abort|prepare\s++transaction)\b()", Action.ROLLBACK),
        (rf"use\s++({_NAME})", Action.SETTING),
        (r"set\b.*?\b(?:search_path|schema|role|authorization)\b()", Action.SETTING),
        (r"(?:reset|discard|attach|detach|select\s++(?:\w++\.)?set_config)\b()", Action.SETTING),
    )
]
# Each of these becomes a statement that has the same tables, and that the parser knows.
_REWRITES = [
    (_regex(pattern).fullmatch, template)
    for pattern, template in (
        (rf"copy\s++({_TABLE})\s*+(?:\([^)]*+\)\s*+)?from\b.*", r"insert into \1 values (1)"),
        (rf"copy\s++({_TABLE})\s*+(?:\([^)]*+\)\s*+)?to\b.*", r"select 1 from \1"),
        (r"copy\s*+\((.*)\)\s*+to\b.*", r"\1"),
        (rf"load\s++data\b.*?\binto\s++table\s++({_TABLE}).*", r"insert into \1 values (1)"),
        (rf"table\s++({_TABLE}).*", r"select 1 from \1"),
        # Columns and their options name no input, and vary the most between systems.
        (
            rf"(create\s++(?:\w++\s++)*?table\s++(?:if\s++not\s++exists\s++)?{_TABLE})"
            r"\s*+(?:\(|like\b)(?!.*\bselect\b).*",
            r"\1 (c int)",
        ),
    )
]
_values_only = _regex(
    rf"((?:insert|replace)\s++(?:\w++\s++)*?into\s++{_TABLE})\s*+(?:\([^)]*+\)\s*+)?values\b"
    r"(?!.*\bselect\b)"
).match
_renames = _regex(rf"({_TABLE})\s++to\s++({_TABLE})").findall
_is_rename_list = _regex(r"rename\s++tables?\b").match
_is_rename = _regex(rf"alter\s++table\s++(?:if\s++exists\s++)?{_TABLE}\s++rename\s++to\b").match
_is_ddl = _regex(r"(?:create|drop|alter|truncate|rename)\b").match
_is_data = _regex(r"[(\s]*+(?:select|with|insert|update|delete|replace|merge)\b").match
_writes_in_with = _regex(r"with\b.*?\(\s*+(?:insert|update|delete|merge)\b").match
_has_body = _regex(r"create\b.*?\bbegin\b").match
_on_table = _regex(
    r"truncate\b|(?P<verb>create|drop|alter)\s++(?:or\s++replace\s++)?(?:(?:global|local)\s++)?"
    r"(?P<temporary>temp(?:orary)?\s++)?(?:(?:unlogged|materialized|recursive)\s++)?"
    r"(?:table|view)\s++(?P<if_new>if\s++not\s)?"
).match
_select_into = _regex(r"select\b.*?\binto\s++(?P<temporary>temp(?:orary)?\s)?").match
_deletes_all = _regex(rf"delete\s++from\s++(?:only\s++)?{_TABLE}").fullmatch
_has_query = _regex(r"\b(?:select|values)\b").search
_only_touches_rows = _regex(r"\s*+(?:insert|update|delete|select(?!\s++[\w.]*set_config))\b").match


def only_touches_rows(text: str) -> bool:
    """Return, without parsing it, whether the text surely leaves the connection's state alone."""
    return bool(_only_touches_rows(text)) and ";" not in text


def statements_of(text: str, dialect: Dialect) -> tuple[Statement, ...]:
    if len(text) <= _LONGEST_CACHED:
        return _cached_statements(text, dialect)
    return _read(text[:_LONGEST_READ], dialect)


def _read(text: str, dialect: Dialect) -> tuple[Statement, ...]:
    found: list[Statement] = []
    for each in map(str.strip, _statements(_TOKENS[dialect].sub(_without_value, text))):
        if _is_rename_list(each):
            renames = (f"alter table {old} rename to {new}" for old, new in _renames(each))
            found += (_statement(rename, dialect) for rename in renames)
        elif each:
            rows = _values_only(each)
            short = (
                f"{rows[1]} values (1)" if rows else _listed_values("in (1)", _more_rows("", each))
            )
            read = _cached_statement if len(short) <= _LONGEST_CACHED else _statement
            found.append(read(short, dialect))
            # The statements in the body of a trigger or a routine do not run now.
            if found[-1].action is Action.OTHER and _has_body(each):
                break
    return tuple(found)


def _without_value(token: re.Match[str]) -> str:
    """Return a token with any literal or placeholder blanked, so that like statements are equal."""
    if token["name"]:
        return token[0]
    if token["comment"]:
        return " "
    # In MySQL double quotes hold a name or a text, by the session's mode. A name parses as either.
    if token.lastgroup == "either":
        return f"`{token['either'].replace('`', '')}`"
    if token[0] == "%%":
        return "%"
    return " ''" if token[0].endswith(("'", "$")) else " 1"


def _statement(text: str, dialect: Dialect) -> Statement:
    for matches, action in _CONTROL:
        if found := matches(text):
            name = found[1].strip('"`')
            is_exact = action is Action.SETTING or (dialect == "postgres" and name != found[1])
            return Statement(action, argument=name if is_exact else name.lower())
    for matches, template in _REWRITES:
        if found := matches(text):
            text = found.expand(template)
            break
    is_ddl, on_table = bool(_is_ddl(text)), _on_table(text)
    is_bare = on_table and on_table["if_new"] and not _has_query(text)
    if not (on_table or _is_data(text)) or (is_bare and on_table and not on_table["temporary"]):
        return Statement(Action.OTHER, is_ddl=is_ddl)
    if not (tables := _tables(text, dialect)):
        return Statement(Action.UNPARSED, is_ddl=is_ddl)
    statement = Statement(Action.DATA, *tables, is_ddl=is_ddl)
    if on_table:
        return _as_ddl(statement, text, on_table)
    if statement.writes and (into := _select_into(text)):
        statement = statement._replace(action=Action.REPLACE, is_temporary=bool(into["temporary"]))
    elif _deletes_all(text):
        statement = statement._replace(action=Action.REPLACE, empties=True)
    is_counted = len(statement.writes) == 1 and not _writes_in_with(text)
    return statement._replace(counts_writes=is_counted)


def _as_ddl(statement: Statement, text: str, start: re.Match[str]) -> Statement:
    verb = (start["verb"] or "truncate").lower()
    statement = statement._replace(is_temporary=bool(start["temporary"]))
    if verb == "alter":
        return statement._replace(action=Action.RENAME if _is_rename(text) else Action.DATA)
    if verb == "drop":
        return statement._replace(action=Action.DROP, empties=True)
    is_filled = bool(_has_query(text))
    return statement._replace(
        action=Action.DATA if start["if_new"] else Action.REPLACE,
        empties=not is_filled,
        counts_writes=is_filled and "view" not in start[0].lower(),
    )


def _tables(text: str, dialect: Dialect) -> tuple[tuple[Name, ...], tuple[Name, ...]] | None:
    """Return the tables that a statement reads and those that it writes, if it can be parsed."""
    if len(text) > _MOST_OPERATORS and len(_operators(text)) > _MOST_OPERATORS:
        return None
    try:
        parsed = openlineage_sql.parse([text], dialect=dialect)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # a panic in the parser's Rust code is no `Exception`
        return None
    if parsed.errors:
        return None
    reads = (_name(table, dialect) for table in parsed.in_tables)
    writes = (_name(table, dialect) for table in parsed.out_tables)
    # The parser takes a function in FROM for a table.
    return tuple(name for name in reads if not _is_called(name, text)), tuple(writes)


def _is_called(name: Name, text: str) -> bool:
    return bool(_regex(rf"(?:from|join|lateral|,|\.)\s*{re.escape(name.table)}\s*\(").search(text))


def _name(table: Any, dialect: Dialect) -> Name:
    """Return a table's name in the letter case that the database gives it."""

    def spelt(part: str) -> Any:
        text, is_quoted = getattr(table, part), getattr(table.quote_style, part, None)
        is_exact = dialect == "mysql" or (dialect == "postgres" and is_quoted)
        return text if is_exact or text is None else text.lower()

    return Name(spelt("schema"), spelt("name"))


_cached_statements = lru_cache(_CACHED_STATEMENTS)(_read)
_cached_statement = lru_cache(_CACHED_STATEMENTS)(_statement)
