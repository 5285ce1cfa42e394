"""Decides who may ask for what. A path that is not named here needs the read token."""

import ipaddress
import re
import socket
from collections.abc import Collection

from fastapi import Request
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from curator.queries.wire import QUERY_ROUTE
from curator.server.api.mounted import EXPLORER
from curator.server.api.replies import failure_reply
from curator.server.credentials import Credentials, is_same_secret
from curator.server.refusals import Reason, Refused
from curator.server_connection import VERSION, VERSION_HEADER
from curator.tokens import READ_TOKEN, WRITE_TOKEN

_SAFE_METHODS = ("GET", "HEAD")
# These take the read token, whatever the method: a reader's cursors and dismissals, and a remote
# command's query. Every sender has the write token, and must not be able to silence a finding.
_READS = "/api/v1/cursors/", "/api/v1/findings/", f"{QUERY_ROUTE}/"

# These paths serve no data from the store.
_is_public = re.compile(r"/|/ui|/api/v1/(?:openapi\.json|docs(?:/static/[\w.-]+)?)").fullmatch
_host_and_port = re.compile(r"(?:\[([^]]*)\]|([^:]*))(?::\d*)?").fullmatch


class Guard:
    def __init__(
        self, app: ASGIApp, credentials: Credentials, host_names: Collection[str], base_path: str
    ) -> None:
        self._app, self._credentials, self._base = app, credentials, base_path
        self._names = {_name(host) for host in ("localhost", socket.gethostname(), *host_names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["X-Content-Type-Options"] = "nosniff"
                headers["X-Frame-Options"] = "DENY"
                headers[VERSION_HEADER] = VERSION
            await send(message)

        # A proxy may pass the base path on, or take it off.
        path = scope["path"]
        if f"{path}/".startswith(f"{self._base}/"):
            path = path.removeprefix(self._base) or "/"
        scope = {**scope, "path": self._base + path, "root_path": self._base}
        request, app = Request(scope), self._app
        try:
            if path != "/healthz":
                self._check(request, path)
        except Refused as refusal:
            app = await failure_reply(request, refusal)
        await app(scope, receive, send_guarded)

    def _check(self, request: Request, path: str) -> None:
        is_write = request.method not in _SAFE_METHODS
        if is_write and _is_cross_site(request):
            raise Refused(Reason.CROSS_SITE, "A page on another site may not send to this server.")
        if _is_public(path):
            return
        name, token = READ_TOKEN, self._credentials.read_token
        if path.startswith(f"{EXPLORER}/"):  # The explorer has its own sign-in.
            if token:
                return
        elif is_write and not path.startswith(_READS):
            name, token = WRITE_TOKEN, self._credentials.write_token
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if token is None:
            self._check_host(request.headers.get("host", "localhost"))
        elif scheme.lower() != "bearer":
            message = f"This needs the header `Authorization: Bearer TOKEN`, with {name}."
            raise Refused(Reason.CREDENTIALS, message)
        elif not is_same_secret(given.strip().encode("latin-1"), token):
            raise Refused(Reason.CREDENTIALS, f"The token is not this server's {name}.")

    def _check_host(self, host: str) -> None:
        """Refuse a Host that is neither one of this server's names nor an IP address.

        This stops DNS rebinding, in which a page's own name is made to resolve to this machine.
        """
        if (name := _name(host)) in self._names:
            return
        try:
            ipaddress.ip_address(name)
        except ValueError:
            message = f"This server is not {name[:100]!a}. If it is, start it with --allow-host."
            raise Refused(Reason.FOREIGN_HOST, message) from None


def _name(host: str) -> str:
    """Return a host's name in lower case, without its port, brackets or final dot."""
    parts = _host_and_port(host)
    return (parts[1] or parts[2] or "" if parts else host).lower().removesuffix(".")


def _is_cross_site(request: Request) -> bool:
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")
