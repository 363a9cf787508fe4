"""Another SPARQL 1.1 server, on which two graphs are ours: the union, and its ledger."""

import json
import os
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from pyoxigraph import Literal, QueryResultsFormat, QuerySolutions, parse_query_results

from smellkg.errors import SmellKGError
from smellkg.graph.queries import JSON, LimitError, Result
from smellkg.graph.snapshots import Stamp
from smellkg.namespaces import PREFIXES

if TYPE_CHECKING:
    import httpx2

USER, PASSWORD = "SMELLKG_SERVER_USER", "SMELLKG_SERVER_PASSWORD"  # environment variables
FORMAT = 1
CONNECT_SECONDS = 10
PATIENCE_SECONDS = 600  # clearing a large graph takes minutes

# On one line, so that the server's line numbers are the query's.
_PROLOGUE = "".join(f"PREFIX {prefix}: <{iri}> " for prefix, iri in PREFIXES.items())


class ServerError(SmellKGError):
    """The server cannot be used. The message has its address, so it is for the owner alone."""


class RefusedError(ServerError):
    """The server is there, and would not do what was asked."""


class State(NamedTuple):
    """What the ledger says of our graph."""

    keeper: str  # which collection's it is
    stamp: Stamp | None = None  # what it last held whole
    towards: Stamp | None = None  # what an unfinished update was making of it,
    snapshot: str = ""  # from which snapshot,
    steps: int = 0  # and how far that came

    def is_at(self, stamp: Stamp) -> bool:
        return self.stamp == stamp and self.towards is None

    @classmethod
    def parse(cls, text: str) -> Self:
        version, *fields = json.loads(text)
        if version > FORMAT:
            raise ServerError("the server's graph was written by a newer SmellKG; upgrade")
        keeper, stamp, towards, snapshot, steps = fields
        return cls(keeper, stamp and Stamp(*stamp), towards and Stamp(*towards), snapshot, steps)


class Server(NamedTuple):
    query_url: str
    update_url: str
    graph: str

    @property
    def ledger(self) -> str:
        return f"{self.graph}/ledger"

    def answer(self, query: str, stamp: Stamp) -> Result | None:
        """None if the server was not at this stamp throughout, or cannot run the query."""
        if not self._is_at(stamp):
            return None
        try:
            result = self.query(query, self.graph)
        except RefusedError:
            return None
        return result if self._is_at(stamp) else None

    def state(self) -> State | None:
        text = self.value("SELECT ?state { ?graph skg:state ?state }", self.ledger)
        return State.parse(text) if text else None

    def note(self, state: State) -> None:
        ledger, text = f"GRAPH <{self.ledger}>", Literal(json.dumps([FORMAT, *state]))
        self.update(
            f"DELETE WHERE {{ {ledger} {{ <{self.graph}> skg:state ?state }} }} ; "
            f"INSERT DATA {{ {ledger} {{ <{self.graph}> skg:state {text} }} }}"
        )

    def is_empty(self, graph: str) -> bool:
        return self.value("SELECT ?s { ?s ?p ?o } LIMIT 1", graph) is None

    def value(self, query: str, graph: str | None = None) -> str | None:
        """The first column of the first row."""
        rows = self.query(query, graph)
        assert isinstance(rows, QuerySolutions)
        return next((str(row[0].value) for row in rows), None)

    def query(self, query: str, graph: str | None) -> Result:
        """SELECT or ASK. Virtuoso cuts the answer to CONSTRUCT short with no sign at all."""
        dataset = {"default-graph-uri": graph} if graph else {}
        response = _post(self.query_url, data={"query": _PROLOGUE + query, **dataset})
        if rows := response.headers.get("X-SPARQL-MaxRows"):
            raise LimitError(f"the server cut the answer off at {rows} rows; add a LIMIT")
        try:
            return parse_query_results(response.content, QueryResultsFormat.JSON)
        except SyntaxError:
            raise ServerError(f"{self.query_url}: does not answer as a SPARQL server") from None

    def update(self, update: str) -> None:
        headers = {"Content-Type": "application/sparql-update"}
        _post(self.update_url, content=_PROLOGUE + update, headers=headers)

    def _is_at(self, stamp: Stamp) -> bool:
        return (state := self.state()) is not None and state.is_at(stamp)


def _post(url: str, **body: Any) -> "httpx2.Response":
    """Credentials go only to an address that asks for them."""
    import httpx2

    user, password = os.environ.get(USER), os.environ.get(PASSWORD, "")
    client = _client(url, user, password)
    try:
        response = client.post(url, **body)
        if response.status_code == 401 and user:
            is_digest = "digest" in response.headers.get("WWW-Authenticate", "").lower()
            client.auth = (httpx2.DigestAuth if is_digest else httpx2.BasicAuth)(user, password)
            response = client.post(url, **body)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise ServerError(f"{url}: cannot be reached ({error})") from None
    if response.status_code in (401, 403):
        raise ServerError(f"{url}: needs an account with the right, in {USER} and {PASSWORD}")
    if response.headers.get("X-SQL-State") == "S1TAT":  # Virtuoso's "anytime" answer
        raise LimitError("the server ran out of time, and gave only a part of the answer")
    if not response.is_success:
        reason = response.text.strip().partition("\n")[0][:300]
        kind = RefusedError if response.status_code in (400, 500) else ServerError
        raise kind(f"{url}: answered {response.status_code} {response.reason_phrase}: {reason}")
    return response


@lru_cache(maxsize=4)
def _client(url: str, user: str | None, password: str) -> "httpx2.Client":
    """One for each address and account, since it remembers how to sign in there."""
    import httpx2

    timeout = httpx2.Timeout(PATIENCE_SECONDS, connect=CONNECT_SECONDS)
    return httpx2.Client(headers={"Accept": JSON, "User-Agent": "SmellKG"}, timeout=timeout)
