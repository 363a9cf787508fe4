"""An RDF file as plain quads that any store takes, and that are the same each time it is read."""

import gzip
import hashlib
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from pyoxigraph import BlankNode, NamedNode, Quad, RdfFormat, Triple, parse

from smellkg.errors import SmellKGError
from smellkg.graph.terms import RDF, about, below
from smellkg.sources.source import Source, rdf_suffix

MAX_BYTES = 20 * 2**30  # of one file, once unpacked
MAX_NESTING = 8  # of statements about statements

# Turtle holds N-Triples, and also reads the `<< >>` that RDF-star was first written with.
_SYNTAXES = {".nt": RdfFormat.TURTLE, ".owl": RdfFormat.RDF_XML}
_NO_CONTEXT = "names a JSON-LD context elsewhere, which is never fetched; put it into the file"
_MARK = b"\xef\xbb\xbf"


def read_triples(source: Source, digest: str, base_url: str) -> Iterator[Triple]:
    """The union of the file's graphs. `digest` is of its content, and names its blank nodes."""
    suffix = rdf_suffix(source.path)
    syntax = _SYNTAXES.get(suffix) or RdfFormat.from_extension(suffix[1:])
    names = below(base_url, ".well-known", "genid").value
    try:
        with _opened(source.path) as file:
            quads = parse(file, syntax, base_iri=f"{names}/{digest[:16]}/")
            count = 0
            for count, triple in enumerate(_plain(quads, names, digest[:16]), start=1):
                if not count % 100_000 and file.tell() > MAX_BYTES:
                    raise SyntaxError(f"it is over {MAX_BYTES >> 30} GB; split it")
                yield triple
            if not count:
                raise SyntaxError("holds no RDF statements")
    except MemoryError as error:  # which is how the parser refuses a token
        raise SmellKGError(f"{source.location}: has a term of over 16 MB") from error
    except (SyntaxError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        cause = _NO_CONTEXT if "LoadDocumentCallback" in str(error) else error
        raise SmellKGError(f"{source.location}: {cause}") from error


def _opened(path: Path) -> IO[bytes]:
    file: Any = gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")  # noqa: SIM115
    file.seek(len(_MARK) if file.read(len(_MARK)) == _MARK else 0)
    return file  # type: ignore[no-any-return]


def _plain(quads: Iterable[Quad], names: str, scope: str) -> Iterator[Triple]:
    """Blank nodes get IRIs, and RDF-star becomes reification named by what it reifies."""
    named: dict[BlankNode, NamedNode] = {}

    def reify(statement: Triple, node: NamedNode | None, depth: int) -> Iterator[Triple]:
        """Its first triple has the statement's node as subject."""
        if depth > MAX_NESTING:
            raise SyntaxError(f"its statements about statements nest over {MAX_NESTING} deep")
        value: Any
        subject, predicate, value = statement
        inner = list(reify(value, None, depth + 1)) if isinstance(value, Triple) else []
        subject, value = name(subject), name(inner[0].subject if inner else value)
        digest = hashlib.sha256(f"{subject} {predicate} {value}".encode()).hexdigest()
        yield from about(
            node or NamedNode(f"{names}/{digest[:32]}"),
            (RDF.type, RDF.Statement),
            (RDF.subject, subject),
            (RDF.predicate, predicate),
            (RDF.object, value),
        )
        yield from inner

    def name(term: Any) -> Any:
        if isinstance(term, BlankNode) and term not in named:
            named[term] = NamedNode(f"{names}/{scope}-{len(named)}")
        return named[term] if isinstance(term, BlankNode) else term

    for quad in quads:
        subject, value = quad.subject, quad.object
        if not isinstance(value, Triple):
            has_blank = isinstance(subject, BlankNode) or isinstance(value, BlankNode)
            yield Triple(name(subject), quad.predicate, name(value)) if has_blank else quad.triple
        elif quad.predicate != RDF.reifies:
            reified = list(reify(value, None, 1))
            yield from (Triple(name(subject), quad.predicate, reified[0].subject), *reified)
        elif isinstance(subject, BlankNode) and subject not in named:
            reified = list(reify(value, None, 1))
            named[subject] = NamedNode(reified[0].subject.value)  # type: ignore[union-attr]
            yield from reified
        else:
            yield from reify(value, name(subject), 1)
