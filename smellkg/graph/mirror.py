"""Keeps a copy of a collection's graph on a SPARQL server, once its owner has connected one."""

import hmac
import json
import logging
from itertools import islice
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from filelock import FileLock
from pyoxigraph import NamedNode, Store

from smellkg.errors import SmellKGError, one_line
from smellkg.graph import sending
from smellkg.graph.server import FORMAT, PASSWORD, USER, Server, ServerError, State
from smellkg.progress import progress
from smellkg.storage.files import written_whole

if TYPE_CHECKING:
    from smellkg.collection import Collection

FILE = "server.json"  # which neither a backup nor a public copy holds

_log = logging.getLogger(__name__)


class Mirror:
    def __init__(self, collection: "Collection") -> None:
        self._collection = collection
        self._file, self._place = collection.folder / FILE, str(collection.folder.resolve())
        self._lock = FileLock(collection.folder / "server.lock")

    @property
    def server(self) -> Server | None:
        """A folder that was copied or moved is not connected: two must not write one graph."""
        server, place = self._stored()
        return server if place == self._place else None

    def connect(
        self,
        query_url: str,
        update_url: str | None = None,
        graph: str | None = None,
        *,
        replace: bool = False,
    ) -> Server:
        """Send the graph, and from now on each change. Another's graph needs `replace`."""
        graph = graph or f"{self._collection.base_url}graph"
        server = Server(_address(query_url), _address(update_url or query_url), _iri(graph))
        with self._lock:
            if (earlier := self.server) and earlier != server:
                raise SmellKGError(f"already connected to {earlier.query_url}; disconnect first")
            state = server.state()
            if state is None or state.keeper != self._keeper:
                self._claim(server, replace)
            with written_whole(self._file) as file:
                stored = {"format": FORMAT, "folder": self._place, "server": server._asdict()}
                file.write(json.dumps(stored, indent=2).encode())
            self.catch_up()
        return server

    def disconnect(self, *, clear: bool = False) -> None:
        """`clear` also takes our graphs off the server."""
        with self._lock:
            if clear:
                server = self.connected()
                self._state(server)
                server.note(State(self._keeper))
                sending.clear(server)
            self._file.unlink(missing_ok=True)

    def disconnect_for_restore(self) -> None:
        """A backup may hold what has since been withdrawn, so only the owner can publish it."""
        if server := self.server:
            _log.warning("Disconnected from %s; connect again to update it.", server.query_url)
            self.disconnect()

    def connected(self) -> Server:
        if not (server := self.server):
            raise SmellKGError(
                "no server is connected to this folder; see `smellkg server connect`"
            )
        return server

    def is_up_to_date(self) -> bool:
        state = self._state(self.connected())
        with self._collection.graph.update_since(state.stamp) as update:
            return state.is_at(update.stamp)

    def catch_up(self) -> None:
        """Send what the server lacks. After a failure, it goes on where that stopped."""
        with self._lock:
            server, graph = self.connected(), self._collection.graph
            state = self._state(server)
            with graph.update_since(state.stamp) as (snapshot, stamp, graphs):
                if state.is_at(stamp):
                    return
                if state.towards and not state.towards.leads_to(stamp):
                    graphs = None
                since = None if graphs is None else state.stamp
                begun = State(self._keeper, since, stamp, snapshot.name)
                done = state.steps if state._replace(steps=0) == begun else 0
                server.note(begun._replace(steps=done))
                growing = {graph.describer.graph(name) for name in ("vocabulary", "imported")}
                steps = sending.steps(server, Store.read_only(str(snapshot)), graphs, growing)
                for step in progress(islice(steps, done, None), "Sending the graph", "batch"):
                    step()
                    done += 1
                    server.note(begun._replace(steps=done))
                server.note(State(self._keeper, stamp))

    def follow(self, *, must: bool = False) -> None:
        """Catch up after a change, if connected. Unless it `must`, a failure is only a warning."""
        if not self._file.exists():
            return
        if not self.server:
            _log.warning("This folder was moved or copied, so its server was not updated.")
            return
        try:
            self.catch_up()
        except SmellKGError as error:
            message = f"done here, but the server is behind until `smellkg server sync`: {error}"
            if must:
                raise ServerError(message) from error
            _log.warning("Warning: %s", one_line(ServerError(message)))

    @property
    def _keeper(self) -> str:
        secret = self._collection.database.setting("secret")
        return hmac.digest(secret.encode(), b"\0keeper", "sha256").hex()[:16]

    def _state(self, server: Server) -> State:
        state = server.state() or State(self._keeper)
        if state.keeper != self._keeper:
            raise ServerError(f"another collection has taken over <{server.graph}> on the server")
        return state

    def _claim(self, server: Server, replace: bool) -> None:
        if not replace and not all(map(server.is_empty, (server.graph, server.ledger))):
            raise ServerError(
                f"<{server.graph}> on the server holds other data. "
                "Choose another --graph, or give --replace."
            )
        server.note(State(self._keeper))
        if server.state() != State(self._keeper):
            raise ServerError(f"{server.query_url}: does not show what {server.update_url} is sent")
        if not server.is_empty(f"{server.ledger}/nothing"):
            raise ServerError(f"{server.query_url}: ignores default-graph-uri, which queries need")

    def _stored(self) -> tuple[Server | None, str | None]:
        try:
            stored = json.loads(self._file.read_bytes())
            if stored["format"] > FORMAT:
                raise ServerError(f"{self._file} was written by a newer SmellKG; upgrade")
            return Server(**stored["server"]), stored["folder"]
        except FileNotFoundError:
            return None, None
        except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError) as error:
            raise ServerError(f"{self._file} is damaged ({error}); disconnect") from error


def _address(url: str) -> str:
    if "@" in url.partition("//")[2].partition("/")[0]:
        raise SmellKGError(f"the address is stored, so give the account in {USER} and {PASSWORD}")
    if not url.lower().startswith(("http://", "https://")) or not urlsplit(_iri(url)).hostname:
        raise SmellKGError(f"{url}: a server's address starts with http:// or https://")
    return url


def _iri(iri: str) -> str:
    try:
        return NamedNode(iri).value
    except ValueError as error:
        raise SmellKGError(f"{iri} is not an IRI: {error}") from None
