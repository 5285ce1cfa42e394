"""Fills the shell from the address, and leaves alone the parts whose parameters are unchanged."""

import time
from contextlib import suppress
from secrets import token_hex
from typing import Any, TypedDict
from urllib.parse import urljoin

from dash import html

from curator.analysis.descriptions import Describer
from curator.model.errors import BadRequest, NotFound
from curator.model.prov.vertices import Vertex
from curator.model.times import now
from curator.queries.questions.search import SearchRequest
from curator.queries.questions.stats import OverviewRequest
from curator.queries.questions.vertices import ShowRequest
from curator_viz.address import Address
from curator_viz.answers.pages import PAGES, REFRESHED
from curator_viz.answers.parts import with_mistakes
from curator_viz.explorer import Explorer
from curator_viz.graph.elements import elements_of
from curator_viz.graph.lineage import LINEAGE_PARAMETERS
from curator_viz.navigation import subject_names, view_tabs
from curator_viz.pages.details import DetailsPanel
from curator_viz.pages.first_steps import first_steps
from curator_viz.pages.lineage import heading, lineage_table, notes
from curator_viz.pages.search import lineage_address, results_page
from curator_viz.system_map.page import MAP_PARAMETERS, RANGE_PARAMETERS, MapPage, map_heading
from curator_viz.widgets import cut, vertex_name

# The address parameters that each page depends on, and those that the selection depends on.
_OF_PAGE = {
    "start": MAP_PARAMETERS,
    "logs": (),
    "search": ("q", "listed"),
    "lineage": LINEAGE_PARAMETERS,
}
_OF_SELECTION = ("sel", "edge", "fold", "of", "id", "node", "listed")
# A page that changes by itself is read again after so long, or after so many times what it took.
_REFRESH_SECONDS, _MAP_SECONDS, _TIMES_THE_COST = 5, 30, 20


class Asked(TypedDict):
    """What the browser asks for."""

    url: str
    # This rises whenever the store is to be read again, though the address may be the same.
    turn: int


class PageUpdate:
    """One update of the page. `drawn` describes what the browser already shows."""

    def __init__(self, explorer: Explorer, asked: Asked, drawn: dict[str, Any]) -> None:
        self._explorer, self._asked, self._drawn = explorer, asked, drawn
        self._here = Address.of_url(asked["url"])
        self._words: Describer = explorer.describer()
        self._parts: dict[str, Any] = {"problem": None}
        # What the scripts are told, and what the next update is.
        self._shown: dict[str, Any] = {}
        self._now = dict(drawn)
        self._began = time.monotonic()

    def parts(self) -> dict[str, Any]:
        here = self._here
        # The entries that are picked in a history need no reply from the server.
        own = here.only(*_OF_PAGE[here.page]) if here.page in _OF_PAGE else here.changed(pick=None)
        now = {
            "page": f"{self._asked['turn']} {here.page}{own.query}",
            "table": here.get("table"),
            "selection": here.only(*_OF_SELECTION).query,
        }
        is_new = now["page"] != self._drawn.get("page")
        changed = {name for name in now if is_new or now[name] != self._drawn.get(name)}
        if is_new:
            self._parts |= {"tabs": view_tabs(here), "heading": None, "updated": None, "page": []}
            self._shown["isNew"] = True
        if here.page == "start":
            self._map(changed)
        elif here.page == "lineage":
            self._lineage(changed)
        elif is_new and here.page == "answer":
            self._answer()
        elif is_new and here.page == "search":
            self._search()
        if here.page not in ("start", "lineage"):
            self._now.pop("reading", None)
        if "selection" in changed and here.page not in ("answer", "start"):
            self._parts["subject"] = self._subject()
        return self._parts | {"drawn": self._now | now, "shown": self._shown}

    def _answer(self) -> None:
        here, view = self._here, self._here.choice("view", *PAGES)
        self._shown["title"] = view.title()
        self._parts["page"] = with_mistakes(PAGES[view](self._explorer, here, self._words))
        if len(names := subject_names(here)) == 1 and (vertex := self._vertex(names[0])):
            name = html.Span(vertex_name(vertex, self._words), className="vertex")
            self._parts["heading"] = html.H2(name)
        if view in REFRESHED:
            self._refresh_after(_REFRESH_SECONDS)

    def _search(self) -> None:
        text = self._here.get("q") or ""
        found = self._explorer.ask(
            SearchRequest(text=text, limit=self._here.number("listed") or 100)
        )
        if found.only:
            self._shown["goTo"] = lineage_address(found.only, found.direction).query
            self._shown["from"] = text
        else:
            self._shown["searched"] = text
            self._parts["page"] = results_page(self._explorer, text, found)

    def _map(self, changed: set[str]) -> None:
        here, parts, now = self._here, self._parts, self._now
        span = here.only(*RANGE_PARAMETERS)
        read, is_whole = self._reading(f"map {span.query}")
        answers = []

        def heading_and_answer() -> Any:
            yield from map_heading(here)
            answers.append(self._explorer.system_map(span, is_whole, read))

        bar = with_mistakes(heading_and_answer())
        # Comparing follows at once, and must not clear what the user has begun to type.
        if now.get("bar") != (asked := here.only(*MAP_PARAMETERS).query) or not is_whole:
            parts["heading"], now["bar"] = bar, asked
        else:
            parts.pop("heading", None)
        if not answers:
            parts |= {"heading": bar, "elements": [], "details": None, "notes": None}
            return
        answer = answers[0]
        is_empty = not (answer.nodes or answer.older_steps or span.pairs)
        self._shown["isEmpty"] = is_empty
        if is_empty:
            parts["page"] = first_steps(self._explorer.ask(OverviewRequest()), self._store_name())
            self._refresh_after(_REFRESH_SECONDS)
            return
        page = MapPage(answer, here, self._words)
        if "page" in changed:
            self._draw(page.drawing.elements())
            parts["notes"] = page.notes()
            self._refresh_after(_MAP_SECONDS)
        if not is_whole:
            self._shown["refreshIn"] = 0
        if "table" in changed:
            parts["table"] = page.drawing.table() if here.get("table") else None
        if "selection" in changed:
            parts["details"], self._shown["chosen"] = page.panel(), here.get("node")
            self._shown["route"] = []

    def _store_name(self) -> str:
        """Return the `--db` that leads to this store: the server's address, if it takes records."""
        store = self._explorer.store_name
        return store or urljoin(self._asked["url"], "..").removesuffix("/")

    def _lineage(self, changed: set[str]) -> None:
        here, words, parts = self._here, self._words, self._parts
        read, is_whole = self._reading(f"lineage {here.only('id', 'when').query}")
        has_why = here.get("dir") != "down"
        lineage = self._explorer.lineage(here.only(*LINEAGE_PARAMETERS), has_why and is_whole, read)
        if has_why and not is_whole:
            self._shown["refreshIn"] = 0
        graph, picture = lineage.graph, lineage.picture
        if "page" in changed:
            drawing = graph, picture, lineage.starts, lineage.marks, lineage.matching
            self._draw(elements_of(*drawing, words))
            parts["heading"] = heading(lineage, here, words)
            parts["notes"] = notes(lineage, here, words)
            self._shown["hasLines"] = lineage.has_lines
            self._shown["title"] = cut(words.name(graph.vertices[lineage.starts[0]].label), 200)
        if "table" in changed:
            parts["table"] = lineage_table(lineage, here, words) if here.get("table") else None
        if "selection" in changed:
            panel = DetailsPanel(self._explorer, lineage, here, words)
            parts["details"], self._shown["chosen"] = panel.panel()
            self._shown["route"] = lineage.route(here.get("sel"))

    def _reading(self, subject: str) -> tuple[str, bool]:
        """Return the name of the read that the page shows, and whether that is to be whole.

        `why` can take seconds, so a drawing is first shown without it, and the browser then asks
        again. Any later turn is a fresh read.
        """
        turn, last = self._asked["turn"], self._now.get("reading")
        if not last or last["subject"] != subject:
            last = {"subject": subject, "name": token_hex(8), "isWhole": False}
        elif last["turn"] != turn:
            last = last | {
                "name": token_hex(8) if last["isWhole"] else last["name"],
                "isWhole": True,
            }
        self._now["reading"] = last | {"turn": turn}
        return last["name"], last["isWhole"]

    def _draw(self, elements: list[dict[str, Any]]) -> None:
        # A new `run` value makes the browser rerun the layout, and graph.js then frames it.
        layout = {"name": "preset", "fit": False, "run": token_hex(4)}
        self._parts |= {"elements": elements, "layout": layout}

    def _refresh_after(self, seconds: float) -> None:
        cost = time.monotonic() - self._began
        self._shown["refreshIn"] = round(1000 * max(seconds, _TIMES_THE_COST * cost))
        self._parts["updated"] = f"Updated {self._words.time(now())[11:19]}"

    def _subject(self) -> list[Any]:
        """Return the label that says whose log lines are listed."""
        names = self._here.all("of") or self._here.all("id")
        if len(names) != 1:
            return [f"of {len(names)} vertices"] if names else []
        vertex = self._vertex(names[0])
        name = vertex_name(vertex, self._words) if vertex else cut(names[0], 60)
        return ["of", html.Span(name, className="vertex")]

    def _vertex(self, name: str) -> Vertex | None:
        with suppress(NotFound, BadRequest):
            request = ShowRequest(id=[name], at=self._here.get("when"))
            return self._explorer.ask(request).vertices[0].vertex
        return None
