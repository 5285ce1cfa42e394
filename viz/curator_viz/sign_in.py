"""The explorer's sign-in. If a token is set, no data is served until the user gives it."""

import hashlib
import hmac
import secrets

from flask import Flask, Response, make_response, redirect, render_template, request
from itsdangerous import BadSignature, TimestampSigner

from curator.queries.sessions import SESSION_SECONDS, EndedSessions

# This cookie lasts for one page view. It says that the token just given was wrong.
_WRONG = "curator_wrong_token"
_OPEN = ("/sign-in", "/sign-out", "/assets/explorer.css", "/assets/icon.svg")


def require_sign_in(server: Flask, token: str, prefix: str, ended: EndedSessions) -> None:
    # The token signs the cookie, so a session survives a restart and ends when the token changes.
    signer = TimestampSigner(token, salt="curator explorer", digest_method=hashlib.sha256)
    # Browsers share a cookie among all of a host's ports, so each token has a cookie of its own.
    cookie = f"curator_session_{hmac.new(token.encode(), b'cookie', 'sha256').hexdigest()[:8]}"

    def is_token(given: str) -> bool:
        digests = (hashlib.sha256(text.strip().encode()).digest() for text in (given, token))
        return hmac.compare_digest(*digests)

    def is_signed_in() -> bool:
        if (header := request.authorization) and header.type == "bearer":
            return is_token(header.token or "")
        return (id := session_id()) is not None and id not in ended

    def session_id() -> str | None:
        try:
            return signer.unsign(request.cookies.get(cookie, ""), SESSION_SECONDS).decode()
        except BadSignature:
            return None

    def query() -> str:
        return f"?{request.query_string.decode('latin-1')}".removesuffix("?")

    def form() -> Response:
        is_wrong = _WRONG in request.cookies
        reply = make_response(render_template("sign_in.html", query=query(), is_wrong=is_wrong))
        if is_wrong:
            reply.delete_cookie(_WRONG, path=prefix)
        return reply

    @server.get("/sign-in")
    @server.get("/sign-out")
    def to_the_page() -> Response:
        """Redirect to the explorer's one page, so that a reload never sends a form again."""
        return make_response(redirect(f"./{query()}", 303))

    @server.before_request
    def check() -> Response | None:
        if request.path in _OPEN or is_signed_in():
            return None
        return form() if request.path == "/" else make_response("Sign in first.", 401)

    @server.post("/sign-in")
    def sign_in() -> Response:
        reply = to_the_page()
        if not is_token(request.form.get("token", "")):
            reply.set_cookie(_WRONG, "1", 60, path=prefix, httponly=True, samesite="Lax")
            return reply
        # A proxy may have terminated TLS, but the Origin header still shows the browser's scheme.
        is_secure = request.is_secure or (request.origin or "").startswith("https:")
        session = signer.sign(secrets.token_urlsafe(16)).decode()
        reply.set_cookie(
            cookie,
            session,
            SESSION_SECONDS,
            path=prefix,
            secure=is_secure,
            httponly=True,
            samesite="Lax",
        )
        return reply

    @server.post("/sign-out")
    def sign_out() -> Response:
        if id := session_id():
            ended.add(id)
        reply = to_the_page()
        reply.delete_cookie(cookie, path=prefix)
        return reply
