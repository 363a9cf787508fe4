"""Runs the site on waitress."""

import errno
import logging
import socket
from ipaddress import ip_address

from waitress.server import create_server

from smellkg import Collection, SmellKGError
from web.app import create_app
from web.pages.sparql import MOST_ADMITTED
from web.safety import MAX_REQUEST_BYTES

PAGE_THREADS = 8  # stay free for pages, however many queries there are


class Server:
    """Listens from the moment it is made, so its address can be announced before `run`."""

    def __init__(self, collection: Collection, host: str, port: int) -> None:
        listener = _listen(host, port)
        number, port = listener.getsockname()[:2]
        bound = ip_address(number)
        name = f"[{bound}]" if bound.version == 6 else str(bound)
        self.address = f"http://{'localhost' if bound.is_unspecified else name}:{port}/"
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a gallery makes a queue
        self._waitress = create_server(
            create_app(collection, public=not bound.is_loopback),
            sockets=[listener],
            threads=MOST_ADMITTED + PAGE_THREADS,
            max_request_body_size=MAX_REQUEST_BYTES,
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
