"""The base of every reply, which also lets a notebook show it."""

from dataclasses import dataclass, field
from datetime import datetime
from html import escape
from typing import Any, ClassVar, TypeAlias

from curator.analysis.descriptions import first_line
from curator.analysis.names import Choice
from curator.analysis.reply_fields import Internal
from curator.model.times import to_datetime

Row: TypeAlias = dict[str, Any]
_ROWS_SHOWN = 60


@dataclass(kw_only=True)
class Reply:
    """All that a front end needs to show an answer, with no further look at the store."""

    # In the public JSON, such a reply gives each vertex in short, with a link to the explorer.
    cites: ClassVar[bool] = False
    # The keys of `to_rows` that are shown in a table, few enough to fit on a screen.
    columns: ClassVar[tuple[str, ...]] = ()

    # The names in the request that had several meanings, or that matched only part of an id.
    choices: Internal[list[Choice]] = field(default_factory=list, repr=False, compare=False)
    # The (prefix, IRI) pairs by which ids are shortened.
    namespaces: Internal[set[tuple[str, str]]] = field(default_factory=set, repr=False)

    def to_rows(self) -> list[Row]:
        """Return one flat dict for each item, as `pandas.DataFrame` takes them."""
        return []

    def remarks(self) -> list[str]:
        """Return the sentences that belong with the rows: the headline, and every caveat."""
        return []

    def _repr_html_(self) -> str:
        """Return a table for Jupyter. Its `tex2jax_ignore` keeps a `$` from starting a formula."""
        rows, remarks = self.to_rows(), [*map(choice_remark, self.choices), *self.remarks()]
        if len(rows) > _ROWS_SHOWN:
            remarks.append(f"These are {_ROWS_SHOWN} of {len(rows):,} rows. `to_rows()` has all.")
        lines = [_html_row("th", list(self.columns))]
        lines += [_html_row("td", [row[key] for key in self.columns]) for row in rows[:_ROWS_SHOWN]]
        text = "".join(f"<p>{escape(each)}</p>" for each in remarks or ([] if rows else ["None."]))
        table = f"<table>{''.join(lines)}</table>" if rows else ""
        return f'<div class="tex2jax_ignore mathjax_ignore">{text}{table}</div>'


def row_time(micros: int | None) -> datetime | None:
    return None if micros is None else to_datetime(micros)


def choice_remark(choice: Choice) -> str:
    remark = f"{choice.name} is taken as {choice.taken.id}."
    return f"{remark} {choice.how_many} this name." if choice.others else remark


def _html_row(tag: str, values: list[Any]) -> str:
    cells = (f'<{tag} style="text-align: left">{escape(_text(each))}</{tag}>' for each in values)
    return f"<tr>{''.join(cells)}</tr>"


def _text(value: Any) -> str:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S} UTC"
    return "" if value is None else first_line(str(value))
