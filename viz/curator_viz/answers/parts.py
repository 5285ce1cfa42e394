"""The components that the answer pages share."""

from collections.abc import Iterable, Sequence
from typing import Any

from dash import dcc, html

from curator.analysis.descriptions import Describer, gist, path_shown
from curator.analysis.explorer_links import link_to
from curator.analysis.titles import has_version_in_place, title_and_place
from curator.analysis.trust.gaps import Gap, incompleteness
from curator.model.errors import BadInput, CuratorError, NotFound
from curator.model.event import Event
from curator.model.prov.vertices import Vertex
from curator_viz.address import Address
from curator_viz.pages.statements import place_of
from curator_viz.widgets import attributes, cut, faint, link, vertex_name, with_code

LISTED = 200


def title(words: Any, *actions: Any) -> html.Div:
    return html.Div([html.H2(words), *actions], className="title")


def vertex_link(vertex: Vertex, words: Describer, href: str | None = None) -> html.A:
    return html.A(vertex_name(vertex, words), href=href or link_to(vertex), className="vertex")


def versioned_link(vertex: Vertex, words: Describer, href: str | None = None) -> html.Div:
    """Link to a vertex, adding its short id unless its name already shows its version."""
    unshown = "" if has_version_in_place(vertex) else words.handle(vertex)
    handle = html.Code(cut(unshown, 40), className="faint")
    return html.Div([vertex_link(vertex, words, href), handle], className="row")


def cited_line(event: Event, words: Describer) -> html.A:
    parts = [
        html.Time(words.time(event.time or 0)),
        html.Span(event.level, className=f"level {event.level}"),
        html.Span(gist(event.message), className="said"),
        html.Span(place_of(event), className="faint"),
    ]
    return html.A(parts, href=link_to(event), className="quote cited")


def path(vertices: Sequence[Vertex], words: Describer, of: list[str]) -> html.Div:
    """Render a path. Each vertex links to the lineage of `of`, with that vertex selected."""
    parts: list[Any] = []
    for each in path_shown(vertices):
        if isinstance(each, Vertex):
            name = cut(title_and_place(each, words)[0], 40)
            parts += [link(name, id=of, sel=each.id, of=each.id, scope="own"), "→"]
        else:
            parts += [each, "→"]
    return html.Div(parts[:-1], className="row faint")


def caveat_notes(gaps: list[Gap], caveats: Sequence[Any] = ()) -> list[Any]:
    lost: list[Any] = [[text, " ", link("Verify", view="verify")] for text in incompleteness(gaps)]
    return [html.P(with_code(each), className="doubt") for each in (*lost, *caveats)]


def card(*children: Any, css_class: str = "") -> html.Section:
    return html.Section(list(children), className=f"card {css_class}")


def choices(here: Address, name: str, every: str, values: Iterable[str]) -> html.Div:
    """Render a button for each value of a parameter, after one labelled `every` that clears it."""
    chips = [
        html.A(
            value or every,
            href=here.changed(**{name: value}).query,
            **attributes(aria_current=str(here.get(name) == value).lower()),
        )
        for value in (None, *values)
    ]
    return html.Div(chips, className="segments")


def form(here: Address, action: str, **hints: str) -> html.Form:
    """Render a form with an input for each hint. answers.js copies its values to the address."""
    boxes = [
        dcc.Input(value=here.get(name) or "", name=name, placeholder=hint, autoComplete="off")
        for name, hint in hints.items()
    ]
    labelled = [
        html.Label([html.Span(name.title()), box], **attributes(data_value=here.get(name) or ""))
        for name, box in zip(hints, boxes, strict=True)
    ]
    return html.Form(
        [*labelled, html.Button(action, className="button")], className="asking", key=here.query
    )


def with_mistakes(page: Iterable[Any]) -> list[Any]:
    """Render a page. If it fails on what was typed in a form, keep that, with the reason beside it.

    So a page yields its forms before it asks its question.
    """
    rendered: list[Any] = []
    try:
        rendered.extend(page)
    except (BadInput, NotFound) as error:
        forms = [each for each in rendered if isinstance(each, html.Form)]
        if not (label := _label_at_fault(forms, error)):
            raise
        message = html.Span(cut(str(error).replace("`", "")), className="mistake", role="alert")
        label.children = [*label.children, message]
    return rendered


def _label_at_fault(forms: list[Any], error: CuratorError) -> Any:
    """Return the label of the input that an error is about, if it is about one."""
    labels = [each for form in forms for each in form.children if isinstance(each, html.Label)]
    boxes: list[Any] = [label.children[1] for label in labels]
    parameter, said = getattr(error, "parameter", None), str(error)
    for label, box in zip(labels, boxes, strict=True):
        is_named = box.name == parameter or f"`{box.name}`" in said
        if is_named or (box.value and not parameter and repr(box.value) in said):
            return label
    # A question about two names, or a time, may fail without naming one.
    filled = [label for label, box in zip(labels, boxes, strict=True) if box.value]
    return filled[-1] if filled and not parameter else None


def rest(total: int, command: str) -> list[Any]:
    """Return a note on how many items are not listed, if any, and which command lists them."""
    more = total - LISTED
    return [faint(f"And {more:,} more. `curator {command}` lists all.")] if more > 0 else []


def subject(question: str, vertices: list[Vertex], words: Describer) -> list[Any]:
    """Return a heading: the question, then links to the first vertices that it is about."""
    more = [f"and {len(vertices) - 3} more"] if len(vertices) > 3 else []
    return [question, *(vertex_link(vertex, words) for vertex in vertices[:3]), *more]
