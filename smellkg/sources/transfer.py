"""One HTTP download, within limits of time, size and reach."""

import ipaddress
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.message import Message
from typing import IO, TYPE_CHECKING, Any, Literal

from smellkg.errors import SmellKGError
from smellkg.progress import byte_progress
from smellkg.sources.descriptions import is_web_address

if TYPE_CHECKING:
    import httpx2

Network = Literal["the internet", "a private network", "a link-local address", "this machine"]

MAX_MEGABYTES = 500
PATIENCE_SECONDS = 30.0  # each such period must bring _LEAST_BYTES
_LEAST_BYTES = 30_000
_MAX_PERIODS = 60
_MAX_REDIRECTS = 10
_HEADERS = {"User-Agent": "SmellKG", "Accept-Encoding": "gzip"}


@dataclass(frozen=True)
class Reply:
    media_type: str
    file_name: str | None
    network: Network


def transfer(url: str, file: IO[bytes], named_from: Network | None) -> Reply:
    """Write what is at a URL into the file. A redirect is trusted no more than its sender."""
    import httpx2

    watch, target = _Watch(url, named_from), url
    try:
        with watch.running(), httpx2.Client(headers=_HEADERS, timeout=PATIENCE_SECONDS) as client:
            for _ in range(_MAX_REDIRECTS + 1):
                if not is_web_address(target):
                    raise SmellKGError(f"{url}: only http and https URLs are read")
                watch.approach(httpx2.URL(target).raw_host.decode())
                with client.stream("GET", target, extensions={"trace": watch.trace}) as response:
                    if response.next_request is None:
                        return _save(response, file, watch)
                    target, watch.named_from = str(response.next_request.url), watch.network
    except httpx2.TimeoutException as error:
        raise watch.too_slow() from error
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError, OverflowError) as error:
        raise SmellKGError(f"{url}: could not be downloaded ({error})") from error
    raise SmellKGError(f"{url}: redirects more than {_MAX_REDIRECTS} times")


def check_reach(url: str, network: Network, named_from: Network | None) -> None:
    """A manifest or a redirect may lead to the internet, or to the network that it came from."""
    if named_from and network not in (named_from, "the internet"):
        raise SmellKGError(
            f"{url}: leads to {network}, where a manifest or redirect from elsewhere may not lead"
        )


def network_of(address: str) -> Network:
    ip = ipaddress.ip_address(address)
    ip = getattr(ip, "ipv4_mapped", None) or ip
    if ip.is_loopback or ip.is_unspecified:
        return "this machine"
    if ip.is_link_local:
        return "a link-local address"
    return "the internet" if ip.is_global else "a private network"


def _save(response: "httpx2.Response", file: IO[bytes], watch: "_Watch") -> Reply:
    url, headers = watch.url, response.headers
    if response.status_code != 200:
        answer = f"{response.status_code} {response.reason_phrase}"
        raise SmellKGError(f"{url}: the server answered {answer}")
    # Layered compression could unpack past the limit within one chunk.
    if "," in headers.get("content-encoding", ""):
        raise SmellKGError(f"{url}: the server sent it compressed several times over")
    too_large = SmellKGError(f"{url}: is larger than the limit of {MAX_MEGABYTES} MB")
    if (size := int(headers.get("content-length", 0))) > MAX_MEGABYTES * 10**6:
        raise too_large
    for chunk in byte_progress(response.iter_bytes(), "Downloading", size or None):
        watch.received += file.write(chunk)
        if watch.received > MAX_MEGABYTES * 10**6:
            raise too_large
    disposition = Message()
    disposition["content-disposition"] = headers.get("content-disposition", "")
    media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
    return Reply(media_type, disposition.get_filename(), watch.network)


class _Watch:
    """Checks where a download connects, and hangs up when it is too slow.

    A socket's own timeout starts again with each byte, so a dripping server never meets it.
    """

    def __init__(self, url: str, named_from: Network | None) -> None:
        self.url = url
        self.named_from = named_from
        self.network: Network = "the internet"
        self.received = 0
        self._host = ""
        self._is_direct = False
        self._sockets: list[socket.socket] = []
        self._finished = threading.Event()
        self._gave_up = False

    def approach(self, host: str) -> None:
        """Refuse a host that is out of reach, before anything connects to it."""
        self._host, self.network = host, "the internet"
        with suppress(socket.gaierror):  # behind a proxy, only the proxy may know the name
            for *_, address in socket.getaddrinfo(host, None):
                self._reach(str(address[0]))

    def trace(self, event: str, details: dict[str, Any]) -> None:
        if event == "connection.connect_tcp.started":
            self._is_direct = details["host"] == self._host
        elif event == "connection.connect_tcp.complete":
            connection = details["return_value"].get_extra_info("socket")
            self._sockets.append(connection.dup())  # TLS takes over the original
            if self._gave_up:
                raise self.too_slow()
            if self._is_direct:  # a name can resolve differently the second time
                self._reach(connection.getpeername()[0])

    @contextmanager
    def running(self) -> Iterator[None]:
        timer = threading.Thread(target=self._hang_up_when_slow, daemon=True)
        timer.start()
        try:
            yield
        finally:
            self._finished.set()
            timer.join()
            for connection in self._sockets:
                connection.close()
            if self._gave_up:  # hanging up can look like the end of the file
                raise self.too_slow()

    def too_slow(self) -> SmellKGError:
        return SmellKGError(f"{self.url}: timed out; the server is too slow")

    def _reach(self, address: str) -> None:
        self.network = network_of(address)
        check_reach(self.url, self.network, self.named_from)

    def _hang_up_when_slow(self) -> None:
        for _ in range(_MAX_PERIODS):
            before = self.received
            if self._finished.wait(PATIENCE_SECONDS):
                return
            if self.received - before < _LEAST_BYTES:
                break
        self._gave_up = True
        for connection in self._sockets:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
