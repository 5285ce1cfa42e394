"""Notes on which vertex an ambiguous name was taken to mean, with links to the others."""

from typing import Any

from dash import html

from curator.analysis.descriptions import Describer
from curator.analysis.names import Choice
from curator.analysis.titles import title_and_place
from curator_viz.address import Address
from curator_viz.widgets import change, cut, link

_OFFERED = 3


def choice_notes(
    choices: list[Choice], here: Address, words: Describer, names: str = "id"
) -> list[Any]:
    """Return the parts of one note for each name that has other meanings."""
    return [_note(choice, here, words, names) for choice in choices if choice.others]


def _note(choice: Choice, here: Address, words: Describer, names: str) -> list[Any]:
    def describe(vertex: Any) -> str:
        which = (
            words.short_handle(vertex)
            if vertex.label == choice.taken.label
            else words.name(vertex.label)
        )
        time = words.time(vertex.first_seen or 0)
        # A random version tells a reader nothing.
        return (
            time[:19]
            if which.startswith("@…")
            else f"{cut(which or 'unversioned', 60)}, {time[:16]}"
        )

    others = len(choice.others) + choice.more
    parts: list[Any] = [
        f"This is {cut(title_and_place(choice.taken, words)[0], 80)} ",
        html.Code(describe(choice.taken)),
        f". {choice.how_many} that name: ",
    ]
    for other in choice.others[:_OFFERED]:
        ids = [other.id if name == choice.name else name for name in here.all(names)]
        unselected = dict.fromkeys(("sel", "of", "when" if names != "good" else "good_when"))
        parts += [change(describe(other), here, "", **{names: ids}, **unselected), " · "]
    more = link("more" if choice.uncounted else f"{others - _OFFERED:,} more", q=choice.name)
    return [*parts, more] if others > _OFFERED else parts[:-1]
