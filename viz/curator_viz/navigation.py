"""The tabs that say where the user is: the sections, and the views within each."""

from typing import Any

from dash import html

from curator_viz.address import Address
from curator_viz.widgets import attributes

# Each section's views, with their titles. The section's own link opens the first.
_SECTIONS = {
    "Map": {"map": "Map"},
    "Runs": {"runs": "Runs"},
    "Logs": {"logs": "Lines", "patterns": "Patterns"},
    "Why": {"why": "Why"},
    "Checks": {"checks": "Findings", "shapes": "Shapes"},
    "Producers": {"producers": "Producers", "verify": "Verify"},
}
# The log viewer and its patterns link to each other themselves, since they pass on their filters.
_WITH_TABS = "Checks", "Producers"


def section_links() -> html.Nav:
    """Render the header's links. 0-navigation.js marks the current one by its `data-views`."""
    links = [
        html.A(
            name,
            href=Address().changed(view=None if name == "Map" else next(iter(views))).query,
            **attributes(data_views=" ".join(views)),
        )
        for name, views in _SECTIONS.items()
    ]
    return html.Nav(links, className="tabs sections", **attributes(aria_label="Sections"))


def view_tabs(here: Address) -> html.Nav | None:
    """Render the other views of what the page is about, or else those of its section."""
    view = here.get("view") or ""
    if names := subject_names(here):
        asked = Address().changed(id=names, when=here.get("when"))
        tabs = {
            "Lineage": asked,
            "Why": asked.changed(view="why"),
            "Impact": Address().changed(view="impact", id=names),
            "Compare": asked.changed(view="diff", id=None, bad=names[0]),
            "History": Address().changed(view="history", id=names[0]),
        }
    elif views := next((_SECTIONS[name] for name in _WITH_TABS if view in _SECTIONS[name]), None):
        tabs = {title: Address().changed(view=each) for each, title in views.items()}
    else:
        return None
    links = [_tab(title, to, here, (to.get("view") or "") == view) for title, to in tabs.items()]
    return html.Nav(links, className="tabs", **attributes(aria_label="Views"))


def subject_names(here: Address) -> list[str]:
    """Return the names of the vertices that the page is about."""
    view = here.get("view")
    is_about_ids = view in (None, "why", "impact", "history")
    return here.all("bad") if view == "diff" else here.all("id") if is_about_ids else []


def _tab(title: str, address: Address, here: Address, is_current: bool) -> Any:
    if is_current:
        return html.A(title, href=here.query, **attributes(aria_current="page"))
    return html.A(title, href=address.query)
