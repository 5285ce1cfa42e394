"""The Dash callbacks, which fill the shell from the address and leave unchanged parts alone."""

from contextlib import suppress
from secrets import token_hex
from typing import Any

from dash import ALL, ClientsideFunction, Dash, Input, Output, State, html, no_update

from curator.analysis.descriptions import Describer
from curator.model.errors import CuratorError, NotFound
from curator.model.text.jsontext import storable_text
from curator.queries.questions.search import SearchRequest
from curator.queries.questions.vertices import ShowRequest
from curator.store.errors import StoreError
from curator_viz.address import Address
from curator_viz.answers.pages import PAGES
from curator_viz.controls import control_id
from curator_viz.explorer import Explorer
from curator_viz.graph.elements import elements_of
from curator_viz.graph.lineage import LINEAGE_PARAMETERS
from curator_viz.pages.details import DetailsPanel
from curator_viz.pages.event import event_panel
from curator_viz.pages.lineage import heading, lineage_table, notes
from curator_viz.pages.search import lineage_address, results_page, suggested
from curator_viz.pages.start import holdings_panel, start_page
from curator_viz.widgets import cut, link, notice, vertex_name

_PARTS = ("problem", "page", "heading", "notes", "table", "details", "subject")
# The address parameters that each page depends on, and those that the selection depends on.
_OF_PAGE = {"start": (), "logs": (), "search": ("q",), "lineage": LINEAGE_PARAMETERS}
_OF_SELECTION = ("sel", "edge", "fold", "of", "id")
_CHOICES = 1000


def add_callbacks(app: Dash, explorer: Explorer) -> None:
    outputs = {id: Output(id, "children") for id in _PARTS} | {
        "elements": Output("graph", "elements"),
        "layout": Output("graph", "layout"),
        "drawn": Output("drawn", "data"),
        "shown": Output("shown", "data"),
    }

    def fill(query: str, drawn: dict[str, Any] | None) -> dict[str, Any]:
        try:
            parts = _PageUpdate(explorer, Address.read(query), drawn or {}).parts()
        except CuratorError as error:
            parts = {"problem": _problem(error), "drawn": None, "shown": {"query": query}}
        return dict.fromkeys(outputs, no_update) | parts

    def event(id: str | None, query: str) -> Any:
        try:
            number = Address((("event", id),) if id else ()).number("event")
            return [] if number is None else event_panel(explorer, number, Address.read(query))
        except CuratorError as error:
            return _problem(error)

    def holdings(page: str) -> list[Any]:
        """Return the start page's totals, or the choices for the log viewer's filters."""
        # Ignore a store error here, because the page itself reports it.
        with suppress(StoreError):
            if page == "start":
                return [holdings_panel(explorer.stats(), explorer.describer()), *[no_update] * 3]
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


class _PageUpdate:
    """One update of the page, which renders only the parts that have changed.

    `drawn` describes what the browser already shows: each part's parameters, and the last event id.
    """

    def __init__(self, explorer: Explorer, here: Address, drawn: dict[str, Any]) -> None:
        self._explorer, self._here, self._drawn = explorer, here, drawn
        self._words: Describer = explorer.describer()
        self._parts: dict[str, Any] = {"problem": None}
        self._shown: dict[str, Any] = {}

    def parts(self) -> dict[str, Any]:
        here, drawn = self._here, self._drawn
        page = (
            here.page + (here.only(*_OF_PAGE[here.page]) if here.page in _OF_PAGE else here).query
        )
        now = {
            "page": page,
            "table": here.get("table"),
            "selection": here.only(*_OF_SELECTION).query,
        }
        is_new = page != drawn.get("page")
        changed = {name for name in now if is_new or now[name] != drawn.get(name)}
        last_id = self._explorer.last_id() if is_new else drawn["last_id"]
        if here.page == "lineage":
            self._lineage(changed, last_id)
        elif is_new:
            self._parts["page"] = self._page()
        if "selection" in changed and here.page != "answer":
            self._parts["subject"] = self._subject()
        return self._parts | {"drawn": now | {"last_id": last_id}, "shown": self._shown}

    def _page(self) -> list[Any]:
        if self._here.page == "start":
            return start_page(self._explorer)
        if self._here.page == "logs":
            return []
        if self._here.page == "answer":
            view = self._here.choice("view", *PAGES)
            self._shown["title"] = view.title()
            return list(PAGES[view](self._explorer, self._here, self._words))
        text = self._here.get("q") or ""
        found = self._explorer.ask(SearchRequest(text=text))
        if found.only:
            self._shown["goTo"] = lineage_address(found.only, found.direction).query
            self._shown["from"] = text
            return []
        self._shown["searched"] = text
        return results_page(self._explorer, text, found)

    def _lineage(self, changed: set[str], last_id: int) -> None:
        here, words, parts = self._here, self._words, self._parts
        lineage = self._explorer.lineage(here.only(*LINEAGE_PARAMETERS), last_id)
        graph, picture = lineage.graph, lineage.picture
        if "page" in changed:
            drawing = graph, picture, lineage.starts, lineage.marks, lineage.matching
            parts["elements"] = elements_of(*drawing, words)
            # A new `run` value makes the browser rerun the layout, and graph.js then frames it.
            parts["layout"] = {"name": "preset", "fit": False, "run": token_hex(4)}
            parts["page"] = []
            parts["heading"] = heading(lineage, words)
            parts["notes"] = notes(lineage, here, words)
            self._shown["hasLines"] = lineage.has_lines
            self._shown["title"] = cut(words.name(graph.vertices[lineage.starts[0]].label), 200)
        if "table" in changed:
            parts["table"] = lineage_table(lineage, here, words) if here.get("table") else None
        if "selection" in changed:
            parts["details"], self._shown["chosen"] = DetailsPanel(
                self._explorer, lineage, here, words
            ).panel()

    def _subject(self) -> list[Any]:
        """Return the label that says whose log lines are listed."""
        names = self._here.all("of") or self._here.all("id")
        if len(names) != 1:
            return [f"of {len(names)} vertices"] if names else []
        vertex = None
        with suppress(NotFound):
            request = ShowRequest(id=names, at=self._here.get("when"))
            vertex = self._explorer.ask(request).vertices[0].vertex
        name = vertex_name(vertex, self._words) if vertex else cut(names[0], 60)
        return ["of", html.Span(name, className="vertex")]


def _problem(error: CuratorError) -> html.Div:
    home = link("Go to the start page")
    if isinstance(error, StoreError):
        again = "Check the database and its disk, then reload this page."
        return notice("The store is down", str(error), again)
    if isinstance(error, NotFound):
        return notice("Not found", cut(str(error)), ["Search for it above. Or: ", home])
    return notice("This link is not right", cut(str(error)), home)
