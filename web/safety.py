"""What keeps other sites from reading a private collection, and its texts from acting as code."""

from urllib.parse import urlsplit

from flask import Flask, Response, request

MAX_REQUEST_BYTES = 2**20
LOCAL_NAMES = ("localhost", "127.0.0.1", "::1")
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; img-src 'self'; style-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def protect(app: Flask, base_url: str, loopback: str | None) -> None:
    app.config["MAX_CONTENT_LENGTH"] = app.config["MAX_FORM_MEMORY_SIZE"] = MAX_REQUEST_BYTES
    if loopback:
        # Any site can point its own name at this machine. A proxy's name is in the base URL.
        names = {*LOCAL_NAMES, _host(base_url) or "localhost"}
        app.config["TRUSTED_HOSTS"] = [loopback, *(f"[{n}]" if ":" in n else n for n in names)]
    app.after_request(_with_headers)


def share(response: Response) -> Response:
    """Lets other sites' scripts read a published collection, and only local ones a private one."""
    origin = request.origin or ""
    host = _host(f"//{request.headers.get('Host', '')}")
    if host and host not in LOCAL_NAMES and not host.startswith("127."):
        response.access_control_allow_origin = "*"
    elif _host(origin) in LOCAL_NAMES:
        response.access_control_allow_origin = origin
    response.headers["Access-Control-Allow-Headers"] = "Accept, Content-Type"
    response.vary.add("Origin")
    return response


def is_web_link(url: str | None) -> bool:
    return url is not None and url.lower().startswith(("http://", "https://"))


def _with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response


def _host(url: str) -> str | None:
    try:
        return urlsplit(url).hostname
    except ValueError:
        return None
