"""Starts a throwaway Virtuoso on loopback, for tests and benchmarks.

It needs only the server's program: Debian's virtuoso-opensource-7-bin, or conda-forge's
virtuoso-opensource.
"""

import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import Store

from smellkg.graph import sending
from smellkg.graph.server import Server

PROGRAM = shutil.which("virtuoso-t")
USER = PASSWORD = "dba"  # of every new database
STARTUP_SECONDS = 120

_SETTINGS = """\
[Database]
DatabaseFile = virtuoso.db
ErrorLogFile = virtuoso.log
TransactionFile = virtuoso.trx
xa_persistent_file = virtuoso.pxa
TempStorage = TempDatabase

[TempDatabase]
DatabaseFile = temporary.db
TransactionFile = temporary.trx

[Parameters]
ServerPort = 127.0.0.1:{sql_port}
DisableUnixSocket = 1
CaseMode = 2
NumberOfBuffers = {buffers}
MaxDirtyBuffers = {buffers}
MaxQueryMem = 1G

[HTTPServer]
ServerPort = 127.0.0.1:{http_port}
ServerThreads = 8

[SPARQL]
ResultSetMaxRows = {max_rows}
"""


class Virtuoso(NamedTuple):
    url: str
    pid: int
    sql_port: int

    @property
    def query_url(self) -> str:
        return f"{self.url}/sparql"

    @property
    def update_url(self) -> str:
        return f"{self.url}/sparql-auth"

    def index_text(self) -> None:
        """Build the index that `bif:contains` needs."""
        statements = (
            "DB.DBA.RDF_OBJ_FT_RULE_ADD(null, null, 'all'); DB.DBA.VT_INC_INDEX_DB_DBA_RDF_OBJ();"
        )
        client = ["isql-vt", f"127.0.0.1:{self.sql_port}", USER, PASSWORD, f"exec={statements}"]
        subprocess.run(client, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def running(folder: Path, *, max_rows: int = 10_000, megabytes: int = 80) -> Iterator[Virtuoso]:
    """A server with its database in `folder`. As packaged, it cuts answers at 10,000 rows."""
    if not PROGRAM:
        raise FileNotFoundError("virtuoso-t is not on the PATH")
    sql_port, http_port = _free_ports()
    (folder / "virtuoso.ini").write_text(
        _SETTINGS.format(
            sql_port=sql_port, http_port=http_port, buffers=megabytes * 128, max_rows=max_rows
        )
    )
    log = folder / "output.log"
    command = [PROGRAM, "+foreground", "+configfile", "virtuoso.ini"]
    with (
        log.open("wb") as output,
        subprocess.Popen(command, cwd=folder, stdout=output, stderr=output) as server,
    ):
        try:
            deadline = time.monotonic() + STARTUP_SECONDS
            while b"Server online at" not in log.read_bytes():
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"Virtuoso did not start:\n{log.read_text()[-1000:]}")
                time.sleep(0.1)
            yield Virtuoso(f"http://127.0.0.1:{http_port}", server.pid, sql_port)
        finally:
            server.kill()


def send(server: Server, snapshot: Path) -> float:
    """As `smellkg server connect` does, but leaving the collection unconnected."""
    start, store = time.perf_counter(), Store.read_only(str(snapshot))
    whole = {g for g in store.named_graphs() if g.value.endswith(("/vocabulary", "/imported"))}
    for step in sending.steps(server, store, None, whole):
        step()
    return time.perf_counter() - start


def _free_ports() -> tuple[int, int]:
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as two,
    ):
        return one.getsockname()[1], two.getsockname()[1]
