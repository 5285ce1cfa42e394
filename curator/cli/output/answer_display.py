"""How answers print their evidence: steps, cited lines, routes and caveats."""

from collections.abc import Sequence

from curator.analysis.descriptions import first_line, gist, path_shown, short_label
from curator.analysis.reply_fields import Link
from curator.analysis.trust.gaps import Gap, incompleteness
from curator.cli.output.display import LEVEL_STYLES, Display
from curator.cli.output.terminal import paint, say
from curator.model.event import TRACEBACK, Event
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import SERVICE
from curator.settings import Settings, is_server_url

_FRAME_LINES = 4


def say_more(count: int) -> None:
    """Say how many results the limit left out, if any."""
    if count > 0:
        say(f"There are {count:,} more. Raise --limit (0 is no limit).", "dim")


class AnswerDisplay(Display):
    def __init__(self, namespaces: set[tuple[str, str]], settings: Settings) -> None:
        super().__init__(namespaces, settings.zone)
        self._settings = settings

    def url(self, link: Link) -> str:
        return f"{self._settings.explorer}{link}"

    def step(self, vertex: Vertex) -> str:
        service = vertex.text(SERVICE)
        return self.label(vertex) + (paint(f" in {service}", "magenta") if service else "")

    def cited(self, event: Event, is_whole: bool = True) -> str:
        """Format an event's time, level and source, and with `is_whole` the gist of its message."""
        parts = (
            paint(self.time(event.time or 0), "dim"),
            paint(event.level or "", LEVEL_STYLES.get(event.level or "")),
            paint(self.place(event), "dim"),
            paint(gist(event.message)) if is_whole else "",
        )
        return " ".join(filter(None, parts))

    def path(self, vertices: Sequence[Vertex]) -> str:
        def name(vertex: Vertex) -> str:
            label = self.name(vertex.label)
            return label if "activity" in vertex.kinds else short_label(vertex, label)

        names = (name(each) if isinstance(each, Vertex) else each for each in path_shown(vertices))
        return paint(" → ".join(names), "dim")

    def traceback(self, text: str) -> list[str]:
        """Return the lines of a traceback that show the fault. Only Python's has them last."""
        # The finding names the last exception already, so the room goes to its first cause.
        text = text.partition("\n\nThe above exception")[0]
        is_python = f"{TRACEBACK}\n" in text
        first, *frames = (
            text[text.index(TRACEBACK) if is_python else 0 :].expandtabs(4).splitlines()
        )
        more = len(frames) - _FRAME_LINES
        skipped = [f"  ... {more:,} more lines"] if more > 0 else []
        shown = (
            (*skipped, *frames[-_FRAME_LINES:]) if is_python else (*frames[:_FRAME_LINES], *skipped)
        )
        return [paint(first_line(line), "dim") for line in (first, *shown)]

    def close(self, link: Link | None, gaps: list[Gap], caveats: Sequence[str] = ()) -> None:
        """End an answer with its warnings and its link to the explorer."""
        for warning in (*incompleteness(gaps), *caveats):
            say(warning, "yellow")
        if link:
            is_remote = is_server_url(self._settings.db)
            where = "In the explorer" if is_remote else "With `curator serve` running"
            say(f"\n{where}: {self.url(link)}", "dim")
