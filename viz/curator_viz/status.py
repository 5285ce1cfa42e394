"""The one look that each status has, on every page and in the drawings."""

from typing import Any, Literal, NamedTuple, TypeAlias

from dash import html

from curator.analysis.why.weights import SEVERE_KINDS

# explorer.css and graph/style.py have the colours of each tone.
Tone: TypeAlias = Literal["bad", "odd", "late", "going", "good", ""]


class Look(NamedTuple):
    tone: Tone
    sign: str


# Each look has a sign as well as a colour, for those who cannot tell the colours apart.
_BAD, _ODD, _LATE = Look("bad", "✖"), Look("odd", "▲"), Look("late", "◔")
_GOING, _GOOD, _PLAIN = Look("going", "●"), Look("good", "✓"), Look("", "")
_LOOKS = {
    **dict.fromkeys(("failed", "presumed dead", "silent", "errors", "missing", "open"), _BAD),
    **dict.fromkeys(("unusual", "warnings"), _ODD),
    **dict.fromkeys(("unfinished", "overdue", "stale", "late"), _LATE),
    **dict.fromkeys(("running", "live"), _GOING),
    "ok": _GOOD,
}


def look_of(status: str | None) -> Look:
    return _LOOKS.get(status or "", _PLAIN)


def status_of_finding(kind: str) -> str:
    """Return the status whose look a finding of this kind has."""
    if kind in SEVERE_KINDS:
        return "failed"
    return kind if kind in ("unfinished", "overdue") else "unusual"


def badge(status: str | None, text: str | None = None) -> Any:
    """Render a status, or other words in its look. Render nothing if there are no words."""
    text = text or status
    tone, sign = look_of(status)
    named: dict[str, Any] = {"data-sign": sign} if sign else {}
    return html.Span(text[:80], className=f"badge {tone}", **named) if text else None
