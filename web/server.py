"""Runs the site on waitress."""

import errno
import logging
import socket
from ipaddress import ip_address

from waitress.server import create_server

from smellkg import Collection, SmellKGError
from web import allowances, models
from web.app import create_app
from web.pages import sparql
from web.safety import is_local
from web.settings import Settings

PAGE_THREADS = 8  # stay free for pages, however many queries and model calls there are


class Server:
    """Listens from the moment it is made, so its address can be announced before `run`."""

    def __init__(self, collection: Collection, host: str, port: int, settings: Settings) -> None:
        listener = _listen(host, port)
        number, port = listener.getsockname()[:2]
        bound = ip_address(number)
        name = f"[{bound}]" if bound.version == 6 else str(bound)
        self.address = f"http://{'localhost' if bound.is_unspecified else name}:{port}/"
        private = bound.is_loopback and is_local(collection.base_url)
        self.is_read_only = not private and not settings.secret
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a gallery makes a queue
        largest = allowances.PICTURE_BYTES if self.is_read_only else allowances.UPLOAD_BYTES
        self._waitress = create_server(
            create_app(collection, settings, public=not bound.is_loopback),
            sockets=[listener],
            threads=sparql.MOST_ADMITTED + models.MOST_ADMITTED + PAGE_THREADS,
            max_request_body_size=largest,
            clear_untrusted_proxy_headers=False,  # they tell a proxy's visitors from the owner
        )

    def run(self) -> None:
        """Serve until Ctrl+C."""
        self._waitress.run()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SmellKGError(f"port {port} is in use; choose another with --port") from None
        raise SmellKGError(f"cannot serve on {host}, port {port}: {error.strerror}") from None
