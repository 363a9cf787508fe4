"""What keeps other sites from reading a private collection, and its texts from acting as code."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Flask, Response, request
from werkzeug.exceptions import SecurityError

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; img-src 'self' data:; style-src 'self'; "
    "script-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def protect(app: Flask, base_url: str, *, public: bool) -> None:
    def check_host() -> None:
        # Any site can point its own name at this machine. A proxy's name is in the base URL.
        # Flask's TRUSTED_HOSTS cannot list an IPv6 address.
        if not is_local(request.host_url) and not is_at(base_url):
            raise SecurityError("this site answers to localhost, and to its base URL's host")

    if not public:
        app.before_request(check_host)
    app.after_request(_with_headers)


def share(response: Response) -> Response:
    """Lets other sites' scripts read a published collection, and only local ones a private one."""
    if not is_local(request.host_url):
        response.access_control_allow_origin = "*"
    elif request.origin and is_local(request.origin):
        response.access_control_allow_origin = request.origin
    response.headers["Access-Control-Allow-Headers"] = "Accept, Content-Type"
    response.vary.add("Origin")
    return response


def is_web_link(url: str | None) -> bool:
    return url is not None and url.lower().startswith(("http://", "https://"))


def is_at(url: str) -> bool:
    """Whether the request names this URL's host."""
    return _host(request.host_url) == (_host(url) or "localhost")


def is_local(url: str) -> bool:
    return _host(url) == "localhost" or is_loopback(_host(url))


def is_loopback(address: str | None) -> bool:
    try:
        return ip_address(address or "").is_loopback
    except ValueError:
        return False


def _with_headers(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
