"""The Dash application."""

from datetime import datetime, tzinfo
from functools import partial
from importlib import resources

from dash import Dash
from flask import Flask, Response, abort, make_response, redirect, request

from curator.queries.context import StoreSetup
from curator.queries.service import LocalService
from curator.queries.sessions import EndedSessions
from curator.store.database import Database
from curator_viz.callbacks import add_callbacks
from curator_viz.dismissals import dismissal_routes
from curator_viz.explorer import Explorer
from curator_viz.logs.routes import log_routes
from curator_viz.routes import answer_routes
from curator_viz.shell import shell
from curator_viz.sign_in import require_sign_in

# Mantine and AG Grid write their styles into the page, and the grid's icons are data URLs.
_POLICY = (
    "default-src 'self'; script-src 'self' {hashes}; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; font-src 'self' data:; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'self'"
)


def create_app(
    database: Database, *, prefix: str = "/", token: str | None = None, zone: tzinfo | None = None
) -> Flask:
    """Return the explorer as a WSGI application, to mount where browsers reach it at `prefix`.

    With a `token`, people must sign in with it. Times are shown in `zone`, or else this machine's.
    """
    return explorer_app(StoreSetup(database, zone), prefix, token, str(database.logs))


def explorer_app(
    store: StoreSetup, prefix: str, token: str | None, store_name: str | None = None
) -> Flask:
    """Return the explorer of a store whose settings are known, as they are to `curator serve`."""
    if token is not None and not token.strip():
        raise ValueError("The token is empty. Give a secret, or None.")
    prefix = f"/{prefix.strip('/')}/".replace("//", "/")
    server = Flask(__package__, static_folder=None)
    server.config |= {"COMPRESS_LEVEL": 3, "COMPRESS_STREAMS": False}
    server.before_request(partial(_keep_to_one_page, prefix))
    if token:
        require_sign_in(server, token, prefix, EndedSessions(store))
    app = Dash(
        __package__,
        server=server,  # type: ignore[arg-type]
        routes_pathname_prefix="/",
        requests_pathname_prefix=prefix,
        title="Curator",
        update_title=None,
        index_string=(resources.files(__package__) / "templates/index.html").read_text(),
        compress=True,
        prevent_initial_callbacks=True,
        add_log_handler=False,
        include_pages_meta=False,
        enable_mcp=False,
    )
    explorer = Explorer(LocalService(store), store_name)
    zone = store.zone
    zone_name = getattr(zone, "key", None) or datetime.now().astimezone(zone).tzname() or "UTC"
    app.layout = shell(zone_name, has_sign_in=bool(token))
    add_callbacks(app, explorer)
    server.register_blueprint(log_routes(explorer))
    server.register_blueprint(answer_routes(explorer))
    server.register_blueprint(dismissal_routes(explorer))
    policy = _POLICY.format(hashes=" ".join(app.csp_hashes()))

    @server.after_request
    def protect(reply: Response) -> Response:
        reply.headers["Content-Security-Policy"] = policy
        reply.headers["X-Content-Type-Options"] = "nosniff"
        reply.headers["Referrer-Policy"] = "same-origin"
        reply.headers.setdefault("Cache-Control", "no-store")
        return reply

    return server


def _keep_to_one_page(prefix: str) -> Response | None:
    """Redirect an empty path to `prefix`, and answer an unknown path with 404.

    Dash would serve the page at any path, and its relative links would then be wrong.
    """
    if not request.environ.get("PATH_INFO"):
        return make_response(redirect(f"{prefix}?{request.query_string.decode('latin-1')}"))
    if request.url_rule and request.url_rule.rule == "/<path:path>":
        abort(404)
    return None
