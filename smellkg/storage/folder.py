"""The names in a collection's folder, and its format version."""

import json
from pathlib import Path

from filelock import FileLock

from smellkg import related
from smellkg.errors import SmellKGError
from smellkg.storage.database import Database
from smellkg.storage.files import written_whole

FORMAT = 1
SETTINGS = "collection.json"
DATABASE = "collection.sqlite"
LOCK = "collection.lock"
CONCEPTS = "concepts.ttl"
ADOPTED = "adopted.nt"  # the concepts that came with imported RDF
RELATED = related.FILE
VOCABULARY_FILES = (CONCEPTS, ADOPTED, RELATED)  # each exists only if it has something to say
FILES = "files"
SCRATCH = ".scratch-"  # begins the name of a folder that a crash may leave behind


def read_base_url(settings: bytes, place: Path) -> str:
    """From the content of a settings file. One of a newer format is refused."""
    try:
        stated = json.loads(settings)
        if stated["format"] > FORMAT:
            raise SmellKGError(f"{place} was made by a newer SmellKG; upgrade to open it")
        return str(stated["base_url"])
    except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError) as error:
        raise SmellKGError(f"{place / SETTINGS} is damaged: {error}") from error


def concept_files(folder: Path) -> list[Path]:
    return list(filter(Path.exists, [folder / CONCEPTS, folder / ADOPTED]))


def initialise(folder: Path, base_url: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    ours = ("collection.", ".")
    if any(not path.name.startswith(ours) for path in folder.iterdir()):
        if (folder / SETTINGS).exists():
            return  # another process has just made it
        raise SmellKGError(f"{folder} holds other files; a collection needs a folder of its own")
    with FileLock(folder / LOCK):
        if not (folder / SETTINGS).exists():
            Database(folder / DATABASE).create()
            with written_whole(folder / SETTINGS) as file:
                file.write(json.dumps({"format": FORMAT, "base_url": base_url}).encode())
