"""Describes a database's exception without the values that its text may quote.

SQLAlchemy puts the statement and its parameters in the text, and a server quotes the value that it
refused. Only codes and the names of tables, columns and constraints are kept.
"""

import re

_LEFT_OUT = "The text is left out, since it may quote values."
_MAX_CAUSES = 16
# These PostgreSQL classes and codes say only that a connection, a lock, a name or a right failed.
_SAFE_SQLSTATES = ("08", "28", "40", "53", "55P03", "57", "42501", "42703", "42P01")
# These MySQL errors say the same.
_SAFE_NUMBERS = {1040, 1044, 1045, 1048, 1049, 1142, 1146, 1205, 1213, 2002, 2003, 2006, 2013}
_is_safe_in_sqlite = re.compile(
    r"no such table: |database (?:table )?is locked|unable to open|(?:UNIQUE|NOT NULL) constraint"
).match


def describe(error: BaseException) -> str | None:
    """Return a text for a database's exception, or for one that quotes it, as pandas's does."""
    cause: BaseException | None = error
    text = str(error)
    for _ in range(_MAX_CAUSES):
        if cause is None:
            break
        if _is_from_a_database(cause) and (cause is error or _quotes(text, cause)):
            return _description(getattr(cause, "orig", None) or cause)
        cause = cause.__cause__ or cause.__context__
    return None


def _is_from_a_database(error: BaseException) -> bool:
    kinds = {(kind.__module__.partition(".")[0], kind.__name__) for kind in type(error).__mro__}
    return not kinds.isdisjoint(
        {
            ("psycopg", "Error"),
            ("sqlalchemy", "StatementError"),
            ("sqlalchemy", "PendingRollbackError"),
        }
    )


def _quotes(text: str, error: BaseException) -> bool:
    """Return whether the text holds the start of the error's message, or of its driver's."""
    sources = filter(None, (error, getattr(error, "orig", None)))
    starts = (str(part).partition("\n")[0][:30] for each in sources for part in each.args)
    return any(start and start in text for start in starts)


def _description(error: BaseException) -> str:
    kind, first = type(error).__name__, next(iter(error.args), None)
    diagnostics = getattr(error, "diag", None)
    if isinstance(first, int):
        return f"{kind} {first}: {error.args[-1] if first in _SAFE_NUMBERS else _LEFT_OUT}"
    if code := getattr(error, "sqlite_errorname", None):
        return f"{kind} {code}: {error if _is_safe_in_sqlite(str(error)) else _LEFT_OUT}"
    if not (code := getattr(diagnostics or error, "sqlstate", None)):
        # A failure to connect comes from the client, and so has no code.
        is_connection = diagnostics and kind in ("OperationalError", "ConnectionTimeout")
        return f"{kind}: {error if is_connection else _LEFT_OUT}"
    if diagnostics and code.startswith(_SAFE_SQLSTATES):
        return f"{kind} {code}: {diagnostics.message_primary}"
    parts = ("table", "column", "constraint")
    names = {part: getattr(diagnostics, f"{part}_name", None) for part in parts}
    place = "".join(f", {part} {name}" for part, name in names.items() if name)
    return f"{kind} {code}{place}: {_LEFT_OUT}"
