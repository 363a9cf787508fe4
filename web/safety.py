"""What keeps other sites from reading a private collection, and its texts from acting as code."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Flask, Response, request
from werkzeug.exceptions import SecurityError

MAX_REQUEST_BYTES = 2**20
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; img-src 'self'; style-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def protect(app: Flask, base_url: str, *, public: bool) -> None:
    proxy = _host(base_url) or "localhost"

    def check_host() -> None:
        # Any site can point its own name at this machine. A proxy's name is in the base URL.
        # Flask's TRUSTED_HOSTS cannot list an IPv6 address.
        if not _is_local(request.host_url) and _host(request.host_url) != proxy:
            raise SecurityError("this site answers to localhost, and to its base URL's host")

    app.config["MAX_CONTENT_LENGTH"] = app.config["MAX_FORM_MEMORY_SIZE"] = MAX_REQUEST_BYTES
    if not public:
        app.before_request(check_host)
    app.after_request(_with_headers)


def share(response: Response) -> Response:
    """Lets other sites' scripts read a published collection, and only local ones a private one."""
    if not _is_local(request.host_url):
        response.access_control_allow_origin = "*"
    elif request.origin and _is_local(request.origin):
        response.access_control_allow_origin = request.origin
    response.headers["Access-Control-Allow-Headers"] = "Accept, Content-Type"
    response.vary.add("Origin")
    return response


def is_web_link(url: str | None) -> bool:
    return url is not None and url.lower().startswith(("http://", "https://"))


def _with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response


def _is_local(url: str) -> bool:
    try:
        return _host(url) == "localhost" or ip_address(_host(url)).is_loopback
    except ValueError:
        return False


def _host(url: str) -> str:
    return urlsplit(url).hostname or ""
