"""The quads of an RDF file, in any syntax, within limits of size and nesting."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, cast
from xml.parsers import expat

from pyoxigraph import Quad, RdfFormat, parse

from smellkg.errors import SmellKGError
from smellkg.sources.source import rdf_suffix, too_large

MAX_MEGABYTES = 20_000  # once unpacked
MAX_JSON_MEGABYTES = 2000  # JSON-LD is parsed in memory
MAX_DEPTH = 256  # of XML elements, JSON objects and triple terms
MAX_ENTITY_CHARACTERS = 2000

# Turtle holds N-Triples, and also reads the `<< >>` that RDF-star was first written with.
_SYNTAXES = {".nt": RdfFormat.TURTLE, ".owl": RdfFormat.RDF_XML}
_NO_CONTEXT = "names a JSON-LD context elsewhere, which is never fetched; put it into the file"
_TOO_DEEP = f"nests more than the limit of {MAX_DEPTH} levels"
_MARK = b"\xef\xbb\xbf"
_CHUNK = 2**20
_STRING_OR_BRACE = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|(\{)|(\})')
# Only a triple term's object can be another, so nested ones all end together.
_NESTED_TERMS = re.compile(rb"\)>>(?:\s*+\)>>){%d}" % MAX_DEPTH)


def syntax_by_name(path: Path) -> RdfFormat | None:
    suffix = rdf_suffix(path)
    return _SYNTAXES.get(suffix) or RdfFormat.from_extension(suffix[1:])


def read_quads(path: Path, base_iri: str) -> Iterator[Quad]:
    """Its errors leave the naming of the file to the caller."""
    try:
        syntax = RdfFormat.TURTLE if _is_ontology_in_turtle(path) else syntax_by_name(path)
        _check(path, syntax)
        with _opened(path) as file:
            yield from parse(file, syntax, base_iri=base_iri)
    except MemoryError as error:  # which is how the parser refuses a token
        raise SmellKGError("has a term of over 16 MB") from error
    except (SyntaxError, expat.ExpatError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        cause = _NO_CONTEXT if "LoadDocumentCallback" in str(error) else str(error)
        raise SmellKGError(cause) from error


def _is_ontology_in_turtle(path: Path) -> bool:
    """Protégé calls a file .owl whatever its syntax, and Odeuropa's ontology is such a one."""
    with _opened(path) as file:
        start = file.read(1000).lstrip().lower()
    return rdf_suffix(path) == ".owl" and start.startswith((b"@", b"#", b"prefix", b"base"))


def _check(path: Path, syntax: RdfFormat | None) -> None:
    """Oxigraph's parser has no limits: deep nesting or nested entities end the whole process."""
    if syntax == RdfFormat.JSON_LD:
        _check_json(b"".join(_chunks(path, MAX_JSON_MEGABYTES)))
    elif syntax == RdfFormat.RDF_XML:
        _check_xml(_chunks(path, MAX_MEGABYTES))
    elif any(map(_NESTED_TERMS.search, _chunks(path, MAX_MEGABYTES))):
        raise SmellKGError(_TOO_DEEP)


def _check_json(content: bytes) -> None:
    depth = 0
    for token in _STRING_OR_BRACE.finditer(content):
        depth += bool(token[1]) - bool(token[2])
        if depth > MAX_DEPTH:
            raise SmellKGError(_TOO_DEEP)


def _check_xml(chunks: Iterator[bytes]) -> None:
    depth = 0
    lengths: dict[str, int] = {}

    def step(levels: int, *_: object) -> None:
        nonlocal depth
        depth += levels
        if depth > MAX_DEPTH:
            raise SmellKGError(_TOO_DEEP)

    def declare(name: str, _is_parameter: bool, value: str | None, *_: object) -> None:
        inner = re.findall(r"&([^&;]+);", value or "")
        lengths[name] = len(value or "") + sum(lengths.get(each, 0) for each in inner)
        if lengths[name] > MAX_ENTITY_CHARACTERS:
            raise SmellKGError(f"has an entity of over {MAX_ENTITY_CHARACTERS} characters")

    parser = expat.ParserCreate("utf-8")  # the one encoding that Oxigraph reads
    parser.StartElementHandler, parser.EndElementHandler = partial(step, 1), partial(step, -1)
    parser.EntityDeclHandler = declare
    for chunk in chunks:
        parser.Parse(chunk)
    parser.Parse(b"", True)  # Oxigraph takes a file that is cut off between elements for whole


def _chunks(path: Path, megabytes: int) -> Iterator[bytes]:
    with _opened(path) as file:
        for chunk in iter(partial(file.read, _CHUNK), b""):
            if max(file.tell(), path.stat().st_size) > megabytes * 10**6:
                raise too_large(megabytes)
            yield chunk


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        file.seek(len(_MARK) if file.read(len(_MARK)) == _MARK else 0)
        yield cast(IO[bytes], file)
