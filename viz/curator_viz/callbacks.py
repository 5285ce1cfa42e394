"""The Dash callbacks."""

from contextlib import suppress
from typing import Any

from dash import ALL, ClientsideFunction, Dash, Input, Output, State, html, no_update

from curator.model.errors import CuratorError, NotFound
from curator.model.text.jsontext import storable_text
from curator.store.errors import StoreError
from curator_viz.address import Address
from curator_viz.controls import control_id
from curator_viz.explorer import Explorer
from curator_viz.page_update import Asked, PageUpdate
from curator_viz.pages.event import event_panel
from curator_viz.pages.holdings import holdings_line
from curator_viz.pages.search import suggested
from curator_viz.widgets import cut, link, notice

_PARTS = ("problem", "page", "heading", "tabs", "updated", "notes", "table", "details", "subject")
_CHOICES = 1000


def add_callbacks(app: Dash, explorer: Explorer) -> None:
    outputs = {id: Output(id, "children") for id in _PARTS} | {
        "elements": Output("graph", "elements"),
        "layout": Output("graph", "layout"),
        "drawn": Output("drawn", "data"),
        "shown": Output("shown", "data"),
    }

    def fill(asked: Asked, drawn: dict[str, Any] | None) -> dict[str, Any]:
        try:
            parts = PageUpdate(explorer, asked, drawn or {}).parts()
        except CuratorError as error:
            # A store that is down may come back, and a page that refreshes then does too.
            shown = {"isNew": not isinstance(error, StoreError), "url": asked["url"]}
            parts = {"problem": _problem(error), "drawn": None, "shown": shown}
        return dict.fromkeys(outputs, no_update) | parts

    def event(id: str | None, asked: Asked) -> Any:
        try:
            number = Address((("event", id),) if id else ()).number("event")
            return (
                []
                if number is None
                else event_panel(explorer, number, Address.of_url(asked["url"]))
            )
        except CuratorError as error:
            return _problem(error)

    def holdings(page: str) -> list[Any]:
        """Return the start page's totals, or the choices for the log viewer's filters."""
        # Ignore a store error here, because the page itself reports it.
        with suppress(StoreError):
            if page == "start":
                return [holdings_line(explorer.stats(), explorer.describer()), *[no_update] * 3]
            if page == "logs":
                held = explorer.stats()
                names = held.services, held.hosts, held.logs
                return [no_update, *(sorted(list(each)[:_CHOICES]) for each in names)]
        return [no_update] * 4

    def suggestions(text: str | None) -> list[Any]:
        try:
            return suggested(explorer, storable_text(text or "").strip())
        except StoreError:
            return []

    app.callback(output=outputs, inputs=[Input("address", "data"), State("drawn", "data")])(fill)
    app.callback(Output("event", "children"), Input("event-id", "data"), State("address", "data"))(
        event
    )
    app.callback(Output("suggestions", "children"), Input("typed", "data"))(suggestions)
    choices = [Output(control_id(name), "data") for name in ("service", "host", "log")]
    app.callback(Output("holdings", "children"), *choices, Input("page-name", "data"))(holdings)
    _add_browser_callbacks(app)


def _add_browser_callbacks(app: Dash) -> None:
    def in_browser(name: str, *dependencies: Any, at_start: bool = False) -> None:
        function = ClientsideFunction("curator", name)
        app.clientside_callback(function, *dependencies, prevent_initial_call=not at_start)

    in_browser("begin", Input("styles", "data"), at_start=True)
    in_browser("edited", Input(control_id(ALL), "value"))
    in_browser("shown", Input("shown", "data"))


def _problem(error: CuratorError) -> html.Div:
    home = link("Go to the start page")
    if isinstance(error, StoreError):
        again = "Check the database and its disk, then reload this page."
        return notice("The store is down", str(error), again)
    if isinstance(error, NotFound):
        return notice("Not found", cut(str(error)), ["Search for it above. Or: ", home])
    return notice("This link is not right", cut(str(error)), home)
