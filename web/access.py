"""Who the owner is, and that nobody else changes anything.

Every POST counts as a change unless it is listed here, so a new route is guarded unasked.
"""

import hmac
import secrets
from datetime import timedelta

from flask import Flask, abort, g, request, session
from flask.sessions import SecureCookieSessionInterface

from web import current
from web.safety import is_at, is_loopback

SIGNED_IN_FOR = timedelta(hours=12)
_ONLY_READ = {"match.result", "match.twin", "search.by_picture"}
_FORWARDED = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")


class _Cookies(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        """Behind a proxy, only the base URL tells that the browser speaks HTTPS."""
        base_url = current.collection().base_url
        return base_url.startswith("https:") and is_at(base_url)


def guard(app: Flask) -> None:
    app.secret_key = secrets.token_bytes()  # so a restart signs the owner out
    app.session_interface = _Cookies()
    app.config.update(
        # Browsers share cookies between ports, and two collections may be served at once.
        SESSION_COOKIE_NAME=f"smellkg-{secrets.token_hex(3)}",
        SESSION_COOKIE_SAMESITE="Lax",
        PERMANENT_SESSION_LIFETIME=SIGNED_IN_FOR,
    )
    app.before_request(_check_post)


def is_owner() -> bool:
    """Whoever knows the secret; without one, whoever sits at a machine that serves only itself."""
    if "is_owner" not in g:
        site = current.site()
        known = session.get("owner") if site.settings.secret else not site.published and _is_here()
        g.is_owner = known and not _is_another_sites_doing()
    return bool(g.is_owner)


def require_owner() -> None:
    if not is_owner():
        abort(403, "only the collection’s owner can do this")


def sign_in(typed: str) -> bool:
    secret = current.site().settings.secret
    if not secret or not _same(typed, secret):
        return False
    session.clear()
    session["owner"] = True
    return True


def csrf_token() -> str:
    if "csrf" not in session:
        session["csrf"] = secrets.token_urlsafe()
    return str(session["csrf"])


def _check_post() -> None:
    if request.method in ("GET", "HEAD", "OPTIONS") or request.blueprint in (None, "sparql"):
        return
    if request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
        abort(403, "this form was sent from another site")
    if request.endpoint in _ONLY_READ:
        return
    if request.endpoint != "signing.sign_in":
        require_owner()
    if "csrf" not in session or not _same(request.form.get("csrf", ""), session["csrf"]):
        abort(403, "this form has expired; load its page again, and send it once more")


def _is_here() -> bool:
    forwarded = any(name in request.headers for name in _FORWARDED)
    return is_loopback(request.remote_addr) and not forwarded


def _is_another_sites_doing() -> bool:
    """Any page can make the owner's browser ask for an address. Following a link is different."""
    sent = request.headers.get
    return sent("Sec-Fetch-Site") == "cross-site" and sent("Sec-Fetch-Dest") != "document"


def _same(one: str, other: str) -> bool:
    return hmac.compare_digest(one.encode(errors="replace"), other.encode(errors="replace"))
