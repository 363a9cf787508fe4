"""Files to graph, through each interface: what `books` and `pictures` share."""

import re
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import mkdtemp

import httpx2

from benchmarks.serving import served
from benchmarks.speed.measuring import Bench, Run, call, request, smellkg, timed
from smellkg import Collection

POLL_SECONDS = 0.05


def by_each_interface(bench: Bench, files: list[Path], other: Path) -> dict[str, Run]:
    """Into a new collection each time. Python and the server have already added `other`."""
    return {
        "command line": smellkg("add", *files, "-c", new_folder(bench)),
        "Python": call(_in_python, new_folder(bench), files, other),
        "HTTP": _by_upload(new_folder(bench), files, other),
    }


def new_folder(bench: Bench) -> Path:
    return Path(mkdtemp(dir=bench.scratch), "collection")


def _in_python(folder: Path, files: list[Path], other: Path) -> tuple[float, int]:
    collection = Collection.create(folder)
    collection.add(other)
    seconds, report = timed(lambda: collection.add(*files))
    assert report.added == len(files), report
    return seconds, report.added


def _by_upload(folder: Path, files: list[Path], other: Path) -> Run:
    Collection.create(folder)
    with served(folder) as site, httpx2.Client(base_url=site.address, timeout=60) as client:
        [token] = set(re.findall(r'name="csrf" value="([^"]+)"', client.get("curate").text))

        def upload(paths: list[Path]) -> None:
            with ExitStack() as opened:
                sent = [("files", opened.enter_context(path.open("rb"))) for path in paths]
                client.post("curate/upload", data={"csrf": token}, files=sent)
            while (job := client.get("curate.json").json()["jobs"][0])["state"] != "done":
                assert job["state"] != "failed", job
                time.sleep(POLL_SECONDS)
            assert len(job["items"]) == len(paths), job

        upload([other])
        return request(site.pid, lambda: upload(files))
